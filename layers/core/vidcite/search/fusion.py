"""Fusing the index's keyword and vector rankings into one ranking of sources."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from uuid import UUID

from vidcite.domain.moments import Hit

_RANK_OFFSET = 10  # Of reciprocal rank fusion. The usual 60 suits long lists; here only the first few ranks matter.


def rank_sources(rankings: Iterable[Sequence[Hit]]) -> dict[UUID, float]:
    """Each source by its best chunk, so that length earns nothing; best first, as a share of the first's score."""
    chunks: defaultdict[tuple[UUID, UUID], float] = defaultdict(float)
    for ranking in rankings:
        for rank, hit in enumerate(ranking):
            chunks[hit.source_id, hit.chunk_id] += 1 / (_RANK_OFFSET + rank)
    ranked = sorted(chunks.items(), key=lambda item: -item[1])
    sources: dict[UUID, float] = {}
    for (source_id, _), score in ranked:
        sources.setdefault(source_id, score / ranked[0][1])
    return sources
