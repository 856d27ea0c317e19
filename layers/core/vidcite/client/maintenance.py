"""Keeping a library's derived data in order."""

from vidcite.client.connection import NO_READ_TIMEOUT, Requests
from vidcite.domain.checks import CheckReport
from vidcite.domain.reports import Reindexed
from vidcite.ports import Progress


class Maintenance(Requests):
    def reindex(self, progress: Progress) -> Reindexed:
        progress("Indexing", 0)
        done = self._server.call("POST", "reindex", Reindexed, timeout=NO_READ_TIMEOUT)
        progress("Indexing", 1)
        return done

    def check(self, *, repair: bool) -> CheckReport:
        method, path = ("POST", "repair") if repair else ("GET", "check")
        return self._server.call(method, path, CheckReport, timeout=NO_READ_TIMEOUT)

    def outdated(self) -> int:
        """None that a user need see to: a server rebuilds them by itself."""
        return 0
