"""A video's frames: finding the one that shows at a time, and turning it into an upright picture."""

import io
import math
from collections.abc import Iterator
from itertools import chain

import av
from av.video.reformatter import VideoReformatter
from PIL import Image

from vidcite.media.recording import Recording, TimedFrame

# Small print on a shared screen stays legible at full HD.
FRAME_SIDE = 1920
THUMBNAIL_SIDE = 320
_JPEG_QUALITY = 85
# Times are rounded to the millisecond when stored.
_ROUNDING_SECONDS = 0.001


class Playhead:
    """Decodes forward, and seeks only when that saves work: a screen recording may have a single keyframe."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._frames: Iterator[TimedFrame] = iter(())
        self._reached = self._wanted = -math.inf

    def frames(self, start: float, keyframe_time: float) -> Iterator[TimedFrame]:
        """Every frame from `start`, or from where the last call stopped if that is later, and some before."""
        self._wanted = start
        if keyframe_time > self._reached:
            self._frames = self._decode(max(0, start))
        return self._frames

    def _decode(self, start: float) -> Iterator[TimedFrame]:
        recording = self._recording
        assert recording.video
        for packet in chain(recording.packets(recording.video, start), [None]):
            early = packet is not None and (recording.time(packet) or 0) < self._wanted and recording.has_timestamps
            recording.video.codec_context.skip_frame = "NONREF" if early else "DEFAULT"
            for timed in recording.pictures(packet):
                self._reached = timed[0]
                yield timed


def frames_from(recording: Recording, start: float) -> Iterator[TimedFrame]:
    """The frame on screen at `start`, however long ago it appeared, then those after it."""
    assert recording.video
    packets = chain(recording.packets(recording.video, start), [None])
    remaining = chain.from_iterable(map(recording.pictures, packets))
    on_screen: list[TimedFrame] = []
    for timed in remaining:
        if timed[0] > start + _ROUNDING_SECONDS:
            return chain(on_screen, [timed], remaining)
        on_screen = [timed]
    return iter(on_screen)


def display_size(recording: Recording, frame: av.VideoFrame, longest: int) -> tuple[int, int]:
    """In square pixels and before rotation, with no side above `longest`."""
    assert recording.video
    width = frame.width * float(recording.video.sample_aspect_ratio or 1)
    scale = min(1, longest / max(width, frame.height))
    return max(1, round(width * scale)), max(1, round(frame.height * scale))


def quarter_turns(frame: av.VideoFrame) -> int:
    """How many times to turn the frame anticlockwise to show it."""
    return round(frame.rotation / 90) % 4


def upright(recording: Recording, frame: av.VideoFrame) -> Image.Image:
    width, height = display_size(recording, frame, FRAME_SIDE)
    scaled = VideoReformatter().reformat(frame, width, height, "rgb24", interpolation="BICUBIC", threads=1)
    return Image.fromarray(scaled.to_ndarray()).rotate(90 * quarter_turns(frame), expand=True)


def jpeg(picture: Image.Image, longest: int = FRAME_SIDE) -> bytes:
    picture = picture.copy()
    picture.thumbnail((longest, longest))
    data = io.BytesIO()
    picture.save(data, "JPEG", quality=_JPEG_QUALITY)
    return data.getvalue()
