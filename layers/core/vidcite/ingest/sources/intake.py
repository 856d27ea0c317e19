"""Sources that are processed in the background: uploads and YouTube links. Also retrying and removing."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from vidcite.domain.blob_keys import original_of, upload_key, version_of
from vidcite.domain.errors import ConflictError
from vidcite.domain.limits import MAX_CAPTION_BYTES, MAX_TAGS
from vidcite.domain.sources import Details, IngestJob, SourceRecord
from vidcite.ingest.sources import names
from vidcite.ingest.sources.copies import copies_among
from vidcite.ingest.sources.pairing import applied_to, are_notes
from vidcite.ingest.sources.youtube import YouTubeIntake
from vidcite.ingest.versions import Versions
from vidcite.ports import Blobs, Runner
from vidcite.records.sources import SourceRecords
from vidcite.records.uploads import ORIGIN, UploadRecords

Etags = dict[str, str]


@dataclass(frozen=True)
class Intake:
    sources: SourceRecords
    records: UploadRecords
    blobs: Blobs
    versions: Versions
    youtube: YouTubeIntake
    runner: Runner
    languages: Sequence[str]
    is_recording: Callable[[str], bool]
    """Whether the blob with this key can be decoded. True where that can't be told before its job runs."""

    def add_link(self, library: str, url: str, details: Details) -> SourceRecord:
        source = self.youtube.begin(self.youtube.fetch(library, url))
        return self.started(self.versions.update_details(source, details))

    def reconcile(self, library: str, name: str, *, given: Collection[str] = ()) -> SourceRecord | None:
        """Brings the library in line with an upload that has come, changed or gone, and gives its source.

        It goes by what is stored now, not by the event, so repeated and reordered events do no harm. The names in
        `given` were just sent by a user, and count even if their content is as before.
        """
        if name.endswith("/") or PurePosixPath(name).name.startswith("."):
            return None  # A console's folder marker, or a desktop's hidden file.
        self.versions.finish_removals(library)  # Or what one of them left would come back as a source.
        seen, source = None, None
        while (etags := self.namesakes(library, name)) != seen:  # Again if they changed meanwhile.
            seen, source = etags, None
            if name not in etags:
                self._drop(library, name, etags)
            copies = copies_among(etags, partial(self._read, library))
            name = copies.get(name, name)
            lesser = [self.records.owner(library, copy, etags) for copy, kept in copies.items() if kept == name]
            for recording in (other for other in etags if names.may_caption(name, other) and other not in copies):
                if name not in etags or name in self._captions(library, recording, etags):
                    source = self._begin(library, recording, etags, given)
            if name in etags and source is None:
                source = self._begin(library, name, etags, given, heir=next(filter(None, lesser), None))
            for other in lesser:
                if other and source and other.id != source.id:
                    self.versions.remove(library, other.id)
        return source

    def retry(self, source: SourceRecord) -> SourceRecord:
        if source.pending and not source.error:
            raise ConflictError(f"{source.title!r} is being processed. Wait until it is ready or has failed.")
        self.runner.ingest(self.versions.restart(source))
        return self.sources.get(source.library, source.id)

    def remove(self, source: SourceRecord) -> None:
        self.versions.remove(source.library, source.id, self.uploads_of(source))

    def started(self, source: SourceRecord) -> SourceRecord:
        if source.pending and not source.error:
            self.runner.ingest(source.pending)
        elif source.pending is None:
            self.versions.tidy(source.library, source.id)
        return source

    def uploads_of(self, source: SourceRecord) -> set[str]:
        """The keys of its file and captions, but not of a namesake that is a source of its own."""
        library, files = source.library, set[str]()
        for origin in (source.origin, source.pending and source.pending.origin):
            if origin and origin.startswith(ORIGIN):
                etags = self.namesakes(library, name := origin.removeprefix(ORIGIN))
                captions = names.captions_of(name, etags, self.languages, partial(self._read, library))
                files |= {name, *(each for each in captions if self.records.owner(library, each) is None)}
                copies = copies_among(etags, partial(self._read, library))
                files |= {copy for copy, kept in copies.items() if kept in files}
        return {upload_key(library, name) for name in files}

    def namesakes(self, library: str, name: str) -> Etags:
        """The uploads in the same folder that may belong with this one."""
        root, family = upload_key(library, ""), names.family(name)
        listed = {blob.key.removeprefix(root): blob.etag for blob in self.blobs.list(root + family)}
        return {other: etag for other, etag in listed.items() if names.family(other) == family}

    def _begin(
        self, library: str, name: str, etags: Etags, given: Collection[str], heir: SourceRecord | None = None
    ) -> SourceRecord:
        """`heir` is the source of a lesser copy of this file, which takes the file if no other source has it."""
        source = self.records.owner(library, name, etags)
        if source is None and heir:
            self.records.claim(library, name, (source := heir).id)
        captions = next(iter(self._captions(library, name, etags)), None)
        transcript = self.records.owner(library, captions) if captions else None
        if transcript and not (source and source.id == transcript.id):
            # The transcript gains the recording, unless that already has a source worth more.
            source, spare = (source, transcript) if source and source.version else (transcript, source)
            self.records.claim(library, name, source.id)
            if spare:
                self.versions.remove(library, spare.id)
        version = version_of(etags[name], etags[captions] if captions else "")
        if source and not given and version == _last_seen(source):
            return self.started(source)
        job = IngestJob(
            library=library,
            source_id=source.id if source else self.records.claim(library, name),
            version=version,
            file_name=name,
            captions_name=captions,
            uploaded=True,
            origin=ORIGIN + name,
        )
        along = [captions] if captions and self._is_newer(library, captions, name, source, version) else []
        job = applied_to(source, job, self.blobs, [*given, *along])
        tags = PurePosixPath(name).parts[:-1][:MAX_TAGS]
        return self.started(self.versions.begin(job, ORIGIN + name, tags=tags, again=bool(given)))

    def _is_newer(self, library: str, captions: str, name: str, source: SourceRecord | None, version: str) -> bool:
        """Captions written after a new recording began to arrive are its own, though they were seen first."""
        if source is None or original_of(_last_seen(source)) == original_of(version):
            return False
        written, begun = (self.blobs.info(upload_key(library, each)) for each in (captions, name))
        return bool(written and begun and written.modified_at > begun.modified_at)

    def _drop(self, library: str, name: str, etags: Etags) -> None:
        """A source goes with its file. A transcript stays if only the recording that was to join it has gone."""
        source = self.records.owner(library, name, etags)
        if source and source.origin == ORIGIN + name:
            self.versions.remove(library, source.id)
        elif source and source.pending:
            self.versions.abandon(source.pending)

    def _captions(self, library: str, recording: str, etags: Etags) -> list[str]:
        """The uploads that are the recording's captions, the one to use first. No ready source is given up for them."""
        named = names.captions_of(recording, etags, self.languages, partial(self._read, library))
        source = self.records.owner(library, recording, etags) if named else None
        is_ready = source is not None and source.version is not None and source.origin == ORIGIN + recording
        if named and not is_ready and not self.is_recording(upload_key(library, recording)):
            return []

        def is_free(name: str) -> bool:
            other = self.records.owner(library, name)
            if other and other.version and not (source and source.id == other.id):
                return not (source and source.version)
            if names.extension(name) in names.CAPTIONS or not is_ready:
                return True
            return not are_notes(name, self._read(library, name, MAX_CAPTION_BYTES), source, self.blobs)

        return list(filter(is_free, named))

    def _read(self, library: str, name: str, most: int) -> bytes:
        with self.blobs.open(upload_key(library, name)) as file:
            return file.read(most)


def _last_seen(source: SourceRecord) -> str:
    return (source.pending.seen or source.pending.version) if source.pending else source.seen or source.version or ""
