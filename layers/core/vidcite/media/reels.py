"""Joining spans of any recordings into one MP4 or MP3, with a chapter for each span and with captions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, chain
from pathlib import Path
from threading import Event
from typing import BinaryIO, TypeAlias

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from vidcite.domain.evidence import Cue
from vidcite.domain.reels import FRAME_RATE, ReelKind
from vidcite.domain.time import to_milliseconds
from vidcite.media.audio_tracks import mixed_tracks
from vidcite.media.clips import steady_frames
from vidcite.media.encoding import RATE, X264, TimedPacket, encoded_sound, interleave, open_output, padded
from vidcite.media.lettering import card, name_strip
from vidcite.media.pictures import FRAME_SIDE, display_size, quarter_turns
from vidcite.media.recording import Recording, open_recording
from vidcite.media.sound import read_mix
from vidcite.ports import Samples

_Pixels: TypeAlias = NDArray[np.uint8]

_WIDTH, _HEIGHT = 1280, 720
_STRIP = 48  # The name stands above the picture, so that it hides nothing and captions don't hide it.
_STAGE = _HEIGHT - _STRIP
_BT601 = 6  # H.273's code for the matrix by which FFmpeg turns RGB into YUV.
_FADE_SAMPLES = RATE // 100  # A cut in the middle of a wave would click.
_MILLISECOND = Fraction(1, 1000)
_LONGEST_CUE = 2000  # Characters. A text sample's length has 16 bits.
# FFmpeg's encoder of MP4 text takes its one style from an ASS header.
_STYLE = (
    b"[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n"
    b"Format: Name, Fontname, Fontsize, PrimaryColour, BackColour, Alignment\n"
    b"Style: Default,Arial,16,&Hffffff,&H0,2\n"
)


@dataclass(frozen=True, slots=True)
class Segment:
    """`seconds` is a whole number of frames. The cues are timed from `start`, in order, and don't overlap."""

    open: Callable[[], BinaryIO]
    start: float
    seconds: float
    name: str
    cues: Sequence[Cue]


def join(segments: Sequence[Segment], kind: ReelKind, target: Path, abandoned: Event | None = None) -> None:
    """Streams, with one segment open at a time. Raises CancelledError once `abandoned` is set."""
    starts = list(accumulate((segment.seconds for segment in segments), initial=0.0))
    with open_output(target, kind) as output:
        output.set_chapters(
            [
                {
                    "id": at,
                    "start": to_milliseconds(starts[at]),
                    "end": to_milliseconds(starts[at + 1]),
                    "time_base": _MILLISECOND,
                    "metadata": {"title": segment.name},
                }
                for at, segment in enumerate(segments)
            ]
        )
        tracks = [_picture_track(output, segments)] if kind == "video" else []
        tracks.append(encoded_sound(output, kind, 2, chain.from_iterable(map(_sound, segments))))
        if kind == "video":
            tracks.append(_caption_track(output, segments, starts))
        else:
            output.metadata["lyrics"] = "\n".join(cue.text for segment in segments for cue in segment.cues)
        interleave(output, tracks, abandoned)


def _sound(segment: Segment) -> Iterator[Samples]:
    length, position = round(segment.seconds * RATE), 0
    with segment.open() as file:
        with open_recording(file) as recording:
            places = mixed_tracks(recording) if recording.audio else []
        mix = read_mix(file, places, segment.start, segment.start + segment.seconds, RATE, 2) if places else ()
        for block in padded(mix, 2, length):
            at = position + np.arange(block.shape[1])
            position += block.shape[1]
            yield block * np.minimum(np.minimum(at, length - at) / _FADE_SAMPLES, 1).astype(np.float32)


def _picture_track(output: OutputContainer, segments: Sequence[Segment]) -> Iterator[TimedPacket]:
    stream = output.add_stream("libx264", FRAME_RATE, dict(X264))
    stream.width, stream.height, stream.pix_fmt = _WIDTH, _HEIGHT, "yuv420p"
    stream.codec_context.colorspace = _BT601
    for number, frame in enumerate(chain.from_iterable(map(_frames, segments))):
        frame.pts, frame.time_base, frame.duration = number, Fraction(1, FRAME_RATE), 1
        yield from ((number / FRAME_RATE, packet) for packet in stream.encode(frame))
    yield from ((np.inf, packet) for packet in stream.encode(None))


def _frames(segment: Segment) -> Iterator[av.VideoFrame]:
    """Each picture is centred under the source's name. One that stays up is drawn once."""
    canvas, reformatter, frame = np.zeros((_HEIGHT, _WIDTH, 3), np.uint8), VideoReformatter(), None
    canvas[:_STRIP] = np.asarray(name_strip(segment.name, (_WIDTH, _STRIP)))
    count = round(segment.seconds * FRAME_RATE)
    with segment.open() as file, open_recording(file) as recording:
        for pixels in _pictures(recording, segment, count) if recording.video else _cards(segment, count):
            if pixels is not None:
                height, width, _ = pixels.shape
                top, left = _STRIP + (_STAGE - height) // 2, (_WIDTH - width) // 2
                canvas[top : top + height, left : left + width] = pixels
                frame = reformatter.reformat(av.VideoFrame.from_ndarray(canvas, "rgb24"), format="yuv420p")
            assert frame
            yield frame


def _pictures(recording: Recording, segment: Segment, count: int) -> Iterator[_Pixels | None]:
    """None where the last one stays."""
    reformatter = VideoReformatter()
    first, frames = steady_frames(recording, segment.start, FRAME_RATE, count)
    turns, (width, height) = quarter_turns(first), display_size(recording, first, FRAME_SIDE)
    room = (_STAGE, _WIDTH) if turns % 2 else (_WIDTH, _STAGE)
    scale = min(room[0] / width, room[1] / height)
    width, height = max(2, int(width * scale)), max(2, int(height * scale))
    for frame in frames:
        scaled = frame and reformatter.reformat(frame, width, height, "rgb24", interpolation="BICUBIC")
        yield np.rot90(np.asarray(scaled.to_ndarray(), np.uint8), turns) if scaled else None


def _cards(segment: Segment, count: int) -> Iterator[_Pixels | None]:
    """A recording with no picture shows its words."""
    texts = {int(cue.start_time * FRAME_RATE): cue.text.rpartition("\n")[2] for cue in segment.cues}
    texts.setdefault(0, "")
    for number in range(count):
        yield np.asarray(card(texts[number], (_WIDTH, _STAGE))) if number in texts else None


def _caption_track(
    output: OutputContainer, segments: Sequence[Segment], starts: Sequence[float]
) -> Iterator[TimedPacket]:
    """MPEG-4 timed text. The samples are written directly, since the encoder would read the words as ASS markup."""
    stream = output.add_stream("mov_text")
    stream.codec_context.subtitle_header = _STYLE
    stream.time_base = stream.codec_context.time_base = _MILLISECOND
    for segment, start in zip(segments, starts, strict=False):
        for cue in segment.cues:
            text = cue.text[:_LONGEST_CUE].encode()
            shown, hidden = to_milliseconds(start + cue.start_time), to_milliseconds(start + cue.end_time)
            if hidden > shown:
                packet = av.Packet(len(text).to_bytes(2) + text)
                packet.stream, packet.time_base = stream, _MILLISECOND
                packet.pts = packet.dts = shown
                packet.duration = hidden - shown
                yield shown / 1000, packet
