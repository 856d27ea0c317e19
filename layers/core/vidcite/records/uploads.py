"""Uploads in the catalog, from their start until they have been told which source they are."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal
from uuid import UUID, uuid4

from pydantic import BaseModel, Field

from vidcite.domain.blob_keys import inbox_folder
from vidcite.domain.sources import Delivery, FileRole, OnConflict
from vidcite.ports import Catalog

UPLOAD_SECONDS = 12 * 3600
INBOX_DAYS = 30


class UploadRecord(BaseModel):
    library: str
    id: UUID = Field(default_factory=uuid4)
    state: Literal["sending", "waiting", "failed", "taken"] = "sending"
    place: str = ""
    size: int = 0
    multipart_id: str = ""
    on_conflict: OnConflict | None = None
    source_id: UUID | None = None
    """The source that it is attached to; once it is taken, the one that has it."""
    role: FileRole = "file"
    delivery: Delivery = Delivery()
    captions: "UploadRecord | None" = None
    captions_attached: bool = False
    waiting_since: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def key(self) -> str:
        """A file that comes back from a pairing gets a key of its own, so tidying after its last turn spares it."""
        return f"{inbox_folder(self.library, self.id)}{len(self.delivery.misfits)}"

    @property
    def ready_key(self) -> str:
        """An empty blob, written last. On AWS its event has the upload taken in."""
        return f"{self.key}.ready"


@dataclass(frozen=True)
class UploadRecords:
    catalog: Catalog

    def put(self, upload: UploadRecord) -> None:
        bodies = {str(upload.id): upload.model_dump_json()}
        seconds = 2 * UPLOAD_SECONDS if upload.state == "sending" else INBOX_DAYS * 86400
        self.catalog.put(_partition(upload.library), bodies, time.time() + seconds)

    def find(self, library: str, upload_id: UUID) -> UploadRecord | None:
        record = self.catalog.get(_partition(library), str(upload_id))
        return UploadRecord.model_validate_json(record.body) if record else None

    def waiting(self, library: str) -> Iterator[UploadRecord]:
        uploads = (UploadRecord.model_validate_json(each.body) for each in self.catalog.scan(_partition(library)))
        return (upload for upload in uploads if upload.state == "waiting")

    def delete(self, upload: UploadRecord) -> None:
        self.catalog.delete(_partition(upload.library), [str(upload.id)])


def _partition(library: str) -> str:
    return f"{library}/inbox"
