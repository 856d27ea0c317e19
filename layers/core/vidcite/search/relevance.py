"""How likely a moment is to hold the answer, on one scale for every source and any size of library."""

import math
from typing import Literal

from vidcite.search.matching import Match
from vidcite.search.spans import Span
from vidcite.search.stop_words import PLAIN_WORDS
from vidcite.search.terms import terms

# benchmarks/moments.py prints how often each side of these is right.
ANSWERABLE = 0.35
_MEDIUM = 0.6
_HIGH = 0.85
OVERVIEW = 0.75  # An overview is surely of the right source, but is only a selection from it.

# Log odds, from a logistic regression of a recording's own questions against other recordings' questions.
_BASE = -5.4
_CLOSENESS = 9.0
_IN_MOMENT = 1.5
_IN_SOURCE = 1.5

_PLAIN_TERMS = frozenset(terms(PLAIN_WORDS))
_PLAIN_WEIGHT = 0.3
_DOUBT = 0.5  # Terms. Finding one term of one says less than finding four of four.
# A rare word in a long sentence or on a full slide hardly moves its vector, so wording can stand in for a cosine.
_AS_CLOSE_AS_ALL_TERMS = 0.4
_AS_CLOSE_AS_EXACT = 0.65
_FOREIGN_CLOSENESS = (0.2, 0.5)  # With no term found, and more with all: two fifths of the terms earn an answer.


def band(confidence: float) -> Literal["high", "medium", "low"]:
    return "high" if confidence >= _HIGH else "medium" if confidence >= _MEDIUM else "low"


def probability(odds: float) -> float:
    return 1 / (1 + math.exp(-max(odds, -50)))


def answer_odds(match: Match, span: Span) -> float:
    """The log odds that the span answers the question, from how close its best piece is and which terms it has."""
    inside = range(*span)
    holders = {
        term: pieces[pieces.searchsorted(span.first) : pieces.searchsorted(span.stop)].tolist()
        for term, pieces in match.uses.items()
    }
    weights = {term: _PLAIN_WEIGHT if term in _PLAIN_TERMS else 1.0 for term in holders}
    total = sum(weights.values()) + _DOUBT
    in_moment = sum(weight for term, weight in weights.items() if holders[term]) / total
    in_source = sum(weight for term, weight in weights.items() if len(match.uses[term])) / total

    if match.cosines is None:
        closeness = _FOREIGN_CLOSENESS[0] + _FOREIGN_CLOSENESS[1] * in_moment
    else:
        closeness = float(match.cosines[span.first : span.stop].max())
    telling = [set(pieces) for term, pieces in holders.items() if term not in _PLAIN_TERMS]
    if telling and set.intersection(*map(set, holders.values())):
        closeness = max(closeness, _AS_CLOSE_AS_ALL_TERMS)
    verbatim = match.exact if holders or len(match.exact) else match.named  # A name alone asks for its speaker.
    if any(at in inside for at in verbatim.tolist()):
        closeness = max(closeness, _AS_CLOSE_AS_EXACT)
    return _BASE + _CLOSENESS * closeness + _IN_MOMENT * in_moment + _IN_SOURCE * in_source
