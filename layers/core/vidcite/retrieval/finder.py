"""Search: the index picks the sources, and each source's own analysis gives its moments."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from uuid import UUID

import numpy as np

from vidcite.domain.errors import ConflictError, NotFoundError
from vidcite.domain.evidence import ChunkModality
from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceRecord
from vidcite.index.analysis import Analyses, Analysis, main_track, require_model
from vidcite.ports import Embedder, Index, Vectors
from vidcite.records.sources import SourceRecords
from vidcite.retrieval.fusion import rank_sources
from vidcite.retrieval.matching import MatchMode, match
from vidcite.retrieval.moments import Span
from vidcite.retrieval.overview import overview_subject, sources_called, summary_spans
from vidcite.retrieval.plan import Question, read_question
from vidcite.retrieval.ranking import Contender, best_moments
from vidcite.retrieval.relevance import OVERVIEW
from vidcite.retrieval.time_lookup import asked_time, moments_at
from vidcite.text.languages import asked_in_english

_HITS = 20  # By keyword, and as many by vector.
_FEWEST_SOURCES = 4  # Read for each search, or one for each result that is wanted.
_CROWDED = 3  # With fewer sources than this among the hits, the index is asked again without them.
_OVERVIEW_MOMENTS = 8

_UNRELATED = ("The train leaves at noon.", "Add salt to the soup.", "Her violin needs a string.", "Taxes rose again.")


class Finder:
    def __init__(self, analyses: Analyses, sources: SourceRecords, index: Index, embedder: Embedder) -> None:
        self._analyses = analyses
        self._sources = sources
        self._index = index
        self._embedder = embedder

    def search(self, library: str, query: str, within: Sequence[SourceRecord] | None, limit: int) -> list[Moment]:
        """The best moments, however poor, from the sources `within` or else the whole library."""
        question = read_question(query)
        if not question.subject or (within is not None and not within):
            return []
        vector = self._embedder.embed([question.subject], query=True)[0]
        contenders = []
        for listed, standing in self._likely_sources(library, question, vector, within, limit):
            if loaded := self._load(listed):
                source, analysis = loaded
                mode = self._match_mode(query, analysis)
                for track in analysis.tracks.values():
                    cosines = (track.vectors @ vector - self._background) / (1 - self._background)
                    contenders.append(Contender(source, analysis, match(track, question, cosines, mode), standing))
        return list(islice(best_moments(contenders, limit), limit))

    def overview(self, library: str, question: str, within: Sequence[SourceRecord] | None) -> list[Moment] | None:
        """Moments from all through the sources, in order, or None if the question is about something in them.

        Of many sources, those added last are summed up.
        """
        if (subject := overview_subject(question)) is None:
            return None
        ready = [source for source in self._sources.all(library) if source.version] if within is None else within
        called = sorted(sources_called(subject, ready), key=lambda source: source.added_at)[-_OVERVIEW_MOMENTS:]
        moments = []
        for source, analysis in filter(None, map(self._load, called)):
            if track := main_track(analysis):
                for span, key in summary_spans(track, _OVERVIEW_MOMENTS // len(called)):
                    span = Span(key, key + 1) if track.modality is ChunkModality.FRAME else span
                    pieces = track.pieces(*span)
                    chunk_ids = analysis.chunk_ids(track.modality, *span)
                    moments.append(Moment(source, track.modality, pieces, chunk_ids, (key - span.first,), OVERVIEW))
        return moments or None

    def at_time(self, library: str, question: str, within: Sequence[SourceRecord] | None) -> list[Moment] | None:
        """What is said or shown at the time that the question names, or None if it asks something else."""
        asked = asked_time(question, lambda: self._sources.all(library) if within is None else within)
        loaded = asked and self._load(asked.source)
        return moments_at(asked, *loaded) if asked and loaded else None

    def continued(self, moment: Moment, count: int) -> Moment:
        """The moment with up to `count` of the pieces that follow it, on its page."""
        loaded = self._load(moment.source)
        if moment.modality is ChunkModality.FRAME or not loaded or loaded[0].version != moment.source.version:
            return moment
        track = loaded[1].tracks[moment.modality]
        first = track.position(moment.pieces[0])
        stop = min(first + len(moment.pieces) + count, int(track.pages.searchsorted(track.pages[first], "right")))
        return replace(
            moment, pieces=track.pieces(first, stop), chunk_ids=loaded[1].chunk_ids(track.modality, first, stop)
        )

    def _likely_sources(
        self, library: str, question: Question, vector: Vectors, within: Sequence[SourceRecord] | None, limit: int
    ) -> list[tuple[SourceRecord, float]]:
        """Each with its standing in the index, from 0 to 1. One source alone needs no index."""
        if within is not None and len(within) == 1:
            return [(within[0], 1)]
        if (model := self._index.model(library)) is None:
            if any(source.version for source in self._sources.all(library)):
                raise ConflictError("The library's index is missing. Run `vidcite reindex`.")
            return []
        require_model(model, self._embedder)
        known = {source.id: source for source in within or ()}
        terms = [*question.terms, *question.attributed]
        hits = max(_HITS, 2 * limit)
        by_keyword, by_vector = self._index.search(library, terms, vector, known.keys() or None, hits)
        standings = rank_sources((by_keyword, by_vector))
        if len(by_vector) == hits and len(standings) < _CROWDED:
            known = known or {source.id: source for source in self._sources.all(library)}
            if others := known.keys() - standings.keys():
                more = self._index.search(library, terms, vector, others, hits)
                standings = rank_sources(([*by_keyword, *more[0]], [*by_vector, *more[1]]))

        def live(source_id: UUID) -> SourceRecord | None:
            source = known.get(source_id) or self._sources.find(library, source_id)
            return source if source and source.version else None

        likely = list(islice(filter(None, map(live, standings)), max(_FEWEST_SOURCES, limit)))
        return [(source, standings[source.id] / standings[likely[0].id]) for source in likely]

    def _load(self, source: SourceRecord) -> tuple[SourceRecord, Analysis] | None:
        """If the version went since the source was read: the version that replaced it, or None."""
        try:
            return source, self._analyses.load(source.ref)
        except NotFoundError:
            now = self._sources.find(source.library, source.id)
            return self._load(now) if now and now.version not in (None, source.version) else None

    def _match_mode(self, query: str, analysis: Analysis) -> MatchMode:
        english = analysis.english, asked_in_english(query)
        if self._embedder.multilingual:
            return MatchMode.BY_MEANING if all(english) else MatchMode.ACROSS_LANGUAGES
        # An English model finds all foreign texts alike, but it can tell one from an English text.
        return MatchMode.BY_MEANING if any(english) else MatchMode.BY_SPELLING

    @cached_property
    def _background(self) -> float:
        """The cosine that this model gives to unrelated texts: about 0 for MiniLM, and 0.7 for E5."""
        vectors = self._embedder.embed(_UNRELATED)
        return max(0.0, float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()))
