"""Separating what runs side by side in one list of cues: speakers, and the languages of bilingual captions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from vidcite.domain.evidence import Cue

CueRun = list[Cue]
"""Cues of one voice, during which nobody else takes the floor."""

_NON_LATIN = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_SAME_MOMENT = 0.05  # Seconds: the rounding of formats that count in frames or hundredths.
_TRANSLATED = 0.5  # Seconds between the starts of a line and of its translation.
_BREATH = 1.0  # Seconds. A speaker who goes on within this time was talked over, and kept the floor.


def is_latin(text: str) -> bool:
    return not _NON_LATIN.search(text)


def separate_voices(cues: Sequence[Cue]) -> Iterator[tuple[str | None, list[CueRun]]]:
    """Each voice's speaker and turns, from cues in order of start."""
    voices: dict[tuple[str | None, int], list[CueRun]] = defaultdict(list)
    floor: dict[int, Cue] = {}
    for cue, track in zip(cues, _tracks(cues), strict=True):
        turns = voices[cue.speaker, track]
        if turns and _goes_on(turns[-1][-1], floor[track], cue):
            turns[-1].append(cue)
        else:
            turns.append([cue])
        floor[track] = cue
    for (speaker, _), turns in voices.items():
        yield speaker, turns


def _goes_on(own: Cue, latest: Cue, cue: Cue) -> bool:
    talked_over = latest.start_time < own.end_time or cue.start_time < latest.end_time
    return latest is own or (talked_over and cue.start_time - own.end_time < _BREATH)


def _tracks(cues: Sequence[Cue]) -> list[int]:
    """Cues that show together are read apart: by script if that is what they differ in, else by their order."""
    scripts = [int(is_latin(cue.text)) for cue in cues]
    pairs = zip(pairwise(cues), pairwise(scripts), strict=True)
    translated = sum(one != other and b.start_time - a.start_time <= _TRANSLATED for (a, b), (one, other) in pairs)
    if 4 * translated > len(cues):
        return scripts
    together = [
        after.speaker == before.speaker and after.start_time - before.start_time <= _SAME_MOMENT < _length(before)
        for before, after in pairwise(cues)
    ]
    tracks = [0] * len(cues)
    for at, shown in enumerate(together, 1):
        tracks[at] = tracks[at - 1] + 1 if shown else 0
    return tracks


def _length(cue: Cue) -> float:
    return cue.end_time - cue.start_time
