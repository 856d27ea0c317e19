"""What tells whether quotes answer the question. A logistic regression over these gives the confidence.

All are of the question's own words, never of an earlier turn's.
"""

from collections.abc import Callable, Sequence

import numpy as np

from vidcite.retrieval.candidates import Ranking, Searched
from vidcite.retrieval.linear import probability, softmax
from vidcite.retrieval.plan import Question
from vidcite.retrieval.quotes import Quote
from vidcite.retrieval.reading import Read
from vidcite.text.terms import terms

_MARGIN_SCALE = 4.0


def confidence_features(
    question: Question, ranking: Ranking, read: Read, quotes: Sequence[Quote], rarity: Callable[[str], float]
) -> dict[str, float]:
    """The models' scores are averaged over the sentences by their chances."""
    expected = {name: float(read.chances @ column) for name, column in read.features.items()}
    quoted = min(sum(quote.chance for quote in quotes), 1)
    features = {
        "bias": 1.0,
        "logit": expected["logit"],
        "margin": expected["margin"],
        "cross_encoder": expected["cross_encoder"],
        "quoted": float(np.log((quoted + 0.01) / (1.01 - quoted))),
        "wants_number": float(question.wants_number),
        "is_number": expected["is_number"],
        "missing_terms": _missing_share(question, max(quotes, key=lambda quote: quote.chance).lead.searched, rarity),
    }
    # Where a subject comes up only once, its sentences have all the chance whether they answer or not.
    # So that share counts by the entropy of the candidates, and by whether the reader found anything.
    rivals = softmax(ranking.scores)
    features["rivalry"] = float(-rivals @ np.log(rivals + 1e-9))
    features["quoted_among_rivals"] = features["quoted"] * features["rivalry"]
    features["quoted_found"] = features["quoted"] * float(probability(expected["margin"] / _MARGIN_SCALE))
    features["keywords_missing"] = features["missing_terms"] * (question.form == "keywords")
    # The reader was trained on questions of fact, and says "no answer" too readily to the others.
    for name in ("explanation", "yes_or_no", "keywords"):
        features[name] = float(question.form == name)
        features[f"{name}_margin"] = features[name] * expected["margin"]
    return features


def _missing_share(question: Question, searched: Searched, rarity: Callable[[str], float]) -> float:
    """The share of the question's terms that the source and its title lack.

    Rare words count most: a common one may be said in other words, but "websockets" has to come up.
    """
    titled = set(terms(searched.listed.source.title))
    spelled = {term: word for word in question.words for term in terms(word)}
    rarities = {term: rarity(spelled.get(term, term)) ** 2 for term in question.terms}
    missing = sum(each for term, each in rarities.items() if term not in titled and not len(searched.uses[term]))
    return missing / (sum(rarities.values()) + 1e-6)
