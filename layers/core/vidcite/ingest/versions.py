"""The life of a source's record: a version is begun, then published or failed; what no version needs is swept."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import PurePosixPath
from uuid import UUID, uuid4

from vidcite.domain.blob_keys import CLIPS, UNFINISHED, VersionRef, clips_folder, source_folder
from vidcite.domain.errors import ConflictError, StorageError
from vidcite.domain.sources import Details, IngestJob, SourceKind, SourceRecord, SourceStatus
from vidcite.index.indexing import Indexer
from vidcite.ingest.sources import names
from vidcite.ports import Blobs
from vidcite.records.sources import SourceRecords

_IDLE = {"stage": None, "progress": None}


class SupersededError(ConflictError):
    """The job's source was removed, or a newer job has taken over."""


class Versions:
    """`forget` drops what else is kept of a removed source, such as cached answers."""

    def __init__(
        self, sources: SourceRecords, blobs: Blobs, indexer: Indexer, forget: Callable[[str, UUID], None]
    ) -> None:
        self._sources = sources
        self._blobs = blobs
        self._indexer = indexer
        self._forget = forget

    def begin(
        self, job: IngestJob, origin: str, *, title: str | None = None, tags: tuple[str, ...] = (), again: bool = True
    ) -> SourceRecord:
        """Makes `job` pending, unless its version is live or under way; one that failed is begun only `again`.

        The title and tags are those of a source that is new.
        """

        def edit(source: SourceRecord | None) -> SourceRecord:
            source = source or _new_source(job, origin, title, tags)
            if source.version == job.version:
                return _settled(source) if source.pending else source
            if source.pending and source.pending.version == job.version:
                under_way = not source.error and source.pending.attended == job.attended
                if under_way or not again:
                    return source
            return _queued(source, job)

        source = self._sources.change(job.library, job.source_id, edit)
        assert source is not None
        return source

    def restart(self, source: SourceRecord) -> IngestJob:
        """A new attempt at the version that failed or was interrupted. It reports through the record."""
        if source.pending is None:
            raise ConflictError(f"{source.title!r} is ready, so there is nothing to retry.")
        job = source.pending.model_copy(update={"attempt": uuid4(), "attended": False})
        self._edit(source.pending, lambda current: _queued(current, job))
        return job

    def update_details(self, source: SourceRecord, details: Details, **more: object) -> SourceRecord:
        changes = details.changes() | more
        if all(getattr(source, name) == value for name, value in changes.items()):
            return source
        changed = self._sources.change(source.library, source.id, lambda s: s and s.model_copy(update=changes))
        return changed or source

    def report(self, job: IngestJob, stage: str, progress: float | None = None) -> SourceRecord:
        return self._edit(
            job,
            lambda s: (
                s
                if (s.stage, s.progress) == (stage, progress)
                else s.model_copy(update={"stage": stage, "progress": progress})
            ),
        )

    def publish(self, job: IngestJob, facts: Mapping[str, object]) -> SourceRecord:
        """The one switch from the old version to the new."""

        def switch(source: SourceRecord) -> SourceRecord:
            known = {"recorded_at": source.recorded_at} if source.recorded_at else {}
            return _settled(source.model_copy(update={**facts, **known, "version": job.version}))

        source = self._sources.find(job.library, job.source_id)
        if source is None or source.version != job.version:  # Else this is a rerun, which has only the rest to do.
            source = self._edit(job, switch)
        self.sweep(job.library, job.source_id)
        return source

    def fail(self, job: IngestJob, reason: str) -> None:
        """Keeps the job, and what it has made so far, for a retry."""

        def failed(source: SourceRecord) -> SourceRecord:
            status = SourceStatus.READY if source.version else SourceStatus.FAILED
            return source.model_copy(update={"status": status, "error": reason, **_IDLE})

        try:
            self._edit(job, failed)
        except SupersededError:
            self.sweep(job.library, job.source_id)

    def abandon(self, job: IngestJob) -> None:
        """Leaves the library as it was before the job."""

        def undo(source: SourceRecord | None) -> SourceRecord | None:
            if source is None or source.pending != job:
                return source
            return _settled(source) if source.version else None

        try:
            self._sources.change(job.library, job.source_id, undo)
        finally:  # On a full disk the record may not be writable until the files are gone.
            self.sweep(job.library, job.source_id, dropping=job)

    def remove(self, library: str, source_id: UUID) -> None:
        try:
            self._sources.change(library, source_id, lambda _: None)
        except StorageError:  # Removing is how a full disk is emptied, so there the files have to go first.
            self._blobs.delete(self._keys(library, source_id))
            self._sources.change(library, source_id, lambda _: None)
        self._forget(library, source_id)
        self.sweep(library, source_id)

    def sweep(self, library: str, source_id: UUID, dropping: IngestJob | None = None) -> None:
        # Listed before the record is read, so that what a job begun meanwhile writes is not on the list.
        keys = self._keys(library, source_id)
        source = self._sources.find(library, source_id)
        pending = source.pending if source and source.pending != dropping else None
        versions = {v for v in (source and source.version, pending and pending.version) if isinstance(v, str)}
        refs = [VersionRef(library, source_id, version) for version in versions]
        kept = tuple(folder for ref in refs for folder in (ref.original_folder, ref.folder, ref.clips_folder))
        litter = f"/{UNFINISHED}"  # What a killed writer left. Only a pending job, or a clip, may be writing now.
        dead = [key for key in keys if litter in key and not pending and not key.startswith(CLIPS)]
        self._blobs.delete({key for key in keys if not key.startswith(kept)}.union(dead))
        self._indexer.discard(library, source_id, versions)

    def _keys(self, library: str, source_id: UUID) -> list[str]:
        folders = source_folder(library, source_id), clips_folder(library, source_id)
        return [blob.key for folder in folders for blob in self._blobs.list(folder)]

    def _edit(self, job: IngestJob, edit: Callable[[SourceRecord], SourceRecord]) -> SourceRecord:
        def guarded(source: SourceRecord | None) -> SourceRecord:
            if source is None or source.pending != job:
                raise SupersededError("The source was removed or replaced while it was being processed.")
            return edit(source)

        source = self._sources.change(job.library, job.source_id, guarded)
        assert source is not None
        return source


