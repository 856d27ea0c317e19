"""Whether a text is in English, which is all that the default embedding model knows."""

import re

from vidcite.domain.evidence import Evidence

# A fifth to a third of any English text, and rare in other languages.
_COMMON = frozenset("the and of to that it you this with for are be have what not we they is in was your can".split())
_ENGLISH_QUESTION = re.compile(r"\b(?:the|what|how|why|who|where|when|which|does|did|of|and)\b", re.IGNORECASE)
_LEAST_COMMON_SHARE = 0.08
_FEWEST_WORDS = 12  # Fewer, as on a slide, may well have none of the common words.
_SAMPLED_PIECES = 400


def asked_in_english(question: str) -> bool:
    return bool(_ENGLISH_QUESTION.search(question))


def is_english(evidence: Evidence) -> bool:
    """By the text itself, since captions often name no language, or that of the speech they translate."""
    prose = evidence.sentences or evidence.passages
    pieces = prose or evidence.keyframes
    text = " ".join(piece.text for piece in pieces[:: len(pieces) // _SAMPLED_PIECES + 1]).lower()
    letters = [letter for letter in text if letter.isalpha()]
    if sum(letter > "\u024f" for letter in letters) > len(letters) / 5:  # Past the Latin blocks.
        return False
    words = re.findall(r"[^\W\d]+", text)
    if not prose or len(words) < _FEWEST_WORDS:
        return (evidence.language or "en").lower().startswith("en")
    return sum(word in _COMMON for word in words) >= _LEAST_COMMON_SHARE * len(words)
