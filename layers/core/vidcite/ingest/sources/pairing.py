"""A version is a file and its captions. This decides which of the two a change replaces, and which it keeps."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePath

from vidcite.domain.blob_keys import captions_of, original_of, version_of
from vidcite.domain.errors import InvalidInputError, NotFoundError
from vidcite.domain.sources import IngestJob, SourceKind, SourceRecord
from vidcite.ingest.sources import names
from vidcite.ports import Blobs
from vidcite.records.transcripts import load_transcript
from vidcite.text.terms import words

NO_CAPTIONS = captions_of(version_of(""))
_SHARED_WORDS = 0.5  # A corrected transcript keeps most words of a recognised one. Notes keep few of them.


def applied_to(source: SourceRecord | None, job: IngestJob, blobs: Blobs, given: Collection[str] = ()) -> IngestJob:
    """`job` names the files as they are now. Only those that changed, or were just `given`, replace the source's own.

    Captions that stay while the recording changes are used only if the new one has the same length.
    """
    job = job.model_copy(update={"seen": job.version})
    if source is None or source.version is None:
        return job
    seen, live = source.seen or source.version, source.version
    file, captions = original_of(job.version), captions_of(job.version)
    if file == original_of(seen) and job.file_name not in given:
        file = original_of(live)
    changes: dict[str, object] = {"same_words": source.kind is SourceKind.TRANSCRIPT and captions == original_of(live)}
    if captions == captions_of(seen) and job.captions_name not in given:
        kept = captions_name(source, blobs)
        changes |= {"captions_name": kept, "captions_from": source.ref.captions_key if kept else None}
        if file == original_of(live):
            captions = captions_of(live)
        else:  # A name of its own, so that giving the same captions again makes another version.
            captions = captions_of(version_of("", f"kept {live}")) if kept else NO_CAPTIONS
            changes["captions_fit"] = source.duration if kept else None
    return job.model_copy(update={**changes, "version": f"{file}-{captions}"})


def captions_name(source: SourceRecord, blobs: Blobs) -> str | None:
    """Of the live version's caption file. Release 0.1.0 kept the file but not its name."""
    if source.captions_name or source.kind is SourceKind.YOUTUBE:
        return source.captions_name
    return "captions" if blobs.info(source.ref.captions_key) else None


def are_notes(name: str, data: bytes, recording: SourceRecord | None, blobs: Blobs) -> bool:
    """Whether a text file with times would replace recognised speech that it doesn't resemble."""
    from vidcite.ingest.captions import read_captions

    if names.extension(PurePath(name).name) not in names.TEXTS or not (recording and recording.version):
        return False
    if captions_name(recording, blobs):
        return False
    with suppress(NotFoundError, InvalidInputError):
        heard = Counter(word for each in load_transcript(blobs, recording.ref).sentences for word in words(each.text))
        written = Counter(word for cue in read_captions(data).cues for word in words(cue.text))
        return bool(heard) and (heard & written).total() < _SHARED_WORDS * max(heard.total(), written.total())
    return False
