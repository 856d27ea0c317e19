"""Adding, finding, editing and removing sources."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from uuid import UUID

from vidcite.bootstrap.settings import read_settings
from vidcite.client.connection import Requests
from vidcite.client.uploads import Uploader
from vidcite.domain.errors import AccessDeniedError, InvalidInputError, VidciteError
from vidcite.domain.sources import Action, Change, Details, FileRole, Scope, Source, SourceEdit
from vidcite.domain.youtube import is_video_link
from vidcite.ingest.sources.discovery import Discovery, printable
from vidcite.ingest.sources.requests import AddRequest, Outcome, Watch
from vidcite.ports import Progress
from vidcite.records.sources import pick_by_name

# A short file is soon done, and a long one must not use up the key's requests.
_FIRST_POLL_SECONDS, _POLL_GROWTH, _LAST_POLL_SECONDS = 0.2, 1.5, 5.0

Sent = tuple[str, Source]
"""What the user calls it, and the source that the server is now working on."""


class Sources(Requests):
    def add(self, request: AddRequest, watch: Watch) -> Iterator[Outcome]:
        """Sends everything before it waits, since the server works on several sources at once."""
        if request.link:
            raise InvalidInputError("A server can't refer to a file on this computer. Leave out --link.")
        links, files = request.split(Discovery(read_settings().caption_languages))
        known = list(self.all(Scope()))
        uploader = Uploader(self._server, request.details, known)
        sent: list[Sent] = []
        changes: list[Change] = []
        for link in links:
            if is_video_link(link):
                yield from _attempt(link, partial(uploader.send_link, link, request.captions), sent)
            else:
                changes += self._send_link(link, request)
        for file in files:
            name = printable(file.path.name)
            yield from _attempt(
                name, partial(uploader.send_file, file, request.captions, watch(name)), sent, file.skippable
            )
        yield from self.wait_for(changes, watch)
        yield from self._outcomes(sent, known, watch)

    def retry(self, names: Sequence[str], watch: Watch) -> Iterator[Outcome]:
        known = list(self.all(Scope()))
        sent: list[Sent] = []
        for source in [pick_by_name(known, name) for name in names] or [each for each in known if each.error]:
            yield from _attempt(source.file_name or source.title, partial(self._restart, source), sent)
        yield from self._outcomes(sent, known, watch)

    def all(self, scope: Scope, after: UUID | None = None) -> Iterator[Source]:
        return filter(scope.admits, self._server.pages("sources", "sources", Source, cursor=after))

    def get(self, source_id: UUID) -> Source:
        return self._server.call("GET", f"sources/{source_id}", Source)

    def named(self, name: str) -> Source:
        with suppress(ValueError):
            return self.get(UUID(name))
        return pick_by_name(list(self.all(Scope())), name)

    def update(self, source_id: UUID, details: SourceEdit) -> Source:
        return self._server.call("PATCH", f"sources/{source_id}", Source, json=details.model_dump(exclude_unset=True))

    def attach(self, source_id: UUID, role: FileRole, path: Path, progress: Progress) -> Source:
        return self._settled(Uploader(self._server, Details(), ()).send_to(source_id, role, path, progress), progress)

    def detach(self, source_id: UUID, role: FileRole, progress: Progress) -> Source:
        return self._settled(self._server.call("DELETE", f"sources/{source_id}/{role}", Source), progress)

    def dismiss(self, source_id: UUID) -> Source:
        return self._server.call("POST", f"sources/{source_id}/dismiss", Source)

    def remove(self, source_id: UUID) -> None:
        self._server.text("DELETE", f"sources/{source_id}")

    def wait_for(self, changes: Sequence[Change], watch: Watch) -> Iterator[Outcome]:
        """The outcomes of what the server has begun."""
        for change in changes:
            if change.source is None:
                yield Outcome(change.name, change.action, error=VidciteError(change.error) if change.error else None)
                continue
            for outcome in self._outcomes([(change.name, change.source)], (), watch):
                yield outcome if outcome.error else Outcome(change.name, change.action, outcome.source)

    def _send_link(self, url: str, request: AddRequest) -> list[Change]:
        body = {"url": url, "episodes": request.episodes, **request.details.model_dump(mode="json", exclude_none=True)}
        try:
            return self._server.field("POST", "links", "changes", list[Change], json=body)
        except AccessDeniedError:
            raise
        except VidciteError as error:
            return [Change(name=url, action="failed", error=str(error))]

    def _restart(self, source: Source) -> Source:
        return self._server.call("POST", f"sources/{source.id}/retry", Source) if source.error else source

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
        pause = 0.0
        while source.stage:
            progress(source.stage, source.progress or 0)
            time.sleep(pause)
            pause = min(max(pause * _POLL_GROWTH, _FIRST_POLL_SECONDS), _LAST_POLL_SECONDS)
            source = self.get(source.id)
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
