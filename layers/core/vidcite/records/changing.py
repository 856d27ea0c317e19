"""Changing a record by compare-and-swap."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel

from vidcite.ports import Catalog

M = TypeVar("M", bound=BaseModel)


def change_record(catalog: Catalog, partition: str, key: str, kind: type[M], edit: Callable[[M], M]) -> M | None:
    """Stores what `edit` makes of a record, again if another writer came first. None if there is no record."""
    while record := catalog.get(partition, key):
        changed = edit(kind.model_validate_json(record.body))
        if catalog.swap(partition, key, changed.model_dump_json(), record.revision):
            return changed
    return None
