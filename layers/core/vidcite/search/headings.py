"""The names that a source gives its own parts: its chapter marks, its headings and the titles of its slides."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from vidcite.domain.evidence import Chapter, Keyframe, Passage, Piece
from vidcite.search.terms import terms
from vidcite.search.tracks import Track

_NUMBERING = re.compile(r"^(?:#+\s*)?(?:(?:\d{1,2}(?:\.\d+)*\.?|[IVX]+\.|[A-Z](?:\.\d+)+\.?|[A-Z]\.)\s+(?=\D))?")
_SLIDE_TITLE = re.compile(r"(?![-•*·▪–])(?=.*[^\W\d]{2}).{2,80}")  # Short, with a word, and no bullet.
_MOST_LINES = 16  # A picture with more is a screen or a page, whose first line names nothing.
_ON_EVERY_SLIDE = 0.6  # A line on this share of slides is a banner or a menu bar.
_EARLY_SECONDS = 2  # Chapter marks are set by hand, often just after the first word.


@dataclass(frozen=True, slots=True)
class Heading:
    """Opens at the piece `first`. Level 0 is a chapter that the file itself carries."""

    first: int
    level: int
    text: str


def own_headings(track: Track, pieces: Sequence[Piece], chapters: Sequence[Chapter]) -> list[Heading]:
    """In order, and at most one at a piece."""
    found = {
        at: Heading(at, piece.heading_level, _bare(piece.text))
        for at, piece in enumerate(pieces)
        if isinstance(piece, Passage) and piece.heading_level
    }
    if frames := [piece for piece in pieces if isinstance(piece, Keyframe)]:
        titles = slide_titles(frames)
        found = {
            at: Heading(at, 1, title) for at, title in enumerate(titles) if title and titles[at - 1 : at] != [title]
        }
    for chapter in reversed(chapters):
        if (at := _opening(track, pieces, chapter)) < len(pieces):
            found[at] = Heading(at, 0, _bare(chapter.title))
    return [found[at] for at in sorted(found)]


def slide_titles(keyframes: Sequence[Keyframe]) -> list[str]:
    """For each keyframe, its first line that is no banner, if that can be a title; else nothing."""
    slides = [[line for line in frame.text.splitlines() if terms(line)] for frame in keyframes]
    distinct = {tuple(lines) for lines in slides}
    counts = Counter(line for lines in distinct for line in set(lines))
    banners = {line for line, count in counts.items() if count > max(3, _ON_EVERY_SLIDE * len(distinct))}
    firsts = (
        next((line for line in lines if line not in banners), "") if len(lines) <= _MOST_LINES else ""
        for lines in slides
    )
    return [_bare(line) if _SLIDE_TITLE.fullmatch(line) else "" for line in firsts]


def _bare(heading: str) -> str:
    return _NUMBERING.sub("", " ".join(heading.split()))


def _opening(track: Track, pieces: Sequence[Piece], chapter: Chapter) -> int:
    if chapter.page is None:
        at = int(track.starts.searchsorted(chapter.start_time))
        early = (
            at
            and track.starts[at - 1] > chapter.start_time - _EARLY_SECONDS
            and track.ends[at - 1] > chapter.start_time + _EARLY_SECONDS
        )
        return at - bool(early)
    first, stop = bisect_left(track.pages, chapter.page), bisect_right(track.pages, chapter.page)
    wanted = terms(_bare(chapter.title))
    return next((at for at in range(first, stop) if terms(_bare(pieces[at].text[:200])) == wanted), first)
