"""A source's topics: its chapters, how any stretch of it divides, and what each part is called."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise

import numpy as np

from vidcite.domain.evidence import ChunkModality, Keyframe
from vidcite.domain.mindmap import MAX_LABEL_WORDS
from vidcite.ports import Embedder
from vidcite.search.analysis import Analysis
from vidcite.search.cuts import best_cuts, group_starts, usual_cuts
from vidcite.search.headings import Heading, own_headings, slide_titles
from vidcite.search.titles import Titles, as_title
from vidcite.search.tracks import Track, searchable_text

_FEW_TERMS = 20  # Speech with fewer terms than this gives way to the slides.
_SHORTEST_CHAPTER = 7  # Seconds: a slide and a sentence or two.
_SUBTOPIC_SECONDS = (25, 50)  # One step in a short tutorial, and one point made in a lecture.
_SUBTOPICS_IN_ALL = 10  # Aimed at between those two lengths.
_HEADED_CHAPTERS = 20  # This many headings or slides are each a chapter, however short the source.
_FRONT_SECONDS = 30  # Of reading: what may stand above a document's title.
_SUBTOPICS = 5  # More than this to a node are better given another level.


@dataclass(frozen=True, slots=True)
class Topic:
    """The pieces `first` to `stop`."""

    first: int
    stop: int
    title: str


def main_track(analysis: Analysis) -> Track | None:
    """The track that tells what the source is about. None if it has no text."""
    worded = [track for track in analysis.tracks.values() if track.modality != ChunkModality.FRAME or track.sizes.any()]
    return max(
        worded,
        key=lambda track: (min(track.sizes.sum(), _FEW_TERMS), track.modality != ChunkModality.FRAME),
        default=None,
    )


class Topics:
    def __init__(self, analysis: Analysis, track: Track, embedder: Embedder) -> None:
        self.track = track
        self.pieces = track.pieces()
        self.texts = [searchable_text(piece) for piece in self.pieces]
        self.titles = Titles(self.texts, track.vectors, embedder)
        self._headings = own_headings(track, self.pieces, analysis.outline.chapters)
        self._heading_starts = [heading.first for heading in self._headings]
        frames = analysis.tracks.get(ChunkModality.FRAME)
        keyframes = [each for each in frames.pieces() if isinstance(each, Keyframe)] if frames else []
        self._slides = [
            (frame, title) for frame, title in zip(keyframes, slide_titles(keyframes), strict=True) if title
        ]
        self._subtopic_seconds = float(np.clip(self._seconds(0, len(track)) / _SUBTOPICS_IN_ALL, *_SUBTOPIC_SECONDS))
        self._strengths = track.boundaries
        if track.modality is ChunkModality.FRAME:
            # A track of keyframes has no boundaries, since search takes each frame alone.
            self._strengths = 1 - np.einsum("ij,ij->i", track.vectors, np.roll(track.vectors, 1, axis=0))

    @cached_property
    def chapters(self) -> list[Topic]:
        """Together, every piece."""
        stop = len(self.pieces)
        usual = usual_cuts(self._seconds(0, stop))
        most = 2 * usual + 3
        if any(heading.level == 0 for heading in self._headings):
            cuts = [heading.first for heading in self._headings if heading.level == 0 and heading.first]
        elif cuts := self._own_cuts(0, stop):
            cuts = self._thinned(cuts, 0, stop, max(most, _HEADED_CHAPTERS))
        else:
            cuts = self._best_cuts(0, stop, usual, most, _SHORTEST_CHAPTER)
        return self._named([0, *cuts, stop], [])

    def divide(self, first: int, stop: int, most: int, taken: Sequence[str]) -> list[Topic]:
        """Up to `most` parts of a stretch, named apart from `taken`. Nothing if it is all of a piece."""
        cuts = [chapter.first for chapter in self.chapters if first < chapter.first < stop]
        if not (cuts := cuts or self._own_cuts(first, stop)):
            wanted = min(int(self._seconds(first, stop) / self._subtopic_seconds) - 1, _SUBTOPICS - 1, most - 1)
            cuts = self._best_cuts(first, stop, wanted, wanted, self._subtopic_seconds / 2) if wanted > 0 else []
        if not (cuts := self._thinned(cuts, first, stop, most - 1)):
            return []
        known = {(chapter.first, chapter.stop): chapter.title for chapter in self.chapters}
        return self._named([first, *cuts, stop], taken, known)

    def whole(self, taken: Sequence[str]) -> Topic:
        return self._named([0, len(self.pieces)], taken)[0]

    def _seconds(self, first: int, stop: int) -> float:
        return float(self.track.ends[first:stop].max() - self.track.starts[first])

    def _best_cuts(self, first: int, stop: int, usual: int, most: int, shortest: float) -> list[int]:
        start = float(self.track.starts[first])
        times, strengths = self.track.starts[first:stop], self._strengths[first:stop]
        return [
            first + at for at in best_cuts(times, strengths, start + self._seconds(first, stop), usual, most, shortest)
        ]

    def _thinned(self, cuts: list[int], first: int, stop: int, most: int) -> list[int]:
        if len(cuts) <= most:
            return cuts
        start = float(self.track.starts[first])
        end = start + self._seconds(first, stop)
        return [cuts[at] for at in group_starts(self.track.starts[cuts], self._strengths[cuts], start, end, most)]

    def _headings_in(self, first: int, stop: int) -> list[Heading]:
        return self._headings[bisect_left(self._heading_starts, first) : bisect_left(self._heading_starts, stop)]

    def _own_cuts(self, first: int, stop: int) -> list[int]:
        """At the highest headings inside the stretch. A lone one near the start is a title, and no cut."""
        inside = self._headings_in(first + 1, stop)
        if (
            inside
            and self._seconds(first, inside[0].first) < _FRONT_SECONDS
            and all(heading.level > inside[0].level for heading in inside[1:])
        ):
            inside = inside[1:] or inside
        highest = min((heading.level for heading in inside), default=0)
        return [heading.first for heading in inside if heading.level == highest]

    def _named(
        self, edges: Sequence[int], taken: Sequence[str], known: dict[tuple[int, int], str] | None = None
    ) -> list[Topic]:
        """Titles that the source gave come first, so that no phrase takes one's place."""
        spans = list(pairwise(edges))
        titles: dict[tuple[int, int], str] = {}
        given = {span: (known or {}).get(span) or self._own_title(*span) for span in spans}
        for span in sorted(spans, key=lambda span: not given[span]):
            others = [*taken, *titles.values()]
            folded = {as_title(title).casefold() for title in others}
            options = self._options(*span, given[span], others)
            titles[span] = next(title for title in options if title and as_title(title).casefold() not in folded)
        return [Topic(*span, titles[span]) for span in spans]

    def _options(self, first: int, stop: int, given: str, taken: Sequence[str]) -> Iterator[str]:
        yield given
        yield from self.titles.ranked(first, stop, taken)
        opening = as_title(self.texts[self.titles.key_pieces(first, stop, "")[0]])
        yield opening
        stem = as_title(opening, MAX_LABEL_WORDS - 1)[:50] or "Part"
        yield from (f"{stem} ({number})" for number in count(2))

    def _own_title(self, first: int, stop: int) -> str:
        """The heading that spans the stretch; else the title of the slide that is up for most of it."""
        headings = self._headings_in(first, stop)
        if headings and headings[0].first == first:
            opening, *inside = headings
            peers = [heading for heading in inside if heading.level <= opening.level]
            pair = f"{opening.text} and {peers[0].text}" if len(peers) == 1 else ""
            return opening.text if not peers else pair if pair == as_title(pair) else ""
        start, end = self.track.starts[first], self.track.ends[stop - 1]
        shown: Counter[str] = Counter()
        for frame, title in self._slides:
            shown[title] += round(max(0, min(end, frame.end_time) - max(start, frame.start_time)))
        return next((title for title, seconds in shown.most_common(1) if seconds > (end - start) / 2), "")
