"""YouTube's links: reading a video's id from one, and making one that opens a given second."""

import re
from dataclasses import dataclass
from urllib.parse import SplitResult, parse_qs, parse_qsl, urlencode, urlsplit

from vidcite.domain.errors import InvalidInputError

_HOST = re.compile(r"(?:(?:www|m|music)\.)?(?:youtube\.com|youtube-nocookie\.com|youtu\.be)")
# Both excluded names have the length of an id, and stand where one does in an embed link.
_VIDEO_ID = re.compile(r"(?!videoseries|live_stream)[A-Za-z0-9_-]{11}")
_TIME_PARAMETERS = frozenset({"t", "start", "end", "time_continue"})


@dataclass(frozen=True)
class Playlist:
    title: str
    videos: dict[str, str]
    """Titles by id, in the playlist's order."""
    whole: bool


def is_video_link(url: str) -> bool:
    """Whether it is YouTube's and no playlist's. `parse_video_id` says what is wrong with one that names no video."""
    link = _split(url)
    return bool(link and _HOST.fullmatch(link.netloc.lower()) and not playlist_id_of(url))


def playlist_id_of(url: str) -> str | None:
    """A video's link that also names the playlist it was opened from means that video alone."""
    link = _split(url)
    if link is None or not _HOST.fullmatch(link.netloc.lower()):
        return None
    listed = parse_qs(link.query).get("list", [""])[0]
    is_list = link.path.strip("/") in ("playlist", "embed/videoseries")
    return listed if is_list and re.fullmatch(r"[A-Za-z0-9_-]{2,64}", listed) else None


def playlist_url(playlist_id: str) -> str:
    return f"https://www.youtube.com/playlist?list={playlist_id}"


def parse_video_id(url: str) -> str:
    """The id in a watch, youtu.be, shorts, live or embed link, which may lack its `https://`."""
    link = _split(url)
    if link is None or link.scheme not in ("http", "https") or not _HOST.fullmatch(link.netloc.lower()):
        raise InvalidInputError(f"{url[:200]!r} is not a YouTube link. Open the video and copy the link under Share.")
    match link.path.strip("/").split("/"):
        case [video_id] if link.netloc.lower().endswith("youtu.be"):
            pass
        case ["watch"]:
            video_id = parse_qs(link.query).get("v", [""])[0].partition("?")[0]
        case ["shorts" | "live" | "embed" | "v" | "watch", video_id]:
            pass
        case _:
            video_id = ""
    if not _VIDEO_ID.fullmatch(video_id):
        raise InvalidInputError(
            f"{url[:200]!r} doesn't name one YouTube video. Open the video and copy the link under Share."
        )
    return video_id


def watch_url(video_id: str) -> str:
    return f"https://www.youtube.com/watch?v={video_id}"


def url_at(url: str, seconds: float) -> str:
    """The link with this time in place of any that it had, also in a fragment."""
    link = _split(url)
    if link is None:
        raise InvalidInputError(f"{url[:200]!r} is not a link. Give the video's address on YouTube.")
    kept = [(name, value) for name, value in parse_qsl(link.query) if name not in _TIME_PARAMETERS]
    name = "start" if link.path.startswith("/embed/") else "t"  # The embedded player ignores `t`.
    return link._replace(query=urlencode([*kept, (name, str(int(seconds)))]), fragment="").geturl()


def _split(url: str) -> SplitResult | None:
    url = url.strip().replace("&amp;", "&")
    url = url if "?" in url else url.replace("&", "?", 1)  # People append `&t=90` to a youtu.be link.
    try:
        return urlsplit(url if re.match(r"[A-Za-z]+://", url) else f"https://{url.removeprefix('//')}")
    except ValueError:
        return None
