"""Chunks, which the index holds, and moments, which search returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from vidcite.domain.evidence import ChunkModality, Piece
from vidcite.domain.sources import SourceRecord

LONGEST_QUICK_SPAN = 59.0  # Seconds. An answer should take under a minute to check.


@dataclass(frozen=True, slots=True)
class Chunk:
    """The pieces `first` to `stop` (exclusive) of one kind in a version's evidence."""

    id: UUID
    modality: ChunkModality
    first: int
    stop: int
    text: str


@dataclass(frozen=True, slots=True)
class Hit:
    """A chunk that the index found. `score` is BM25 for a keyword hit and the cosine for a vector hit."""

    chunk_id: UUID
    source_id: UUID
    version: str
    score: float


class Marked(NamedTuple):
    """The characters of a piece's text that answer."""

    start_index: int
    end_index: int


@dataclass(frozen=True, slots=True)
class Moment:
    """A stretch of one source that bears on a question: consecutive sentences or passages, or one keyframe."""

    source: SourceRecord
    modality: ChunkModality
    pieces: tuple[Piece, ...]
    chunk_ids: tuple[UUID, ...]
    """For each piece, the chunk that holds it."""
    key: tuple[int, ...]
    """Positions in `pieces` of the few that answer best, in source order."""
    relevance: float
    """From 0 to 1: how likely it is that the answer is here."""
    marked: Mapping[int, Marked] = field(default_factory=dict)
    """By position in `pieces`."""
