"""A version's sentences with their word times, kept as one blob."""

from pydantic import TypeAdapter, ValidationError

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.errors import DamagedError
from vidcite.domain.evidence import Transcript
from vidcite.ports import Blobs

_TRANSCRIPT = TypeAdapter(Transcript)


def store_transcript(blobs: Blobs, ref: VersionRef, transcript: Transcript) -> None:
    blobs.put(ref.transcript_key, _TRANSCRIPT.dump_json(transcript))


def load_transcript(blobs: Blobs, ref: VersionRef) -> Transcript:
    try:
        return _TRANSCRIPT.validate_json(blobs.get(ref.transcript_key))
    except ValidationError as error:
        raise DamagedError("The stored transcript is damaged. Run `vidcite check --repair`.") from error
