"""Times as caption files write them, and the times of words that have only a start."""

import re
from collections.abc import Sequence

from vidcite.domain.errors import LimitExceededError
from vidcite.domain.evidence import Word
from vidcite.ingest.sentences.timing import speaking_time

MAX_CAPTION_HOURS = 72  # Above the limit on recordings, since captions may count from a timecode or the time of day.
_DRAWL = 2.0  # A word lasts at most this many times its usual length. The rest, up to the next word, is a pause.
_FRAME_RATE = 30  # An editor's export doesn't state it. At 24 or 25, a time comes out at most 0.2 s early.
_TIMECODE = re.compile(r"(\d+[:;]\d+[:;]\d+)[:;](\d\d)")
_UNITS = re.compile(r"(?:PT)?(?:([\d.]+) ?h ?)?(?:([\d.]+) ?m ?)?(?:([\d.,]+) ?s)?", re.IGNORECASE)


def seconds_of(clock: str) -> float:
    """From `SS`, `MM:SS` or `HH:MM:SS`, with or without a fraction; `HH:MM:SS:FF`; or `1h2m3.5s`."""
    if timecode := _TIMECODE.fullmatch(clock):
        return seconds_of(timecode[1].replace(";", ":")) + min(int(timecode[2]) / _FRAME_RATE, 0.99)
    if clock[-1:].isalpha() and (units := _UNITS.fullmatch(clock)):
        clock = ":".join(units.groups("0"))
    return sum((float(part) * 60**place for place, part in enumerate(clock.replace(",", ".").split(":")[::-1])), 0.0)


def checked(seconds: float) -> float:
    if not -1 < seconds <= MAX_CAPTION_HOURS * 3600:  # Editors that shift captions leave some just before zero.
        raise LimitExceededError(
            f"A caption's time, {seconds:.10g} s, is not between 0 and {MAX_CAPTION_HOURS} hours. "
            "Correct the times and add the file again."
        )
    return max(0.0, round(seconds, 3))


def words_from_starts(pieces: Sequence[tuple[str, float]], end: float) -> tuple[Word, ...]:
    said = [(text, start) for text, start in pieces if text.strip()]
    limits = [*(start for _, start in said[1:]), end]
    return tuple(
        Word(text, start, max(start, min(limit, start + _DRAWL * speaking_time(text))))
        for (text, start), limit in zip(said, limits, strict=False)
    )
