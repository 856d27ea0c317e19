"""Citations as one video or one recording."""

from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urlsplit

from vidcite.domain.blob_keys import SPANS_PATH
from vidcite.domain.reels import CitedSpan, Reel, ReelKind
from vidcite.service.base import UseCases

_BLOCK_BYTES = 2**20


class Reels(UseCases):
    def plan(self, citations: Sequence[CitedSpan], kind: ReelKind | None) -> Reel:
        """Nothing is cut until its link is followed, or `read` is called."""
        from vidcite.playback.reels import plan_reel

        return plan_reel(self._core.linker, self._library, citations, kind, self._base_url)

    def read(self, url: str) -> Iterator[bytes]:
        """The file behind one of a reel's links."""
        link = urlsplit(url)
        made = self._core.spans.follow(link.path[link.path.index(SPANS_PATH) :], dict(parse_qsl(link.query)))
        with self._core.blobs.open(made.key) as file:
            while block := file.read(_BLOCK_BYTES):
                yield block
