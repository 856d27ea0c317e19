"""The few pieces of a moment that hold its answer. These are what a result quotes."""

import re
from collections.abc import Sequence

import numpy as np

from vidcite.domain.evidence import Piece
from vidcite.index.tracks import searchable_text
from vidcite.retrieval.answer_forms import number_form
from vidcite.retrieval.matching import Match
from vidcite.retrieval.moments import Span
from vidcite.text.terms import terms, words

# In the standard deviations of Match.scores. Set on model-labelled questions: no public set marks key sentences.
_HOLDS_NUMBER = 1.0
_EACH_TERM = 1.0  # Shared by the pieces that use it: the topic's name is all over a moment, and what is asked is not.
_NEARLY_AS_GOOD = 0.8
_TOO_SLIGHT = -1.0  # For a piece of fewer than two terms, such as "Yes, the battery."
_MOST = 4
_NEWS = 4  # Terms that aren't the question's. A piece with fewer only brings the subject up.
_NUMBER_REACH = range(-3, 6)  # Pieces from the best one. A figure tends to follow its subject.

_LEANS_BACK = re.compile(
    r"\W*(?:(?:and|so|but|well),? )?(?:it|its|they|their|he|she|that|this|these|those|which|because)\b", re.IGNORECASE
)
FINISHED = re.compile(r"[.!。！।][\"'”’)\]]*$")


def key_pieces(match: Match, span: Span, pieces: Sequence[Piece]) -> tuple[int, ...]:
    """Positions in `pieces`, in order: the best piece, what it needs around it, and any others nearly as good."""
    texts = [searchable_text(piece) for piece in pieces]
    scores = match.scores[span.first : span.stop] + _TOO_SLIGHT * (match.track.sizes[span.first : span.stop] < 2)
    number = number_form(match.question)
    numbered = [bool(number and number.search(text)) for text in texts]
    scores += _HOLDS_NUMBER * np.array(numbered)
    for uses in match.uses.values():
        if holders := {at - span.first for at in uses[slice(*uses.searchsorted(span))].tolist()}:
            scores[list(holders)] += _EACH_TERM / len(holders)
    best, *others = np.argsort(-scores, kind="stable").tolist()

    key = [best]
    if best + 1 < len(texts):
        if _leaves_open(match, texts[best], span.first + best):
            key += range(best + 1, min(best + 3, len(texts)))
        elif _LEANS_BACK.match(texts[best + 1]):
            key.append(best + 1)
    # If the best piece has a number, the one that is asked for may still follow from it, but doesn't come before.
    reach = range(1, _NUMBER_REACH.stop) if numbered[best] else _NUMBER_REACH
    key += [at for at in others if numbered[at] and at - best in reach][:1]
    if best and _LEANS_BACK.match(texts[best]):
        key.append(best - 1)
    key += [at for at in others[:2] if scores[at] >= scores[best] - _NEARLY_AS_GOOD]
    return tuple(sorted(list(dict.fromkeys(key))[:_MOST]))


def _leaves_open(match: Match, text: str, position: int) -> bool:
    """The piece is a question, a heading or half a sentence, or it only names the subject."""
    cut_phrase = position in match.exact and " ".join(match.question.words) not in " ".join(words(text))
    news = set(terms(text)).difference(match.question.terms)
    return cut_phrase or not FINISHED.search(text) or len(news) < _NEWS
