"""The trash: sources that were pruned and versions that were replaced, until they are restored or expire."""

from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID, uuid4

from vidcite.domain.errors import ConflictError, NotFoundError
from vidcite.domain.places import path_in
from vidcite.domain.sources import TRASH_DAYS, SourceRecord, TrashItem
from vidcite.ingest.versions import Versions
from vidcite.records.sources import SourceRecords


@dataclass(frozen=True)
class Trash:
    sources: SourceRecords
    versions: Versions

    def items(self, library: str) -> list[TrashItem]:
        """The latest first."""
        items = [
            TrashItem(
                **source.model_dump(include={"id", "title", "tags"}),
                **each.job.model_dump(include={"version", "file_name", "captions_name"}),
                reason=each.reason,
                trashed_at=each.trashed_at,
                expires_at=each.expires_at,
            )
            for source in self.sources.all(library)
            for each in source.trash
            if not (source.pending and source.pending.version == each.job.version)
        ]
        return sorted(items, key=lambda item: item.trashed_at, reverse=True)

    def restore(self, library: str, source_id: UUID, version: str | None = None) -> SourceRecord:
        """Begins the version that was trashed last, or the one named. It takes the place of the live one."""
        source = self.sources.find(library, source_id)
        trashed = [each.job for each in source.trash if version in (None, each.job.version)] if source else []
        if not (source and trashed):
            raise NotFoundError(f"The trash doesn't hold that. It keeps things for {TRASH_DAYS} days.")
        if source.pending and not source.error and source.pending.version != trashed[0].version:
            raise ConflictError(f"{source.title!r} is being processed. Wait until it is ready or has failed.")
        # Were it to keep the place that its file has left, the next pruning would take it again.
        is_placeless = path_in(source.origin).name and source.origin not in source.places
        origin = f"chosen:{source.id}" if is_placeless else None
        return self.versions.begin(trashed[0].model_copy(update={"attempt": uuid4(), "origin": origin}), source.origin)

    def expire(self, library: str) -> int:
        """Deletes what has had its time, and counts it."""
        now, count = datetime.now(UTC), 0
        for source in list(self.sources.all(library)):
            expired = sum(each.expires_at <= now for each in source.trash)
            if not expired or source.pending:
                continue
            count += expired
            if source.is_pruned and expired == len(source.trash):
                self.versions.remove(library, source.id, expired=True)
            else:
                self.versions.update(source, lambda s: {"trash": tuple(t for t in s.trash if t.expires_at > now)})
                self.versions.sweep(library, source.id)
        return count
