"""What every Speech adapter does. Needs a `speech` fixture that can hear the sample's narration."""

from dataclasses import dataclass
from uuid import uuid4

import numpy as np
import pytest

from tests.support import media
from vidcite.domain.sources import IngestJob
from vidcite.ports import ignore

FIRST_TWO_SENTENCES = 8  # Seconds. They run from 0.6 to 3.1 and from 3.7 to 7.3.


@dataclass
class Samples:
    samples: np.ndarray

    @property
    def duration(self):
        return len(self.samples) / media.RATE

    def blocks(self):
        return (self.samples[first : first + 50_000] for first in range(0, len(self.samples), 50_000))


def new_job():
    return IngestJob(library="test", source_id=uuid4(), version="original-captions", file_name="talk.mp4")


def heard(speech, samples, job=None, progress=ignore):
    job = job or new_job()
    for _ in range(20):
        if (captions := speech.transcribe(Samples(samples), job, progress)) is not None:
            return captions
    raise AssertionError("It never finished.")


class SpeechContract:
    def test_speech_gives_timed_words_its_language_and_progress(self, speech):
        told = []
        captions = heard(speech, media.speech(0, FIRST_TWO_SENTENCES), progress=lambda _, done: told.append(done))
        words = [word for cue in captions.cues for word in cue.words]
        starts = {word.text.strip(" .,").lower(): word.start_time for word in words}
        assert {"ocean", "rises"} <= starts.keys()
        assert (starts["welcome"], starts["today"]) == pytest.approx((0.6, 3.7), abs=0.5)
        assert [word.start_time for word in words] == sorted(word.start_time for word in words)
        assert all(0 <= word.start_time <= word.end_time <= FIRST_TWO_SENTENCES for word in words)
        assert captions.language.partition("-")[0] == "en"
        assert told == sorted(told)
        assert told[-1] == 1

    @pytest.mark.parametrize(
        "samples",
        [media.silence(3), media.tone(0.2), media.tone(2)],
        ids=["silence", "a blip", "a tone"],
    )
    def test_sound_without_speech_gives_no_cues(self, speech, samples):
        assert heard(speech, samples).cues == ()
