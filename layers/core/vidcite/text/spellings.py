"""Finding other spellings of a name, by edit distance over runs of words."""

import re
from collections import Counter
from collections.abc import Iterable

from rapidfuzz import fuzz, process

from vidcite.text.stop_words import STOP_WORDS
from vidcite.text.terms import fold

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_CLAUSE_END = re.compile(r"[,;:.!?](?:\s|$)|['’]\w*")
_LEAST_LIKENESS = 70
_SUGGESTED = 12


class NearSpellings:
    """Of the words to find and their replacement. Recognisers split and join words, so spaces are ignored."""

    def __init__(self, find: str, replace: str) -> None:
        self._taken = {find.casefold(), replace.casefold()}
        self._keys = {key for each in (find, replace) if (key := _key(each))}
        self._longest = max(len(_WORD.findall(each)) for each in (find, replace)) + 1

    def count(self, texts: Iterable[str]) -> Counter[str]:
        """The uses of each near spelling in these sentences."""
        runs = Counter[str]()
        for clause in _CLAUSE_END.split(". ".join(texts)):
            words = _WORD.findall(clause)
            edges = [at for at, word in enumerate(words) if word.lower() not in STOP_WORDS]
            for number, first in enumerate(edges):
                lasts = (last for last in edges[number : number + self._longest] if last - first < self._longest)
                runs.update(" ".join(words[first : last + 1]) for last in lasts)
        keys = {run: _key(run) for run in runs}
        near = (
            run
            for key in self._keys
            for _, _, run in process.extract(key, keys, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS, limit=None)
        )
        return Counter({run: runs[run] for run in near})

    def best(self, counts: Counter[str]) -> list[tuple[str, int]]:
        """The likest first, each in its commonest case. One that only adds a word to a better one is left out."""
        spellings: dict[str, tuple[str, int]] = {}
        for run, uses in counts.most_common():
            shown, before = spellings.get(run.casefold(), (run, 0))
            spellings[run.casefold()] = shown, before + uses
        chosen, better = [], set(self._taken)
        for run in sorted(spellings, key=lambda each: (-self._likeness(each), -spellings[each][1], each)):
            if not any(f" {other} " in f" {run} " or f" {run} " in f" {other} " for other in better):
                chosen.append(spellings[run])
                better.add(run)
        return chosen[:_SUGGESTED]

    def _likeness(self, run: str) -> float:
        return max(fuzz.ratio(_key(run), key) for key in self._keys)


def _key(text: str) -> str:
    return fold(text).replace(" ", "").replace("-", "")
