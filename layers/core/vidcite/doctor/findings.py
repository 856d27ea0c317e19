"""The result of one check."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from vidcite.domain.errors import VidciteError

Status = Literal["ok", "warning", "failed"]


@dataclass(frozen=True)
class Finding:
    """A warning leaves the product usable. Unless all is well, `detail` names the cause and the remedy."""

    name: str
    status: Status
    detail: str


def attempt(name: str, check: Callable[[], str], otherwise: Status = "failed") -> Finding:
    """`check` says what it found, or raises what is wrong."""
    try:
        return Finding(name, "ok", check())
    except VidciteError as error:
        return Finding(name, otherwise, str(error))
