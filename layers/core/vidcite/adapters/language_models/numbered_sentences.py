"""Evidence as a numbered list that fits a small context, for a model that has no citations of its own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from vidcite.adapters.language_models.prompts import source_heading
from vidcite.domain.answers import Pointer, wording
from vidcite.domain.moments import Moment

_NOWHERE = Pointer(-1, 0, 0)
_NUMBER_BYTES = len("[100] \n")
_LONGEST_HEADING = 150  # Bytes.
_BRACKETED_NUMBER = re.compile(r"[\[［【](\d[\d\s,;–-]*)[\]］】]")


@dataclass(frozen=True)
class NumberedSentences:
    text: str
    pointers: Sequence[Pointer]

    def pointer(self, number: int) -> Pointer:
        return self.pointers[number - 1] if 1 <= number <= len(self.pointers) else _NOWHERE

    def holds_any(self, numbers: Sequence[int]) -> bool:
        return any(self.pointer(number) != _NOWHERE for number in numbers)


def number_sentences(moments: Sequence[Moment], most_bytes: int) -> NumberedSentences:
    """What doesn't fit is left out: first the far ends of weak moments, and last the best one's key sentence."""
    lines: dict[tuple[int, int], str] = {}
    headings: dict[int, str] = {}
    spent = 0
    for index, position in _by_priority(moments):
        line = plain_line(wording(moments[index].pieces[position]), most_bytes // 3)
        heading = f"From {plain_line(source_heading(moments[index].source), _LONGEST_HEADING)}:"
        spent += _NUMBER_BYTES + len(line.encode()) + (0 if index in headings else len(heading.encode()) + 2)
        if lines and spent > most_bytes:
            break
        lines[index, position], headings[index] = line, heading
    places = sorted(lines)
    passages = (
        "\n".join([headings[index], *(f"[{number}] {lines[place]}" for number, place in run)])
        for index, run in groupby(enumerate(places, 1), lambda each: each[1][0])
    )
    return NumberedSentences("\n\n".join(passages), [Pointer(index, at, at + 1) for index, at in places])


def plain_line(text: str, most_bytes: int) -> str:
    """On one line, and with nothing that would pass for a sentence's number, as a paper's references would."""
    line = _BRACKETED_NUMBER.sub(r"(\1)", " ".join(text.split()))
    return line.encode(errors="replace")[:most_bytes].decode(errors="ignore")


def _by_priority(moments: Sequence[Moment]) -> list[tuple[int, int]]:
    """By a moment's rank times the piece's distance from a key piece, so a better moment keeps more around it."""
    ranked = sorted(range(len(moments)), key=lambda index: -moments[index].relevance)
    costs = {
        (index, position): rank * (1 + min(abs(position - key) for key in moments[index].key or (0,)))
        for rank, index in enumerate(ranked, 1)
        for position in range(len(moments[index].pieces))
    }
    return sorted(costs, key=costs.__getitem__)
