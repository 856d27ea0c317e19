"""What a link leads to: a YouTube video or playlist, a podcast's feed, or a file. Nothing large is fetched here."""

import mimetypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from itertools import chain
from pathlib import PurePosixPath
from typing import Literal
from urllib.parse import unquote, urlsplit
from uuid import UUID

from vidcite.domain.blob_keys import version_of
from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.domain.limits import (
    MAX_DOWNLOAD_BYTES,
    MAX_FEED_BYTES,
    MAX_FEED_SECONDS,
    MAX_LINK_CHARS,
    MAX_NAME_CHARS,
)
from vidcite.domain.links import Download
from vidcite.domain.sources import Details, IngestJob, SourceRecord, source_id_for
from vidcite.domain.youtube import playlist_id_of, playlist_url, watch_url
from vidcite.ingest.sources import names
from vidcite.ingest.sources.downloads import WEB_PAGE
from vidcite.ingest.sources.feeds import Episode, is_feed, is_web_page, read_feed
from vidcite.ingest.sources.youtube import YouTubeIntake
from vidcite.ingest.versions import Versions
from vidcite.ports import Fetcher, WebResponse


@dataclass(frozen=True)
class Entry:
    """One source that a link offers."""

    key: str
    name: str
    source_id: UUID
    stamp: str
    """Changes when the publisher changes it."""
    begin: Callable[[bool], SourceRecord]
    """Makes its job pending, as attended or not."""


@dataclass(frozen=True)
class Listing:
    kind: Literal["file", "feed", "playlist"]
    url: str
    title: str
    entries: list[Entry]
    """A feed's latest first; a playlist's in its own order."""
    whole: bool = True


@dataclass(frozen=True)
class LinkResolver:
    fetcher: Callable[[], Fetcher]
    youtube: YouTubeIntake
    versions: Versions

    def resolve(self, library: str, url: str, *, public_only: bool) -> Listing:
        if len(url := url.strip()) > MAX_LINK_CHARS:
            raise LimitExceededError(f"The link is over {MAX_LINK_CHARS} characters. Download the file and add that.")
        if playlist_id := playlist_id_of(url):
            return self._playlist(library, playlist_id)
        url = url.partition("#")[0]
        with self.fetcher().open(
            url, public_only=public_only, seconds=MAX_FEED_SECONDS, max_bytes=MAX_DOWNLOAD_BYTES
        ) as response:
            head = next(response.blocks, b"")
            if is_web_page(head) or (response.media_type == "text/html" and b"<head" in head and not is_feed(head)):
                raise InvalidInputError(WEB_PAGE)
            if not is_feed(head):
                return self._file(library, url, response, head, public_only)
            data = bytearray()
            for block in chain([head], response.blocks):
                data += block
                if len(data) > MAX_FEED_BYTES:
                    raise LimitExceededError(f"The feed is over {MAX_FEED_BYTES >> 20} MiB. Add its episodes' links.")
        feed = read_feed(bytes(data), response.url)
        if not feed.episodes:
            raise InvalidInputError("The feed has no episode with audio or video. Give a podcast's feed.")
        entries = [self._episode(library, url, feed.title, each, public_only) for each in feed.episodes]
        return Listing("feed", url, feed.title or urlsplit(url).hostname or "", entries, feed.whole)

    def _file(self, library: str, url: str, response: WebResponse, head: bytes, public_only: bool) -> Listing:
        name = _file_name(response.media_type, response.file_name or "", _path(url), _path(response.url))
        version = version_of(f"{response.validator} {response.size} {sha256(head).hexdigest()}")
        job = IngestJob(
            library=library,
            source_id=source_id_for(library, f"url:{url}"),
            version=version,
            file_name=name,
            download=Download(url=url, public_only=public_only),
        )
        # Everyone who may ask sees the page's link, and a query or a login may be a secret.
        page_url = None if urlsplit(url).query or "@" in urlsplit(url).netloc else url
        begin = partial(self._begin, job, f"url:{url}", None, (), Details(), page_url)
        return Listing("file", url, name, [Entry(url, name, job.source_id, version, begin)])

    def _episode(self, library: str, feed_url: str, show: str | None, episode: Episode, public_only: bool) -> Entry:
        origin, name = f"feed:{feed_url}#{episode.guid}", _file_name(episode.media_type, _path(episode.media_url))
        download = Download(
            url=episode.media_url,
            public_only=public_only,
            transcript_urls=episode.transcript_urls,
            chapters_url=episode.chapters_url,
            chapters=episode.chapters,
        )
        # Hosts and queries change with each reading of a feed that tracks or signs its links.
        beside = [_path(each) for each in (*episode.transcript_urls, episode.chapters_url or "")]
        version = version_of(f"{name} {episode.size}", repr((beside, [tuple(each) for each in episode.chapters])))
        job = IngestJob(
            library=library,
            source_id=source_id_for(library, origin),
            version=version,
            file_name=name,
            download=download,
        )
        details = Details(recorded_at=episode.published_at)
        begin = partial(self._begin, job, origin, episode.title, (show,) if show else (), details, episode.page_url)
        return Entry(episode.guid, episode.title or name, job.source_id, version, begin)

    def _begin(
        self,
        job: IngestJob,
        origin: str,
        title: str | None,
        tags: tuple[str, ...],
        details: Details,
        page_url: str | None,
        attended: bool,
    ) -> SourceRecord:
        source = self.versions.begin(job.model_copy(update={"attended": attended}), origin, title=title, tags=tags)
        # A ready source keeps the date that its user may have corrected.
        return self.versions.update_details(source, Details() if source.version else details, page_url=page_url)

    def _playlist(self, library: str, playlist_id: str) -> Listing:
        playlist = self.youtube.youtube().playlist(playlist_id)

        def begin(video_id: str, attended: bool) -> SourceRecord:
            source = self.youtube.begin(self.youtube.fetch(library, watch_url(video_id)), attended=attended)
            return self.versions.update_details(source, Details(), tags=source.tags or (playlist.title,))

        entries = [
            Entry(video_id, title, source_id_for(library, f"youtube:{video_id}"), video_id, partial(begin, video_id))
            for video_id, title in playlist.videos.items()
        ]
        return Listing("playlist", playlist_url(playlist_id), playlist.title, entries, playlist.whole)


def _path(url: str) -> str:
    return unquote(urlsplit(url).path)


def _file_name(media_type: str, *paths: str) -> str:
    """The first name of a known kind of file, or else the first name with the media type's extension."""
    found = ["".join(filter(str.isprintable, PurePosixPath(path.replace("\\", "/")).name)) for path in paths]
    known = (name for name in found if names.extension(name) in names.SOURCES)
    name = next(known, next(filter(None, found), "download") + (mimetypes.guess_extension(media_type) or ""))
    return name[-MAX_NAME_CHARS:]
