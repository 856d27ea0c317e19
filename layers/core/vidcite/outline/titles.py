"""Keyphrase extraction for titles: ranks a stretch's noun phrases by distinctive frequency and embedding similarity."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from vidcite.domain.mindmap import MAX_LABEL_WORDS
from vidcite.outline.phrases import Key, Phrases
from vidcite.ports import Embedder, Vectors
from vidcite.text.signposts import signpost_strength
from vidcite.text.stop_words import STOP_WORDS
from vidcite.text.terms import terms

_LONGEST_TITLE = 60  # Characters.
_ARTICLES = ("a", "an", "the")
_SHORTLIST = 12  # Phrases embedded for each title. Embedding is most of a map's cost.
_OPENING_PIECES = 3  # A speaker tends to name a topic on turning to it.

# Set by the likeness of the titles to those that the makers of 17 lectures gave their chapters, and by reading them.
_OPENING_BONUS = 1.7
_PHRASE_BONUS = 2.0  # For more than one word.
_LENT = 0.3  # The share of a head noun's count that a recurring phrase inherits: "function" supports "hash function".
_FIT = 6.0  # The weight of a phrase's cosine with the stretch, beside the logarithm of its uses.
_SHARED_SUBJECT = 0.5  # The share of the source's centroid that is subtracted from a stretch's.
_RIVAL_MARGIN = 1.0  # A recurring phrase that scores this close to the best may share the title.
_FULLER_MARGIN = 1.5  # A longer phrase that contains the best single word, and scores this close, replaces it.
_RECURRING = 1.5  # The weighted count from which a phrase counts as recurring.
# A phrase or word in at most this many sentences needs this cosine to be a title. Set by reading 20 sources' maps.
_IN_PASSING, _PHRASE_FIT, _WORD_FIT = 2, 0.25, 0.5
_SURE_PHRASE = 0.4  # Below this weighted count, neighbouring words may be no phrase, and need a word's cosine.
_NAMING_BONUS = 0.2  # Added to the cosine of a sentence that has the title's words.


def as_title(text: str, most: int = MAX_LABEL_WORDS) -> str:
    """The text in at most so many words. A longer one loses its articles, and ends where a phrase does."""
    words = text.split()
    if len(words) > most:
        words = [word for word in words if word.lower() not in _ARTICLES] or words
        joints = [word.lower() in STOP_WORDS or not any(map(str.isalnum, word)) for word in words[: most + 1]]
        ends = (at for at in reversed(range(2, len(joints))) if joints[at] and not joints[at - 1])
        words = words[: next(ends, most) if len(words) > most else most]
    while len(words) > 1 and len(" ".join(words)) > _LONGEST_TITLE:
        words.pop()
    return " ".join(words)[:_LONGEST_TITLE].rstrip(" ,;:.。，、")


class Titles:
    def __init__(self, texts: Sequence[str], vectors: Vectors, embedder: Embedder) -> None:
        self._phrases = Phrases(texts)
        self._vectors = vectors * np.sqrt([len(text) + 1 for text in texts], dtype=np.float32)[:, None]
        self._units = vectors
        self._alone = np.array([_stands_alone(text) for text in texts])
        self._embedder = embedder
        self._embedded: dict[str, Vectors] = {}
        self._subject = _unit(self._vectors.sum(axis=0))

    def ranked(self, first: int, stop: int, taken: Collection[str]) -> Iterator[str]:
        """Titles for the pieces `first` to `stop`, best first, none of them made only of words in one of `taken`."""
        uses = self._uses(first, stop)
        used = [set(terms(title)) for title in taken]
        opening = {key for each in self._phrases.uses[first : min(stop, first + _OPENING_PIECES)] for key in each}
        weights = {key: self._weight(key, uses) * (_OPENING_BONUS if key in opening else 1) for key in uses}
        fresh = (key for key in sorted(uses, key=lambda key: -weights[key]) if not any(map(set(key).issubset, used)))
        names = {key: self._phrases.spelling(key) for key in islice(fresh, _SHORTLIST)}
        if not names:
            return
        gist = self._gist(first, stop)
        scores = {key: math.log(weights[key]) + _FIT * float(self._embed(name) @ gist) for key, name in names.items()}
        passing = {key for key in names if self.is_passing(first, stop, names[key])}
        ranking = sorted(names, key=lambda key: (key in passing, -scores[key]))
        # "Hash function" says more than "hash".
        fuller = (key for key in ranking if set(key) > set(ranking[0]) and len(ranking[0]) == 1 and uses[key] > 1)
        best = next((key for key in fuller if scores[ranking[0]] - scores[key] < _FULLER_MARGIN), ranking[0])
        others = [key for key in ranking if key != best]
        for key in others:
            pair = f"{names[best]} and {names[key]}"
            if (
                self._phrases.english
                and scores[ranking[0]] - scores[key] < _RIVAL_MARGIN / len(best) ** 2
                and uses[key] >= _RECURRING
                and passing.isdisjoint((best, key))
                and set(best).isdisjoint(key)
                and pair == as_title(pair)
                and self._embed(pair) @ gist > self._embed(names[best]) @ gist
            ):
                yield _capitalised(pair)
                break
        yield from (_capitalised(as_title(names[key])) for key in (best, *others))

    def is_passing(self, first: int, stop: int, title: str) -> bool:
        """Whether the title is only mentioned in passing: rare in the stretch, and far from its centroid."""
        key = tuple(terms(title))
        weights = [uses[key] for uses in self._phrases.uses[first:stop] if key in uses]
        if not 0 < len(weights) <= _IN_PASSING:
            return False
        fit = float(self._embed(self._phrases.spelling(key)) @ self._gist(first, stop))
        return fit < (_PHRASE_FIT if len(key) > 1 and sum(weights) >= _SURE_PHRASE else _WORD_FIT)

    def key_pieces(self, first: int, stop: int, title: str) -> list[int]:
        """Centroid-based extractive summary: the stretch's pieces, the most representative first."""
        wanted = set(terms(title))
        fits = self._units[first:stop] @ _unit(self._gist(first, stop) + _unit(self._vectors[first:stop].sum(axis=0)))
        for at, uses in enumerate(self._phrases.uses[first:stop]):
            fits[at] += _NAMING_BONUS * len(wanted.intersection(chain(*uses))) / max(len(wanted), 1)
        return [first + int(at) for at in np.argsort(-(fits + self._alone[first:stop]), kind="stable")]

    def _gist(self, first: int, stop: int) -> Vectors:
        """The stretch's centroid less part of the source's, which leaves what is particular to the stretch."""
        return _unit(_unit(self._vectors[first:stop].sum(axis=0)) - _SHARED_SUBJECT * self._subject)

    def _uses(self, first: int, stop: int) -> dict[Key, float]:
        uses: defaultdict[Key, float] = defaultdict(float)
        for each in self._phrases.uses[first:stop]:
            for key, weight in each.items():
                uses[key] += weight
        return {key: weight for key, weight in uses.items() if weight}

    def _weight(self, key: Key, uses: dict[Key, float]) -> float:
        count = uses[key]
        share = count / self._phrases.totals[key]
        if len(key) > 1:
            count = _PHRASE_BONUS * (count + _LENT * (count > 1) * uses.get(key[-1:], 0))
        # Like TF-IDF: a sublinear count, times the share of all uses that fall here. The last factor damps rare ones.
        return float((count * share) ** 0.7 * min(uses[key], _RECURRING) ** 0.5)

    def _embed(self, phrase: str) -> Vectors:
        if phrase not in self._embedded:
            self._embedded[phrase] = self._embedder.embed([phrase])[0]
        return self._embedded[phrase]


def _stands_alone(text: str) -> float:
    """A penalty for a sentence that reads badly alone: too short or long, no statement, or referring back."""
    size = len(text.encode())
    return -0.15 * ((size < 50) + (size < 25) + (size > 260) + (not text.endswith((".", "!", "。")))) + 0.1 * min(
        signpost_strength(text), 0
    )


def _capitalised(phrase: str) -> str:
    """Leaves a first word that has capitals of its own, such as "iPhone"."""
    return phrase[0].upper() + phrase[1:] if phrase.split()[0].islower() else phrase


def _unit(vector: Vectors) -> Vectors:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-9))
