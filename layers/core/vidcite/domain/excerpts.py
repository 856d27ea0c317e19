"""Stored words for a reader who writes the answer: whole passages, a stretch of a source, and a checked quote."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, model_validator

from vidcite.domain.citations import Citation
from vidcite.domain.controls import one_line
from vidcite.domain.evidence import page_place
from vidcite.domain.limits import MAX_EXCERPT_WORDS
from vidcite.domain.time import format_clock

SEARCH_WORDS = 1500  # About six passages.
READ_WORDS = 3000  # Twenty minutes of speech.
FEWEST_WORDS = 100
BYTES_PER_WORD = 8  # English averages under 6, so this counts only where words are long or have no spaces.
_PARAGRAPH_SECONDS = 30

Budget = Annotated[int, Field(ge=FEWEST_WORDS, le=MAX_EXCERPT_WORDS)]
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
PageNumber = Annotated[int, Field(ge=1)]


def count_words(text: str) -> int:
    return max(len(text.split()), len(text.encode(errors="replace")) // BYTES_PER_WORD, 1)


class Line(BaseModel):
    """A spoken sentence, what a keyframe shows, or a written sentence."""

    model_config = ConfigDict(frozen=True)

    text: str
    start_time: float | None = None
    speaker: str | None = None
    on_screen: bool = False
    description: str | None = Field(default=None, description="A model's account of a picture. Not a quote.")
    page: int | None = None
    page_label: str | None = None
    after_gap: bool = Field(default=False, description="Other speakers' words before it are left out.")

    @property
    def words(self) -> int:
        """What it takes of a budget."""
        return count_words(one_line(f"{self.text} {self.description or ''}"))


class Excerpt(BaseModel):
    """Lines of one source, in order."""

    source_id: UUID
    title: str
    recorded_at: datetime | None = None
    lines: list[Line]
    relevance: float | None = Field(default=None, description="Of a passage: the chance that it answers.")
    cursor: int | None = Field(default=None, description="Of a passage in a document: reads on from its start.")
    next_cursor: int | None = Field(default=None, description="Of a stretch that didn't fit: reads the rest.")
    mentions: int | None = Field(default=None, description="Of a list of mentions: how many the source has in all.")

    def paragraphs(self) -> Iterator[str]:
        """Each is one line of text that opens with its place, so no source's words can pass for a heading."""
        run: list[Line] = []
        for line in self.lines:
            if run and not _goes_on(run[0], line):
                yield _paragraph(run)
                run = []
            run.append(line)
        if run:
            yield _paragraph(run)


class Passages(BaseModel):
    passages: list[Excerpt] = Field(description="Best first.")
    on_the_subject: bool = Field(default=False, description="Whether any of them seems to bear on the query.")
    notice: str | None = None


class Stretch(BaseModel):
    """A part of a recording by time, or of a document by page. With nothing set, all of it."""

    start: Seconds | None = None
    end: Seconds | None = None
    page: PageNumber | None = None
    last_page: PageNumber | None = None
    cursor: int | None = Field(default=None, ge=0, description="An excerpt's. What lies before it is skipped.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if (self.end is not None and self.end <= (self.start or 0)) or (self.page or 0) > (self.last_page or 10**9):
            raise ValueError("it must end after it starts")
        return self


class CheckedQuote(BaseModel):
    citation: Citation = Field(description="Of the whole sentences that hold the quote.")
    link: str | None = Field(description="Opens the place, and doesn't expire.")
    others: list[Citation] = Field(description="A few other places with the same words.")


def _goes_on(first: Line, line: Line) -> bool:
    same = (first.speaker, first.page, first.page_label) == (line.speaker, line.page, line.page_label)
    soon = (line.start_time or 0) - (first.start_time or 0) < _PARAGRAPH_SECONDS
    return same and soon and not (first.on_screen or line.on_screen or line.after_gap)


def _paragraph(run: Sequence[Line]) -> str:
    first, text = run[0], " ".join(line.text for line in run)
    if first.page:
        label = "" if first.page_label in (None, str(first.page)) else f", {page_place(first.page_label or '')}"
        return one_line(f"[page {first.page}{label}] {text}")
    if first.description:
        text += f" (A model's description, not to be quoted: {first.description})"
    who = "On screen" if first.on_screen else first.speaker
    return one_line(f"[{format_clock(first.start_time or 0)}] {f'{who}: ' if who else ''}{text}")
