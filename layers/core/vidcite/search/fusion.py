"""Fusing the index's keyword and vector rankings into one ranking of sources."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from vidcite.domain.moments import Hit

_RANK_OFFSET = 10  # Of reciprocal rank fusion. The usual 60 suits long lists; here only the first few ranks matter.


def rank_sources(rankings: Iterable[Sequence[Hit]]) -> dict[UUID, float]:
    """Each source by its best chunk, so that length earns nothing. Best first."""
    scores: dict[int, float] = {}
    owners: dict[int, UUID] = {}
    for ranking in rankings:
        for rank, hit in enumerate(ranking):
            chunk = hit.chunk_id.int  # A UUID is slow to hash.
            scores[chunk], owners[chunk] = scores.get(chunk, 0) + 1 / (_RANK_OFFSET + rank), hit.source_id
    sources: dict[UUID, float] = {}
    for chunk in sorted(scores, key=scores.__getitem__, reverse=True):
        sources.setdefault(owners[chunk], scores[chunk])
    return sources
