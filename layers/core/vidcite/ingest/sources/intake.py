"""Sources that are processed in the background: uploads and YouTube links. Also retrying and removing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from vidcite.domain.blob_keys import upload_key, version_of
from vidcite.domain.errors import ConflictError, InvalidInputError
from vidcite.domain.limits import MAX_TAGS
from vidcite.domain.sources import Details, IngestJob, SourceRecord, Upload, UploadPart, source_id_for
from vidcite.ingest.sources import names
from vidcite.ingest.sources.copies import copies_among
from vidcite.ingest.sources.identify import check_size
from vidcite.ingest.sources.youtube import YouTubeIntake
from vidcite.ingest.versions import Versions
from vidcite.ports import Blobs, Runner
from vidcite.records.sources import SourceRecords

_PART_BYTES = 32 * 2**20  # The largest file takes 640 parts, whose links fit one response.
_UPLOAD_SECONDS = 12 * 3600
_MAX_SEGMENT_BYTES = 255
_MAX_NAME_BYTES = 900  # S3 allows a key 1,024.


@dataclass(frozen=True)
class Intake:
    sources: SourceRecords
    blobs: Blobs
    versions: Versions
    youtube: YouTubeIntake
    runner: Runner
    languages: Sequence[str]

    def add_link(self, library: str, url: str, details: Details) -> SourceRecord:
        source = self.youtube.begin(self.youtube.fetch(library, url))
        return self._started(self.versions.update_details(source, details))

    def start_upload(self, library: str, name: str, size: int) -> Upload:
        sizes = _part_sizes(name, size)
        upload_id, links = self.blobs.start_upload(upload_key(library, name), sizes, _UPLOAD_SECONDS)
        parts = [UploadPart(number=n + 1, size=sizes[n], url=link) for n, link in enumerate(links)]
        return Upload(upload_id=upload_id, parts=parts)

    def finish_upload(self, library: str, name: str, size: int, upload_id: str, details: Details) -> SourceRecord:
        """The source that the file is, or whose captions it is."""
        details.changes()  # Refuses a bad link while nothing has changed.
        self.blobs.finish_upload(upload_key(library, name), upload_id, _part_sizes(name, size))
        source = self.reconcile(library, name, again=True)
        if source is None:
            raise ConflictError("The file was deleted while it was being uploaded. Upload it again.")
        return self.versions.update_details(source, details)

    def reconcile(self, library: str, name: str, *, again: bool = False) -> SourceRecord | None:
        """Brings the library in line with an upload that has come, changed or gone.

        It goes by what is stored now, not by the event, so repeated and reordered events do no harm.
        """
        if name.endswith("/") or PurePosixPath(name).name.startswith("."):
            return None  # A console's folder marker, or a desktop's hidden file.
        seen, source = None, None
        while (etags := self._namesakes(library, name)) != seen:  # Again if they changed under our hands.
            seen = etags
            copies = self._copies(library, etags)
            for copy in copies:
                self._drop(library, copy)
            name = copies.get(name, name)
            recordings = [other for other in etags if names.may_caption(name, other) and other not in copies]
            owned = name not in etags or any(name in self._captions(library, each, etags) for each in recordings)
            for recording in recordings:
                source = self._begin(library, recording, etags, again)
            if owned:
                self._drop(library, name)
            else:
                source = self._begin(library, name, etags, again)
        return source

    def retry(self, source: SourceRecord) -> SourceRecord:
        if source.pending and not source.error:
            raise ConflictError(f"{source.title!r} is being processed. Wait until it is ready or has failed.")
        self.runner.ingest(self.versions.restart(source))
        return self.sources.get(source.library, source.id)

    def remove(self, source: SourceRecord) -> None:
        if source.origin.startswith("upload:"):
            name = source.origin.removeprefix("upload:")
            etags = self._namesakes(source.library, name)
            files = [name, *self._captions(source.library, name, etags)]
            files += [copy for copy, kept in self._copies(source.library, etags).items() if kept in files]
            self.blobs.delete(upload_key(source.library, each) for each in set(files))
        self.versions.remove(source.library, source.id)

    def _begin(self, library: str, name: str, etags: dict[str, str], again: bool) -> SourceRecord:
        captions = self._captions(library, name, etags)
        for absorbed in captions:
            self._drop(library, absorbed)
        job = IngestJob(
            library=library,
            source_id=source_id_for(library, f"upload:{name}"),
            version=version_of(etags[name], etags[captions[0]] if captions else ""),
            file_name=name,
            captions_name=next(iter(captions), None),
            uploaded=True,
        )
        tags = PurePosixPath(name).parts[:-1][:MAX_TAGS]
        return self._started(self.versions.begin(job, f"upload:{name}", tags=tags, again=again))

    def _started(self, source: SourceRecord) -> SourceRecord:
        if source.pending and not source.error:
            self.runner.ingest(source.pending)
        return source

    def _drop(self, library: str, name: str) -> None:
        if source := self.sources.find(library, source_id_for(library, f"upload:{name}")):
            self.versions.remove(library, source.id)

    def _namesakes(self, library: str, name: str) -> dict[str, str]:
        """The etags of the uploads in the same folder that may belong with this one."""
        root, family = upload_key(library, ""), names.family(name)
        listed = {blob.key.removeprefix(root): blob.etag for blob in self.blobs.list(root + family)}
        return {other: etag for other, etag in listed.items() if names.family(other) == family}

    def _captions(self, library: str, recording: str, etags: dict[str, str]) -> list[str]:
        return names.captions_of(recording, etags, self.languages, partial(self._read, library))

    def _copies(self, library: str, etags: dict[str, str]) -> dict[str, str]:
        return copies_among(etags, partial(self._read, library))

    def _read(self, library: str, name: str, most: int) -> bytes:
        with self.blobs.open(upload_key(library, name)) as file:
            return file.read(most)


def _part_sizes(name: str, size: int) -> list[int]:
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
    return [min(_PART_BYTES, size - start) for start in range(0, size, _PART_BYTES)]
