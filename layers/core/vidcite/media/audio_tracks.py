"""Which of a recording's audio tracks are played together, and which are alternatives to the main one."""

from av import AudioStream
from av.stream import Disposition

from vidcite.media.recording import Recording

# OBS records up to six tracks and broadcast cameras eight. Each costs a pass over the file.
MAX_TRACKS = 8
_ALTERNATIVE = Disposition.dub | Disposition.comment | Disposition.visual_impaired | Disposition.hearing_impaired


def mixed_tracks(recording: Recording) -> list[int]:
    """The places among the file's audio tracks of the main one and those that belong with it, such as a microphone."""
    main = recording.audio
    if main is None:
        return []
    tracks = list(recording.container.streams.audio)
    others = [place for place, track in enumerate(tracks) if track is not main and _belongs_with(track, main)]
    return [tracks.index(main), *others][:MAX_TRACKS]


def track_names(recording: Recording) -> list[str]:
    """Each audio track's number as players count it, with its language if it is tagged."""
    return [
        f"{number} ({language})" if (language := _language(track)) else str(number)
        for number, track in enumerate(recording.container.streams.audio, 1)
    ]


def _belongs_with(track: AudioStream, main: AudioStream) -> bool:
    """A dub or a commentary talks over the main track, so mixing it in would garble both."""
    return (
        track.codec_context is not None
        and not track.disposition & _ALTERNATIVE
        and "comment" not in track.metadata.get("title", "").lower()
        and len({_language(track), _language(main)} - {None}) <= 1
    )


def _language(track: AudioStream) -> str | None:
    tag = (track.language or "")[:3].lower()
    return tag if tag.isalpha() and tag != "und" else None
