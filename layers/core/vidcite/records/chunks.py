"""Chunks in the catalog: the text behind a citation's `chunk_ids`."""

from collections.abc import Collection, Iterable
from uuid import UUID

from pydantic import TypeAdapter

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.moments import Chunk
from vidcite.ports import Catalog

_CHUNK = TypeAdapter(Chunk)


def _partition(library: str, source_id: UUID) -> str:
    return f"{library}/chunks/{source_id}"


class ChunkRecords:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def put(self, ref: VersionRef, chunks: Iterable[Chunk]) -> None:
        bodies = {f"{ref.version}/{at:07}": _CHUNK.dump_json(chunk).decode() for at, chunk in enumerate(chunks)}
        partition = _partition(ref.library, ref.source_id)
        self._catalog.put(partition, bodies)
        surplus = self._catalog.scan(partition, f"{ref.version}/", after=max(bodies, default=None))
        self._catalog.delete(partition, [record.key for record in surplus])  # Left by an earlier recipe.

    def of(self, ref: VersionRef) -> list[Chunk]:
        """In the order in which they were put."""
        records = self._catalog.scan(_partition(ref.library, ref.source_id), f"{ref.version}/")
        return [_CHUNK.validate_json(record.body) for record in records]

    def delete(self, library: str, source_id: UUID, keep: Collection[str] = ()) -> None:
        """Deletes a source's chunks, except those of the versions in `keep`."""
        partition = _partition(library, source_id)
        keys = [record.key for record in self._catalog.scan(partition) if record.key.partition("/")[0] not in keep]
        self._catalog.delete(partition, keys)
