"""Which recordings every current browser plays as they are, and under which media type."""

from vidcite.media.audio_tracks import mixed_tracks
from vidcite.media.recording import Recording

# For each container, the picture and sound codecs that Chrome, Firefox and Safari all decode.
_CODECS = {
    "mov": {"h264", "aac", "mp3"},
    "matroska": {"vp8", "vp9", "av1", "opus", "vorbis"},
    "ogg": {"opus", "vorbis"},
    "mp3": {"mp3"},
    "flac": {"flac"},
    "wav": {"pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_f32le"},
}
_SUBTYPES = {"mov": "mp4", "mp3": "mpeg", "avi": "x-msvideo", "asf": "x-ms-asf", "flv": "x-flv", "mpegts": "mp2t"}
# A browser keeps the clock of a file that starts late, so it would seek wrong by this much.
_MAX_ORIGIN_SECONDS = 0.15


def plays_in_browsers(recording: Recording) -> bool:
    picture = recording.video.codec_context.pix_fmt if recording.video else "yuv420p"
    return (
        _has_web_codecs(recording)
        and picture in ("yuv420p", "yuvj420p")
        and len(mixed_tracks(recording)) <= 1  # A browser plays one track, and the speech may be on another.
        and recording.origin <= _MAX_ORIGIN_SECONDS
        and bool(recording.container.duration)  # Without one there is no index to seek by.
    )


def media_type(recording: Recording) -> str:
    subtype = _SUBTYPES.get(recording.format, recording.format)
    if subtype == "matroska":
        subtype = "webm" if _has_web_codecs(recording) else "x-matroska"
    return f"{'video' if recording.video else 'audio'}/{subtype}"


def _has_web_codecs(recording: Recording) -> bool:
    codecs = {stream.codec_context.codec.canonical_name for stream in recording.streams}
    return codecs <= _CODECS.get(recording.format, set())
