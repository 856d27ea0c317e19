"""Telling that a file holds less than its own header promises, as after an interrupted copy."""

import io
from typing import BinaryIO

from av.stream import Stream

from vidcite.media.recording import Recording

_MATROSKA_SEGMENT = bytes.fromhex("18538067")
_LARGEST_OGG_PAGE = 65_307
_NEVER_ZEROS = ("h264", "hevc", "aac")
# What programs write as a RIFF file's size when they can't go back to fill it in.
_RIFF_PLACEHOLDERS = range(0x7FFF0000, 0x80010000), range(0xFFFF0000, 0x100000000)
# Writers disagree on whether a RIFF size counts the header and padding.
_RIFF_SLACK_BYTES = 64
# Encoders pad the end of a stream by a few frames.
_SLACK_SECONDS = 0.5


def lacks_bytes(file: BinaryIO, recording: Recording) -> bool:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    head = file.read(256)
    if recording.format == "mov":
        return any(_lacks_last_packet(file, stream) for stream in recording.streams if len(stream.index_entries))
    if recording.format == "matroska":
        return _matroska_size(head) > size
    if recording.format == "ogg":
        file.seek(max(0, size - _LARGEST_OGG_PAGE))
        return _ends_inside_page(file.read())
    if head.startswith((b"RIFF", b"FORM")):
        stated = int.from_bytes(head[4:8], "little" if head.startswith(b"RIFF") else "big")
        return stated > size + _RIFF_SLACK_BYTES and not any(stated in each for each in _RIFF_PLACEHOLDERS)
    return False


def lacks_seconds(recording: Recording, duration: float) -> bool:
    """For the formats that state a length in time alone."""
    # An MP3's length is FFmpeg's guess unless it has a Xing header, which shows as an encoder delay at its start.
    states_length = recording.format in ("flac", "flv") or (recording.format == "mp3" and recording.origin > 0)
    stated = (recording.container.duration or 0) / 1e6
    return states_length and duration + recording.origin < stated - _SLACK_SECONDS


def _lacks_last_packet(file: BinaryIO, stream: Stream) -> bool:
    """A download may reserve the whole size at once, and leave zeros where it stopped."""
    entry = stream.index_entries[-1]
    if not 0 <= entry.pos <= file.seek(0, io.SEEK_END) - entry.size:
        return True
    file.seek(entry.pos)
    return entry.size > 0 and stream.codec_context.name in _NEVER_ZEROS and not any(file.read(min(entry.size, 64)))


def _ends_inside_page(tail: bytes) -> bool:
    """An Ogg page has a header of 27 bytes, the last of which counts the segment sizes that follow it."""
    page = tail[tail.rfind(b"OggS\0") :]
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])


def _matroska_size(head: bytes) -> int:
    """Where the segment says that it ends, or 0 if it was written as a live stream."""
    before, _, rest = head.partition(_MATROSKA_SEGMENT)
    if not rest:
        return 0
    width = 9 - rest[0].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(rest[:width]) & unknown
    return 0 if length == unknown else len(before) + len(_MATROSKA_SEGMENT) + width + length
