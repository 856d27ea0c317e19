"""Caption tracks inside a recording."""

from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO

import av
import pysubs2
from av.stream import Discard, Disposition
from av.subtitles.stream import SubtitleStream

from vidcite.domain.errors import LimitExceededError
from vidcite.domain.limits import MAX_CAPTION_BYTES
from vidcite.domain.time import to_milliseconds
from vidcite.media.recording import Recording, open_recording

_TEXT_CODECS = {"subrip", "srt", "ass", "ssa", "webvtt", "mov_text", "text"}
# A forced track has the foreign lines only, and the others don't hold what is said.
_NOT_SPEECH = Disposition.forced | Disposition.comment | Disposition.descriptions | Disposition.metadata
# Tracks are tagged by ISO 639-2. These are the common codes that don't begin with the language's two-letter one.
_TWO_LETTERS = {
    "spa": "es", "ger": "de", "por": "pt", "jpn": "ja", "chi": "zh", "dut": "nl", "swe": "sv", "pol": "pl",
    "tur": "tr", "cze": "cs", "ces": "cs", "gre": "el", "ind": "id", "per": "fa", "rum": "ro", "bul": "bg",
    "est": "et", "slo": "sk", "slk": "sk", "ben": "bn",
}  # fmt: skip
# For a line whose track gives it no end.
_LINE_SECONDS = 3


def caption_tracks(recording: Recording) -> list[SubtitleStream]:
    return [
        track
        for track in recording.container.streams.subtitles
        if track.codec_context is not None
        and track.codec_context.codec.canonical_name in _TEXT_CODECS
        and not track.disposition & _NOT_SPEECH
    ]


def embedded_captions(file: BinaryIO, languages: Sequence[str]) -> bytes | None:
    """The best text track as an ASS file: by the order of `languages`, then the sound's language, then the default."""
    with open_recording(file) as recording:
        wanted = [_language(each) for each in (*languages, recording.audio.language if recording.audio else None)]

        def rank(track: SubtitleStream) -> tuple[int, bool]:
            place = [*wanted, _language(track.language)].index(_language(track.language))
            return place, not track.disposition & Disposition.default

        track = min(caption_tracks(recording), key=rank, default=None)
        if track is None:
            return None
        captions = _read(recording, track)
    return captions.to_string("ass").encode() if any(event.plaintext.strip() for event in captions) else None


def _read(recording: Recording, track: SubtitleStream) -> pysubs2.SSAFile:
    for stream in recording.container.streams:
        if stream is not track:
            stream.discard = Discard.all  # An MP4's pictures and sound are then never fetched.
    captions, size = pysubs2.SSAFile(), 0
    for packet in recording.demux(track):
        size += packet.size
        if size > MAX_CAPTION_BYTES:
            raise LimitExceededError(f"The caption track is larger than {MAX_CAPTION_BYTES // 2**20} MiB. Remove it.")
        start = max(0, to_milliseconds(recording.time(packet) or 0))
        end = start + to_milliseconds(float((packet.duration or 0) * packet.time_base) or _LINE_SECONDS)
        with suppress(av.InvalidDataError):  # One line that isn't UTF-8 doesn't cost the others.
            for line in packet.decode():
                # FFmpeg gives every text format as the fields of an ASS event.
                _order, _layer, _style, speaker, *_, text = line.ass.decode(errors="replace").split(",", 8)
                captions.append(pysubs2.SSAEvent(start, end, text.strip(), name=speaker))
    return captions


def _language(tag: str | None) -> str:
    code = (tag or "und").lower().partition("-")[0]
    return _TWO_LETTERS.get(code, code[:2])
