"""A recording's sound as an unbroken run of samples, on the clock that a player shows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, zip_longest
from typing import BinaryIO

import av
import numpy as np

from vidcite.media.audio_tracks import mixed_tracks, track_names
from vidcite.media.downmix import distinct, frame_levels, in_phase, is_out_of_phase, speech_gain
from vidcite.media.recording import Recording, decode, open_recording
from vidcite.ports import Samples

SPEECH_RATE = 16_000
_BLOCK_SECONDS = 4
# Timestamps jitter by a frame or two. A greater difference from the count of samples is a gap or an overlap.
_JITTER_SECONDS = 0.06
# MP3 and Opus frames depend on those before them, so decoding begins this early.
_LEAD_SECONDS = 0.5
# A block whose loudest frame is below the first (-66 dB) is silent, and a recording below the second (-34 dB) quiet.
_SILENT_LEVEL, _QUIET_LEVEL = 0.0005, 0.02


class MediaSound:
    """The sound as speech recognition gets it: every track that belongs together, in mono, at a normal level."""

    def __init__(self, open_file: Callable[[], BinaryIO], duration: float, start: float = 0) -> None:
        self._open_file, self._start = open_file, start
        self.duration = duration
        self.notices: tuple[str, ...] = ()
        """What was left out or changed. Known once `blocks` has been read to its end."""

    def blocks(self) -> Iterator[Samples]:
        heard: set[int] = set()
        loudest, cancels = 0.0, False
        with self._open_file() as file:
            with open_recording(file) as recording:
                places, names = mixed_tracks(recording), track_names(recording)
            for channels in _read_tracks(file, places, self._start, self._start + self.duration, SPEECH_RATE):
                tracks = [in_phase(each) for each in channels]
                mix = np.zeros(tracks[0].shape[1], np.float32)
                for each in (kept := distinct(tracks)):
                    mono = tracks[each].mean(axis=0)
                    mix += mono * speech_gain(mono, duck=len(kept) > 1)
                    if (level := float(frame_levels(mono).max())) > _SILENT_LEVEL:
                        heard.add(places[each])
                        loudest, cancels = max(loudest, level), cancels or is_out_of_phase(channels[each])
                yield mix
        self.notices = tuple(_notices(names, places, heard, loudest, cancels))


def _notices(names: list[str], mixed: list[int], heard: set[int], loudest: float, cancels: bool) -> Iterator[str]:
    if heard - set(mixed[:1]):
        used = ", ".join(names[place] for place in sorted(heard))
        yield f"It has {len(names)} audio tracks. The transcript and clips use those with their own sound: {used}."
    if skipped := [name for place, name in enumerate(names) if place not in mixed]:
        yield (
            f"Audio tracks not transcribed, as they seem to be dubs or commentaries: {', '.join(skipped[:20])}. "
            "To use one, export the recording with that track alone."
        )
    if cancels:
        yield "Its stereo channels are out of phase. Where they cancel each other, one was used alone."
    if heard and loudest < _QUIET_LEVEL:
        yield "Its sound is very quiet and was amplified for transcription, so words may be missing or wrong."


def read_mix(
    file: BinaryIO, places: Sequence[int], start: float, end: float, rate: int, channels: int
) -> Iterator[Samples]:
    """The tracks at `places` as a listener should hear them together, in arrays of (channel, sample)."""
    for block in _read_tracks(file, places, start, end, rate):
        tracks = [in_phase(each) for each in block]
        mix = np.zeros((channels, tracks[0].shape[1]), np.float32)
        for each in distinct(tracks):
            mix += tracks[each] if len(tracks[each]) <= channels else tracks[each].mean(axis=0)
        yield mix / max(1, float(np.abs(mix).max()))


def _read_tracks(file: BinaryIO, places: Sequence[int], start: float, end: float, rate: int) -> Iterator[list[Samples]]:
    """Blocks of equal length, one from each track. Each has its own demuxer, as tracks may lie far apart in a file."""
    with ExitStack() as stack:
        recordings = [stack.enter_context(open_recording(file)) for _ in places]
        tracks = [
            _in_blocks(_read_track(recording, recording.container.streams.audio[place], start, end, rate), rate)
            for recording, place in zip(recordings, places, strict=True)
        ]
        for blocks in zip_longest(*tracks, fillvalue=np.zeros((1, 0), np.float32)):
            length = max(block.shape[1] for block in blocks)
            yield [np.pad(np.nan_to_num(block), ((0, 0), (0, length - block.shape[1]))) for block in blocks]


def _in_blocks(pieces: Iterable[Samples], rate: int) -> Iterator[Samples]:
    size, count = _BLOCK_SECONDS * rate, 0
    held: list[Samples] = []
    for piece in pieces:
        held.append(piece)
        count += piece.shape[1]
        while count >= size:
            joined = np.concatenate(held, axis=1)
            yield joined[:, :size]
            held, count = [joined[:, size:]], count - size
    if count:
        yield np.concatenate(held, axis=1)


def _read_track(recording: Recording, stream: av.AudioStream, start: float, end: float, rate: int) -> Iterator[Samples]:
    """Arrays of (channel, sample) from `start` until `end` or the end of the sound. Gaps are filled with silence."""
    position, last = round(start * rate), round(end * rate)
    for at, samples in _resampled(recording, stream, start, rate):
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


def _resampled(recording: Recording, stream: av.AudioStream, start: float, rate: int) -> Iterator[tuple[int, Samples]]:
    """Mono or stereo sound, each piece with the position of its first sample."""
    layout = "mono" if stream.channels == 1 else "stereo"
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
