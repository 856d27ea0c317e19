"""The shortlist: the few sources that the index nominates for a question, each with its analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from vidcite.domain.errors import ConflictError, DamagedError, NotFoundError
from vidcite.domain.moments import Marked, Moment
from vidcite.domain.sources import SourceRecord
from vidcite.index.analysis import Analyses, Analysis, require_model
from vidcite.index.tracks import Track
from vidcite.ports import Embedder, Index
from vidcite.records.sources import SourceRecords
from vidcite.retrieval.fusion import rank_sources
from vidcite.retrieval.plan import Question

_FEWEST_HITS = 20  # By keyword, and as many by vector.
_HITS_EACH = 4  # For each source that is wanted.
_CROWDED = 3  # With fewer sources than this among the hits, the index is asked again without them.

Within = Sequence[SourceRecord] | None
"""The chosen sources, or None for the whole library."""


@dataclass(frozen=True, eq=False)
class Listed:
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


class Shortlist:
    def __init__(self, analyses: Analyses, sources: SourceRecords, index: Index, embedder: Embedder) -> None:
        self._analyses = analyses
        self._sources = sources
        self._index = index
        self._embedder = embedder

    def nominate(self, library: str, question: Question, within: Within, count: int) -> list[Listed]:
        """Best first. One source alone needs no index, and if it is damaged, that is the error."""
        if within is not None and len(within) <= 1:
            return list(filter(None, map(self.load, within)))
        scores = self._source_scores(library, question, within, max(_FEWEST_HITS, _HITS_EACH * count))
        known = {source.id: source for source in within or ()}
        found = (known.get(source_id) or self._sources.find(library, source_id) for source_id in scores)
        listed = self.load_all(list(islice((source for source in found if source and source.version), count)))
        best = scores[listed[0].source.id] if listed else 1
        return [Listed(each.source, each.analysis, scores[each.source.id] / best) for each in listed]

    def ready(self, library: str, within: Within) -> Sequence[SourceRecord]:
        return [source for source in self._sources.all(library) if source.version] if within is None else within

    def find(self, library: str, source_id: UUID, within: Within) -> Listed | None:
        source = self._sources.find(library, source_id)
        chosen = within is None or any(each.id == source_id for each in within)
        return next(iter(self.load_all([source] if source and source.version and chosen else [])), None)

    def load(self, source: SourceRecord) -> Listed | None:
        """If the version went since the source was read: the version that replaced it, or None."""
        try:
            return Listed(source, self._analyses.load(source.ref))
        except DamagedError:
            raise
        except NotFoundError:
            now = self._sources.find(source.library, source.id)
            return self.load(now) if now and now.version not in (None, source.version) else None

    def load_all(self, sources: Sequence[SourceRecord]) -> list[Listed]:
        """A damaged source doesn't keep the others from answering."""
        listed = []
        for source in sources:
            try:
                listed.append(self.load(source))
            except DamagedError:
                continue
        return list(filter(None, listed))

    def _source_scores(self, library: str, question: Question, within: Within, hits: int) -> dict[UUID, float]:
        if (model := self._index.model(library)) is None:
            if self.ready(library, None):
                raise ConflictError("The library's index is missing. Run `vidcite reindex`.")
            return {}
        require_model(model, self._embedder)
        chosen = {source.id for source in within or ()}
        vector = self._embedder.embed([question.subject], query=True)[0]
        terms = [*question.terms, *question.attributed]
        by_keyword, by_vector = self._index.search(library, terms, vector, chosen or None, hits)
        scores = rank_sources((by_keyword, by_vector))
        crowded = len(by_vector) == hits and len(scores) < _CROWDED
        if crowded and (others := {source.id for source in self.ready(library, within)} - scores.keys()):
            more = self._index.search(library, terms, vector, others, hits)
            scores = rank_sources(([*by_keyword, *more[0]], [*by_vector, *more[1]]))
        return scores
