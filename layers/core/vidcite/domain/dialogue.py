"""What passes between the loop and a language model, in no provider's form."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from vidcite.domain.answers import Usage


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True, slots=True)
class NumberedLines:
    """A passage as a model is shown it. Its lines count on from `first`."""

    heading: str
    first: int
    lines: Sequence[str]


@dataclass(frozen=True, slots=True)
class Material:
    """A part of the opening message, or a tool's result: its passages, and then its text."""

    text: str = ""
    passages: Sequence[NumberedLines] = ()
    jpeg: bytes | None = None


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: str
    """JSON, unchecked."""


@dataclass(frozen=True, slots=True)
class PointsAt:
    """The number of a line that supports the claim being written. It may come before or after the claim's text."""

    number: int


@dataclass(frozen=True, slots=True)
class EndOfClaim:
    pass


@dataclass(frozen=True, slots=True)
class Author:
    """The model that is writing, by its own account."""

    model: str


ReplyPart = str | PointsAt | EndOfClaim | ToolCall | Author | Usage


class Dialogue(Protocol):
    """The messages of one answer, which only ever grow."""

    def reply(self, materials: Sequence[Material], may_call: bool) -> Generator[ReplyPart, None, None]:
        """To the opening message, and from then on to one result for each call of the last reply.

        Raises UnavailableError, at any point, if it can't finish.
        """


class ChatModel(Protocol):
    @property
    def model(self) -> str: ...

    @property
    def context_bytes(self) -> int:
        """For all messages and a reply together."""

    @property
    def is_weak(self) -> bool:
        """It failed its trial, or has no room for a search's passages, and so only restates quotes."""

    @property
    def uses_tools(self) -> bool:
        """It calls a tool when it must, points at the right line, and has the room. Judged by deeds, never by name."""

    @property
    def how_to_cite(self) -> str:
        """A sentence for the instructions."""

    def begin(self, instructions: str, tools: Sequence[ToolSpec]) -> Dialogue: ...
