"""Citations as one video or one recording."""

from collections.abc import Iterator, Sequence

from vidcite.domain.reels import CitedSpan, Reel, ReelKind
from vidcite.service.base import UseCases


class Reels(UseCases):
    def plan(self, citations: Sequence[CitedSpan], kind: ReelKind | None) -> Reel:
        """Nothing is cut until its link is followed, or `read` is called."""
        from vidcite.playback.reels import plan_reel

        return plan_reel(self._core.linker, self._library, citations, kind, self._base_url)

    def read(self, url: str) -> Iterator[bytes]:
        """The file behind one of a reel's links."""
        yield from self._blocks(self._core.span_key(url))
