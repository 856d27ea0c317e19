"""Blue-green indexing: a library has two indexes in the store. One answers while the other is rebuilt."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from uuid import UUID

from pydantic import BaseModel

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.errors import ConflictError, DamagedIndexError
from vidcite.domain.moments import Hit
from vidcite.domain.recipe import FIRST_RECIPE
from vidcite.ports import Catalog, Index, Vectors

_PARTITION = "live-indexes"


class _State(BaseModel):
    live: str
    building: str | None = None
    """The embedding model of the rebuild that is under way, or was interrupted."""
    model: str | None = None
    """That of the last rebuild. Unlike the store's own note of it, this outlives a lost index."""

    @property
    def spare(self) -> str:
        """No library's name starts with an underscore."""
        return self.live[1:] if self.live.startswith("_") else f"_{self.live}"


def entry_name(version: str, recipe: int, edits: str = "") -> str:
    """A version's name in the index. Chunks of another recipe or other edits lie beside it until they are published."""
    return ".".join(filter(None, (version, "" if recipe == FIRST_RECIPE else str(recipe), edits)))


def _version(name: str) -> str:
    return name.partition(".")[0]


class LiveIndex:
    """The Index that answers. Writes go to a rebuild as well, so that it misses nothing added beside it."""

    def __init__(self, store: Index, catalog: Catalog) -> None:
        self.store = store
        self._catalog = catalog

    def model(self, library: str) -> str | None:
        return self.store.model(self._state(library).live)

    def rebuilt_with(self, library: str) -> str | None:
        return self._state(library).model

    def reset(self, library: str, model: str, dimensions: int) -> None:
        self.store.reset(self._state(library).live, model, dimensions)

    def ensure(self, library: str, model: str, dimensions: int) -> str:
        return self.store.ensure(self._state(library).live, model, dimensions)

    def add(self, ref: VersionRef, chunk_ids: Sequence[UUID], terms: Sequence[Sequence[str]], vectors: Vectors) -> None:
        state = self._state(ref.library)
        self.store.add(replace(ref, library=state.live), chunk_ids, terms, vectors)
        if state.building and state.building == self.store.model(state.live):
            with suppress(DamagedIndexError, ConflictError):  # The rebuild's next run starts it afresh.
                self.store.add(replace(ref, library=state.spare), chunk_ids, terms, vectors)

    def remove(self, library: str, source_id: UUID, keep: Collection[str] = ()) -> None:
        state = self._state(library)
        with suppress(DamagedIndexError):
            self.store.remove(state.spare, source_id, keep)
        self.store.remove(state.live, source_id, keep)

    def search(
        self, library: str, terms: Sequence[str], vector: Vectors, source_ids: Collection[UUID] | None, limit: int
    ) -> tuple[Sequence[Hit], Sequence[Hit]]:
        searched, found = None, (list[Hit](), list[Hit]())
        while (live := self._state(library).live) != searched:  # Again after a switch, which empties the old index.
            searched = live
            by_keyword, by_vector = self.store.search(live, terms, vector, source_ids, limit)
            found = _unstamped(by_keyword), _unstamped(by_vector)
        return found

    def versions(self, library: str) -> Collection[tuple[UUID, str]]:
        return {(source_id, _version(name)) for source_id, name in self.store.versions(self._state(library).live)}

    def begin_rebuild(self, library: str, model: str, dimensions: int) -> str:
        """The name in the store to fill. A rebuild for the same model is joined, so two at once both finish."""
        while True:
            state, revision = self._read(library)
            with suppress(DamagedIndexError):
                if state.building == model == self.store.model(state.spare):
                    self.store.versions(state.spare)
                    return state.spare
            self.store.reset(state.spare, model, dimensions)
            begun = state.model_copy(update={"building": model})
            if self._catalog.swap(_PARTITION, library, begun.model_dump_json(), revision):
                return state.spare

    def switch(self, library: str, name: str, model: str, dimensions: int) -> None:
        """Makes the rebuilt index the live one in one write, and then empties the other."""
        while True:
            state, revision = self._read(library)
            if state.live == name:
                return
            if state.building != model:
                raise ConflictError("A reindex with another embedding model has taken over. Wait for it to finish.")
            if self._catalog.swap(_PARTITION, library, _State(live=name, model=model).model_dump_json(), revision):
                self.store.reset(state.live, model, dimensions)
                return

    def _state(self, library: str) -> _State:
        return self._read(library)[0]

    def _read(self, library: str) -> tuple[_State, str | None]:
        record = self._catalog.get(_PARTITION, library)
        return (_State.model_validate_json(record.body), record.revision) if record else (_State(live=library), None)


def _unstamped(hits: Sequence[Hit]) -> list[Hit]:
    return [Hit(hit.chunk_id, hit.source_id, _version(hit.version), hit.score) for hit in hits]
