"""Keyphrase extraction for titles: ranks a stretch's noun phrases by distinctive frequency and embedding similarity."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from vidcite.domain.mindmap import MAX_LABEL_WORDS
from vidcite.outline.phrases import Key, Phrases
from vidcite.outline.word_classes import BREAKS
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
# A title must be this near its stretch's centroid, and nearer the less often it is said: what is said once is seldom
# the subject. Set by reading the chapters and maps of 17 lectures, two calls and two podcasts.
_PHRASE_FIT, _WORD_FIT, _IF_SAID_ONCE = 0.15, 0.26, 0.38
_THROUGHOUT = 0.25  # What recurs in this share of a stretch's sentences is its subject, whatever the cosine.
_QUOTES = 6  # Runs of words embedded for each quote.
_CLAUSE_END = re.compile(r"[,;:.!?…—–]+(?:\s|$)|[\n“”\"()\[\]]")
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
        self._texts = texts
        self._terms = [frozenset(terms(text)) for text in texts]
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
                and best not in passing
                and set(best).isdisjoint(key)
                and pair == as_title(pair)
                and self._embed(pair) @ gist > self._embed(names[best]) @ gist
            ):
                yield _capitalised(pair)
                break
        yield from (_capitalised(as_title(names[key])) for key in (best, *others))

    def extended(self, first: int, stop: int, title: str, most: int) -> str:
        """The title with the stretch's next best phrases, up to `most` subjects in all, no two sharing a word."""
        subjects = title.split(" and ")
        for key in (tuple(terms(each)) for each in self.ranked(first, stop, [title]) if " and " not in each):
            if len(subjects) >= most:
                break
            phrase = self._phrases.spelling(key)
            longer = f"{', '.join(subjects)} and {phrase}" if self._phrases.english else f"{title}, {phrase}"
            fits = set(key).isdisjoint(terms(title)) and len(longer) <= _LONGEST_TITLE
            if fits and not self.is_passing(first, stop, phrase):
                title, subjects = longer, [*subjects, phrase]
        return title

    def is_passing(self, first: int, stop: int, title: str) -> bool:
        """Whether the title is only mentioned in passing: too far from the stretch's centroid for how rare it is.

        How often a phrase is said is the geometric mean for its words, since speakers shorten a name once it is given.
        """
        key = tuple(terms(title))
        if not any(key in uses for uses in self._phrases.uses[first:stop]):
            return " and " not in title or self.is_passing(first, stop, title.partition(" and ")[0])
        counts = [sum(term in each for each in self._terms[first:stop]) or 1 for term in key]
        said = math.prod(counts) ** (1 / len(key))
        if said >= max(2, _THROUGHOUT * (stop - first)):
            return False
        fit = float(self._embed(self._phrases.spelling(key)) @ self._gist(first, stop))
        return bool(fit < (_PHRASE_FIT if len(key) > 1 else _WORD_FIT) + _IF_SAID_ONCE / said)

    def quote(self, first: int, stop: int, title: str, most: int) -> str | None:
        """A weak title with the words said around it, up to `most` in all, which tell what it doesn't."""
        wanted = set(terms(title))
        texts = (self._texts[at] for at in self.key_sentences(first, stop, title) if wanted <= self._terms[at])
        runs = (run for text in texts for clause in _CLAUSE_END.split(text) for run in _runs(clause.split(), most))
        if not (found := list(islice((run for run in runs if wanted < set(terms(run))), _QUOTES))):
            return None
        return f"“{found[int((self._embedder.embed(found) @ self._gist(first, stop)).argmax())]}”"

    def key_sentences(self, first: int, stop: int, title: str) -> list[int]:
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


def _runs(words: Sequence[str], most: int) -> Iterator[str]:
    """The longest runs of three words or more that neither start nor end on a function word, or inside a phrase."""
    content = [bool(terms(word)) and word.lower() not in BREAKS for word in words]
    starts = [at for at in range(len(words)) if content[at] and not (at and content[at - 1])]
    stops = [at + 1 for at in range(len(words)) if content[at] and not any(content[at + 1 : at + 2])]
    reached = 0
    for start in starts:
        stop = max((each for each in stops if each <= start + most), default=0)
        if stop > reached and stop - start >= 3 and len(run := " ".join(words[start:stop])) <= _LONGEST_TITLE - 2:
            reached = stop
            yield run


def _stands_alone(text: str) -> float:
    """A penalty for a sentence that reads badly alone: too short or long, cut off, no statement, or referring back."""
    size = len(text.encode())
    faults = (size < 50) + (size < 25) + (size > 260) + (not text.endswith((".", "!", "。"))) + 3 * text[:1].islower()
    return -0.15 * faults + 0.1 * min(signpost_strength(text), 0)


def _capitalised(phrase: str) -> str:
    """Leaves a first word that has capitals of its own, such as "iPhone"."""
    return phrase[0].upper() + phrase[1:] if phrase.split()[0].islower() else phrase


def _unit(vector: Vectors) -> Vectors:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-9))
