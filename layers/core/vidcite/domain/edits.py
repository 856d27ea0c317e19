"""Edits to what was said and who said it. They lie over a source's transcript, which is kept as it was made."""

import dataclasses
import hashlib
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime
from difflib import SequenceMatcher
from typing import Annotated, Literal, NamedTuple
from uuid import UUID, uuid4

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints
from pydantic.json_schema import SkipJsonSchema

from vidcite.domain.blob_keys import original_of
from vidcite.domain.errors import NotFoundError
from vidcite.domain.evidence import Sentence
from vidcite.domain.limits import MAX_CHOSEN_SOURCES, MAX_NAME_CHARS, MAX_QUESTION_CHARS
from vidcite.domain.time import format_clock

STANDING_NOTICE = "The library's corrections changed"
"""Opens the notice that names the replaced words, which only those who may write are shown."""


def _one_line(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _not_blank(text: str) -> str:
    if not text:
        raise ValueError("it must not be blank")
    return text


Phrase = Annotated[str, StringConstraints(max_length=MAX_NAME_CHARS), AfterValidator(_one_line)]
Term = Annotated[Phrase, AfterValidator(_not_blank)]
SentenceText = Annotated[
    str, StringConstraints(max_length=MAX_QUESTION_CHARS), AfterValidator(_one_line), AfterValidator(_not_blank)
]


class FindAndReplace(BaseModel):
    find: Term = Field(description="Whole tokens. A capital matches only a capital.")
    replace: Phrase
    source_ids: list[UUID] | None = Field(
        default=None, max_length=MAX_CHOSEN_SOURCES, description="If left out, every source, now and later."
    )

    def as_edit(self) -> "Replacement":
        sources = tuple(self.source_ids or ())
        return Replacement(find=self.find, replace=self.replace, source_ids=sources, whole_tokens=True)


class NewWording(BaseModel):
    text: SentenceText
    was: str | None = Field(default=None, description="The text that was edited. If it has changed since, 409.")


class Landmark(NamedTuple):
    """A few words of a transcript, without case or punctuation."""

    phrase: str
    time: float
    speaker: str | None


class _Edit(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: UUID = Field(default_factory=uuid4)
    made_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    source_ids: tuple[UUID, ...] = Field(default=(), description="Empty for the whole library.")
    anchor: SkipJsonSchema[tuple[Landmark, ...] | None] = None
    """Finds its place in another version of the source. Without one, it holds by time and label in its own."""
    applies: bool = Field(default=True, description="In a list: false if its words are not in the present version.")

    def bears_on(self, source_id: UUID) -> bool:
        return not self.source_ids or source_id in self.source_ids


class Replacement(_Edit):
    kind: Literal["replacement"] = "replacement"
    find: str
    replace: str
    whole_tokens: bool = Field(default=False, description="False for one from 0.2.0, which matched more loosely.")


class Rewording(_Edit):
    """Of the sentence that starts at this time and was transcribed as `original`."""

    kind: Literal["rewording"] = "rewording"
    start_time: float
    original: str
    text: str
    was: str | None = Field(default=None, description="How it read, if earlier edits had changed it.")
    seconds: float = Field(default=0, description="How long it takes to say.")


class Renaming(_Edit):
    """Speakers' new names by their old ones. Two with the same new name are merged."""

    kind: Literal["renaming"] = "renaming"
    speakers: dict[str, str]


class SpeakerTurn(BaseModel):
    """It lasts until the next."""

    start_time: float
    speaker: str


class Attribution(_Edit):
    """Who speaks when, as heard in one recording. It applies to a transcript of that which names no speakers.

    Without turns, it has one voice.
    """

    kind: Literal["attribution"] = "attribution"
    recording: str
    turns: tuple[SpeakerTurn, ...]


Edit = Annotated[Replacement | Rewording | Renaming | Attribution, Field(discriminator="kind")]


def for_version(edits: Sequence[Edit], version: str) -> list[Edit]:
    """Voices hold by time in the recording that they were heard in. One that nobody listened to gets them by anchor."""
    heard = [edit for edit in edits if isinstance(edit, Attribution)]
    own = {edit.id for edit in heard if edit.recording == original_of(version)}
    others = {edit.id for edit in heard if edit.id not in own and (own or not edit.anchor)}
    return [e.model_copy(update={"anchor": None}) if e.id in own else e for e in edits if e.id not in others]


def stamp_of(edits: Sequence[Edit]) -> str:
    """Names the results that were made with these edits. It is empty for none."""
    return hashlib.sha256(b"".join(edit.id.bytes for edit in edits)).hexdigest()[:8] if edits else ""


def vocabulary(edits: Sequence[Edit]) -> list[str]:
    """The spellings that were put in and not replaced in their turn, newest first."""
    spellings: dict[str, str] = {}
    for edit in edits:
        if isinstance(edit, Replacement):
            spellings.pop(edit.find.casefold(), None)
            spellings.pop(edit.replace.casefold(), None)
            spellings[edit.replace.casefold()] = edit.replace
    return [spelling for spelling in reversed(spellings.values()) if any(map(str.isalpha, spelling))]


def without_originals(sentences: Sequence[Sentence]) -> list[Sentence]:
    """As all but those who may write see them: what was corrected away may have been a secret."""
    return [dataclasses.replace(sentence, original=None) for sentence in sentences]


def sentence_at(sentences: Sequence[Sentence], time: float, text: str) -> int:
    """The position of the sentence to reword. A transcript shows whole seconds, so the new text settles a tie."""
    near = [at for at, each in enumerate(sentences) if each.start_time // 1 <= time <= each.end_time]
    if not near:
        raise NotFoundError(f"Nothing is said at {format_clock(time)}. The transcript shows when each sentence starts.")
    return max(near, key=lambda at: SequenceMatcher(None, sentences[at].text, text[:MAX_QUESTION_CHARS]).ratio())


class ChangedSentence(BaseModel):
    source_id: UUID
    title: str
    start_time: float
    before: str
    after: str


class Spelling(BaseModel):
    text: str
    count: int


class Corrected(BaseModel):
    """What a correction changed, or in a preview would change."""

    count: int = Field(description="Places where the text changes.")
    sources: int = Field(description="Sources that they are in.")
    sentences: list[ChangedSentence] = Field(description="The first of the sentences that change.")
    similar: list[Spelling] = Field(default=[], description="Near spellings that the correction leaves as they are.")
    id: UUID | None = Field(default=None, description="Undoes it. A preview has none.")
    pending: int = Field(default=0, description="Sources that a deployment is still correcting in the background.")
