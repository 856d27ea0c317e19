"""Listening to a stored recording: its words, with the notices about its sound, and its voices."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from vidcite.domain.blob_keys import VersionRef, original_of
from vidcite.domain.edits import Attribution
from vidcite.domain.evidence import Captions, Sentence
from vidcite.domain.sources import IngestJob
from vidcite.ports import Blobs, Progress, Speech, Voices


def recognise(
    speech: Speech, blobs: Blobs, job: IngestJob, duration: float, progress: Progress, vocabulary: Sequence[str] = ()
) -> Captions | None:
    """None while a service is at work. Only its first call reads the sound, so the notices are stored for the last."""
    from vidcite.media.sound import MediaSound

    sound = MediaSound(partial(blobs.open, job.original_key), duration)
    key = f"{job.ref.original_folder}speech/notices.json"
    try:
        captions = speech.transcribe(sound, job, progress, vocabulary)
    finally:
        if sound.notices:
            blobs.put(key, json.dumps(sound.notices).encode())
    if captions is None or not blobs.info(key):
        return captions
    return replace(captions, notices=(*json.loads(blobs.get(key)), *captions.notices))


def tell_voices(
    voices: Voices, blobs: Blobs, ref: VersionRef, key: str, sentences: Sequence[Sentence], progress: Progress
) -> Attribution:
    """It has no turns if the recording under `key` has one voice."""
    from vidcite.ingest.diarization import diarize
    from vidcite.media.sound import MediaSound

    sound = MediaSound(partial(blobs.open, key), max(sentence.end_time for sentence in sentences))
    turns = diarize(sound, sentences, voices, progress)
    return Attribution(source_ids=(ref.source_id,), recording=original_of(ref.version), turns=turns or ())
