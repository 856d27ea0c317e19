"""An upload from its start to its end: its name, its limits and its parts."""

from dataclasses import dataclass
from itertools import count
from uuid import UUID, uuid4

from vidcite.domain.blob_keys import incoming_key, upload_key
from vidcite.domain.errors import ConflictError, InvalidInputError, LimitExceededError
from vidcite.domain.limits import MAX_CAPTION_BYTES, MAX_DOCUMENT_BYTES, MAX_TEXT_BYTES
from vidcite.domain.sources import Details, FileRole, OnConflict, SourceRecord, Upload, UploadPart
from vidcite.ingest.sources import names
from vidcite.ingest.sources.attaching import Attaching
from vidcite.ingest.sources.identify import check_size
from vidcite.ingest.sources.intake import Intake
from vidcite.ports import Blobs
from vidcite.records.uploads import UPLOAD_SECONDS, StartedUpload, UploadRecords

_PART_BYTES = 32 * 2**20  # The largest file takes 640 parts, whose links fit one response.
_MAX_SEGMENT_BYTES = 255
_MAX_NAME_BYTES = 900  # S3 allows a key 1,024.
# A later entry wins: `.txt` and `.docx` may be documents or transcripts, so each gets the higher of the two limits.
_LIMITS = {
    **dict.fromkeys(names.TEXTS, MAX_TEXT_BYTES),
    **dict.fromkeys(names.CAPTIONS | names.MAYBE_CAPTIONS, MAX_CAPTION_BYTES),
    **dict.fromkeys((".pdf", ".docx", ".pptx"), MAX_DOCUMENT_BYTES),
}


@dataclass(frozen=True)
class Uploading:
    records: UploadRecords
    blobs: Blobs
    intake: Intake
    attaching: Attaching

    def start(self, library: str, name: str, size: int, on_conflict: OnConflict = "replace") -> Upload:
        _check(name, size)
        if on_conflict == "refuse" and self._is_taken(library, name):
            raise ConflictError(f"The library already has a file named {name}. Keep both, or replace it.")
        chosen = self._free_name(library, name) if on_conflict == "keep_both" else name
        _check(chosen, size)
        beside = self.intake.namesakes(library, chosen)
        return self._start(
            library, size, StartedUpload(key=upload_key(library, chosen), names=(name, chosen), beside=beside)
        )

    def start_for(self, source: SourceRecord, role: FileRole, name: str, size: int) -> Upload:
        """The file becomes this source's, whatever its name."""
        _check(name, size)
        self.attaching.check(source, role, name)
        key = incoming_key(source.library, source.id, uuid4())
        return self._start(
            source.library, size, StartedUpload(key=key, names=(name, name), source_id=source.id, role=role)
        )

    def finish(self, library: str, name: str, size: int, upload_id: str, details: Details) -> SourceRecord:
        """The source that the file is, or whose captions it is."""
        _check(name, size)
        details.changes()  # Refuses a bad link while nothing has changed.
        started = self.records.started(library, upload_id)
        if started is None or name not in started.names:
            started = StartedUpload(key=upload_key(library, name), names=(name, name))
        name, versions = started.names[1], self.intake.versions
        versions.finish_removals(library)  # One of them may be about to delete an upload of this name.
        self.blobs.finish_upload(started.key, upload_id, _part_sizes(size))
        source = (
            self._attach(library, started.source_id, started) if started.source_id else self._take(library, started)
        )
        self.records.finish(library, upload_id, name)
        return versions.update_details(source, details)

    def _start(self, library: str, size: int, started: StartedUpload) -> Upload:
        sizes = _part_sizes(size)
        upload_id, links = self.blobs.start_upload(started.key, sizes, UPLOAD_SECONDS)
        self.records.start(library, upload_id, started)
        parts = [UploadPart(number=n + 1, size=sizes[n], url=link) for n, link in enumerate(links)]
        return Upload(upload_id=upload_id, parts=parts, name=started.names[1])

    def _take(self, library: str, started: StartedUpload) -> SourceRecord:
        name = started.names[1]
        along = {
            other for other, etag in self.intake.namesakes(library, name).items() if started.beside.get(other) != etag
        }
        source = self.intake.reconcile(library, name, given={name, *along})
        if source is None:
            raise ConflictError("The file was deleted while it was being uploaded. Upload it again.")
        return source

    def _attach(self, library: str, source_id: UUID, started: StartedUpload) -> SourceRecord:
        if self.intake.sources.find(library, source_id) is None:
            self.blobs.delete([started.key])
        source = self.intake.sources.get(library, source_id)
        return self.intake.started(self.attaching.attach(source, started.role, started.names[1], started.key))

    def _is_taken(self, library: str, name: str) -> bool:
        return self.blobs.info(upload_key(library, name)) is not None

    def _free_name(self, library: str, name: str) -> str:
        stem = names.stem(name)
        choices = (f"{stem} ({number}){name[len(stem) :]}" if number > 1 else name for number in count(1))
        return next(
            each for each in choices if not self._is_taken(library, each) and self.records.reserve(library, each)
        )


def _check(name: str, size: int) -> None:
    segments = name.split("/")
    if (
        any(not each or each.startswith(".") or len(each.encode()) > _MAX_SEGMENT_BYTES for each in segments)
        or any(character < " " or character == "\\" for character in name)
        or len(name.encode()) > _MAX_NAME_BYTES
    ):
        raise InvalidInputError(
            "This can't name a file. Use a name such as `talk.mp4` or `week 1/talk.mp4`, with no part that is empty, "
            f"starts with a dot or is longer than {_MAX_SEGMENT_BYTES} bytes."
        )
    check_size(size)
    if size > (limit := _LIMITS.get(names.extension(name), size)):
        raise LimitExceededError(f"A file of this kind is at most {limit >> 20} MiB. Split it into parts.")


def _part_sizes(size: int) -> list[int]:
    return [min(_PART_BYTES, size - start) for start in range(0, size, _PART_BYTES)]
