"""A track: a version's pieces of one kind, as the arrays that moment search reads."""

import json
import re
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from vidcite.domain.evidence import ChunkModality, Keyframe, Passage, Piece, Sentence
from vidcite.index.boundaries import Floats, boundary_strengths
from vidcite.index.edges import edge_strengths, is_aside, usual_seconds
from vidcite.ports import Embedder, Progress, Vectors
from vidcite.text.numbers import spelled_out
from vidcite.text.terms import runs, terms, words

Positions: TypeAlias = NDArray[np.integer[Any]]

_KINDS: dict[ChunkModality, Callable[..., Piece]] = {
    ChunkModality.TRANSCRIPT: lambda text, start, end, speaker, *rest: Sentence(text, start, end, speaker, (), *rest),
    ChunkModality.FRAME: Keyframe,
    ChunkModality.DOCUMENT: Passage,
}
_CHUNK_CHARACTERS = 550  # About a hundred words.
_READ_PER_SECOND = 15  # Characters, as in speech, so that one rule finds moments in both.
_LINE_END_HYPHEN = re.compile(r"(?<=[^\W\d_])-\r?\n[ \t]*(?=[a-z])")
_LONG_SILENCE = 30  # Seconds. A demonstration may pause for less.
_LONGEST_NAME = 80
_EMBEDDED_AT_ONCE = 512  # Between reports of progress.


@dataclass(frozen=True, eq=False)
class Track:
    """Every array but the last few has one entry for each piece. A piece is decoded only when it is asked for."""

    modality: ChunkModality
    vectors: Vectors
    starts: Floats
    ends: Floats
    """Seconds. In a document, the time that reading it aloud would take."""
    boundaries: Floats
    """How strongly a new topic starts at each piece."""
    edges: Floats
    """The same for a moment, which may be one step within a topic."""
    asides: NDArray[np.bool_]
    """Whether each piece speaks of the talk itself, as a preview or a recap does."""
    sizes: Floats
    """How many terms each piece has."""
    pages: Positions
    speakers: Positions
    speaker_names: NDArray[np.str_]
    rows: NDArray[np.uint8]
    row_edges: Positions
    """The pieces as JSON, one after another, and where each starts and the last ends."""
    chunk_edges: Positions
    term_hashes: NDArray[np.uint32]
    term_pieces: Positions
    """Every use of a term, of a pair of terms and of three words, sorted by hash, and the piece where it starts."""

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def weights(self) -> Floats:
        """How much each piece counts beside the others: a long one more, but not in proportion."""
        return np.sqrt(self.sizes) + 0.02

    @cached_property
    def sections(self) -> Positions:
        """Numbers the stretches that no moment may leave: a page, or the speech between two long silences."""
        silences = self.starts[1:] - np.maximum.accumulate(self.ends)[:-1] > _LONG_SILENCE
        return np.asarray(np.append(0, silences | (self.pages[1:] != self.pages[:-1])).cumsum())

    @cached_property
    def usual_seconds(self) -> float:
        return usual_seconds(self.modality, self.starts, self.ends)

    def pieces(self, first: int = 0, stop: int | None = None) -> tuple[Piece, ...]:
        rows = self.rows[self.row_edges[first] : self.row_edges[-1 if stop is None else stop]].tobytes()
        return tuple(_KINDS[self.modality](*row) for row in json.loads(b"[" + rows[:-1] + b"]"))

    def position(self, piece: Piece) -> int:
        return int(self.row_edges.searchsorted(self.rows.tobytes().index(_row(piece))))

    def uses(self, term: str) -> Positions:
        """The piece of each use of the term, in order."""
        wanted = np.uint32(_hash(term))
        return self.term_pieces[self.term_hashes.searchsorted(wanted) : self.term_hashes.searchsorted(wanted, "right")]

    def chunk_spans(self) -> list[tuple[int, int]]:
        return list(pairwise(self.chunk_edges.tolist()))

    def chunk_vectors(self) -> Vectors:
        """The mean of the pieces' vectors, so that no text is embedded twice."""
        sums = np.add.reduceat(self.vectors * self.weights[:, None], self.chunk_edges[:-1])
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


def searchable_text(piece: Piece) -> str:
    if isinstance(piece, Keyframe):
        return f"{piece.text}\n{piece.description or ''}".strip()
    return _LINE_END_HYPHEN.sub("", piece.text) if "\n" in piece.text else piece.text


