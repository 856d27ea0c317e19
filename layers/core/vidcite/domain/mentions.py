"""Where a word or phrase comes up, and who speaks when."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from vidcite.domain.citations import Citation
from vidcite.domain.time import TimestampRange


class MentionCount(BaseModel):
    model_config = ConfigDict(frozen=True)

    source_id: UUID
    title: str
    count: int


class MentionPage(BaseModel):
    """One citation for each sentence or slide that has the term: the oldest source first, and each from its start."""

    total: int = Field(description="On all pages. A sentence that has the term twice counts twice.")
    sources: list[MentionCount] = Field(description="Every source that has it, on any page.")
    citations: list[Citation]
    next_cursor: str | None = None


class Speaker(BaseModel):
    """A voice in one recording."""

    model_config = ConfigDict(frozen=True)

    name: str
    seconds: float = Field(description="How long they speak in all.")
    turns: list[TimestampRange]


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def some_of(names: Sequence[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
