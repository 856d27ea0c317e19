"""The few pieces of a moment that hold its answer. These are what a result quotes."""

import re
from collections.abc import Sequence

import numpy as np

from vidcite.domain.evidence import Piece
from vidcite.search.matching import Match
from vidcite.search.spans import Span
from vidcite.search.terms import terms, words
from vidcite.search.tracks import searchable_text

# In the standard deviations of Match.scores. Set by reading answers, since no labelled set marks key sentences.
_HOLDS_NUMBER = 1.0
_NEARLY_AS_GOOD = 0.8
_TOO_SLIGHT = -1.0  # For a piece of fewer than two terms, such as "Yes, the battery."
_MOST = 4
_NEWS = 4  # Terms that aren't the question's. A piece with fewer only brings the subject up.
_NUMBER_REACH = 3  # Pieces from the best one.

_NUMBER = re.compile(
    r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|"
    r"nine)ty|hundred|thousand|million|billion|half|twice|dozen)\b",
    re.IGNORECASE,
)
_LEANS_BACK = re.compile(
    r"\W*(?:(?:and|so|but|well),? )?(?:it|its|they|their|he|she|that|this is|those|which|because)\b", re.IGNORECASE
)
_FINISHED = re.compile(r"[.!。！।][\"'”’)\]]*$")


def key_pieces(match: Match, span: Span, pieces: Sequence[Piece]) -> tuple[int, ...]:
    """Positions in `pieces`, in order: the best piece, what it needs around it, and any others nearly as good."""
    texts = [searchable_text(piece) for piece in pieces]
    scores = match.scores[span.first : span.stop] + _TOO_SLIGHT * (match.track.sizes[span.first : span.stop] < 2)
    numbered = [match.question.wants_number and bool(_NUMBER.search(text)) for text in texts]
    scores += _HOLDS_NUMBER * np.array(numbered)
    best, *others = np.argsort(-scores, kind="stable").tolist()

    key = [best]
    if best + 1 < len(texts) and _goes_on(match, texts[best], texts[best + 1], span.first + best):
        key.append(best + 1)
    if not any(numbered[at] for at in key):
        key += [at for at in others if numbered[at] and abs(at - best) <= _NUMBER_REACH][:1]
    if best and _LEANS_BACK.match(texts[best]):
        key.append(best - 1)
    key += [at for at in others[:2] if scores[at] >= scores[best] - _NEARLY_AS_GOOD]
    return tuple(sorted(list(dict.fromkeys(key))[:_MOST]))


def _goes_on(match: Match, text: str, following: str, position: int) -> bool:
    """The piece is a question, a heading or half a sentence; it only names the subject; or the next leans on it."""
    cut_phrase = position in match.exact and " ".join(match.question.words) not in " ".join(words(text))
    news = set(terms(text)).difference(match.question.terms)
    return cut_phrase or not _FINISHED.search(text) or len(news) < _NEWS or bool(_LEANS_BACK.match(following))
