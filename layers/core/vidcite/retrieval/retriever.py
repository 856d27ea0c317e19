"""The retriever: from a query to ranked windows, whole passages or moments.

The cross-encoder judges only English. The rest, and all while it can't be had, is found by similarity.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from vidcite.domain.errors import StorageError, UnavailableError
from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceRecord
from vidcite.index.indexing import MULTILINGUAL_REMEDY
from vidcite.ports import Embedder, Reranker
from vidcite.retrieval.candidates import Ranking, find_candidates
from vidcite.retrieval.concordance import Concordance
from vidcite.retrieval.corpus import Corpus, LoadedSource
from vidcite.retrieval.follow_ups import Place
from vidcite.retrieval.linear import StageWeights, fitted_weights
from vidcite.retrieval.query import Query, parse_query
from vidcite.retrieval.ranking import find_moments
from vidcite.retrieval.relevance import ANSWERABLE
from vidcite.retrieval.rerank import ON_TOPIC, passages, rerank
from vidcite.retrieval.spelling import respelled

SOURCES = 8
CANDIDATES = 32  # For a language model. They hold the answer to 97% of questions,
FEWER_CANDIDATES = 16  # and these, for a search or a quote, to 92%.
PASSAGE_WORDS = 4000
MODEL_ERRORS = UnavailableError, StorageError
_FEWEST_SOURCES = 4  # For a search, or one for each result that is wanted.
_FOLLOW_UP_CANDIDATES = 8  # Few, so that "he" and "it" are looked for only where the subject is spoken of.
_MOMENTS = 8
_OTHER_LANGUAGES = f"Languages other than English are matched by their words alone. {MULTILINGUAL_REMEDY}"


@dataclass(frozen=True)
class Retrieval:
    query: Query
    """With its slips mended."""
    ranking: Ranking | None = None
    moments: Sequence[Moment] = ()
    """The best of the sources that the cross-encoder didn't judge."""
    failure: str | None = None
    """Why it judged none."""
    advice: str | None = None
    """What might find more."""

    @property
    def on_topic(self) -> bool:
        ranked = self.ranking is not None and self.ranking.features["relevance"].max() >= ON_TOPIC
        return bool(ranked) or any(moment.relevance >= ANSWERABLE for moment in self.moments)

    def passages(self, words: int = PASSAGE_WORDS) -> list[Moment]:
        """Best first."""
        ranked = list(passages(self.ranking, words)) if self.ranking else []
        return sorted([*ranked, *self.moments], key=lambda moment: -moment.relevance) if self.moments else ranked


@dataclass(frozen=True)
class Retriever:
    corpus: Corpus
    concordance: Concordance
    reranker: Reranker
    weights: StageWeights = field(default_factory=fitted_weights)

    def search(
        self, library: str, text: str, sources: Sequence[SourceRecord] | None, limit: int, speaker: str | None = None
    ) -> list[Moment]:
        """The best moments, however poor. The cross-encoder helps with questions; topics' names did better without."""
        sources, speakers, _ = self.of_speaker(library, sources, speaker)
        query, ranking = parse_query(text, speakers), None
        loaded = self.corpus.best_sources(library, query, sources, max(_FEWEST_SOURCES, limit))
        english = [each for each in loaded if each.analysis.english]
        if english and query.english and query.terms and not query.broad:
            with suppress(*MODEL_ERRORS):
                query = respelled(query, english, self.reranker.knows)
                candidates = self.candidates(query, english, FEWER_CANDIDATES)
                ranking = candidates and rerank(query, candidates, self.reranker, self.weights)
        return find_moments(query, loaded, self._embedder(loaded), limit, ranking)

    def retrieve(
        self,
        library: str,
        query: Query,
        sources: Sequence[SourceRecord] | None,
        *,
        near: Place | None = None,
        context: str | None = None,
        count: int = CANDIDATES,
    ) -> Retrieval:
        """The query is taken as it stands, never as a date, a time or an overview.

        Windows `near` a place are favoured. `context` is a follow-up's subject: it helps to find the candidates, but
        only the query's own words are put to the cross-encoder.
        """
        wider = query
        if context:
            both = parse_query(f"{context} {query.text}")
            wider = replace(query, for_models=both.for_models, subject=both.subject, terms=both.terms)
        loaded = self.corpus.best_sources(library, wider, sources, SOURCES)
        if near and sources is not None and near.loaded.source.id not in (each.id for each in sources):
            near = None
        if near and near.loaded.source.id not in (each.source.id for each in loaded):
            loaded.append(replace(near.loaded, source_score=0))
        english = [each for each in loaded if each.analysis.english and query.english]
        others, ranking = [each for each in loaded if each not in english], None
        try:
            query = respelled(query, english, self.reranker.knows) if english else query
            wider = replace(wider, terms=(*query.terms, *wider.terms)) if context else query
            if english and (ranking := self.candidates(wider, english, CANDIDATES if context else count)):
                if near and context:
                    ranking = near.favoured(ranking).best(_FOLLOW_UP_CANDIDATES)
                ranking = rerank(query, ranking, self.reranker, self.weights)
                ranking = near.favoured(ranking) if near else ranking
        except MODEL_ERRORS as error:
            return self.by_similarity(query, loaded, error)
        advice = _OTHER_LANGUAGES if others and not self._embedder(others).multilingual else None
        return Retrieval(query, ranking, find_moments(query, others, self._embedder(others), _MOMENTS), advice=advice)

    def by_similarity(self, query: Query, loaded: Sequence[LoadedSource], error: Exception) -> Retrieval:
        failure = f"{error} Until then, sentences are chosen by likeness alone, which is often wrong."
        return Retrieval(query, None, find_moments(query, loaded, self._embedder(loaded), _MOMENTS), failure)

    def candidates(self, query: Query, loaded: Sequence[LoadedSource], count: int) -> Ranking | None:
        vector = self._embedder(loaded).embed([query.for_models], query=True)[0]
        return find_candidates(query, vector, loaded, self.weights.candidates, count)

    def _embedder(self, loaded: Sequence[LoadedSource]) -> Embedder:
        return self.corpus.analyses.embedders.named(loaded[0].analysis.model if loaded else None)

    def of_speaker(
        self, library: str, sources: Sequence[SourceRecord] | None, name: str | None
    ) -> tuple[Sequence[SourceRecord] | None, frozenset[str] | None, str | None]:
        """The sources where someone of this name speaks, their names in them, and a notice if there is nobody."""
        return self.concordance.of_speaker(name, self.corpus.ready(library, sources)) if name else (sources, None, None)
