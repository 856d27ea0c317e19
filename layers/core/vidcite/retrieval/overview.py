"""Questions about a source as a whole, and the moments that sum one up."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from vidcite.domain.evidence import ChunkModality
from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceKind, SourceRecord
from vidcite.index.analysis import main_track
from vidcite.index.boundaries import Floats
from vidcite.index.tracks import Track
from vidcite.ports import Vectors
from vidcite.retrieval.moments import Span
from vidcite.retrieval.plan import Mention
from vidcite.retrieval.relevance import OVERVIEW
from vidcite.retrieval.shortlist import Listed
from vidcite.text.english import DOCUMENT_NOUNS, FILLER, GIST, RECORDING_NOUNS, TELLING
from vidcite.text.terms import terms

_MOST_MOMENTS = 8
_FINISHED = re.compile(r"[.!。！।][\"'”’)\]]*$")
_BIBLIOGRAPHY = re.compile(r"[\d.\s]*(?:references|bibliography|(?:works|literature) cited)\W*", re.IGNORECASE)

_PART_SECONDS = 10  # A source gets one part more than the root of its length in these: 3 at 40 s, 7 at 6 min.
_MOST_PARTS = 7
_MOST_PIECES = 60  # Of a part, around its key piece: about five minutes of speech for an answerer to read.
_WHOLE_SOURCE = 0.5  # The weight of being like the whole source, beside being like the part.
_OPENING = 0.25  # For a part's first piece, which often states its topic; half for the second, and so on.
_FULL_SENTENCE = 8  # Terms. A shorter piece is marked down as a summary.
_CANDIDATES = 8  # Of a part's likeliest pieces, the first that is a whole statement is taken.
_FRONT_MATTER = 0.2  # Of a document. "References" in here is a line of its table of contents.


def sources_called(mention: Mention, sources: Iterable[SourceRecord]) -> list[SourceRecord]:
    """All for "this video". "The tides lecture" needs "tides" in the title, and "tides" must be the whole title.

    "Video" leaves out documents and "paper" leaves out recordings, unless nothing would be left.
    """
    if mention.title and not mention.nouns:
        return [source for source in sources if mention.title == set(terms(source.title)) - GIST - TELLING - FILLER]
    titled = [source for source in sources if mention.title <= set(terms(source.title))]
    return [source for source in titled if mention.nouns & _nouns_for(source)] or titled


def _nouns_for(source: SourceRecord) -> frozenset[str]:
    return DOCUMENT_NOUNS if source.kind is SourceKind.DOCUMENT else RECORDING_NOUNS


def overview(sources: Sequence[SourceRecord], load: Callable[[Sequence[SourceRecord]], list[Listed]]) -> list[Moment]:
    """Moments from all through the sources, in order. Of many sources, those added last are summed up."""
    latest = sorted(sources, key=lambda source: source.added_at)[-_MOST_MOMENTS:]
    moments = []
    for listed in load(latest):
        if track := main_track(listed.analysis):
            for span, key in summary_spans(track, _MOST_MOMENTS // len(latest)):
                span = Span(key, key + 1) if track.modality is ChunkModality.FRAME else span
                moments.append(listed.moment(track, *span, [key], OVERVIEW))
    return moments


def summary_spans(track: Track, most: int) -> Iterator[tuple[Span, int]]:
    """Parts that cover the track, each with the piece in it that is most like the part as a whole."""
    body = body_length(track)
    seconds = track.ends[body - 1] - track.starts[0]
    count = int(np.clip(np.sqrt(seconds / _PART_SECONDS) + 1, 1, min(most, _MOST_PARTS)))
    whole = _gist(track.vectors[:body], track.sizes[:body])
    for first, stop in pairwise(_part_edges(track.boundaries[:body], count)):
        vectors, sizes = track.vectors[first:stop], track.sizes[first:stop]
        if sizes.any():
            gist = _gist(vectors, sizes) + _WHOLE_SOURCE * whole
            likeness = vectors @ gist * np.sqrt(np.minimum(sizes / _FULL_SENTENCE, 1))
            likeness += _OPENING / (1 + np.arange(len(sizes))) * (sizes >= _FULL_SENTENCE / 2)
            ranked = [first + at for at in np.argsort(-likeness, kind="stable").tolist() if sizes[at]]
            key = next((at for at in ranked[:_CANDIDATES] if _stands_alone(track, at)), ranked[0])
            page = first + np.flatnonzero(track.pages[first:stop] == track.pages[key])
            near = page[abs(page - key) <= _MOST_PIECES // 2]
            yield Span(int(near[0]), int(near[-1]) + 1), key


def body_length(track: Track) -> int:
    """The number of pieces before a document's bibliography."""
    if track.modality is ChunkModality.DOCUMENT:
        mentions = {int(at) for term in terms("references bibliography cited") for at in track.uses(term)}
        for at in sorted(mentions, reverse=True):
            if at > _FRONT_MATTER * len(track) and _BIBLIOGRAPHY.fullmatch(track.pieces(at, at + 1)[0].text):
                return at
    return len(track)


def _stands_alone(track: Track, at: int) -> bool:
    """A slide does, and so does a statement that has both its start and its end."""
    text = track.pieces(at, at + 1)[0].text
    return track.modality is ChunkModality.FRAME or (not text[0].islower() and bool(_FINISHED.search(text)))


def _gist(vectors: Vectors, sizes: Floats) -> Floats:
    total = np.sqrt(sizes) @ vectors
    return np.asarray(total / (np.linalg.norm(total) + 1e-6))


def _part_edges(boundaries: Floats, count: int) -> list[int]:
    """At the strongest boundary near each even division."""
    edges = {0, len(boundaries)}
    reach = len(boundaries) / count / 3
    for even in np.linspace(0, len(boundaries), count + 1)[1:-1]:
        first = int(even - reach + 0.5)
        edges.add(first + int(boundaries[first : int(even + reach) + 2].argmax()))
    return sorted(edges)
