"""The ingest steps, which both homes run. Each is idempotent and leaves its result in a blob.

probe -> transcribe, beside read_part for each part -> assemble -> index -> publish
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from pydantic import BaseModel, TypeAdapter

from vidcite.domain.blob_keys import upload_key
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.evidence import Captions, Evidence, Keyframe, Passage, Transcript
from vidcite.domain.sources import Details, IngestJob, SourceKind, SourceRecord
from vidcite.index.indexing import Indexer
from vidcite.ingest.keyframes.descriptions import describe_keyframes
from vidcite.ingest.optional_reader import OptionalReader
from vidcite.ingest.sources.identify import Identity, check_size, identify, read_caption_file, read_given_captions
from vidcite.ingest.versions import Versions
from vidcite.ports import Blobs, PictureDescriber, PictureReader, Progress, Speech, ignore
from vidcite.records.transcripts import load_transcript, store_transcript

CUES = TypeAdapter(Captions)


class _Part(BaseModel):
    keyframes: Sequence[Keyframe] = ()
    passages: Sequence[Passage] = ()
    notice: str | None = None


class _Facts(BaseModel):
    """What the source's record learns when the version is published."""

    kind: SourceKind
    original_key: str | None
    media_type: str | None
    playable: bool
    has_audio: bool
    duration: float | None
    page_count: int | None
    language: str | None
    recorded_at: datetime | None
    keyframe_times: tuple[float, ...]
    notices: tuple[str, ...]


@dataclass(frozen=True)
class Steps:
    """The models come as functions, so that a step loads only the ones that it uses."""

    blobs: Blobs
    versions: Versions
    indexer: Indexer
    speech: Callable[[], Speech]
    reader: Callable[[], PictureReader]
    describer: Callable[[], PictureDescriber | None]
    languages: Sequence[str]
    max_keyframes: int
    max_descriptions: int

    def probe(self, job: IngestJob, known: Identity | None = None) -> int:
        """Finds what the original is, and gives the number of its parts."""
        self.versions.report(job, "Probing")
        if job.uploaded:
            self._copy_in(job.library, job.file_name, job.original_key)
            self._copy_in(job.library, job.captions_name, job.ref.captions_key)
        if job.file_name is None:
            known = Identity(kind=SourceKind.YOUTUBE)
        elif known is None:
            with self.blobs.open(job.original_key) as file:
                known = identify(file, job.file_name)
        self.blobs.put(f"{job.ref.original_folder}identity.json", known.model_dump_json().encode())
        return _count_parts(known)

    def transcribe(self, job: IngestJob, progress: Progress = ignore) -> bool:
        """False while a service is still at work: call again later."""
        from vidcite.ingest.sentences import make_sentences

        self.versions.report(job, "Reading")
        if self.blobs.info(job.ref.transcript_key):
            return True
        identity = self._identity(job)
        captions = self._captions(job, identity, progress)
        if captions is None:
            return False
        sentences = make_sentences(captions.cues, identity.media.duration if identity.media else None)
        store_transcript(self.blobs, job.ref, Transcript(tuple(sentences), captions.language))
        return True

    def read_part(self, job: IngestJob, part: int, progress: Progress = ignore, *, will_retry: bool = False) -> None:
        """Reads one range of a video's time or a document's pages. `will_retry` if a TransientError is retried."""
        self.versions.report(job, "Reading")
        if self.blobs.info(_part_key(job, part)) and not self._part(job, part).notice:
            return
        media, reader = self._identity(job).media, OptionalReader(self.reader(), will_retry)
        with self.blobs.open(job.original_key) as file:
            if media:
                from vidcite.ingest.keyframes import extract_part

                arguments = media.duration, part, self.max_keyframes, progress
                found = _Part(keyframes=extract_part(file, job.ref, self.blobs, reader, *arguments))
            else:
                from vidcite.ingest.documents import read_part

                name = job.file_name or ""
                found = _Part(passages=read_part(file, name, job.ref, self.blobs, reader, part, progress))
        found.notice = reader.notice
        self.blobs.put(_part_key(job, part), found.model_dump_json().encode())

    def assemble(self, job: IngestJob, progress: Progress = ignore) -> None:
        """Joins the evidence, then chunks and embeds it."""
        self.versions.report(job, "Embedding")
        identity = self._identity(job)
        parts = [self._part(job, part) for part in range(_count_parts(identity))]
        evidence = self._evidence(job, identity, parts)
        unread = next((part.notice for part in parts if part.notice), None)
        notice = None
        if self.max_descriptions and (describer := self.describer()):
            keyframes, notice = describe_keyframes(
                evidence.keyframes, self.max_descriptions, describer, self.blobs, job.ref, progress
            )
            evidence = replace(evidence, keyframes=keyframes)
        self.indexer.check(job.library)
        self.indexer.prepare(job.ref, evidence, progress)
        facts = _facts(job, identity, evidence, [notice, self.indexer.language_notice(evidence)], unread)
        self.blobs.put(f"{job.ref.folder}facts.json", facts.model_dump_json().encode())

    def index(self, job: IngestJob) -> None:
        self.versions.report(job, "Indexing")
        self.indexer.index(job.ref)

    def publish(self, job: IngestJob) -> SourceRecord:
        return self.versions.publish(
            job, dict(_Facts.model_validate_json(self.blobs.get(f"{job.ref.folder}facts.json")))
        )

    def _copy_in(self, library: str, name: str | None, key: str) -> None:
        """An upload can be overwritten, and a version must keep its own content until the switch."""
        if name and not self.blobs.info(key):
            if upload := self.blobs.info(upload_key(library, name)):
                check_size(upload.size)
            self.blobs.copy(upload_key(library, name), key)

    def _identity(self, job: IngestJob) -> Identity:
        return Identity.model_validate_json(self.blobs.get(f"{job.ref.original_folder}identity.json"))

    def _captions(self, job: IngestJob, identity: Identity, progress: Progress) -> Captions | None:
        if identity.kind is SourceKind.YOUTUBE:
            return CUES.validate_json(self.blobs.get(job.ref.captions_key))
        if job.captions_name:
            with self.blobs.open(job.ref.captions_key) as file:
                return read_given_captions(file, job.captions_name)
        if identity.document:
            return Captions()
        with self.blobs.open(job.original_key) as file:
            if identity.media is None:
                return read_caption_file(file)
            from vidcite.ingest.captions import read_captions
            from vidcite.media.probe import embedded_captions
            from vidcite.media.sound import MediaSound

            if identity.media.has_captions and (track := embedded_captions(file, self.languages)):
                with suppress(InvalidInputError):  # A track with no usable cue leaves the speech to be heard.
                    return read_captions(track)
        if not identity.media.has_audio:
            return Captions()
        sound = MediaSound(partial(self.blobs.open, job.original_key), identity.media.duration)
        return self.speech().transcribe(sound, job, progress)

    def _part(self, job: IngestJob, part: int) -> _Part:
        return _Part.model_validate_json(self.blobs.get(_part_key(job, part)))

    def _evidence(self, job: IngestJob, identity: Identity, parts: Sequence[_Part]) -> Evidence:
        transcript = load_transcript(self.blobs, job.ref)
        media, keyframes = identity.media, []
        if media and parts:
            from vidcite.ingest.keyframes import join_parts

            keyframes = join_parts([part.keyframes for part in parts], media.duration)
        original = media or identity.document
        return Evidence(
            sentences=transcript.sentences,
            keyframes=tuple(keyframes),
            passages=tuple(passage for part in parts for passage in part.passages),
            chapters=original.chapters if original else (),
            duration=media.duration if media else max((s.end_time for s in transcript.sentences), default=None),
            language=transcript.language,
        )


