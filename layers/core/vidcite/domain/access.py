"""Who is calling, and what each role may do."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel

from vidcite.domain.errors import AccessDeniedError

LOCAL_USER = "local"
"""Stands for a key's id where none is needed: the user of the computer that holds the library."""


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

    def require(self, library: str, role: Role) -> None:
        if self.library != library:
            raise AccessDeniedError(f"This key is for the library {self.library!r}. Use a key made for this one.")
        if not self.role.includes(role):
            raise AccessDeniedError(f"This needs a key with the role {role}, and this key has {self.role}.")


class Key(BaseModel):
    id: str
    library: str
    role: Role
    name: str | None = None
    created_at: datetime
