"""Uploads in the catalog: those that are under way, and which source an upload's name belongs to."""

import hashlib
import time
from collections.abc import Iterable
from uuid import UUID

from pydantic import BaseModel

from vidcite.domain.sources import FileRole, SourceRecord, source_id_for
from vidcite.ports import Catalog
from vidcite.records.sources import SourceRecords

UPLOAD_SECONDS = 12 * 3600
ORIGIN = "upload:"


class StartedUpload(BaseModel):
    key: str
    names: tuple[str, str]
    """The name that was asked for, and the one that it got."""
    beside: dict[str, str] = {}
    """The etags of its namesakes at the start. One that has changed by the end was sent along with it."""
    source_id: UUID | None = None
    role: FileRole = "file"


class UploadRecords:
    def __init__(self, catalog: Catalog, sources: SourceRecords) -> None:
        self._catalog = catalog
        self._sources = sources

    def start(self, library: str, upload_id: str, upload: StartedUpload) -> None:
        bodies = {_digest(upload_id): upload.model_dump_json()}
        self._catalog.put(f"{library}/uploads", bodies, time.time() + 2 * UPLOAD_SECONDS)

    def started(self, library: str, upload_id: str) -> StartedUpload | None:
        record = self._catalog.get(f"{library}/uploads", _digest(upload_id))
        return StartedUpload.model_validate_json(record.body) if record else None

    def finish(self, library: str, upload_id: str, name: str) -> None:
        self._catalog.delete(f"{library}/uploads", [_digest(upload_id), _digest(f"name {name}")])

    def reserve(self, library: str, name: str) -> bool:
        """True for the first to ask, so that two uploads at once don't choose the same free name."""
        return self._catalog.increment(f"{library}/uploads", _digest(f"name {name}"), time.time() + UPLOAD_SECONDS) == 1

    def owner(self, library: str, name: str, namesakes: Iterable[str] = ()) -> SourceRecord | None:
        """The source whose file this upload is, or is about to be. A claim is only a hint: the source decides."""
        claim = self._catalog.get(f"{library}/upload-owners", _digest(name))
        ids = [source_id_for(library, ORIGIN + each) for each in (name, *namesakes)]
        for source_id in dict.fromkeys([UUID(claim.body.strip('"')), *ids] if claim else ids):
            source = self._sources.find(library, source_id)
            if source and ORIGIN + name in (source.origin, source.pending and source.pending.origin):
                return source
        return None

    def claim(self, library: str, name: str, source_id: UUID | None = None) -> UUID:
        """Gives the name to this source, or to a new one. A name's usual id may belong to a source that has left it."""
        usual = source_id_for(library, ORIGIN + name)
        if source_id is None:
            source_id = usual
            while (holder := self._sources.find(library, source_id)) and holder.origin != ORIGIN + name:
                source_id = source_id_for(library, f"{ORIGIN}{name}:{source_id}")
        if source_id != usual:
            self._catalog.put(f"{library}/upload-owners", {_digest(name): f'"{source_id}"'})
        return source_id


def _digest(text: str) -> str:
    """Of one length, and it leaves no file name behind after a removal."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