def _part_key(job: IngestJob, part: int) -> str:
    return f"{job.ref.original_folder}parts/{part}.json"


def _count_parts(identity: Identity) -> int:
    if identity.document:
        from vidcite.ingest import documents

        return documents.plan_parts(identity.document.page_count)
    if identity.media and identity.media.has_video:
        from vidcite.ingest import keyframes

        return keyframes.plan_parts(identity.media.duration)
    return 0


def _facts(
    job: IngestJob, identity: Identity, evidence: Evidence, notices: list[str | None], unread: str | None
) -> _Facts:
    media, original = identity.media, identity.media or identity.document
    recorded_at = None
    with suppress(ValueError):  # Files carry all sorts of things as a date.
        recorded_at = Details.model_validate({"recorded_at": media and media.recorded_at}).recorded_at
    if not (evidence.sentences or evidence.passages or any(k.text or k.description for k in evidence.keyframes)):
        notices = ["No speech or text was found in it, so no question will find it."]
    return _Facts(
        kind=identity.kind,
        original_key=job.original_key if job.file_name else None,
        media_type=original.media_type if original else None,
        playable=bool(media and media.playable),
        has_audio=bool(media and media.has_audio),
        duration=evidence.duration,
        page_count=identity.document.page_count if identity.document else None,
        language=evidence.language,
        recorded_at=recorded_at,
        keyframe_times=tuple(keyframe.start_time for keyframe in evidence.keyframes),
        notices=tuple(filter(None, [*notices, unread])),
    )
