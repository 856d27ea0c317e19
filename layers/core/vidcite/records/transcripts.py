"""A version's sentences with their word times, kept as they were made, and the edits that are applied on reading."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.edits import Edit, stamp_of
from vidcite.domain.errors import DamagedError, NotFoundError
from vidcite.domain.evidence import Transcript
from vidcite.ports import Blobs

_TRANSCRIPT = TypeAdapter(Transcript)
_EDITS = TypeAdapter(list[Edit])


def store_transcript(blobs: Blobs, ref: VersionRef, transcript: Transcript) -> None:
    blobs.put(ref.transcript_key, _TRANSCRIPT.dump_json(transcript))


def load_original(blobs: Blobs, ref: VersionRef) -> Transcript:
    try:
        return _TRANSCRIPT.validate_json(blobs.get(ref.transcript_key))
    except ValidationError as error:
        raise DamagedError("The stored transcript is damaged. Run `vidcite check --repair`.") from error


def load_transcript(blobs: Blobs, ref: VersionRef) -> Transcript:
    original = load_original(blobs, ref)
    if not (original.sentences and (edits := load_edits(blobs, ref))):
        return original
    from vidcite.text.edits import apply_edits  # Its patterns take 20 ms to compile, which every command would pay.

    return replace(original, sentences=apply_edits(original.sentences, edits).sentences, edits=stamp_of(edits))


def store_edits(blobs: Blobs, ref: VersionRef, edits: Sequence[Edit]) -> None:
    blobs.put(ref.edits_key, _EDITS.dump_json(list(edits))) if edits else blobs.delete([ref.edits_key])


def load_edits(blobs: Blobs, ref: VersionRef) -> list[Edit]:
    """A damaged copy reads as none. A check sees that it differs from the library's log, and makes it again."""
    with suppress(NotFoundError, ValidationError):
        return _EDITS.validate_json(blobs.get(ref.edits_key))
    return []
