"""Questions about a source as a whole, and the moments that sum one up."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from vidcite.domain.evidence import ChunkModality
from vidcite.domain.sources import SourceKind, SourceRecord
from vidcite.index.boundaries import Floats
from vidcite.index.tracks import Track
from vidcite.ports import Vectors
from vidcite.retrieval.key_sentences import FINISHED
from vidcite.retrieval.moments import Span
from vidcite.retrieval.plan import SOURCE_NOUN
from vidcite.text.terms import terms, words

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
_A_RECORDING = re.compile(r"\b(?:video|recording|lecture|talk|meeting|podcast|episode|clip|audio|call|speaker)s?\b")
_A_DOCUMENT = re.compile(r"\b(?:document|paper|pdf)s?\b")
_BIBLIOGRAPHY = re.compile(r"[\d.\s]*(?:references|bibliography|(?:works|literature) cited)\W*", re.IGNORECASE)

_PART_SECONDS = 10  # A source gets one part more than the root of its length in these: 3 at 40 s, 7 at 6 min.
_MOST_PARTS = 7
_MOST_PIECES = 60  # Of a part, around its key piece: about five minutes of speech for an answerer to read.
_WHOLE_SOURCE = 0.5  # The weight of being like the whole source, beside being like the part.
_OPENING = 0.25  # For a part's first piece, which often states its topic; half for the second, and so on.
_FULL_SENTENCE = 8  # Terms. A shorter piece is marked down as a summary.
_CANDIDATES = 8  # Of a part's likeliest pieces, the first that is a whole statement is taken.
_FRONT_MATTER = 0.2  # Of a document. "References" in here is a line of its table of contents.


def overview_subject(question: str) -> str | None:
    """None unless the question asks for an overview; else what it calls the source, which may be nothing."""
    asked = words(question)
    found = _ASKS_OVERVIEW.fullmatch(" ".join(asked)) if len(asked) <= _LONGEST_QUESTION else None
    return " ".join(filter(None, found.groups())) if found else None


def sources_called(subject: str, sources: Iterable[SourceRecord]) -> list[SourceRecord]:
    """All for "this video". "The tides lecture" needs "tides" in the title, and "tides" must be the whole title.

    "Video" leaves out documents and "paper" leaves out recordings, unless nothing would be left.
    """
    called = set(terms(_NAMES_NOTHING.sub(" ", subject)))
    if not called or _NAMES_NOTHING.search(subject):
        titled = [source for source in sources if called <= set(terms(source.title))]
        return [source for source in titled if _noun_for(source).search(subject)] or titled
    return [source for source in sources if called == set(terms(source.title))]


def _noun_for(source: SourceRecord) -> re.Pattern[str]:
    return _A_DOCUMENT if source.kind is SourceKind.DOCUMENT else _A_RECORDING


def summary_spans(track: Track, most: int) -> Iterator[tuple[Span, int]]:
    """Parts that cover the track, each with the piece in it that is most like the part as a whole."""
    body = _body_length(track)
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


def _body_length(track: Track) -> int:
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
    return track.modality is ChunkModality.FRAME or (not text[0].islower() and bool(FINISHED.search(text)))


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
