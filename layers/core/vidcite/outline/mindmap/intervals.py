"""The interval transcript: a source as the marked paragraphs that a model reads, in parts that fit one request."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from vidcite.domain.evidence import Passage, Piece
from vidcite.index.tracks import Track

_SHORTEST, _LONGEST = 30, 60  # Seconds in a paragraph.
_MARK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d)|(\d{1,6})")


@dataclass(frozen=True, slots=True)
class Part:
    """The pieces `first` to `stop`, as marked paragraphs."""

    first: int
    stop: int
    text: str


def mark(piece: Piece) -> str:
    if isinstance(piece, Passage):
        return f"[Page {piece.page}]"
    minutes, second = divmod(int(piece.start_time), 60)
    hour, minute = divmod(minutes, 60)
    return f"[{hour:02}:{minute:02}:{second:02}]" if hour else f"[{minute:02}:{second:02}]"


def read_mark(text: str) -> int:
    """The seconds or page in a mark as a model wrote it back; 0 if it holds neither."""
    if not (found := _MARK.search(text)):
        return 0
    hours, minutes, seconds, plain = map(int, found.groups("0"))
    return hours * 3600 + minutes * 60 + seconds + plain


def interval_parts(track: Track, pieces: Sequence[Piece], most_bytes: int) -> list[Part]:
    """Of nearly equal size, and together the whole source."""
    paragraphs = [
        Part(first, stop, " ".join([mark(pieces[first]), *" ".join(p.text for p in pieces[first:stop]).split()]))
        for first, stop in pairwise([*_paragraph_starts(track), len(track)])
    ]
    sizes = [len(paragraph.text.encode()) + 2 for paragraph in paragraphs]
    share = sum(sizes) / math.ceil(sum(sizes) / (0.8 * most_bytes))  # With room for an uneven part.
    groups: dict[int, list[Part]] = {}
    before = 0
    for paragraph, size in zip(paragraphs, sizes, strict=True):
        groups.setdefault(int(before // share), []).append(paragraph)
        before += size
    return [Part(run[0].first, run[-1].stop, "\n\n".join(each.text for each in run)) for run in groups.values()]


def _paragraph_starts(track: Track) -> Iterator[int]:
    """Each paragraph ends at the strongest boundary that its length allows, and at the end of a page."""
    starts, first = track.starts, 0
    while first < len(track):
        yield first
        page_stop = int(track.pages.searchsorted(track.pages[first], "right"))
        earliest = int(starts.searchsorted(starts[first] + _SHORTEST))
        latest = int(starts.searchsorted(starts[first] + _LONGEST, "right"))
        if earliest >= page_stop or track.ends[page_stop - 1] - starts[first] <= _LONGEST:
            first = page_stop
        else:
            first = earliest + int(track.boundaries[earliest : min(max(latest, earliest + 1), page_stop)].argmax())