def _new_source(job: IngestJob, origin: str, title: str | None, tags: tuple[str, ...]) -> SourceRecord:
    file_name = PurePosixPath(job.file_name).name if job.file_name else None
    now = datetime.now(UTC)
    return SourceRecord(
        id=job.source_id,
        library=job.library,
        origin=origin,
        title=title or names.stem(file_name or origin),
        kind=_likely_kind(file_name),
        status=SourceStatus.PROCESSING,
        file_name=file_name,
        tags=tags,
        added_at=now,
        updated_at=now,
    )


def _likely_kind(file_name: str | None) -> SourceKind:
    """Shown until the content is known."""
    if file_name is None:
        return SourceKind.YOUTUBE
    guesses = {names.VIDEO: SourceKind.VIDEO, names.AUDIO: SourceKind.AUDIO, names.CAPTIONS: SourceKind.TRANSCRIPT}
    return next((kind for group, kind in guesses.items() if names.extension(file_name) in group), SourceKind.DOCUMENT)


def _queued(source: SourceRecord, job: IngestJob) -> SourceRecord:
    status = SourceStatus.READY if source.version else SourceStatus.PROCESSING
    return source.model_copy(update={"status": status, "pending": job, "error": None, **_IDLE, "stage": "Waiting"})


def _settled(source: SourceRecord) -> SourceRecord:
    return source.model_copy(update={"status": SourceStatus.READY, "pending": None, "error": None, **_IDLE})
