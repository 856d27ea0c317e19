"""A version's sentences with their word times, kept as one blob."""

from pydantic import TypeAdapter

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.evidence import Transcript
from vidcite.ports import Blobs

_TRANSCRIPT = TypeAdapter(Transcript)


def store_transcript(blobs: Blobs, ref: VersionRef, transcript: Transcript) -> None:
    blobs.put(ref.transcript_key, _TRANSCRIPT.dump_json(transcript))


def load_transcript(blobs: Blobs, ref: VersionRef) -> Transcript:
    return _TRANSCRIPT.validate_json(blobs.get(ref.transcript_key))
