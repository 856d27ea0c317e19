"""Questions about a source as a whole, and the moments that sum one up."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from vidcite.domain.sources import SourceRecord
from vidcite.ports import Vectors
from vidcite.search.boundaries import Floats
from vidcite.search.questions import SOURCE_NOUN
from vidcite.search.spans import Span
from vidcite.search.terms import terms, words
from vidcite.search.tracks import Track

_GIST = (
    r"(?:summary|overview|gist|recap|outline|tl ?dr|takeaways|"
    r"(?:main|key) (?:points?|ideas?|topics?|subject|takeaways?|themes?|message))"
)
_TOLD = r"(?:covered|discussed|talked about|said|taught)"
# Over the question's words, so "what's" reads "what". A group holds what is to be summed up.
_ASKS_OVERVIEW = re.compile(
    r"(?:(?:please|can you|could you|would you|briefly|so|just|tell me|explain|in short) )*(?:"
    r"what(?: is| are| was| were)? (.+?)(?: is| are)? (?:all |mainly |mostly )?about|"
    r"what(?: topics)? (?:does|do|did) (.+?) (?:cover|say|discuss|talk about|teach|show|contain)(?: in (.+?))?|"
    rf"what(?: topics)?(?: is| are| was| were)?(?: happens| happened| {_TOLD})? in (.+?)|"
    rf"what(?: topics)? (?:is|are|was|were) {_TOLD}|what(?: is| are)? the (?:topics?|subject)(?: of (.+?))?|"
    r"(?:summari[sz]e|sum up|recap|outline|describe|tell me about)(?: (.+?))?|sum (.+?) up|"
    r"(?:(?:give|show|write|provide|list|i want|i need|what)(?: me| us| is| are| were)? )?(?:an? |the )?"
    rf"(?:short |brief |quick )?{_GIST}(?: (?:of|in|from|for) (.+?))?"
    r")(?: (?:for me|please|briefly|in (?:a few|\w+) (?:words|sentences?|bullet points|points)))*"
)
_LONGEST_QUESTION = 30  # Words.
_NAMES_NOTHING = re.compile(rf"\b(?:{SOURCE_NOUN}|whole|entire|everything|contents?|speakers?)\b")

_PART_SECONDS = 10  # A source gets one part more than the root of its length in these: 3 at 40 s, 7 at 6 min.
_MOST_PARTS = 7
_MOST_PIECES = 60  # Of a part, around its key piece: about five minutes of speech for an answerer to read.
_WHOLE_SOURCE = 0.5  # The weight of being like the whole source, beside being like the part.
_OPENING = 0.25  # For a part's first piece, which often states its topic; half for the second, and so on.
_FULL_SENTENCE = 8  # Terms. A shorter piece is marked down as a summary.


def overview_subject(question: str) -> str | None:
    """None unless the question asks for an overview; else what it calls the source, which may be nothing."""
    asked = words(question)
    found = _ASKS_OVERVIEW.fullmatch(" ".join(asked)) if len(asked) <= _LONGEST_QUESTION else None
    return " ".join(filter(None, found.groups())) if found else None


def sources_called(subject: str, sources: Iterable[SourceRecord]) -> list[SourceRecord]:
    """All for "this video". "The tides lecture" needs "tides" in the title, and "tides" must be the whole title."""
    called = set(terms(_NAMES_NOTHING.sub(" ", subject)))
    if not called or _NAMES_NOTHING.search(subject):
        return [source for source in sources if called <= set(terms(source.title))]
    return [source for source in sources if called == set(terms(source.title))]


def summary_spans(track: Track, most: int) -> Iterator[tuple[Span, int]]:
    """Parts that cover the track, each with the piece in it that is most like the part as a whole."""
    count = int(np.clip(np.sqrt((track.ends[-1] - track.starts[0]) / _PART_SECONDS) + 1, 1, min(most, _MOST_PARTS)))
    whole = _gist(track.vectors, track.sizes)
    for first, stop in pairwise(_part_edges(track, count)):
        vectors, sizes = track.vectors[first:stop], track.sizes[first:stop]
        if sizes.any():
            gist = _gist(vectors, sizes) + _WHOLE_SOURCE * whole
            likeness = vectors @ gist * np.sqrt(np.minimum(sizes / _FULL_SENTENCE, 1))
            likeness += _OPENING / (1 + np.arange(len(sizes))) * (sizes >= _FULL_SENTENCE / 2)
            key = first + int(np.where(sizes > 0, likeness, -np.inf).argmax())
            page = first + np.flatnonzero(track.pages[first:stop] == track.pages[key])
            near = page[abs(page - key) <= _MOST_PIECES // 2]
            yield Span(int(near[0]), int(near[-1]) + 1), key


def _gist(vectors: Vectors, sizes: Floats) -> Floats:
    total = np.sqrt(sizes) @ vectors
    return np.asarray(total / (np.linalg.norm(total) + 1e-6))


def _part_edges(track: Track, count: int) -> list[int]:
    """At the strongest boundary near each even division."""
    edges = {0, len(track)}
    reach = len(track) / count / 3
    for even in np.linspace(0, len(track), count + 1)[1:-1]:
        first = int(even - reach + 0.5)
        edges.add(first + int(track.boundaries[first : int(even + reach) + 2].argmax()))
    return sorted(edges)
