"""Mends the typing slips in a question, to words that its sources use."""

import re
from collections.abc import Callable, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from vidcite.retrieval.corpus import LoadedSource
from vidcite.retrieval.query import Query, parse_query
from vidcite.retrieval.windows import windows_of
from vidcite.text.numbers import spelled_out
from vidcite.text.terms import terms, words

_MENDABLE = re.compile(r"\b(?:[A-Za-z]{5,}|[0-9]{2,})\b")  # A shorter word is a single slip from too many others.
_TWO_SLIPS = 9  # Letters.


def respelled(query: Query, loaded: Sequence[LoadedSource], knows: Callable[[str], bool]) -> Query:
    """Only a word that is neither common English nor in the sources is changed. Of two as near, the rarer is meant.

    A number is put in digits or in words as the sources have it, since the models don't equate the two.
    """
    tracks = [track for each in loaded for track in each.analysis.tracks.values()]
    names = {word for track in tracks for name in track.speaker_names.tolist() for word in words(name)}

    def mend(typed: re.Match[str]) -> str:
        word = typed[0].lower()
        if word.isdigit():
            texts = [track.pieces(at, at + 1)[0].text for track in tracks for at in track.uses(word)[:1]]
            spoken = (said for text in texts for said, digits in spelled_out(text).items() if digits == word)
            return word if any(word in terms(text) for text in texts) else next(spoken, word)
        stem = "".join(terms(word)) or word
        if word in names or knows(word) or knows(stem) or any(len(track.uses(stem)) for track in tracks):
            return typed[0]
        known = [*names, *(each for track in tracks for each in windows_of(track).vocabulary)]
        near = process.extract(word, known, scorer=OSA.distance, score_cutoff=1 + (len(word) >= _TWO_SLIPS), limit=None)
        best = min(((slips, knows(each), each) for each, slips, _ in near), default=(0, 0, typed[0]))[2]
        return best.capitalize() if near and typed[0].istitle() else best

    text = query.text
    for said, digits in spelled_out(text).items():
        if not any(all(len(track.uses(term)) for term in terms(said)) for track in tracks):
            text = text.replace(said, digits)
    return parse_query(_MENDABLE.sub(mend, text), query.speakers)
