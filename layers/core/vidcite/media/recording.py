"""Opening a recording safely, and reading its packets on the clock that a player shows."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any, BinaryIO, TypeVar

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.limits import MAX_PICTURE_PIXELS

# Containers that hold their own data. FFmpeg also reads playlists, text files and still images as video.
_FORMATS = (
    "mov,matroska,avi,asf,flv,mpegts,mpeg,mxf,dv,nut,rm,wtv,ivf,ogg,"
    "mp3,aac,ac3,eac3,dts,flac,wav,w64,aiff,caf,au,amr,ape,wv,dss"
)
# No protocol is called "none", so whatever a file refers to can't be opened.
_WHITELISTS = {"format_whitelist": _FORMATS, "protocol_whitelist": "none"}
# For a picture that grows in mid-stream. Decoders round up to whole blocks, so it lies above the stated limit.
_DECODER_OPTIONS = {"max_pixels": str(2 * MAX_PICTURE_PIXELS)}
_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
_READ_BYTES = 256 * 1024

TimedFrame = tuple[float, av.VideoFrame]
_S = TypeVar("_S", bound=Stream)


class Recording:
    """An open recording. Times count from its first picture or sound, whatever the file's own clock reads there."""

    def __init__(self, container: InputContainer) -> None:
        self.container = container
        self.format = container.format.name.partition(",")[0]
        self.video = _main([each for each in container.streams.video if not each.disposition & _NOT_FOOTAGE])
        self.audio = _main(list(container.streams.audio))
        self.streams: list[Stream] = [each for each in (self.video, self.audio) if each]
        self.origin = min(
            (
                float(each.start_time * each.time_base)
                for each in self.streams
                if each.start_time is not None and each.time_base
            ),
            default=0.0,
        )
        self._unread = True
        self._shown = 0.0
        if self.video:
            self.video.codec_context.options = dict(_DECODER_OPTIONS)

    @property
    def has_timestamps(self) -> bool:
        """Whether frames have timestamps. AVI only numbers them, so skipping one would shift the rest."""
        return not (self.format == "avi" and self.video and self.video.codec_context.reorder_depth)

    def time(self, item: "av.Packet[Any] | av.VideoFrame | av.AudioFrame") -> float | None:
        stamp = (
            item.dts if item.pts is None or (self.format == "avi" and not isinstance(item, av.AudioFrame)) else item.pts
        )
        if stamp is None or not item.time_base:
            return None
        return float(stamp * item.time_base) - self.origin

    def pictures(self, packet: "av.Packet[av.VideoStream] | None") -> Iterator[TimedFrame]:
        assert self.video
        for frame in decode(self.video, packet):
            time = self.time(frame)
            if self.format == "avi":
                # AVI stores only when to decode a frame, and the decoder holds some back to put them in order.
                step = 1 / float(self.video.guessed_rate or 25)
                time = self._shown + step if time is None else time - self.video.codec_context.reorder_depth * step
            if time is not None:
                self._shown = time
                yield time, frame

    def packets(self, stream: _S, start: float = 0) -> "Iterator[av.Packet[_S]]":
        """A stream's packets, from a keyframe at or before `start`."""
        # Some containers seek by guesswork and land late, so step back until one doesn't.
        step_back = 0.0
        while True:
            at = start - step_back
            self.seek(stream, at)
            packets = self.demux(stream)
            first = next((each for each in packets if each.is_keyframe), None)
            if at < 0 or at == start == 0 or (first is not None and (self.time(first) or 0) <= start + 1e-3):
                return chain([first], packets) if first is not None else iter(())
            step_back = step_back * 4 or 1

    def seek(self, stream: Stream, at: float) -> None:
        if at <= 0 and self._unread:
            return
        assert stream.time_base
        # FFmpeg refuses a time before the first keyframe unless it may look forward.
        for backward in (True, False):
            with suppress(av.FFmpegError):
                self.container.seek(round((at + self.origin) / stream.time_base), stream=stream, backward=backward)
                return

    def demux(self, *streams: Stream) -> "Iterator[av.Packet[Any]]":
        self._unread = False
        return (packet for packet in self.container.demux(*streams) if packet.size)


def decode(stream: Any, packet: "av.Packet[Any] | None") -> list[Any]:
    """A packet's frames; None flushes the decoder. As in a player, a damaged packet is skipped."""
    try:
        frames: list[Any] = stream.codec_context.decode(packet)
    except av.FFmpegError:
        return []
    for frame in frames:
        frame.time_base = stream.time_base
    return frames


@contextmanager
def open_recording(file: BinaryIO) -> Iterator[Recording]:
    view = _View(file)
    if not view.size:
        raise InvalidInputError("The file is empty. Copy or download it again.")
    try:
        container = av.open(
            view,
            "r",
            container_options=dict(_WHITELISTS),
            metadata_errors="replace",
            buffer_size=_READ_BYTES,
        )
    except av.FFmpegError as error:
        raise InvalidInputError(
            "The file is not a recording, or is cut short or damaged. Add the whole audio or video file itself; "
            "playlists and still images can't be added."
        ) from error
    with container:
        try:
            yield Recording(container)
        except av.FFmpegError as error:
            raise InvalidInputError(f"The recording is damaged ({error.strerror}). Export or copy it again.") from error


class _View:
    """A file with a position of its own, and with no name, so that its content alone decides the format."""

    def __init__(self, file: BinaryIO) -> None:
        self.size = file.seek(0, io.SEEK_END)
        self._file, self._position = file, 0

    def read(self, size: int) -> bytes:
        if self._position >= self.size:
            return b""
        self._file.seek(self._position)
        data = self._file.read(size)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self.size)[whence]
        if position < 0:  # A damaged index may point anywhere.
            return -1
        self._position = position
        return position

    def tell(self) -> int:
        return self._position


def _main(streams: list[_S]) -> _S | None:
    """The stream that a player would choose, of those that have a decoder."""
    known = [each for each in streams if each.codec_context is not None]
    return max(known, key=lambda each: bool(each.disposition & Disposition.default), default=None)
