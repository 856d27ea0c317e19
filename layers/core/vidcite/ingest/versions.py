"""The life of a source's record: a version is begun, then published or failed; what no version needs is swept."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath
from uuid import UUID, uuid4

from vidcite.domain.blob_keys import (
    CLIPS,
    UNFINISHED,
    VersionRef,
    checkpoints_folder,
    clips_folder,
    manifest_key,
    marked_reels,
    source_folder,
)
from vidcite.domain.errors import ConflictError, DamagedIndexError, StorageError
from vidcite.domain.recipe import FIRST_RECIPE
from vidcite.domain.sources import Details, IngestJob, SourceKind, SourceRecord, SourceStatus
from vidcite.index.indexing import Indexer
from vidcite.ingest.restoring import read_manifest
from vidcite.ingest.sources import labels, names
from vidcite.ports import Blobs
from vidcite.records.removals import Removal, Removals
from vidcite.records.sources import SourceRecords

_IDLE = {"stage": None, "progress": None}
_GIVEN_UP = timedelta(hours=1)  # A removal that has not deleted the record by then never will.


class SupersededError(ConflictError):
    """The job's source was removed, or a newer job has taken over."""


@dataclass(frozen=True)
class Versions:
    _sources: SourceRecords
    _blobs: Blobs
    _indexer: Indexer
    _removals: Removals
    _forget: Callable[[str, UUID], None]
    """Drops what else is kept of a removed source, such as cached answers."""
    _make_room: Callable[[], None]
    """Frees enough of a full disk for the catalog to be written."""

    def begin(
        self, job: IngestJob, origin: str, *, title: str | None = None, tags: tuple[str, ...] = (), again: bool = True
    ) -> SourceRecord:
        """Makes `job` pending, unless its version is live or under way; one that failed is begun only `again`.

        The title and tags are those of a source that is new.
        """

        def edit(source: SourceRecord | None) -> SourceRecord:
            source = source or _new_source(job, origin, title, tags)
            if source.version == job.version:
                seen = job.seen or source.seen
                changed = source.pending or (seen or job.version) != (source.seen or job.version)
                return _settled(source.model_copy(update={"seen": seen})) if changed else source
            if source.pending and source.pending.version == job.version:
                under_way = not source.error and source.pending.attended == job.attended
                if under_way or not again:
                    return source
            return _queued(source, job)

        self.finish_removals(job.library)  # Or a source added again would take over half-deleted files.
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
        self.write_manifest(source.library, source.id)
        return changed or source

    def report(self, job: IngestJob, stage: str, progress: float | None = None) -> SourceRecord:
        """Raises SupersededError. A rebuild goes unseen, since the source answers all along."""
        return self._edit(
            job,
            lambda s: (
                s
                if job.rebuild or (s.stage, s.progress) == (stage, progress)
                else s.model_copy(update={"stage": stage, "progress": progress})
            ),
        )

    def expect_edits(self, ref: VersionRef, stamp: str | None = None) -> None:
        """Marks a version as being edited until it is next published. A sweep spares index entries with this stamp."""

        def marked(source: SourceRecord | None) -> SourceRecord | None:
            if source is None:
                return None
            expected = source.next_edits.get(ref.version, source.edits) if stamp is None else stamp
            marks = {version: each for version, each in source.next_edits.items() if version in _in_use(source, None)}
            marks[ref.version] = expected
            return source if marks == source.next_edits else source.model_copy(update={"next_edits": marks})

        self._sources.change(ref.library, ref.source_id, marked)

    def publish(self, job: IngestJob, facts: Mapping[str, object]) -> SourceRecord:
        """The one switch from the old version to the new."""

        def switch(source: SourceRecord) -> SourceRecord:
            marks = {version: stamp for version, stamp in source.next_edits.items() if version != job.version}
            source = source.model_copy(update={"next_edits": marks})
            known = {"recorded_at": source.recorded_at} if source.recorded_at else {}
            if job.rebuild:
                mended = {"status": SourceStatus.READY, "error": source.error if source.pending else None}
                # Release 0.2.0 kept every date in UTC. The same moment is taken again for the sake of its zone.
                found = labels.date_of(source.file_name or "", source.origin) or facts["recorded_at"]
                dated = {"recorded_at": found if found == source.recorded_at else source.recorded_at}
                return source.model_copy(update={**facts, **dated, **mended})
            earlier = (*source.same_words_as, source.version) if job.same_words and source.version else ()
            own = {"version": job.version, "seen": job.seen, "same_words_as": earlier}
            return _settled(_renamed(source, job).model_copy(update={**facts, **known, **own}))

        source = self._sources.find(job.library, job.source_id)
        if job.rebuild or source is None or source.version != job.version:  # Else a rerun, with only the rest to do.
            source = self._edit(job, switch)
        self._delete_uploads(dict(job.former_uploads))
        self.tidy(job.library, job.source_id)
        return source

    def tidy(self, library: str, source_id: UUID) -> None:
        """What follows a switch. A run that finds its version live does this too, in case the last was stopped."""
        self.write_manifest(library, source_id)
        self.sweep(library, source_id)

    def fail(self, job: IngestJob, reason: str) -> None:
        """Keeps the job, and what it has made so far, for a retry. A rebuild that fails changes nothing."""

        def failed(source: SourceRecord) -> SourceRecord:
            status = SourceStatus.READY if source.version else SourceStatus.FAILED
            return source if job.rebuild else source.model_copy(update={"status": status, "error": reason, **_IDLE})

        try:
            self._edit(job, failed)
        except SupersededError:
            self.sweep(job.library, job.source_id)

    def mark_damaged(self, ref: VersionRef, reason: str) -> None:
        """Fails a source whose live version can't answer. A rebuild makes it ready again."""

        def failed(source: SourceRecord | None) -> SourceRecord | None:
            if source is None or source.version != ref.version or source.status is SourceStatus.FAILED:
                return source
            return source.model_copy(update={"status": SourceStatus.FAILED, "error": source.error or reason})

        self._sources.change(ref.library, ref.source_id, failed)

    def abandon(self, job: IngestJob, *, for_good: bool = False) -> None:
        """Leaves the library as it was before the job. If `for_good`, the same files don't begin it again."""

        def undo(source: SourceRecord | None) -> SourceRecord | None:
            if source is None or source.pending != job:
                return source
            seen = {"seen": job.seen or job.version} if for_good else {}
            return _settled(source.model_copy(update=seen)) if source.version else None

        try:
            self._sources.change(job.library, job.source_id, undo)
        finally:  # On a full disk the record may not be writable until the files are gone.
            self.sweep(job.library, job.source_id, dropping=job)
        if for_good:
            self.write_manifest(job.library, job.source_id)

    def remove(self, library: str, source_id: UUID, uploads: Iterable[str] = ()) -> None:
        """Deleting the record is the commit. What a stop leaves after it, `finish_removals` deletes."""
        removal = Removal(library=library, source_id=source_id, uploads=self.written_at(uploads))

        def commit() -> None:
            self._removals.put(removal)
            self._sources.change(library, source_id, lambda _: None)

        try:
            commit()
        except StorageError:  # Removing is how a full disk is emptied.
            self._make_room()
            commit()
        self._finish(removal)

    def unfinished_removals(self, library: str) -> list[Removal]:
        return [each for each in self._removals.of(library) if self._sources.find(library, each.source_id) is None]

    def finish_removals(self, library: str) -> None:
        for removal in list(self._removals.of(library)):
            if self._sources.find(library, removal.source_id) is None:
                self._finish(removal)
            elif removal.begun_at < datetime.now(UTC) - _GIVEN_UP:
                self._removals.delete(removal)

    def write_manifest(self, library: str, source_id: UUID) -> None:
        """Copies the record among the source's blobs, and again if it changed meanwhile. A check mends a failure."""
        key = manifest_key(library, source_id)
        with suppress(StorageError):
            written = read_manifest(self._blobs, library, source_id)
            while (manifest := as_manifest(self._sources.find(library, source_id))) != written:
                self._blobs.put(key, manifest.model_dump_json().encode()) if manifest else self._blobs.delete([key])
                written = manifest

    def restore(self, source: SourceRecord) -> None:
        self._sources.change(source.library, source.id, lambda current: current or source)
        self.write_manifest(source.library, source.id)

    def leftovers(self, library: str, source_id: UUID, dropping: IngestJob | None = None) -> list[str]:
        """The keys of the source's blobs that no version needs. The manifest is first, if it is one of them."""
        # Listed before the record is read, so that what a job begun meanwhile writes is not on the list.
        keys, manifest = self._keys(library, source_id), manifest_key(library, source_id)
        source = self._sources.find(library, source_id)
        versions = _in_use(source, dropping)
        refs = [VersionRef(library, source_id, version) for version in versions]
        kept = tuple(key for ref in refs for key in (ref.original_folder, ref.folder, ref.clips_folder, manifest))
        writing = source.pending if source and source.pending != dropping else None
        if writing:
            kept += (checkpoints_folder(library, source_id), *filter(None, (writing.file_from, writing.captions_from)))

        def is_litter(key: str) -> bool:
            """What a killed writer left. Only a pending job, or a clip, may be writing now."""
            return f"/{UNFINISHED}" in key and not writing and not key.startswith(CLIPS)

        return sorted((k for k in keys if not k.startswith(kept) or is_litter(k)), key=lambda key: key != manifest)

    def sweep(self, library: str, source_id: UUID, dropping: IngestJob | None = None) -> None:
        leftovers = self.leftovers(library, source_id, dropping)
        self._blobs.delete([*marked_reels(library, leftovers), *leftovers])
        self._indexer.discard(library, source_id, _in_use(self._sources.find(library, source_id), dropping))

    def written_at(self, keys: Iterable[str]) -> dict[str, datetime]:
        return {blob.key: blob.modified_at for blob in filter(None, map(self._blobs.info, keys))}

    def _delete_uploads(self, uploads: Mapping[str, datetime]) -> None:
        """Spares a later file of the same name."""
        self._blobs.delete([key for key, time in self.written_at(uploads).items() if time == uploads[key]])

    def _finish(self, removal: Removal) -> None:
        library, source_id = removal.library, removal.source_id
        self._delete_uploads(removal.uploads)
        with suppress(DamagedIndexError):  # Its rebuild leaves this source out.
            self.sweep(library, source_id)
        self._forget(library, source_id)
        self._sources.touch(library)
        self._removals.delete(removal)

    def _keys(self, library: str, source_id: UUID) -> list[str]:
        folders = source_folder(library, source_id), clips_folder(library, source_id)
        return [blob.key for folder in folders for blob in self._blobs.list(folder)]

    def _edit(self, job: IngestJob, edit: Callable[[SourceRecord], SourceRecord]) -> SourceRecord:
        def guarded(source: SourceRecord | None) -> SourceRecord:
            if source is None or not source.runs(job):
                raise SupersededError("The source was removed or replaced while it was being processed.")
            return edit(source)

        source = self._sources.change(job.library, job.source_id, guarded)
        assert source is not None
        return source


