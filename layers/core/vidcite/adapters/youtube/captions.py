"""A YouTube video's captions and title, through youtube-transcript-api."""

import json
import math
import time
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import urlsplit
from xml.etree.ElementTree import ParseError

import requests
import youtube_transcript_api as api
from youtube_transcript_api.proxies import GenericProxyConfig

from vidcite.adapters.youtube.playlists import read_playlist
from vidcite.domain.errors import InvalidInputError, TransientError, UnavailableError, VidciteError
from vidcite.domain.evidence import Captions, Cue
from vidcite.domain.limits import MAX_NAME_CHARS
from vidcite.domain.youtube import Playlist

_INSTEAD = "add a caption file or the recording itself"


class YouTubeCaptions:
    """`timeout` is in seconds, for all the requests about one video. `proxy_setting` is where users name a proxy."""

    def __init__(
        self, languages: Sequence[str], proxy: str | None, timeout: float, proxy_setting: str = "VIDCITE_YOUTUBE_PROXY"
    ) -> None:
        self._proxy_setting = proxy_setting
        self._languages = [language.lower() for language in languages]
        self._proxy = proxy
        self._timeout = timeout

    def captions(self, video_id: str) -> Captions:
        with _Session(self._timeout) as session:
            try:
                proxy = GenericProxyConfig(self._proxy) if self._proxy else None
                track = self._best(api.YouTubeTranscriptApi(proxy, session).list(video_id))
                cues = _cues(track.fetch().snippets) if track else ()
            except api.CouldNotRetrieveTranscript as error:
                raise self._refusal(error, video_id) from None
            except (requests.JSONDecodeError, ParseError, AttributeError, LookupError, TypeError):
                raise _unreadable() from None
            except (requests.RequestException, ValueError) as error:  # Its text may hold the proxy's password.
                raise self._unreachable(error) from None
        if not (track and cues):
            raise InvalidInputError(f"The captions of video {video_id} are empty. Instead, {_INSTEAD}.")
        return Captions(cues, track.language_code, session.title)

    def playlist(self, playlist_id: str) -> Playlist:
        with _Session(self._timeout) as session:
            session.proxies = {"https": self._proxy} if self._proxy else {}
            try:
                return read_playlist(session, playlist_id)
            except api.RequestBlocked as error:
                raise self._refusal(error, playlist_id) from None
            except (json.JSONDecodeError, AttributeError, LookupError, TypeError):
                raise UnavailableError("YouTube's playlist page can't be read. Add its videos' own links.") from None
            except (requests.RequestException, ValueError) as error:
                raise self._unreachable(error) from None

    def _best(self, tracks: Iterable[api.Transcript]) -> api.Transcript | None:
        """A preferred language before any other; within those, a person's captions before generated ones."""
        tracks = list(tracks)
        spoken = {_base(track.language_code) for track in tracks if track.is_generated}

        def rank(track: api.Transcript) -> tuple[bool, bool, int, bool, bool]:
            code = track.language_code.lower()
            places = [at for at, wanted in enumerate(self._languages) if _base(wanted) == _base(code)]
            exact = code in self._languages
            return not places, track.is_generated, min(places, default=0), not exact, _base(code) not in spoken

        return min(tracks, key=rank, default=None)

    def _refusal(self, error: api.CouldNotRetrieveTranscript, video_id: str) -> VidciteError:
        reason = " ".join(str(getattr(error, "reason", None) or "no reason given").split())[:200].rstrip(".")
        match error:
            case _ if isinstance(error, api.RequestBlocked) or "not a bot" in reason:
                blocked, other = ("the proxy's", "another") if self._proxy else ("this", "a")
                return UnavailableError(
                    f"YouTube has blocked {blocked} address, as it does most cloud addresses. "
                    f"Set {self._proxy_setting} to {other} proxy, or upload the video's caption file."
                )
            case api.TranscriptsDisabled():
                return InvalidInputError(f"Captions are turned off for video {video_id}. Instead, {_INSTEAD}.")
            case api.VideoUnavailable() | api.InvalidVideoId():
                return InvalidInputError(f"Video {video_id} doesn't exist or was removed. Check the link.")
            case api.AgeRestricted():
                return InvalidInputError(f"Video {video_id} is age-restricted and needs a login. Instead, {_INSTEAD}.")
            case api.VideoUnplayable() if "private" in f"{reason} {error.sub_reasons}".lower():
                return InvalidInputError(
                    f"Video {video_id} is private. Have its owner make it unlisted, or {_INSTEAD}."
                )
            case api.VideoUnplayable():
                return InvalidInputError(f"YouTube won't play video {video_id} ({reason}). Instead, {_INSTEAD}.")
            case api.PoTokenRequired() | api.FailedToCreateConsentCookie():
                return UnavailableError(f"YouTube gives these captions only to a browser. Instead, {_INSTEAD}.")
            case api.YouTubeRequestFailed():
                return TransientError(f"YouTube answered with an error ({reason[:3]}). Try again later.")
        return _unreadable()

    def _unreachable(self, error: Exception) -> VidciteError:
        check = self._proxy_setting if self._proxy else "the connection"
        if isinstance(error, requests.Timeout) or "timed out" in str(error):
            return TransientError(
                f"YouTube didn't answer within {self._timeout:g} s. Check {check}, or raise VIDCITE_YOUTUBE_TIMEOUT."
            )
        return TransientError(f"YouTube can't be reached. Check {check} and try again.")


class _Session(requests.Session):
    """Adds what the library lacks: a deadline, a fence around YouTube, and the title that passes by."""

    def __init__(self, timeout: float) -> None:
        super().__init__()
        self._deadline = time.monotonic() + timeout
        self.title: str | None = None

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        """Called for redirects too."""
        link = urlsplit(request.url or "")
        if link.path.startswith("/sorry"):  # Google's CAPTCHA page.
            raise api.IpBlocked("")
        if link.scheme != "https" or not f".{link.netloc}".endswith(".youtube.com"):
            raise UnavailableError(f"YouTube pointed to another site, which is never fetched. Instead, {_INSTEAD}.")
        if (remaining := self._deadline - time.monotonic()) <= 0:
            raise requests.Timeout
        # requests lets the environment's proxy win over the session's.
        options |= {"timeout": remaining, "proxies": self.proxies or options.get("proxies")}
        response = super().send(request, **options)
        if link.path.endswith("/player") and response.ok:
            title = response.json().get("videoDetails", {}).get("title") or ""
            self.title = " ".join(title.split())[:MAX_NAME_CHARS] or None
        return response


def _base(language: str) -> str:
    return language.lower().partition("-")[0]


def _cues(snippets: Iterable[api.FetchedTranscriptSnippet]) -> tuple[Cue, ...]:
    """A snippet stays on show through the next one, so each is ended where the next starts."""
    said = sorted((snippet for snippet in snippets if snippet.text.strip()), key=lambda snippet: snippet.start)
    if not all(0 <= snippet.start <= snippet.start + snippet.duration < math.inf for snippet in said):
        raise _unreadable()
    limits = [*(snippet.start for snippet in said[1:]), math.inf]
    return tuple(
        Cue(" ".join(snippet.text.split()), snippet.start, round(min(snippet.start + snippet.duration, limit), 3))
        for snippet, limit in zip(said, limits, strict=False)
    )


def _unreadable() -> VidciteError:
    return UnavailableError(f"YouTube's answer can't be read. Upgrade youtube-transcript-api, or {_INSTEAD}.")
