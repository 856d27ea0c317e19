"""Exact search for a word or phrase: whole words, whatever their case and accents, with no stemming."""

import re
from collections.abc import Iterator
from itertools import pairwise

from vidcite.domain.errors import InvalidInputError
from vidcite.text.terms import NUMBERED, SPACED_LETTER, fold

BETWEEN = "\0"
"""No phrase matches it, so none runs from one text into the next."""

_GAP = r"[\s\-‐‑]"
_WRAPPING = " \t\r\n\"'“”‘’«»„,;:?!¿¡。、？！「」"
_IS_LETTER = re.compile(SPACED_LETTER)


class Phrase:
    """Spaces and hyphens are alike, and may be missing before a number: EIP-7702, EIP 7702 and EIP7702.

    A closing `*` lets the last word go on, so "blob*" finds "blobs".
    """

    def __init__(self, typed: str) -> None:
        self.text = " ".join(typed.replace(BETWEEN, " ").split()).lstrip(_WRAPPING).rstrip(f"{_WRAPPING}.")
        stem = fold(self.text).rstrip("*")
        parts = [part for part in re.split(_GAP, NUMBERED.sub(" ", stem)) if part]
        if not parts:
            raise InvalidInputError("There is nothing to look for. Give a word or a phrase.")
        self._opening, pattern = parts[0], re.escape(parts[0])
        # The check of what precedes comes after the first word, so that the search can skip ahead to that word.
        pattern += f"(?<!{SPACED_LETTER}{pattern})" if _IS_LETTER.match(parts[0]) else ""
        for before, part in pairwise(parts):
            joinable = NUMBERED.match(before + part, len(before))
            pattern += f"{_GAP}{'*' if joinable else '+'}{re.escape(part)}"
        if _IS_LETTER.match(parts[-1][-1]):
            pattern += f"{SPACED_LETTER}*" if self.text.endswith("*") else f"(?!{SPACED_LETTER})"
        self._pattern = re.compile(pattern)

    def starts(self, folded: str) -> list[int]:
        """Where it starts in texts that `fold` gave and `BETWEEN` joins."""
        first = folded.find(self._opening)
        return [] if first < 0 else [found.start() for found in self._pattern.finditer(folded, first)]

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where it starts and ends in a text as it is written."""
        letters = [fold(character) for character in text]
        origins = [*(at for at, letter in enumerate(letters) for _ in letter), len(text)]
        for found in self._pattern.finditer("".join(letters)):
            yield origins[found.start()], origins[found.end()]
