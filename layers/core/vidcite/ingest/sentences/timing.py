"""The time of each word of a cue: its maker's where it gave one, and shared out by length where not."""

from dataclasses import dataclass

from vidcite.domain.evidence import Cue
from vidcite.text.segmentation import UNSPACED, WORD

SECONDS_PER_BEAT = 0.045  # 150 words a minute, at the 8.9 beats of an average English word.
_WORD_BEATS = 4  # What a word takes besides its letters.
_LOOKAHEAD = 200  # Characters within which a timed word must follow the one before, to count as part of the text.


@dataclass(slots=True)
class Spoken:
    """A word on its way into a sentence."""

    text: str
    start: float
    end: float
    spaced: bool = True
    opens_cue: bool = False
    pause: float = 0
    """Seconds of silence before it, heard or inferred."""
    odds: float = 0
    """The log odds, by the wording alone, that a sentence starts with it."""


def beats(word: str) -> int:
    """How long a word takes to say, relative to others."""
    return 5 if UNSPACED.match(word) else len(word) + _WORD_BEATS


def speaking_time(text: str) -> float:
    return SECONDS_PER_BEAT * sum(map(beats, WORD.findall(text)))


def spread(words: list[Spoken], start: float, end: float) -> None:
    """Shares the time between the words."""
    lengths = [beats(word.text) for word in words]
    step = (end - start) / (sum(lengths) or 1)
    for word, length in zip(words, lengths, strict=True):
        word.start, start = start, start + step * length
        word.end = start


def time_words(cue: Cue, end: float) -> list[Spoken]:
    """The cue's words in order of time. Where it has no word times, they fill its time up to `end`."""
    text = cue.text
    found = list(WORD.finditer(text))
    words = [Spoken(each[0], 0, 0, spaced=each.start() == 0 or text[each.start() - 1].isspace()) for each in found]
    if not words:
        return words
    words[0].opens_cue = True

    done, offset, clock = 0, 0, cue.start_time
    for timed in cue.words:
        piece = timed.text.strip()
        at = text.find(piece, offset, offset + len(piece) + _LOOKAHEAD) if piece else -1
        if at < 0:
            continue
        offset = at + len(piece)
        first = done
        while first < len(found) and found[first].end() <= at:
            first += 1
        last = first
        while last < len(found) and found[last].start() < offset:
            last += 1
        start = max(timed.start_time, clock if first else 0)
        spread(words[done:first], clock, start)
        clock = max(start, timed.end_time)
        if last > first:
            spread(words[first:last], start, clock)
        elif done:  # A later piece of a word, as in "l'" and "eau".
            words[done - 1].end = clock
        done = last
    spread(words[done:], clock, max(clock, end))
    return words
