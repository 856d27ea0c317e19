"""Mends the typing slips in a question, to words that its sources use."""

import re
from collections.abc import Callable, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from vidcite.index.tracks import Track
from vidcite.retrieval.windows import windows_of
from vidcite.text.terms import terms, words

_LONG_WORD = re.compile(r"\b[A-Za-z]{5,}\b")  # A shorter one is a single slip from too many others.
_TWO_SLIPS = 9  # Letters.


def respelled(question: str, tracks: Sequence[Track], rarity: Callable[[str], float]) -> str:
    """Only a word that is neither known English nor in the sources is changed. Of two as near, the rarer is meant."""
    names = {word for track in tracks for name in track.speaker_names.tolist() for word in words(name)}

    def mend(typed: re.Match[str]) -> str:
        word = typed[0].lower()
        stem = "".join(terms(word)) or word
        if word in names or min(rarity(word), rarity(stem)) < 1 or any(len(track.uses(stem)) for track in tracks):
            return typed[0]
        known = [*names, *(each for track in tracks for each in windows_of(track).vocabulary)]
        near = process.extract(word, known, scorer=OSA.distance, score_cutoff=1 + (len(word) >= _TWO_SLIPS), limit=None)
        best = min(((slips, -rarity(each), each) for each, slips, _ in near), default=(0, 0, typed[0]))[2]
        return best.capitalize() if near and typed[0].istitle() else best

    return _LONG_WORD.sub(mend, question)
