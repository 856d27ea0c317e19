"""A video's frames: finding the one that shows at a time, and turning it into an upright picture."""

import io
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
ROUNDING_SECONDS = 0.001


def frames(recording: Recording, start: float) -> Iterator[TimedFrame]:
    """Every frame from the keyframe before `start` on."""
    assert recording.video
    for packet in chain(recording.packets(recording.video, start), [None]):
        yield from recording.pictures(packet)


def frames_showing(recording: Recording, start: float) -> Iterator[TimedFrame]:
    """The frame on screen at `start`, however long ago it appeared, then those after it."""
    remaining = frames(recording, start)
    showing: list[TimedFrame] = []
    for timed in remaining:
        if timed[0] > start + ROUNDING_SECONDS:
            return chain(showing, [timed], remaining)
        showing = [timed]
    return iter(showing)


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
