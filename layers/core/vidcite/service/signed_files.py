"""What a signed link opens on the laptop. The link is the authority, so there is no caller."""

from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from vidcite.bootstrap import LocalCore
from vidcite.domain.blob_keys import FILES_PATH, PARTS, PARTS_PATH, SPANS_PATH


@dataclass(frozen=True)
class StoredFile:
    path: Path
    media_type: str
    name: str | None = None


@dataclass(frozen=True)
class SignedFiles:
    _core: LocalCore

    def file(self, key: str, query: Mapping[str, str]) -> StoredFile:
        self._core.signer.verify(FILES_PATH + key, query)
        return StoredFile(self._path(key), query["type"], query.get("name"))

    def span_queued(self, name: str, query: Mapping[str, str]) -> AbstractContextManager[Future[object]] | None:
        """None if it is ready. Else it is cut for as long as someone stays inside the context."""
        return self._core.spans.queued(self._core.spans.named_by(SPANS_PATH + name, query))

    def span(self, name: str, query: Mapping[str, str]) -> StoredFile:
        span = self._core.spans.named_by(SPANS_PATH + name, query)
        return StoredFile(self._path(span.key), span.media_type)

    def part(self, name: str, query: Mapping[str, str]) -> tuple[int, AbstractContextManager[BinaryIO]]:
        """The size of an upload's part, and a file that becomes the part if it is closed without an error."""
        self._core.signer.verify(PARTS_PATH + name, query)
        return int(query["size"]), self._core.blobs.writer(PARTS + name)

    def _path(self, key: str) -> Path:
        self._core.blobs.open(key).close()  # Raises with the cause if it is gone.
        return self._core.blobs.path(key)
