"""Times within a recording, in seconds as a player shows them."""

import re
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from vidcite.domain.errors import InvalidInputError

_CLOCK = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,6}(?:[.,]\d+)?)")


def format_clock(seconds: float) -> str:
    """`02:05`, and `1:01:01` from an hour on."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute:02}:{second:02}"


def format_cue_time(seconds: float, point: str = ".") -> str:
    """`00:02:05.000`, as in WebVTT. SRT has a comma for the point."""
    minutes, milliseconds = divmod(to_milliseconds(seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{point}{milliseconds % 1000:03}"


def format_cue_timing(start: float, end: float, point: str = ".") -> str:
    return f"{format_cue_time(start, point)} --> {format_cue_time(end, point)}"


def parse_clock(text: str) -> float:
    """Seconds from `125`, `02:05`, `1:01:01` or any of them with a fraction."""
    match = _CLOCK.fullmatch(text.strip())
    if not match:
        raise InvalidInputError(f"{text!r} is not a time. Write seconds, MM:SS or H:MM:SS.")
    hours, minutes, seconds = match.groups("0")
    return int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))


def to_milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


class TimestampRange(BaseModel):
    """A stretch of a recording."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    start_time: float = Field(ge=0)
    end_time: float = Field(ge=0)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.end_time < self.start_time:
            raise ValueError("end_time must not be before start_time")
        return self

    def duration_seconds(self) -> float:
        return self.end_time - self.start_time

    def format_display(self) -> str:
        return f"{format_clock(self.start_time)} - {format_clock(self.end_time)}"

    def to_youtube_url_param(self) -> str:
        return f"t={int(self.start_time)}"
