"""What a check of a library finds."""

from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field, computed_field

ProblemKind = Literal["catalog", "index", "removal", "leftover", "unlisted", "manifest", "result", "original"]


class Problem(BaseModel):
    kind: ProblemKind
    message: str = Field(description="What is wrong, and with which source.")
    source_id: UUID | None = None
    repaired: bool = False


class CheckReport(BaseModel):
    sources: int = Field(description="How many were checked.")
    problems: list[Problem] = []
    outdated: int = Field(default=0, description="Sources that an earlier release analysed. They answer all the same.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Whether nothing is wrong now."""
        return all(problem.repaired for problem in self.problems)