def build_track(
    modality: ChunkModality,
    pieces: Sequence[Piece],
    keyframes: Sequence[Keyframe],
    embedder: Embedder,
    progress: Progress,
) -> Track:
    texts = [searchable_text(piece) for piece in pieces]
    vectors = _embed(texts, embedder, progress)
    said = [terms(text) for text in texts]
    term_hashes, term_pieces = _postings(texts, said)
    rows = [_row(piece) for piece in pieces]
    starts, ends = _times(pieces)
    pages = np.array([piece.page if isinstance(piece, Passage) else 0 for piece in pieces], np.int32)
    names = [(piece.speaker or "")[:_LONGEST_NAME] if isinstance(piece, Sentence) else "" for piece in pieces]
    speaker_names, speakers = np.unique(names, return_inverse=True)
    if modality is ChunkModality.FRAME:  # Each keyframe stands alone.
        boundaries = np.zeros(len(pieces), np.float32)
        chunk_edges: Positions = np.arange(len(pieces) + 1)
    else:
        boundaries = boundary_strengths(cast("Sequence[Sentence] | Sequence[Passage]", pieces), vectors, keyframes)
        uncorrected = (getattr(piece, "original", None) or text for piece, text in zip(pieces, texts, strict=True))
        chunk_edges = _chunk_edges(uncorrected, pages.tolist())
    return Track(
        modality=modality,
        vectors=vectors,
        starts=starts,
        ends=ends,
        boundaries=boundaries,
        edges=edge_strengths(texts, vectors, starts, boundaries, usual_seconds(modality, starts, ends)),
        asides=np.array([modality is ChunkModality.TRANSCRIPT and is_aside(text) for text in texts]),
        sizes=np.array([len(each) for each in said], np.float32),
        pages=pages,
        speakers=speakers.astype(np.int32),
        speaker_names=speaker_names,
        rows=np.frombuffer(b"".join(rows), np.uint8),
        row_edges=np.cumsum([0, *map(len, rows)]),
        chunk_edges=chunk_edges,
        term_hashes=term_hashes,
        term_pieces=term_pieces,
    )


def _postings(texts: Sequence[str], said: Sequence[list[str]]) -> tuple[NDArray[np.uint32], Positions]:
    hashes, counts = array("I"), []
    worded = [words(text) for text in texts]
    for text, its_terms, its_words, next_words in zip(texts, said, worded, [*worded[1:], []], strict=True):
        keys = [*its_terms, *spelled_out(text).values(), *runs(its_terms, 2), *runs(its_words + next_words[:2], 3)]
        hashes.extend(map(_hash, keys))
        counts.append(len(keys))
    unsorted = np.array(hashes, np.uint32)
    order = unsorted.argsort(kind="stable")
    return unsorted[order], np.arange(len(texts), dtype=np.int32).repeat(counts)[order]


def _hash(term: str) -> int:
    return zlib.crc32(term.encode())


def _row(piece: Piece) -> bytes:
    values = [getattr(piece, field.name) for field in fields(piece) if field.name not in ("words", "original")]
    if isinstance(piece, Sentence) and piece.original:
        values.append(piece.original)
    return json.dumps(values).encode() + b","


def _embed(texts: Sequence[str], embedder: Embedder, progress: Progress) -> Vectors:
    distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    queue, batches = list(distinct), []
    for at in range(0, len(queue), _EMBEDDED_AT_ONCE):
        progress("Embedding", at / len(queue))
        batches.append(embedder.embed(queue[at : at + _EMBEDDED_AT_ONCE]))
    return np.concatenate(batches)[[distinct[text] for text in texts]]


def _times(pieces: Sequence[Piece]) -> tuple[Floats, Floats]:
    timed = [(piece.start_time, piece.end_time) for piece in pieces if not isinstance(piece, Passage)]
    if timed:
        starts, ends = np.array(timed, np.float64).T
        return starts.copy(), ends.copy()
    edges = np.cumsum([0, *(len(piece.text) + 1 for piece in pieces)]) / _READ_PER_SECOND
    return edges[:-1], edges[1:]


def _chunk_edges(texts: Iterable[str], pages: Sequence[int]) -> Positions:
    """Chunks depend on the uncorrected text alone, so that they keep their ids through edits and changes of model."""
    edges, size = [0], 0
    for at, text in enumerate(texts):
        if at and (size + len(text) / 2 > _CHUNK_CHARACTERS or pages[at] != pages[at - 1]):
            edges.append(at)
            size = 0
        size += len(text) + 1
    return np.array([*edges, len(pages)])
