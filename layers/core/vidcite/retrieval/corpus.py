"""The corpus: a library's sources with their analyses, and the few of them that the index finds for a query.

Here and in the rest of retrieval, `sources` are those that may be searched, or None for the whole library.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from vidcite.domain.errors import ConflictError, DamagedError, NotFoundError
from vidcite.domain.moments import Hit, Marked, Moment
from vidcite.domain.sources import SourceRecord
from vidcite.index.analysis import Analyses, Analysis, require_model
from vidcite.index.tracks import Track
from vidcite.ports import Index
from vidcite.records.sources import SourceRecords
from vidcite.retrieval.query import Query

_FEWEST_HITS = 20  # By keyword, and as many by vector.
_HITS_EACH = 4  # For each source that is wanted. No more of one count, so a long recording pushes no other down.
_CROWDED = 3  # With fewer sources than this among the hits, the index is asked again without them.
_RANK_OFFSET = 10  # Of reciprocal rank fusion. The usual 60 suits long lists; here only the first few ranks matter.


@dataclass(frozen=True, eq=False)
class LoadedSource:
    source: SourceRecord
    analysis: Analysis
    source_score: float = 1
    """How the index ranks it, from 0 to 1."""

    def moment(
        self,
        track: Track,
        first: int,
        stop: int,
        key: Sequence[int],
        relevance: float,
        marked: Mapping[int, Marked] | None = None,
    ) -> Moment:
        """`key` and `marked` count from the start of the track."""
        chunk_ids = self.analysis.chunk_ids(track.modality, first, stop)
        positions = tuple(int(at) - first for at in key)
        marks = {at - first: each for at, each in (marked or {}).items()}
        return Moment(self.source, track.modality, track.pieces(first, stop), chunk_ids, positions, relevance, marks)


@dataclass(frozen=True)
class Corpus:
    analyses: Analyses
    records: SourceRecords
    index: Index

    def best_sources(
        self, library: str, query: Query, sources: Sequence[SourceRecord] | None, count: int
    ) -> list[LoadedSource]:
        """Best first. One source alone needs no index, and if it is damaged, that is the error."""
        if sources is not None and len(sources) <= 1:
            return list(filter(None, map(self.load, sources)))
        scores = self._source_scores(library, query, sources, max(_FEWEST_HITS, _HITS_EACH * count))
        known = {source.id: source for source in sources or ()}
        found = (known.get(source_id) or self.records.find(library, source_id) for source_id in scores)
        loaded = self.load_all(islice((source for source in found if source and source.version), count))
        best = scores[loaded[0].source.id] if loaded else 1
        return [LoadedSource(each.source, each.analysis, scores[each.source.id] / best) for each in loaded]

    def ready(self, library: str, sources: Sequence[SourceRecord] | None) -> Sequence[SourceRecord]:
        return [source for source in self.records.all(library) if source.version] if sources is None else sources

    def load(self, source: SourceRecord) -> LoadedSource | None:
        """If the version went since the source was read: the version that replaced it, or None."""
        try:
            return LoadedSource(source, self.analyses.load(source.ref))
        except DamagedError:
            raise
        except NotFoundError:
            now = self.records.find(source.library, source.id)
            return self.load(now) if now and now.version not in (None, source.version) else None

    def load_all(self, sources: Iterable[SourceRecord]) -> list[LoadedSource]:
        """A damaged source doesn't keep the others from answering."""
        loaded = []
        for source in sources:
            with suppress(DamagedError):
                loaded.append(self.load(source))
        return list(filter(None, loaded))

    def _source_scores(
        self, library: str, query: Query, sources: Sequence[SourceRecord] | None, hits: int
    ) -> dict[UUID, float]:
        if (model := self.index.model(library)) is None:
            if self.ready(library, None):
                raise ConflictError("The library's index is missing. Run `vidcite reindex`.")
            return {}
        require_model(model, embedder := self.analyses.embedders.named(model))
        chosen = {source.id for source in sources or ()}
        vector = embedder.embed([query.subject], query=True)[0]
        terms = [*query.terms, *query.attributed]
        by_keyword, by_vector = self.index.search(library, terms, vector, chosen or None, hits)
        scores = _fused(by_keyword, by_vector)
        crowded = len(by_vector) == hits and len(scores) < _CROWDED
        if crowded and (others := {source.id for source in self.ready(library, sources)} - scores.keys()):
            more = self.index.search(library, terms, vector, others, hits)
            scores = _fused([*by_keyword, *more[0]], [*by_vector, *more[1]])
        return scores


def _fused(*rankings: Sequence[Hit]) -> dict[UUID, float]:
    """Reciprocal rank fusion. Each source scores by its best chunk, so that length earns nothing. Best first."""
    scores: dict[tuple[UUID, UUID], float] = {}
    for ranking in rankings:
        seen = Counter[UUID]()
        for hit in ranking:
            if seen[hit.source_id] < _HITS_EACH:
                chunk = hit.source_id, hit.chunk_id
                scores[chunk] = scores.get(chunk, 0) + 1 / (_RANK_OFFSET + seen.total())
                seen[hit.source_id] += 1
    sources: dict[UUID, float] = {}
    for chunk in sorted(scores, key=scores.__getitem__, reverse=True):
        sources.setdefault(chunk[0], scores[chunk])
    return sources
