"""A reel: cited spans of recordings, one after another in one file."""

from pathlib import PurePath
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.time import TimestampRange

ReelKind = Literal["video", "audio"]
FRAME_RATE = 25
_KINDS: dict[str, ReelKind] = {".mp4": "video", ".mp3": "audio"}


class CitedSpan(BaseModel):
    """The fields of a citation that a reel needs. A whole citation will do."""

    model_config = ConfigDict(frozen=True, from_attributes=True)

    source_id: UUID
    source_version: str | None = None
    timestamp_range: TimestampRange | None = None


class ReelPart(BaseModel):
    source_id: UUID
    title: str
    timestamp_range: TimestampRange = Field(description="In the source.")
    start_time: float = Field(description="In the reel.")


class Reel(BaseModel):
    """Its links expire. The file is cut when `url` is first followed."""

    kind: ReelKind
    url: str
    captions_url: str = Field(description="The reel's captions, as WebVTT.")
    duration: float
    parts: list[ReelPart]
    notice: str | None = Field(default=None, description="What was left out, and why.")


def reel_kind_of(output: PurePath) -> ReelKind:
    if output.suffix.lower() not in _KINDS:
        raise InvalidInputError(f"A reel is an MP4 or an MP3 file. End {output.name!r} with .mp4 or .mp3.")
    return _KINDS[output.suffix.lower()]
