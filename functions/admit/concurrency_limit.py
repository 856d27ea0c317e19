"""Lets only so many sources be processed at once, first come first served, which keeps a flood within every quota."""

from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import TypeAdapter

from vidcite.domain.sources import IngestJob
from vidcite.ports import Catalog
from vidcite.records.sources import SourceRecords

_HOLDERS = "ingest", "turns"
_QUEUE = "ingest-queue"
_JOBS = TypeAdapter(list[IngestJob])


@dataclass(frozen=True)
class ConcurrencyLimit:
    """A semaphore with a queue. A turn or a place lapses when its source is published, failed, replaced or removed."""

    catalog: Catalog
    sources: SourceRecords
    limit: int

    def take(self, job: IngestJob, arrived: datetime, most: int) -> int:
        """0 if the job may go on; else how many rounds of `limit` jobs come before it, counted up to `most`.

        One that was superseded needs no turn: its next step ends it.
        """
        place = f"{arrived.astimezone(UTC):%Y%m%dT%H%M%S%f}/{job.attempt}"
        self.catalog.put(_QUEUE, {place: job.model_dump_json()})
        while self._under_way(job):
            record = self.catalog.get(*_HOLDERS)
            holders = _JOBS.validate_json(record.body) if record else []
            if job in holders:
                break
            holders = [holder for holder in holders if self._under_way(holder)]
            before = len(holders) + self._waiting_before(place, holders, most * self.limit)
            if before >= self.limit:
                return min(most, before // self.limit)
            body = _JOBS.dump_json([*holders, job]).decode()
            if self.catalog.swap(*_HOLDERS, body, record.revision if record else None):
                break
        self.catalog.delete(_QUEUE, [place])
        return 0

    def _waiting_before(self, place: str, holders: list[IngestJob], most: int) -> int:
        """Only the first few can keep a job from its turn, so only those are checked for having lapsed."""
        count = 0
        for record in self.catalog.scan(_QUEUE):
            if record.key >= place or count >= most:
                break
            job = IngestJob.model_validate_json(record.body)
            if count < self.limit and not self._under_way(job):
                self.catalog.delete(_QUEUE, [record.key])
            elif job not in holders:
                count += 1
        return count

    def _under_way(self, job: IngestJob) -> bool:
        source = self.sources.find(job.library, job.source_id)
        return source is not None and source.pending == job and not source.error
