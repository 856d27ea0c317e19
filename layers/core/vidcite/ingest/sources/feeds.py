"""Reading a podcast's RSS or Atom feed, with the transcripts and chapters of Podcasting 2.0 and Podlove."""

import html
import io
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urljoin

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.evidence import Chapter
from vidcite.domain.limits import MAX_LINK_CHARS, MAX_NAME_CHARS, MAX_RECORDING_SECONDS
from vidcite.domain.time import parse_clock

# Those with speakers and exact times come first. HTML has no agreed layout, and is tried last.
_TRANSCRIPT_TYPES = ("vtt", "json", "srt", "subrip", "plain")
# The job that carries these passes through Step Functions, which allows 256 KB.
_MAX_TRANSCRIPTS, _MAX_CHAPTERS = 3, 100
_FEED_START = re.compile(rb"<(?:\w+:)?(?:rss|feed|RDF)[\s>]")
_TRANSCRIPT_TAG = re.compile(rb"<(/?)\w+:transcript\b")


@dataclass(frozen=True)
class Episode:
    guid: str
    title: str | None
    published_at: datetime | None
    page_url: str | None
    media_url: str
    media_type: str
    size: str
    transcript_urls: tuple[str, ...]
    chapters_url: str | None
    chapters: tuple[Chapter, ...]


@dataclass(frozen=True)
class Feed:
    title: str | None
    episodes: list[Episode]
    """The latest first."""
    whole: bool
    """False if the XML is broken, and may have been cut short."""


def is_feed(head: bytes) -> bool:
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # So that UTF-16 passes too.
    return text.startswith(b"<") and not is_web_page(head) and bool(_FEED_START.search(text))


def is_web_page(head: bytes) -> bool:
    return bool(re.match(rb"\W*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+)?html", head[:1024], re.IGNORECASE))


def read_feed(data: bytes, url: str) -> Feed:
    import feedparser  # type: ignore[import-untyped]

    # feedparser keeps only the last of a repeated element that it doesn't know, but keeps every link.
    data = _TRANSCRIPT_TAG.sub(lambda tag: b"</link" if tag[1] else b'<link rel="transcript"', data)
    try:
        parsed = feedparser.parse(io.BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # It has handlers for hundreds of elements, and some fail on odd values.
        raise InvalidInputError("The feed is damaged and can't be read. Check it with a feed validator.") from error
    language, site = parsed.feed.get("language", ""), _link(url, parsed.feed.get("link"))
    episodes: dict[str, Episode] = {}
    for entry in parsed.entries:
        if episode := _episode(entry, url, language, site):
            episodes.setdefault(episode.guid, episode)
    undated = datetime.min.replace(tzinfo=UTC)
    latest_first = sorted(episodes.values(), key=lambda episode: episode.published_at or undated, reverse=True)
    return Feed(_title(parsed.feed), latest_first, not parsed.bozo)


def read_chapters(data: bytes) -> tuple[Chapter, ...]:
    """Podcasting 2.0's JSON. A chapter that is kept out of the table of contents only changes the artwork."""
    try:
        listed = [each for each in json.loads(data)["chapters"] if each.get("toc", True)]
        return _chapters((each.get("startTime"), each.get("title")) for each in listed)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InvalidInputError("They are not in the JSON layout of Podcasting 2.0.") from None


def _episode(entry: Any, base: str, language: str, site: str | None) -> Episode | None:
    links = entry.get("links", [])
    files = [each for each in links if each.get("rel") == "enclosure"] + entry.get("media_content", [])
    files = [each for each in files if not each.get("type", "").startswith("image/") and each.get("medium") != "image"]
    files.sort(key=lambda each: not each.get("type", "").startswith(("audio/", "video/")))
    media_url = _link(base, files[0].get("href") or files[0].get("url")) if files else None
    if media_url is None:
        return None

    def rank(transcript: Any) -> tuple[bool, int]:
        translated = transcript.get("language", language)[:2].lower() != language[:2].lower()
        places = (place for place, kind in enumerate(_TRANSCRIPT_TYPES) if kind in transcript.get("type", ""))
        return translated, next(places, len(_TRANSCRIPT_TYPES))

    transcripts = sorted((each for each in links if each.get("rel") == "transcript"), key=rank)
    page = next((each.get("href") for each in links if each.get("rel") == "alternate"), None)
    permalink = entry.get("id") if entry.get("guidislink") and "://" in entry.get("id", "") else None
    published_at = None
    with suppress(KeyError, TypeError, ValueError):
        year, month, day, hour, minute, second, *_ = (
            dict(entry).get("published_parsed") or dict(entry)["updated_parsed"]
        )
        published_at = datetime(year, month, day, hour, minute, second, tzinfo=UTC) if 1000 <= year < 9999 else None
    listed = entry.get("podcast_chapters")
    return Episode(
        guid=entry.get("id") or media_url.partition("?")[0],
        title=_title(entry),
        published_at=published_at,
        page_url=_link(base, page) or _link(base, permalink) or site,
        media_url=media_url,
        media_type=files[0].get("type", ""),
        size=files[0].get("length", ""),
        transcript_urls=tuple(filter(None, (_link(base, each.get("href")) for each in transcripts)))[:_MAX_TRANSCRIPTS],
        chapters_url=_link(base, listed.get("url")) if isinstance(listed, dict) else None,
        chapters=_chapters(
            (each.get("start"), each.get("title")) for each in entry.get("psc_chapters", {}).get("chapters", [])
        ),
    )


def _chapters(listed: Iterable[tuple[object, object]]) -> tuple[Chapter, ...]:
    """In order. Their ends are set once the recording's length is known."""
    titles: dict[float, str] = {}
    for start, title in listed:
        with suppress(InvalidInputError):
            if isinstance(title, str) and title.strip() and (time := parse_clock(str(start))) < MAX_RECORDING_SECONDS:
                titles[time] = _line(title)
    return tuple(Chapter(title=titles[start], start_time=start) for start in sorted(titles)[:_MAX_CHAPTERS])


def _title(element: Any) -> str | None:
    title = element.get("title", "")
    return _line(html.unescape(title) if "html" in element.get("title_detail", {}).get("type", "") else title) or None


def _line(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())[:MAX_NAME_CHARS]


def _link(base: str, link: str | None) -> str | None:
    """Only the web's own schemes pass, since a page's link is shown for people to click."""
    with suppress(ValueError):
        whole = urljoin(base, link.strip()) if link and link.strip() else ""
        if whole.lower().startswith(("http://", "https://")) and len(whole) <= MAX_LINK_CHARS:
            return whole
    return None
