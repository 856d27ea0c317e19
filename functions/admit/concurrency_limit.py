"""Lets only so many sources be processed at once, which keeps a flood of uploads within every service's quota."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from vidcite.domain.sources import IngestJob
from vidcite.ports import Catalog
from vidcite.records.sources import SourceRecords

_RECORD = "ingest", "turns"
_JOBS = TypeAdapter(list[IngestJob])


@dataclass(frozen=True)
class ConcurrencyLimit:
    """A turn is never handed back. It lapses when its source is published, failed, replaced or removed."""

    catalog: Catalog
    sources: SourceRecords
    limit: int

    def take(self, job: IngestJob) -> bool:
        """Whether the job may go on. One that was superseded needs no turn: its next step ends it."""
        while self._under_way(job):
            record = self.catalog.get(*_RECORD)
            holders = _JOBS.validate_json(record.body) if record else []
            if job in holders:
                break
            holders = [holder for holder in holders if self._under_way(holder)]
            if len(holders) >= self.limit:
                return False
            body = _JOBS.dump_json([*holders, job]).decode()
            if self.catalog.swap(*_RECORD, body, record.revision if record else None):
                break
        return True

    def _under_way(self, job: IngestJob) -> bool:
        source = self.sources.find(job.library, job.source_id)
        return source is not None and source.pending == job and not source.error
