"""Fusing the index's keyword and vector rankings into one ranking of sources."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from uuid import UUID

from vidcite.domain.moments import Hit

_RANK_OFFSET = 10  # Of reciprocal rank fusion. The usual 60 suits long lists; here only the first few ranks matter.
_CHUNKS_EACH = 4  # Of one source in a ranking, so that a long recording does not push the others down.


def rank_sources(rankings: Iterable[Sequence[Hit]]) -> dict[UUID, float]:
    """Each source by its best chunk, so that length earns nothing. Best first."""
    scores: dict[int, float] = {}
    owners: dict[int, UUID] = {}
    for ranking in rankings:
        for rank, hit in enumerate(_leading(ranking)):
            chunk = hit.chunk_id.int  # A UUID is slow to hash.
            scores[chunk], owners[chunk] = scores.get(chunk, 0) + 1 / (_RANK_OFFSET + rank), hit.source_id
    sources: dict[UUID, float] = {}
    for chunk in sorted(scores, key=scores.__getitem__, reverse=True):
        sources.setdefault(owners[chunk], scores[chunk])
    return sources


def _leading(ranking: Sequence[Hit]) -> Iterator[Hit]:
    seen: Counter[int] = Counter()
    for hit in ranking:
        seen[hit.source_id.int] += 1
        if seen[hit.source_id.int] <= _CHUNKS_EACH:
            yield hit
