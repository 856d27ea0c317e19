"""Captions that show a line more than once: to highlight each word, to build it word by word, or as they roll up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from vidcite.domain.evidence import Cue
from vidcite.ingest.captions.speakers import label_of
from vidcite.ingest.sentences.timing import speaking_time
from vidcite.text.segmentation import WORD

ADJACENT = 1.0  # Seconds between cues that follow on from each other.
_BLINK = 0.05  # Seconds. YouTube holds a finished line for 10 ms before it rolls up.
_MAX_ROWS = 4  # Broadcast captions roll up through at most four rows.
_TOO_FAST = 1.7  # Times the usual pace: 255 words a minute.
_PAUSE_IN_LINE = 3.0  # Seconds. Some makers show nothing between two words of a line.


def without_repeats(cues: Sequence[Cue]) -> list[Cue]:
    """Takes cues in order, whose text still has its line breaks. What was really said twice stays twice."""
    return _unroll(_join_steps(cues, str.__eq__) or _join_steps(cues, str.startswith) or cues)


def _join_steps(cues: Sequence[Cue], repeats: Callable[[str, str], bool]) -> list[Cue] | None:
    """One cue for each line, if most cues show the line before again, faster than anyone could say it again."""
    runs: list[list[Cue]] = []
    for cue in cues:
        if runs and _shows_again(runs[-1][-1], cue, repeats):
            runs[-1].append(cue)
        else:
            runs.append([cue])
    steps = [cue for run in runs if len(run) > 1 for cue in run]
    if 2 * len(runs) > len(cues):
        return None
    if sum(speaking_time(_said(cue)) for cue in steps) <= _TOO_FAST * sum(c.end_time - c.start_time for c in steps):
        return None
    return [line for run in runs for line in _lines_of(run)]


def _shows_again(before: Cue, cue: Cue, repeats: Callable[[str, str], bool]) -> bool:
    old, new = (each.text.strip().replace(" ", "") for each in (before, cue))
    follows = cue.speaker == before.speaker and cue.start_time - before.end_time <= _PAUSE_IN_LINE
    return follows and repeats(new, old) and new.count("\n") == old.count("\n")


def _lines_of(run: Sequence[Cue]) -> Iterator[Cue]:
    """A line has a step for each word, and may have one for each gap. With more, it was said more than once."""
    words = max(1, len(WORD.findall(_said(run[-1]))))
    steps = [cue for cue in run if cue.end_time - cue.start_time > _BLINK]
    times = len(steps) // words if len(steps) >= 2 * words > 2 and len(steps) % words == 0 else 1
    for part in [steps[at * words : (at + 1) * words] for at in range(times)] if times > 1 else [run]:
        yield replace(part[-1], start_time=part[0].start_time)


def _said(cue: Cue) -> str:
    return label[1] if (label := label_of(cue.text.lstrip())) else cue.text


def _unroll(cues: Sequence[Cue]) -> list[Cue]:
    """Drops the lines that rolling captions carry over. In any other file, a repeat was really said twice."""
    carried = [0, *(_carried_lines(before, cue) for before, cue in pairwise(cues))][: len(cues)]
    blinks = any(count and _is_blink(cue) for cue, count in zip(cues, carried, strict=True))
    if not blinks and 3 * sum(map(bool, carried)) < len(cues):
        return list(cues)
    fresh = (
        replace(cue, text=cue.text.lstrip().split("\n", count)[count] if count <= cue.text.lstrip().count("\n") else "")
        for cue, count in zip(cues, carried, strict=True)
    )
    return [cue for cue in fresh if cue.text.strip()]


def _carried_lines(before: Cue, cue: Cue) -> int:
    if cue.speaker != before.speaker or not ("\n" in cue.text or _is_blink(cue)):
        return 0
    if cue.start_time - before.end_time > ADJACENT and not _is_blink(before):
        return 0
    old = [line.split() for line in before.text.strip().split("\n")]
    new = [line.split() for line in cue.text.lstrip().split("\n")]
    most = min(len(old), _MAX_ROWS, len(new) if _is_blink(cue) and not _is_blink(before) else len(new) - 1)
    return next((count for count in range(most, 0, -1) if old[-count:] == new[:count]), 0)


def _is_blink(cue: Cue) -> bool:
    return cue.end_time - cue.start_time <= _BLINK
