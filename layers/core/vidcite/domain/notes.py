"""Notes on a source: lines that each cite it."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from vidcite.domain.answers import EXTRACTIVE, SUPPORTED
from vidcite.domain.citations import Citation
from vidcite.domain.evidence import Chapter

NotesFormat = Literal["json", "markdown"]
Section = Literal["summary", "key_points", "decisions", "action_items"]
HEADINGS: dict[Section, str] = {
    "summary": "Summary",
    "key_points": "Key points",
    "decisions": "Decisions",
    "action_items": "Action items",
}


class NoteLine(BaseModel):
    model_config = ConfigDict(frozen=True)

    text: str
    citations: list[int] = Field(description="Numbers from 1 in the notes' `citations`. Never empty.")
    owner: str | None = Field(default=None, description="Who is to do an action item, if the source names them.")
    unsupported_numbers: list[str] = Field(default_factory=list, description="Its numbers that the cited text lacks.")
    supported: bool | None = Field(default=None, description=SUPPORTED)


class NoteChapter(Chapter):
    key_sentences: list[NoteLine] = Field(description="The source's own words.")


class Notes(BaseModel):
    """A language model writes the first four lists. Without one they are empty, and `notice` says so."""

    model_config = ConfigDict(frozen=True)

    source_id: UUID
    title: str
    recorded_at: datetime | None = None
    model: str = EXTRACTIVE
    notice: str | None = None
    summary: list[NoteLine] = Field(default_factory=list)
    key_points: list[NoteLine] = Field(default_factory=list)
    decisions: list[NoteLine] = Field(default_factory=list)
    action_items: list[NoteLine] = Field(default_factory=list)
    chapters: list[NoteChapter] = Field(default_factory=list)
    citations: list[Citation] = Field(default_factory=list)

    def sections(self) -> Iterator[tuple[Section, list[NoteLine]]]:
        """Those that have lines."""
        return ((section, lines) for section in HEADINGS if (lines := getattr(self, section)))
