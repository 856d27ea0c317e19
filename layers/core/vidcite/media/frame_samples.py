"""Frame samples: small copies of a video's frames, taken without decoding the stretches in which nothing happens."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeAlias

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from vidcite.media.pictures import quarter_turns
from vidcite.media.recording import Recording, TimedFrame

# At 320 by 180 a changed word still shows, and compression noise has averaged out.
ROWS, COLUMNS, CELL = 18, 32, 10
STEP_SECONDS = 0.4
# Frame differencing thresholds, in levels of 255. Re-encoding a still picture moves a pixel by under half as much.
_CHANGED_LEVELS, _CHANGED_PIXELS, _CHANGED_COLOUR = 22, 3, 14
_STROKE_LEVELS = 40
# A burst of three consecutive samples is taken periodically: it takes three to tell motion from a single change.
_BURST_SECONDS, _BURST_EVERY_SECONDS = 2.2 * STEP_SECONDS, 4
# Encoders set a keyframe at least every 10 s by default. Screen recorders may not, and then all is decoded.
_LONGEST_GOP_SECONDS, _LARGEST_GOP_BYTES = 12, 64 * 2**20
# Keyframes this close together are enough as samples, unless a packet between them is unusually large.
_SHORT_GOP_SECONDS = 2.1
# A new line of text makes a packet ten times those around it. Where nothing moves, packets are under 2% of a keyframe.
_OUTLIER, _QUIET_SHARE = 10, 0.02
# From this frame rate on, non-reference frames are not decoded: each is on screen too briefly to matter.
_HIGH_FRAME_RATE = 20

Cells: TypeAlias = NDArray[np.bool_]
_Packet: TypeAlias = "av.Packet[av.VideoStream]"


@dataclass(frozen=True)
class FrameSample:
    time: float
    keyframe_time: float
    """Where decoding has to begin to reach this frame."""
    grey: NDArray[np.uint8]
    colour: NDArray[np.int16]
    """The mean of each cell, for both chroma planes."""

    def changes(self, other: "FrameSample") -> Cells:
        differing = np.maximum(self.grey, other.grey) - np.minimum(self.grey, other.grey) > _CHANGED_LEVELS
        recoloured = np.abs(self.colour - other.colour).max(axis=0) > _CHANGED_COLOUR
        return np.asarray((cell_sums(differing) >= _CHANGED_PIXELS) | recoloured)

    def distance(self, other: "FrameSample", cells: Cells) -> float:
        grey = cell_sums(np.maximum(self.grey, other.grey) - np.minimum(self.grey, other.grey)) / CELL**2
        return float((grey + np.abs(self.colour - other.colour).sum(axis=0))[cells].sum())

    @cached_property
    def detail(self) -> Cells:
        """The cells with edges in them. Where there are none there is no text."""
        edges = np.abs(np.diff(self.grey.astype(np.int16), axis=0, prepend=self.grey[:1])) > _CHANGED_LEVELS // 2
        return cell_sums(edges) >= _CHANGED_PIXELS

    @cached_property
    def strokes(self) -> Cells:
        """The cells with a high density of sharp edges, which tells text from faces."""
        return cell_sums(self.sharp_edges()) >= CELL

    def sharp_edges(self) -> NDArray[np.bool_]:
        return np.abs(np.diff(self.grey.astype(np.int16), axis=1, prepend=self.grey[:, :1])) > _STROKE_LEVELS


def cell_sums(pixels: NDArray[np.bool_] | NDArray[np.uint8]) -> NDArray[np.uint16]:
    rows = pixels.reshape(ROWS, CELL, -1).sum(axis=1, dtype=np.uint16)
    return np.asarray(rows.reshape(ROWS, COLUMNS, CELL).sum(axis=2, dtype=np.uint16))


class Downscaler:
    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def __call__(self, timed: TimedFrame, keyframe_time: float = 0) -> FrameSample:
        time, frame = timed
        turns = quarter_turns(frame)
        height, width = (COLUMNS * CELL, ROWS * CELL) if turns % 2 else (ROWS * CELL, COLUMNS * CELL)
        planes = self._reformatter.reformat(
            frame, width, height, "yuv420p", interpolation="AREA", threads=1
        ).to_ndarray()
        chroma = planes[height:].reshape(2, height // CELL, CELL // 2, width // CELL, CELL // 2)
        colour = chroma.sum(axis=2, dtype=np.int16).sum(axis=3, dtype=np.int16) // (CELL // 2) ** 2
        return FrameSample(
            time, keyframe_time, np.rot90(planes[:height], turns).astype(np.uint8), np.rot90(colour, turns, (1, 2))
        )


def sample_frames(recording: Recording, start: float, end: float) -> Iterator[FrameSample]:
    """About one sample every `STEP_SECONDS`, from the frame on screen at `start` until `end`."""
    downscale = Downscaler()
    skipped: tuple[TimedFrame, float] | None = None
    slot = None
    for timed, keyframe_time in _decode_sparsely(recording, start, end):
        time = timed[0]
        # At a variable frame rate, the last frame before a gap stays on screen, so it is sampled too.
        if skipped and time >= start and (slot is None or time - skipped[0][0] > STEP_SECONDS):
            yield downscale(*skipped)
        skipped = timed, keyframe_time
        if time >= start and (slot is None or time // STEP_SECONDS > slot):
            slot, skipped = time // STEP_SECONDS, None
            yield downscale(timed, keyframe_time)
    if skipped:
        yield downscale(*skipped)


def _decode_sparsely(recording: Recording, start: float, end: float) -> Iterator[tuple[TimedFrame, float]]:
    """Frames with their keyframe's time. Each group of pictures is decoded only as far as its last large packet."""
    assert recording.video
    decoder = recording.video.codec_context
    keyframe_time, burst, decoded_from = 0.0, None, -np.inf
    for group, seconds, whole in _gops(recording, start, end):
        time = recording.time(group[0]) or 0
        keyframe_time = time if group[0].is_keyframe else keyframe_time
        high_rate = len(group) >= _HIGH_FRAME_RATE * seconds and recording.has_timestamps
        decoder.skip_frame = "NONREF" if high_rate else "DEFAULT"
        count = len(group)
        if whole and high_rate:
            last_large = _last_large_packet(group, seconds)
            bursts = last_large > 0 or burst != time // _BURST_EVERY_SECONDS
            burst = time // _BURST_EVERY_SECONDS
            count = last_large + 1 + (round(_BURST_SECONDS * len(group) / seconds) if bursts else 0)
        if decoded_from == np.inf:
            decoded_from = time  # Frames shown before this keyframe depend on the ones that were skipped.
        skips = count < len(group)
        for packet in chain(group[:count], [None] if skips else []):
            yield from ((timed, keyframe_time) for timed in recording.pictures(packet) if timed[0] >= decoded_from)
        if skips:
            decoder.flush_buffers()
            decoded_from = np.inf
    yield from ((timed, keyframe_time) for timed in recording.pictures(None))
    decoder.skip_frame = "DEFAULT"


