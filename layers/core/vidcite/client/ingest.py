"""Adding to a server: sending files and links, and waiting until it has processed them."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from uuid import UUID

from vidcite.bootstrap.settings import read_settings
from vidcite.client.connection import Connection
from vidcite.client.uploads import Uploader
from vidcite.domain.errors import AccessDeniedError, InvalidInputError, VidciteError
from vidcite.domain.links import FEED_POLL_SECONDS
from vidcite.domain.sources import Action, Change, Details, FileRole, Scope, Source
from vidcite.domain.youtube import is_video_link
from vidcite.ingest.sources.discovery import Discovery
from vidcite.ingest.sources.files import printable
from vidcite.ingest.sources.requests import AddRequest, Outcome, Watch
from vidcite.ports import Progress
from vidcite.records.sources import pick_by_name
from vidcite.service import Service
from vidcite.service.ingest import Ingest

# A short file is soon done, and a long one must not use up the key's requests.
_FIRST_POLL_SECONDS, _POLL_GROWTH, _LAST_POLL_SECONDS = 0.2, 1.5, 5.0

Sent = tuple[str, Source]
"""What the user calls it, and the source that the server is now working on."""


class RemoteIngest(Ingest):
    def __init__(self, server: Connection, client: Service) -> None:
        self._server, self._client = server, client

    def add(self, request: AddRequest, watch: Watch) -> Iterator[Outcome]:
        """Sends everything before it waits, since the server works on several sources at once."""
        if request.link:
            raise InvalidInputError("A server can't refer to a file on this computer. Leave out --link.")
        links, files = request.split(Discovery(read_settings().caption_languages))
        known = list(self._client.sources.all(Scope()))
        uploader = Uploader(self._server, request.details)
        sent: list[Sent] = []
        changes: list[Change] = []
        for link in links:
            if is_video_link(link):
                yield from _attempt(link, partial(uploader.send_link, link, request.captions), sent)
            else:
                changes += self._send_link(link, request)
        for file in files:
            name = printable(file.path.name)
            alone = file.named and len(files) == 1
            send = partial(uploader.send_file, file, request.captions, watch(name), alone=alone)
            yield from _attempt(name, send, sent, file.skippable)
        yield from self._wait_for(changes, watch)
        yield from self._outcomes(sent, known, watch)

    def retry(self, names: Sequence[str], watch: Watch) -> Iterator[Outcome]:
        known = list(self._client.sources.all(Scope()))
        sent: list[Sent] = []
        for source in [pick_by_name(known, name) for name in names] or [each for each in known if each.error]:
            yield from _attempt(source.file_name or source.title, partial(self._restart, source), sent)
        yield from self._outcomes(sent, known, watch)

    def sync(self, watch: Watch, *, prune: bool = False, forever: bool = False) -> Iterator[Outcome]:
        while True:
            yield from self._wait_for(self._client.links.start_sync(prune), watch)
            if not forever:
                return
            time.sleep(FEED_POLL_SECONDS)

    def attach(self, source_id: UUID, role: FileRole, path: Path, progress: Progress) -> Source:
        return self._settled(Uploader(self._server, Details()).send_to(source_id, role, path, progress), progress)

    def detach(self, source_id: UUID, role: FileRole, progress: Progress) -> Source:
        detach = self._client.uploads.detach_file if role == "file" else self._client.uploads.detach_captions
        return self._settled(detach(source_id), progress)

    def restore(self, source_id: UUID, version: str | None, progress: Progress) -> Source:
        return self._settled(self._client.trash.restore(source_id, version), progress)

    def _wait_for(self, changes: Sequence[Change], watch: Watch) -> Iterator[Outcome]:
        """The outcomes of what the server has begun."""
        for change in changes:
            if change.source is None:
                yield Outcome(change.name, change.action, error=VidciteError(change.error) if change.error else None)
                continue
            for outcome in self._outcomes([(change.name, change.source)], (), watch):
                yield outcome if outcome.error else Outcome(change.name, change.action, outcome.source)

    def _send_link(self, url: str, request: AddRequest) -> list[Change]:
        try:
            return self._client.links.start(url, request.details, request.episodes)
        except AccessDeniedError:
            raise
        except VidciteError as error:
            return [Change(name=url, action="failed", error=str(error))]

    def _restart(self, source: Source) -> Source:
        return self._client.uploads.restart(source.id) if source.error else source

    def _outcomes(self, sent: Sequence[Sent], known: Sequence[Source], watch: Watch) -> Iterator[Outcome]:
        before = {source.id: source.version for source in known}
        for name, begun in sent:
            try:
                source = self._settled(begun, watch(name))
            except AccessDeniedError:
                raise
            except VidciteError as error:
                yield Outcome(name, "failed", error=error)
                continue
            former = before.get(source.id)
            action: Action = "added" if former is None else "unchanged" if former == source.version else "updated"
            yield Outcome(name, action, source)

    def _settled(self, source: Source, progress: Progress) -> Source:
        """It is read again by the id that it has now, which may be an upload's."""
        pause, source_id = 0.0, source.id
        while source.stage:
            progress(source.stage, source.progress or 0)
            time.sleep(pause)
            pause = min(max(pause * _POLL_GROWTH, _FIRST_POLL_SECONDS), _LAST_POLL_SECONDS)
            source = self._client.sources.get(source_id)
        if source.error:
            raise VidciteError(source.error)
        return source


def _attempt(name: str, send: Callable[[], Source], sent: list[Sent], skippable: bool = False) -> Iterator[Outcome]:
    """Adds to `sent`, or gives the failure. A key that is refused once would be refused for every file."""
    try:
        sent.append((name, send()))
    except AccessDeniedError:
        raise
    except VidciteError as error:
        yield Outcome(name, "skipped" if skippable and isinstance(error, InvalidInputError) else "failed", error=error)
