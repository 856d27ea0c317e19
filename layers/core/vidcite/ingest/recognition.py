"""Speech recognition of a stored recording, with the notices about its sound."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from vidcite.domain.evidence import Captions
from vidcite.domain.sources import IngestJob
from vidcite.ports import Blobs, Progress, Speech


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
