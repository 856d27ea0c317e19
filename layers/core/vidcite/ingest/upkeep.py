"""The periodic tidying on the laptop and on AWS."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from vidcite.domain.blob_keys import CLIPS, INBOX, PARTS
from vidcite.domain.sources import SourceRecord
from vidcite.ingest.trash import Trash
from vidcite.ports import Blobs, Catalog
from vidcite.records.sources import SourceRecords
from vidcite.records.uploads import INBOX_DAYS


@dataclass(frozen=True)
class Upkeep:
    catalog: Catalog
    blobs: Blobs
    sources: SourceRecords
    trash: Trash
    clip_days: float

    def purge(self) -> dict[str, int]:
        """Deletes expired records, old clips, forgotten uploads and what has had its time in the trash. Counts them."""
        return {
            "records": self.catalog.purge_expired(),
            "clips": self._delete_older(CLIPS, self.clip_days),
            "uploads": self._delete_older(INBOX, INBOX_DAYS),
            "trash": sum(map(self.trash.expire, self.sources.libraries())),
        }

    def purge_parts(self) -> int:
        """Deletes the parts of uploads that were never finished. S3 does this by a lifecycle rule."""
        return self._delete_older(PARTS, 1)

    def unfinished(self) -> Iterator[SourceRecord]:
        """The sources of every library that wait for, or are in, background processing."""
        for library in self.sources.libraries():
            yield from (s for s in self.sources.all(library) if s.pending and not s.pending.attended and not s.error)

    def _delete_older(self, prefix: str, days: float) -> int:
        oldest = datetime.now(UTC) - timedelta(days=days)
        keys = [blob.key for blob in self.blobs.list(prefix) if blob.modified_at < oldest]
        self.blobs.delete(keys)
        return len(keys)
