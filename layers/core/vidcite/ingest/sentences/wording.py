"""What the words around a gap say about its being a sentence end, where there is no punctuation to go by."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).with_name("wording.json")
"""A logistic regression over English words. benchmarks/sentences.py fitted it on AMI meetings (CC BY 4.0)."""

_NEVER_LAST = frozenset(
    "the a an of my your our their its and or than "
    "le la les un une des du de et der ein eine und el los las del y il di e het een van".split()
)
_PAUSE_MARKS = tuple(",;:，、；：،؛—–")
_RULED_OUT = -12.0
_AT_PAUSE_MARK = 2.5


def features(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """For the gap before each word: the two words on each side of it, singly and in pairs."""
    padded = ["^", "^", *(word.lower().replace("’", "'") for word in words), "$"]
    for a, b, c, d in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        yield "|", f"{a} _|", f"{b}|", f"|{c}", f"|_ {d}", f"{a} {b}|", f"{b}|{c}", f"|{c} {d}"


def wording_odds(words: Sequence[str]) -> list[float]:
    """The log odds that a sentence starts at each word."""
    weights = fitted_weights()
    odds = [sum([weights.get(name, 0.0) for name in names]) for names in features(words)]
    for at, before in enumerate(words[:-1], 1):
        if before.lower() in _NEVER_LAST:
            odds[at] = _RULED_OUT
        elif before.endswith(_PAUSE_MARKS):
            odds[at] += _AT_PAUSE_MARK
    return odds


@cache
def fitted_weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return weights
