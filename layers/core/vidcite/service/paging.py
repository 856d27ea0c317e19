"""Listings, a page at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Annotated, Any, Protocol, TypeVar
from uuid import UUID

from pydantic import Field

MAX_PAGE = 200  # Each item has signed links, and a function's response is throttled past 6 MB.
Limit = Annotated[int, Field(ge=1, le=MAX_PAGE)]


class _Identified(Protocol):
    @property
    def id(self) -> UUID: ...


class _Page(Protocol):
    @property
    def next_cursor(self) -> object: ...


T = TypeVar("T", bound=_Identified)
P = TypeVar("P", bound=_Page)


def page_of(items: Iterable[T], limit: int) -> tuple[list[T], UUID | None]:
    """The first `limit` items, and the cursor of the next page if there is one."""
    page = list(islice(items, limit + 1))
    return page[:limit], page[limit - 1].id if len(page) > limit else None


def all_pages(read: Callable[[Any, int], P]) -> Iterator[P]:
    """`read` takes a cursor and a limit. Each page is read when it is reached."""
    yield (page := read(None, MAX_PAGE))
    while page.next_cursor:
        yield (page := read(page.next_cursor, MAX_PAGE))
