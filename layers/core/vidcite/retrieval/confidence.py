"""What tells whether quotes answer the question. A logistic regression over these gives the confidence.

None of them depends on earlier turns, so a confidence always belongs to its own question.
"""

from collections.abc import Callable, Sequence

import numpy as np

from vidcite.retrieval.plan import Question
from vidcite.retrieval.quotes import Quote
from vidcite.retrieval.reading import Read
from vidcite.text.terms import terms

_NEAR_BEFORE, _NEAR_AFTER = 600, 300  # Words: a few minutes of talk around the answer.


def confidence_features(
    question: Question, read: Read, quotes: Sequence[Quote], rarity: Callable[[str], float]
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
        "lacks_number": question.wants_number * (1 - expected["is_number"]),
        **_missing_terms(question, max(quotes, key=lambda quote: quote.chance), rarity),
    }
    # The reader was trained on questions of fact, and says "no answer" too readily to the others.
    for name, forms in (("explanation", ["explanation"]), ("open", ["yes_or_no", "keywords"])):
        features[name] = float(question.form in forms)
        features[f"{name}_margin"] = features[name] * expected["margin"]
    return features


def _missing_terms(question: Question, quote: Quote, rarity: Callable[[str], float]) -> dict[str, float]:
    """The share of the question's terms that the source lacks, and that the talk near the quote lacks.

    Rare words count most: a common one may be said in other words, but "websockets" has to come up.
    """
    searched = quote.lead.searched
    first, stop = searched.windows.around(quote.lead.position, _NEAR_BEFORE, _NEAR_AFTER)
    titled = set(terms(searched.listed.source.title))
    spelled = {term: word for word in question.words for term in terms(word)}
    rarities = {term: rarity(spelled.get(term, term)) ** 2 for term in (*question.terms, *question.attributed)}
    absent = {term: each for term, each in rarities.items() if term not in titled}
    total = sum(rarities.values()) + 1e-6
    return {
        "missing_in_source": sum(each for term, each in absent.items() if not len(searched.uses[term])) / total,
        "missing_nearby": sum(
            each for term, each in absent.items() if not np.diff(searched.uses[term].searchsorted([first, stop]))[0]
        )
        / total,
    }
