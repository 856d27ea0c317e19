"""Keeping a library's derived data in order."""

from vidcite.client.connection import UNHURRIED, Requests
from vidcite.domain.reports import Reindexed
from vidcite.ports import Progress


class Maintenance(Requests):
    def reindex(self, progress: Progress) -> Reindexed:
        progress("Indexing", 0)
        done = self._server.call("POST", "reindex", Reindexed, timeout=UNHURRIED)
        progress("Indexing", 1)
        return done
