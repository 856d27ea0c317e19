"""Ask a question of your videos. Every claim in the answer opens the seconds that support it.

The names here are the whole Python API.
"""

from vidcite import _telemetry  # noqa: F401
from vidcite.domain.answers import Claim, QueryResponse
from vidcite.domain.citations import DocumentCitation, SourceCitation, merge_citations
from vidcite.domain.errors import (
    ConflictError,
    InvalidInputError,
    LimitExceededError,
    NotFoundError,
    StorageError,
    UnavailableError,
    VidciteError,
)
from vidcite.domain.evidence import ChunkModality
from vidcite.domain.mindmap import MindmapNode
from vidcite.domain.sources import Source
from vidcite.domain.time import TimestampRange
from vidcite.library import Library

__all__ = [
    "ChunkModality",
    "Claim",
    "ConflictError",
    "DocumentCitation",
    "InvalidInputError",
    "Library",
    "LimitExceededError",
    "MindmapNode",
    "NotFoundError",
    "QueryResponse",
    "Source",
    "SourceCitation",
    "StorageError",
    "TimestampRange",
    "UnavailableError",
    "VidciteError",
    "merge_citations",
]
