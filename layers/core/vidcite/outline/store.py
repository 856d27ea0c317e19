"""Keeps chapters, maps and notes with the version that they describe, so that they go when it does."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from weakref import WeakValueDictionary

from pydantic import TypeAdapter

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.errors import NotFoundError, StorageError
from vidcite.domain.sources import SourceRecord
from vidcite.ports import Blobs
from vidcite.records.sources import SourceRecords

T = TypeVar("T")

_FORMAT = 1  # Part of each key: raise it to invalidate them all.


def outline_key(version: VersionRef, name: str, model: str) -> str:
    return f"{version.folder}maps/{name}-{hashlib.sha256(f'{_FORMAT} {model}'.encode()).hexdigest()[:8]}.json"


class OutlineStore:
    def __init__(self, sources: SourceRecords, blobs: Blobs) -> None:
        self._sources = sources
        self._blobs = blobs
        self._making: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: str, kind: TypeAdapter[T]) -> T | None:
        try:
            return kind.validate_json(self._blobs.get(key))
        except NotFoundError:
            return None

    def kept(self, version: VersionRef, key: str, kind: TypeAdapter[T], make: Callable[[], T]) -> T:
        """What is stored, or else what `make` gives. Threads that want the same thing wait for the first."""
        with self._lock:
            making = self._making.setdefault(key, threading.Semaphore())
        with making:
            if (made := self.get(key, kind)) is None:
                made = make()
                with suppress(StorageError):  # A full disk is no reason to withhold it.
                    self.put(version, key, kind.dump_json(made))
            return made

    def put(self, version: VersionRef, key: str, data: bytes) -> None:
        self._blobs.put(key, data)
        if not self.live(version):  # It was replaced or removed meanwhile, and nothing else would delete this.
            self._blobs.delete([key])

    def live(self, version: VersionRef) -> SourceRecord | None:
        source = self._sources.find(version.library, version.source_id)
        return source if source and source.version == version.version else None
