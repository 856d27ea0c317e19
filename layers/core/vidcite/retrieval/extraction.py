"""Extraction: from ranked windows to the quotes that answer, with the chance that they are right."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from vidcite.domain.moments import Moment
from vidcite.ports import Reader
from vidcite.retrieval.candidates import Ranking, ScoredTrack
from vidcite.retrieval.linear import StageWeights, fitted_weights, probability, softmax, weigh
from vidcite.retrieval.query import Query
from vidcite.retrieval.quotes import QuoteSpan, choose_quotes, states_decision
from vidcite.retrieval.reading import ReadSentences, read
from vidcite.retrieval.rerank import ON_TOPIC
from vidcite.text.stop_words import PLAIN_WORDS
from vidcite.text.terms import terms

logger = logging.getLogger(__name__)

CONFIDENT_ENOUGH = 0.33  # Below this, declining is right more often than answering.
_SAID_THERE = 0.5  # The confidence of a quote that has a topic or a decision on it, if the models give it no more.
_UNCALIBRATED = 0.65  # The most confidence with models that the weights were not fitted to.
_MARGIN_SCALE = 4.0
# What it weighs that a source lacks a word: a plain one may be said in other words, but "websockets" has to come up.
_PLAIN, _KNOWN, _RARE = 0.1, 0.4, 1.0


@dataclass(frozen=True, eq=False)
class Extraction:
    read: ReadSentences
    quotes: Sequence[QuoteSpan]
    features: dict[str, float]
    confidence: float


@dataclass(frozen=True)
class Extractor:
    reader: Reader
    knows: Callable[[str], bool]
    """Whether a word is common English."""
    weights: StageWeights = field(default_factory=fitted_weights)
    models: Mapping[str, str] = field(default_factory=dict)
    """By setting, the models in use."""

    @cached_property
    def _most_confidence(self) -> float:
        """Other models score on other scales, so their confidence is a guess."""
        if others := [setting for setting, name in self.models.items() if name != self.weights.models[setting]]:
            logger.warning("The weights were fitted to another %s, so quotes get low confidence.", " and ".join(others))
        return _UNCALIBRATED if others else 1

    def quotes(self, query: Query, ranking: Ranking) -> list[Moment]:
        """One or two, or none if no answer is likely enough. The likeliest carries the answer's confidence."""
        said = (each.scored.has_terms(query.terms, each.first, each.stop) for each in ranking.candidates)
        if ranking.features["relevance"].max() < ON_TOPIC and not (query.form == "keywords" and any(said)):
            return []
        if (found := self.extract(query, ranking)) is None or found.confidence < CONFIDENT_ENOUGH:
            return []
        most = max(quote.chance for quote in found.quotes)
        return [quote.moment(found.confidence * quote.chance / most) for quote in found.quotes]

    def extract(self, query: Query, ranking: Ranking) -> Extraction | None:
        if (sentences := read(query, ranking, self.reader, self.weights.sentences)) is None:
            return None
        quotes = choose_quotes(query, sentences)
        best = max(quotes, key=lambda quote: quote.chance)
        features = self._features(query, ranking, sentences, quotes, best.scored)
        confidence = float(probability(weigh(self.weights.confidence, features)))
        # The reader looks for facts, and may see none where a topic is spoken of or a decision is stated.
        on_topic = query.form == "keywords" and best.scored.has_terms(query.terms, best.position, best.position + 1)
        leads = (each for each in sentences.sentences if (each.scored, each.position) == (best.scored, best.position))
        if on_topic or (query.wants_decision and any(states_decision(query, each) for each in leads)):
            confidence = max(confidence, _SAID_THERE)
        model = best.scored.loaded.analysis.model
        if self.models.get("embedding_model", model) != model:  # The library took the multilingual one by itself.
            confidence = min(confidence, _UNCALIBRATED)
        return Extraction(sentences, quotes, features, min(confidence, self._most_confidence))

    def _features(
        self, query: Query, ranking: Ranking, read: ReadSentences, quotes: Sequence[QuoteSpan], scored: ScoredTrack
    ) -> dict[str, float]:
        """Of the confidence's logistic regression. The models' scores are averaged over sentences by their chances."""
        expected = {name: float(read.chances @ column) for name, column in read.features.items()}
        share, chances = min(sum(quote.chance for quote in quotes), 1), softmax(ranking.scores)
        quoted, entropy = float(np.log((share + 0.01) / (1.01 - share))), float(-chances @ np.log(chances + 1e-9))
        missing = self._missing_share(query, scored)
        features = expected | {
            "bias": 1.0,
            "wants_number": float(query.wants_number),
            "missing_terms": missing,
            "keywords_missing": missing * (query.form == "keywords"),
            # Where a subject comes up only once, its sentences have all the chance whether they answer or not.
            # So the quotes' share counts by the entropy of the candidates, and by whether the reader found anything.
            "quoted": quoted,
            "entropy": entropy,
            "quoted_by_entropy": quoted * entropy,
            "quoted_found": quoted * float(probability(expected["margin"] / _MARGIN_SCALE)),
        }
        # The reader was trained on questions of fact, and says "no answer" too readily to the others.
        for name in ("explanation", "yes_or_no", "keywords"):
            features[name] = float(query.form == name)
            features[f"{name}_margin"] = features[name] * expected["margin"]
        return features

    def _missing_share(self, query: Query, scored: ScoredTrack) -> float:
        """The share of the query's terms that the source and its title lack."""
        titled, plain = set(terms(scored.loaded.source.title)), PLAIN_WORDS.split()
        typed = {term: word for word in query.words for term in terms(word) if term in query.terms}
        weights = {t: _PLAIN if word in plain else _KNOWN if self.knows(word) else _RARE for t, word in typed.items()}
        missing = sum(each for term, each in weights.items() if term not in titled and not len(scored.uses[term]))
        return missing / (sum(weights.values()) + 1e-6)
