"""A user's own choice of a source's file and captions, whatever their names. Each choice begins a version."""

from dataclasses import dataclass
from pathlib import PurePath

from vidcite.domain.blob_keys import captions_of, original_of, upload_key, version_of
from vidcite.domain.errors import ConflictError, InvalidInputError
from vidcite.domain.sources import FileRole, IngestJob, SourceKind, SourceRecord
from vidcite.ingest.sources import names
from vidcite.ingest.sources.intake import Intake
from vidcite.ingest.sources.origins import CHOSEN
from vidcite.ingest.sources.pairing import NO_CAPTIONS, captions_name
from vidcite.ingest.versions import Versions
from vidcite.ports import Blobs
from vidcite.records.sources import SourceRecords, require_ready
from vidcite.records.uploads import ORIGIN


@dataclass(frozen=True)
class Attaching:
    sources: SourceRecords
    blobs: Blobs
    versions: Versions
    intake: Intake

    def check(self, source: SourceRecord, role: FileRole, name: str) -> None:
        if role == "captions" and source.kind in (SourceKind.DOCUMENT, SourceKind.TRANSCRIPT):
            raise InvalidInputError(f"{source.title!r} is no recording, so it takes no captions. Change its file.")
        is_text = names.extension(name) in names.SOURCES - names.RECORDINGS
        if role == "file" and is_text and source.version and source.kind in (SourceKind.VIDEO, SourceKind.AUDIO):
            raise InvalidInputError(
                f"{name} is no recording, and the recording of {source.title!r} would be lost. "
                "Attach it as captions (`--as captions`), or add it as a source of its own."
            )

    def attach(self, source: SourceRecord, role: FileRole, name: str, key: str) -> SourceRecord:
        """Takes the blob at `key`. A transcript that is given a recording becomes that recording's captions."""
        self.check(source, role, name)
        job, name, half = self._as_it_is(source), PurePath(name).name, original_of(version_of(key))
        if role == "captions":
            version = f"{original_of(job.version)}-{half}"
            return self._begin(source, job, version=version, captions_name=name, captions_from=key, captions_fit=None)
        words: dict[str, object] = {"captions_fit": source.duration if job.captions_name else None}
        captions = captions_of(job.version)
        if source.version is None:
            captions = NO_CAPTIONS
            words = {"captions_name": None, "captions_from": None}
        elif source.kind is SourceKind.TRANSCRIPT and names.extension(name) in names.RECORDINGS:
            captions = original_of(job.version)
            words = {"captions_name": source.file_name, "captions_from": source.original_key, "same_words": True}
        version = f"{half}-{captions}"
        return self._begin_with_file(source, job, version=version, file_name=name, file_from=key, **words)

    def detach(self, source: SourceRecord, role: FileRole) -> SourceRecord:
        """Without its captions a recording is transcribed. Without its recording it is a transcript."""
        failed_with_captions = role == "captions" and source.error and source.pending and source.pending.captions_name
        job = self._as_it_is(
            source if role == "captions" else require_ready(source), pending=bool(failed_with_captions)
        )
        if job.captions_name is None:
            remedy = "Remove the source instead." if role == "file" else "Its words come from its file."
            raise ConflictError(f"{source.title!r} has no caption file. {remedy}")
        if job.file_name is None:
            raise ConflictError(f"{source.title!r} has nothing but its captions. Change them, or remove the source.")
        bare: dict[str, object] = {"captions_name": None, "captions_from": None, "captions_fit": None}
        if role == "captions":
            return self._begin(source, job, version=f"{original_of(job.version)}-{NO_CAPTIONS}", **bare)
        bare |= {"file_name": job.captions_name, "file_from": job.captions_from, "same_words": True}
        return self._begin_with_file(source, job, version=version_of(job.version), **bare)

    def dismiss(self, source: SourceRecord) -> SourceRecord:
        """Drops the new version that failed, and keeps the one that answers."""
        if not (source.version and source.pending and source.error):
            raise ConflictError(f"{source.title!r} has no failed new version to dismiss.")
        joining = source.pending.origin if source.pending.origin not in (source.origin, _chosen(source)) else None
        if joining and joining.startswith(ORIGIN):  # A recording that was to join this transcript.
            self.blobs.delete([upload_key(source.library, joining.removeprefix(ORIGIN))])
        self.versions.abandon(source.pending, for_good=not joining)
        return self.sources.get(source.library, source.id)

    def _as_it_is(self, source: SourceRecord, *, pending: bool = False) -> IngestJob:
        """The job that would make its live version again; or its pending one, if it has no other."""
        if source.pending and (pending or source.version is None):
            job = source.pending
            return IngestJob(**job.model_dump(exclude={"attempt", "attended", "seen"}), seen=job.seen or job.version)
        kept = captions_name(source, self.blobs)
        return IngestJob(
            library=source.library,
            source_id=source.id,
            version=source.ref.version,
            file_name=PurePath(source.original_key).name if source.original_key else None,
            captions_name=kept,
            captions_from=source.ref.captions_key if kept else None,
            seen=(source.pending and source.pending.seen) or source.seen or source.version,
        )

    def _begin_with_file(self, source: SourceRecord, job: IngestJob, **changes: object) -> SourceRecord:
        """Its former file stands for it until the new version is published. Then that name is free again."""
        uploads = self.versions.written_at(self.intake.uploads_of(source))
        begun = self._begin(source, job, origin=_chosen(source), former_uploads=tuple(uploads.items()), **changes)
        if source.version is None:  # It has nothing to fall back on, and has left the name already.
            self.blobs.delete(uploads)
        return begun

    def _begin(self, source: SourceRecord, job: IngestJob, **changes: object) -> SourceRecord:
        return self.versions.begin(job.model_copy(update=changes), source.origin)


def _chosen(source: SourceRecord) -> str:
    return f"{CHOSEN}{source.id}"