def as_manifest(source: SourceRecord | None) -> SourceRecord | None:
    """The record without what changes while a job runs."""
    if source is None or source.version is None:
        return None
    return _settled(source).model_copy(update={"updated_at": source.added_at, "next_edits": {}})


def _in_use(source: SourceRecord | None, dropping: IngestJob | None) -> dict[str, tuple[int, set[str]]]:
    """The live and the pending version, each with the oldest recipe of it and the stamps of edits that are needed."""
    if source is None:
        return {}
    used = {source.pending.version: (FIRST_RECIPE, "")} if source.pending and source.pending != dropping else {}
    used |= {source.version: (source.recipe, source.edits)} if source.version else {}
    return {v: (recipe, {edits, source.next_edits.get(v, edits)}) for v, (recipe, edits) in used.items()}


def _renamed(source: SourceRecord, job: IngestJob) -> SourceRecord:
    """A source that takes another file takes its name too. The title follows only if nobody chose it."""
    if job.origin is None or job.file_name is None:
        return source
    name = PurePosixPath(job.file_name).name
    title = names.stem(name) if source.title == names.stem(source.file_name or "") else source.title
    return source.model_copy(update={"origin": job.origin, "file_name": name, "title": title})


def _new_source(job: IngestJob, origin: str, title: str | None, tags: tuple[str, ...]) -> SourceRecord:
    file_name = PurePosixPath(job.file_name).name if job.file_name else None
    now = datetime.now(UTC)
    return SourceRecord(
        id=job.source_id,
        library=job.library,
        origin=origin,
        title=title or labels.title_of(file_name or origin, origin),
        recorded_at=labels.date_of(file_name or "", origin),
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
    source = source if source.version else _renamed(source, job)
    status = SourceStatus.READY if source.version else SourceStatus.PROCESSING
    return source.model_copy(update={"status": status, "pending": job, "error": None, **_IDLE, "stage": "Waiting"})


def _settled(source: SourceRecord) -> SourceRecord:
    return source.model_copy(update={"status": SourceStatus.READY, "pending": None, "error": None, **_IDLE})
