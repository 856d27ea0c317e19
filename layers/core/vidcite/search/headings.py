"""The names that a source gives its own parts: its chapter marks, its headings and the titles of its slides."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from vidcite.domain.evidence import Chapter, ChunkModality, Keyframe, Passage, Piece
from vidcite.search.cuts import usual_cuts
from vidcite.search.terms import terms
from vidcite.search.tracks import Track

OWN_CHAPTER = 0
"""The level of a chapter that the file itself carries."""

_NUMBERING = re.compile(r"^(?:#+\s*)?(?:(?:\d{1,2}(?:\.\d+)*\.?|[IVX]+\.|[A-Z](?:\.\d+)+\.?|[A-Z]\.)\s+(?=\D))?")
_SLIDE_TITLE = re.compile(r"(?![-•*·▪–])(?=.*[^\W\d]{2}).{2,80}")  # Short, with a word, and no bullet.
_MOST_LINES = 16  # A picture with more is a screen or a page, whose first line names nothing.
_ON_EVERY_SLIDE = 0.6  # A line on this share of slides is a banner or a menu bar.
_DECK_SHARE = 0.7  # Speech is a talk over slides if titled ones are up for this share of it,
_DECK_SECONDS = 5  # and for this long on average, which subtitles in the picture are not.


@dataclass(frozen=True, slots=True)
class Heading:
    """Opens at the piece `first`. The lower its level, the more it spans."""

    first: int
    level: int
    text: str


@dataclass(frozen=True, slots=True)
class Slide:
    """One showing, through all the steps in which it is built."""

    title: str
    start_time: float
    end_time: float


def own_headings(
    track: Track, pieces: Sequence[Piece], chapters: Sequence[Chapter], slides: Sequence[Slide]
) -> list[Heading]:
    """In order, and at most one at a piece."""
    found = {
        at: Heading(at, piece.heading_level + _subnumbers(piece.text), _bare(piece.text))
        for at, piece in enumerate(pieces)
        if isinstance(piece, Passage) and piece.heading_level
    }
    if track.modality is ChunkModality.FRAME or _is_deck(track, slides):
        openings = ((_piece_at(track, slide.start_time), slide.title) for slide in slides)
        found = {at: Heading(at, 1, title) for at, title in openings}
    marks = {_opening(track, pieces, chapter): chapter for chapter in reversed(chapters)}
    # A document's list of chapters is flat. Where its headings say the same, they also say what is under what.
    if track.modality is not ChunkModality.DOCUMENT or 2 * len(marks.keys() & found.keys()) < len(marks):
        found |= {at: Heading(at, OWN_CHAPTER, _bare(chapter.title)) for at, chapter in marks.items()}
    return [found[at] for at in sorted(found) if at < len(pieces)]


def titled_slides(keyframes: Sequence[Keyframe]) -> list[Slide]:
    """A slide's title is its first line that is no banner."""
    shown = [tuple(line for line in frame.text.splitlines() if terms(line)) for frame in keyframes]
    distinct = set(shown)
    counts = Counter(line for lines in distinct for line in set(lines))
    banners = {line for line, count in counts.items() if count > max(3, _ON_EVERY_SLIDE * len(distinct))}
    has_bodies = sum(len(lines) > 1 for lines in distinct) > 1
    slides: list[Slide] = []
    for frame, lines in zip(keyframes, shown, strict=True):
        title = _bare(next((line for line in lines if line not in banners), ""))
        last = slides[-1] if slides and slides[-1].end_time >= frame.start_time else None
        # A keyframe holds only the lines that it adds, so among fuller slides a lone line is one more bullet.
        if last and lines and (title == last.title or (has_bodies and len(lines) == 1)):
            slides[-1] = Slide(last.title, last.start_time, frame.end_time)
        elif len(lines) <= _MOST_LINES and _SLIDE_TITLE.fullmatch(title):
            slides.append(Slide(title, frame.start_time, frame.end_time))
    return slides


def _is_deck(track: Track, slides: Sequence[Slide]) -> bool:
    seconds = float(track.ends.max() - track.starts[0])
    shown = sum(slide.end_time - slide.start_time for slide in slides)
    return len(slides) > max(1, usual_cuts(seconds)) and shown >= max(
        _DECK_SHARE * seconds, _DECK_SECONDS * len(slides)
    )


def _bare(heading: str) -> str:
    return _NUMBERING.sub("", " ".join(heading.split()))


def _subnumbers(heading: str) -> int:
    """Section 2.1 lies under section 2, also where both are set in the same type."""
    return len(re.findall(r"\.\d", heading.partition(" ")[0]))


def _piece_at(track: Track, time: float) -> int:
    """The first piece that lies mostly after the time: marks and slides often come just after its first word."""
    at = int(track.starts.searchsorted(time))
    return at - 1 if at and track.starts[at - 1] + track.ends[at - 1] > 2 * time else at


def _opening(track: Track, pieces: Sequence[Piece], chapter: Chapter) -> int:
    if chapter.page is None:
        return _piece_at(track, chapter.start_time)
    first, stop = track.pages.searchsorted([chapter.page, chapter.page + 1]).tolist()
    wanted = terms(_bare(chapter.title))
    return int(next((at for at in range(first, stop) if terms(_bare(pieces[at].text[:200])) == wanted), first))
