"""A track: a version's pieces of one kind, as the arrays that moment search reads."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vidcite.domain.evidence import ChunkModality, Keyframe, Passage, Piece, Sentence
from vidcite.ports import Embedder, Progress, Vectors
from vidcite.search.boundaries import boundary_strengths
from vidcite.search.terms import terms

Floats: TypeAlias = NDArray[np.floating[Any]]
Positions: TypeAlias = NDArray[np.integer[Any]]

_KINDS: dict[ChunkModality, type[Piece]] = {
    ChunkModality.TRANSCRIPT: Sentence,
    ChunkModality.FRAME: Keyframe,
    ChunkModality.DOCUMENT: Passage,
}
_CHUNK_CHARACTERS = 550  # About a hundred words.
_READ_PER_SECOND = 15  # Characters, as in speech, so that one rule finds moments in both.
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
    sizes: Floats
    """How many terms each piece has."""
    pages: Positions
    rows: NDArray[np.uint8]
    row_edges: Positions
    """The pieces as JSON, one after another, and where each starts and the last ends."""
    chunk_edges: Positions
    term_hashes: NDArray[np.uint32]
    term_pieces: Positions
    """Every use of a term, sorted by the term's hash, and the piece that it is in."""

    def __len__(self) -> int:
        return len(self.starts)

    def pieces(self, first: int = 0, stop: int | None = None) -> tuple[Piece, ...]:
        rows = self.rows[self.row_edges[first] : self.row_edges[-1 if stop is None else stop]].tobytes()
        return tuple(_KINDS[self.modality](*row) for row in json.loads(b"[" + rows[:-1] + b"]"))

    def uses(self, term: str) -> Positions:
        """The piece of each use of the term, in order."""
        wanted = np.uint32(_hash(term))
        return self.term_pieces[self.term_hashes.searchsorted(wanted) : self.term_hashes.searchsorted(wanted, "right")]

    def chunk_spans(self) -> list[tuple[int, int]]:
        return list(pairwise(self.chunk_edges.tolist()))

    def chunk_vectors(self) -> Vectors:
        """The mean of the pieces' vectors, so that no text is embedded twice."""
        sums = np.add.reduceat(self.vectors * np.sqrt(self.sizes + 0.1)[:, None], self.chunk_edges[:-1])
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


def searchable_text(piece: Piece) -> str:
    if isinstance(piece, Keyframe):
        return f"{piece.text}\n{piece.description or ''}".strip()
    return piece.text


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
    hashes = np.array([_hash(term) for each in said for term in each], np.uint32)
    sizes = np.array([len(each) for each in said])
    order = hashes.argsort(kind="stable")
    rows = [_row(piece) for piece in pieces]
    starts, ends = _times(pieces)
    pages = np.array([piece.page if isinstance(piece, Passage) else 0 for piece in pieces], np.int32)
    alone = modality is ChunkModality.FRAME
    return Track(
        modality=modality,
        vectors=vectors,
        starts=starts,
        ends=ends,
        boundaries=np.zeros(len(pieces)) if alone else boundary_strengths(pieces, vectors, keyframes),  # type: ignore[arg-type]
        sizes=sizes.astype(np.float32),
        pages=pages,
        rows=np.frombuffer(b"".join(rows), np.uint8),
        row_edges=np.cumsum([0, *map(len, rows)]),
        chunk_edges=np.arange(len(pieces) + 1) if alone else _chunk_edges(texts, pages.tolist()),
        term_hashes=hashes[order],
        term_pieces=np.arange(len(pieces), dtype=np.int32).repeat(sizes)[order],
    )


def _hash(term: str) -> int:
    return zlib.crc32(term.encode())


def _row(piece: Piece) -> bytes:
    values = [getattr(piece, field.name) for field in fields(piece) if field.name != "words"]
    return json.dumps(values).encode() + b","


def _embed(texts: Sequence[str], embedder: Embedder, progress: Progress) -> Vectors:
    distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    queue, batches = list(distinct), []
    for at in range(0, len(queue), _EMBEDDED_AT_ONCE):
        progress("embedding", at / len(queue))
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
    """Chunks depend on the text alone, so that they keep their ids under another model."""
    edges, size = [0], 0
    for at, text in enumerate(texts):
        if at and (size + len(text) / 2 > _CHUNK_CHARACTERS or pages[at] != pages[at - 1]):
            edges.append(at)
            size = 0
        size += len(text) + 1
    return np.array([*edges, len(pages)])
