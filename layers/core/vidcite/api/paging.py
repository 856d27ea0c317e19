"""Listings, a page at a time."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Protocol, TypeVar
from uuid import UUID

from fastapi import Query

Limit = Annotated[int, Query(ge=1, le=200)]


class _Identified(Protocol):
    @property
    def id(self) -> UUID: ...


T = TypeVar("T", bound=_Identified)


def page_of(items: Iterable[T], limit: int) -> tuple[list[T], UUID | None]:
    """The first `limit` items, and the cursor of the next page if there is one."""
    page = list(islice(items, limit + 1))
    return page[:limit], page[limit - 1].id if len(page) > limit else None
