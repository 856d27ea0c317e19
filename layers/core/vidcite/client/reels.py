"""Citations as one video or one recording."""

from collections.abc import Iterator, Sequence

from vidcite.client.connection import Requests
from vidcite.domain.reels import CitedSpan, Reel, ReelKind


class Reels(Requests):
    def plan(self, citations: Sequence[CitedSpan], kind: ReelKind | None) -> Reel:
        body = {"citations": [each.model_dump(mode="json") for each in citations], "kind": kind}
        return self._server.call("POST", "reels", Reel, json=body)

    def read(self, url: str) -> Iterator[bytes]:
        return self._server.download(url)
