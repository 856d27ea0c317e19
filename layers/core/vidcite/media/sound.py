"""A recording's sound as an unbroken run of samples, on the clock that a player shows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

import av
import numpy as np

from vidcite.media.recording import Recording, decode, open_recording
from vidcite.ports import Samples

SPEECH_RATE = 16_000
_BLOCK_SECONDS = 4
# Timestamps jitter by a frame or two. A greater difference from the count of samples is a gap or an overlap.
_JITTER_SECONDS = 0.06
# MP3 and Opus frames depend on those before them, so decoding begins this early.
_LEAD_SECONDS = 0.5


@dataclass(frozen=True)
class MediaSound:
    open_file: Callable[[], BinaryIO]
    duration: float

    def blocks(self) -> Iterator[Samples]:
        with self.open_file() as file, open_recording(file) as recording:
            held: list[Samples] = []
            count = 0
            for samples in read_sound(recording, 0, self.duration, SPEECH_RATE, "mono"):
                held.append(samples[0])
                count += samples.shape[1]
                if count >= _BLOCK_SECONDS * SPEECH_RATE:
                    yield np.concatenate(held)
                    held, count = [], 0
            if held:
                yield np.concatenate(held)


def read_sound(recording: Recording, start: float, end: float, rate: int, layout: str) -> Iterator[Samples]:
    """Arrays of (channel, sample) from `start` until `end` or the end of the sound. Gaps are filled with silence."""
    position, last = round(start * rate), round(end * rate)
    for at, samples in _placed(recording, start, rate, layout):
        while position < min(at, last):
            silence = min(at - position, last - position, _BLOCK_SECONDS * rate)
            yield np.zeros((len(samples), silence), np.float32)
            position += silence
        if position >= last:
            return
        wanted = samples[:, position - at : last - at]
        if wanted.size:
            yield wanted
            position += wanted.shape[1]


def _placed(recording: Recording, start: float, rate: int, layout: str) -> Iterator[tuple[int, Samples]]:
    """Resampled sound, each piece with the position of its first sample."""
    stream = recording.audio
    if stream is None:
        return
    resampler, shape = None, None
    expected: int | None = None
    for packet in chain(recording.packets(stream, max(0, start - _LEAD_SECONDS)), [None]):
        for frame in decode(stream, packet):
            # Broadcasts switch between stereo and surround in mid-stream.
            if resampler is None or shape != (frame.format.name, frame.layout.name, frame.rate):
                resampler = av.AudioResampler("fltp", layout, rate)
                shape = frame.format.name, frame.layout.name, frame.rate
            time = recording.time(frame)
            stamped = (expected or 0) if time is None else round(time * rate)
            if expected is None or abs(stamped - expected) > _JITTER_SECONDS * rate:
                expected = stamped
            frame.pts = None
            for resampled in resampler.resample(frame):
                yield expected, np.asarray(resampled.to_ndarray(), np.float32)
                expected += resampled.samples