def _gops(recording: Recording, start: float, end: float) -> Iterator[tuple[list[_Packet], float, bool]]:
    """Each group of pictures (GOP): its packets, its length in seconds, and whether another keyframe follows."""
    assert recording.video
    group: list[_Packet] = []
    first = last = 0.0
    size = 0
    for packet in recording.packets(recording.video, start):
        time = recording.time(packet)
        last = last if time is None else time
        overlong = last - first > _LONGEST_GOP_SECONDS or size > _LARGEST_GOP_BYTES
        if group and (packet.is_keyframe or overlong):
            yield group, max(last - first, 1e-3), packet.is_keyframe
            if last > end:
                return
            group = []
        if not group:
            first, size = last, 0
        group.append(packet)
        size += packet.size
    if group:
        yield group, max(last - first, 1e-3), False


def _last_large_packet(group: list[_Packet], seconds: float) -> int:
    """The place of the last packet that is large enough to bring a new picture, or 0."""
    sizes = np.array([packet.size for packet in group[1:]] or [0])
    quiet = _OUTLIER * np.median(sizes)
    if seconds > _SHORT_GOP_SECONDS:
        quiet = min(quiet, _QUIET_SHARE * group[0].size)
    return int(max(np.flatnonzero(sizes > quiet) + 1, default=0))
