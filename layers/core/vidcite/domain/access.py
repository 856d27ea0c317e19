"""Who is calling, and what each role may do."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    """Each role includes those before it."""

    ASK = "ask"
    WRITE = "write"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        order = list(Role)
        return order.index(self) >= order.index(other)


@dataclass(frozen=True, slots=True)
class Caller:
    library: str
    role: Role
    key_id: str
    """`local` on a laptop without keys."""
