"""Whether a text is in English, which is all that the default embedding model knows."""

import re

from vidcite.domain.evidence import Evidence
from vidcite.text.stop_words import FOREIGN_STOP_WORDS

# A fifth to a third of any English text, and rare in other languages.
_COMMON = frozenset("the and of to that it you this with for are be have what not we they is in was your can".split())
_ENGLISH_QUESTION = re.compile(r"\b(?:the|what|how|why|who|where|when|which|does|did|of|and)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]+")
# Names are foreign in any language: "Jürgen", "von der Leyen", "Curie et al."
_PARTICLES = re.compile(r"\b(?:de|del|der|di|du|el|la|le|von) (?=[A-ZÀ-Þ]|der |la )|\bet al\b")
_TELLING_WORDS = 2
_TELLING_SHARE = 0.05
_TERSE_WORDS = 200  # A list or a few captions may have none of the common words, but this much English has some.
_SAMPLED_PIECES = 400


def asked_in_english(question: str) -> bool:
    return bool(_ENGLISH_QUESTION.search(question))


def is_english(evidence: Evidence) -> bool:
    """By the text itself, since captions often name no language, or that of the speech they translate."""
    prose = evidence.sentences or evidence.passages
    pieces = prose or evidence.keyframes
    text = " ".join(piece.text for piece in pieces[:: len(pieces) // _SAMPLED_PIECES + 1])
    letters = [letter for letter in text if letter.isalpha()]
    if sum(letter > "\u024f" for letter in letters) > len(letters) / 5:  # Past the Latin blocks.
        return False
    said = _WORD.findall(text.lower())
    english = sum(word in _COMMON for word in said)
    unnamed = (word.lower() for word in _WORD.findall(_PARTICLES.sub("", text)) if not word.istitle())
    foreign = sum(word in FOREIGN_STOP_WORDS or not word.isascii() for word in unnamed)
    if max(english, foreign) >= _TELLING_WORDS and max(english, foreign) >= _TELLING_SHARE * len(said):
        return english >= foreign
    if evidence.language:
        return evidence.language.lower().startswith("en")
    return not prose or len(said) < _TERSE_WORDS
