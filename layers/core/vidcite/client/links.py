"""Keeping a server's feeds and playlists up to date."""

import time
from collections.abc import Iterator

from vidcite.client.connection import Requests
from vidcite.client.sources import Sources
from vidcite.domain.links import FEED_POLL_SECONDS, Followed
from vidcite.domain.sources import Change
from vidcite.ingest.sources.requests import Outcome, Watch


class Links(Requests):
    def sync(self, watch: Watch, *, prune: bool = False, forever: bool = False) -> Iterator[Outcome]:
        while True:
            changes = self._server.field("POST", "sync", "changes", list[Change], json={"prune": prune})
            yield from Sources(self._server).wait_for(changes, watch)
            if not forever:
                return
            time.sleep(FEED_POLL_SECONDS)

    def followed(self) -> list[Followed]:
        return self._server.field("GET", "following", "following", list[Followed])

    def unfollow(self, name: str) -> None:
        self._server.text("DELETE", "following", params={"name": name})
