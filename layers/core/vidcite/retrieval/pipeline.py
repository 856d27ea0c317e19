"""The stages that find an answer in English sources: candidates, rerank, read, quote, and the confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from vidcite.domain.moments import Moment
from vidcite.ports import Embedder, Reader, Reranker
from vidcite.retrieval.candidates import Ranking, find_candidates
from vidcite.retrieval.confidence import confidence_features
from vidcite.retrieval.follow_ups import Place
from vidcite.retrieval.linear import Weights, fitted_weights, probability, weigh
from vidcite.retrieval.plan import Question, read_question
from vidcite.retrieval.quotes import Quote, choose_quotes
from vidcite.retrieval.reading import Read, read
from vidcite.retrieval.rerank import rerank
from vidcite.retrieval.shortlist import Listed
from vidcite.retrieval.spelling import respelled

CANDIDATES = 32  # They hold the answer to 96% of questions, and cost half of an answer's time.
CONFIDENT_ENOUGH = 0.33  # Below this, declining is right more often than answering.


@dataclass(frozen=True, eq=False)
class Finding:
    read: Read
    quotes: Sequence[Quote]
    features: dict[str, float]
    confidence: float

    def moments(self) -> list[Moment]:
        """The quotes, if they are likely enough. The likeliest carries the answer's confidence."""
        if self.confidence < CONFIDENT_ENOUGH:
            return []
        most = max(quote.chance for quote in self.quotes)
        return [quote.moment(self.confidence * quote.chance / most, quote.chance == most) for quote in self.quotes]


@dataclass(frozen=True)
class Pipeline:
    embedder: Embedder
    reranker: Reranker
    reader: Reader
    weights: Weights = field(default_factory=fitted_weights)

    def respell(self, question: Question, sources: Sequence[Listed]) -> Question:
        tracks = [track for each in sources for track in each.analysis.tracks.values()]
        mended = read_question(respelled(question.text, tracks, self.reranker.rarity))
        return replace(mended, speakers=question.speakers)

    def candidates(
        self, question: Question, sources: Sequence[Listed], in_context: Question | None = None, count: int = CANDIDATES
    ) -> Ranking | None:
        """`in_context` is a follow-up together with its subject."""
        if in_context:
            question = replace(question, for_models=in_context.for_models, terms=(*question.terms, *in_context.terms))
        vector = self.embedder.embed([question.for_models], query=True)[0]
        return find_candidates(question, vector, sources, self.weights.candidates, count)

    def rank(self, question: Question, candidates: Ranking, discussed: Place | None = None) -> Ranking:
        ranking = rerank(question, candidates, self.reranker, self.weights)
        return discussed.favoured(ranking) if discussed else ranking

    def find(self, question: Question, ranking: Ranking) -> Finding | None:
        if (sentences := read(question, ranking, self.reader, self.weights.sentences)) is None:
            return None
        quotes = choose_quotes(question, sentences)
        features = confidence_features(question, ranking, sentences, quotes, self.reranker.rarity)
        return Finding(sentences, quotes, features, float(probability(weigh(self.weights.confidence, features))))
