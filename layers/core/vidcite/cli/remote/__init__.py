"""A library behind a URL: `vidcite serve` on another computer, or a deployment."""

import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from uuid import UUID

import httpx2
from pydantic import BaseModel

from vidcite.answers.asker import check_question
from vidcite.bootstrap.settings import read_settings
from vidcite.cli.remote.connection import Connection
from vidcite.cli.remote.uploads import Uploader
from vidcite.domain.answers import AnswerEvent, CitationEvent, QueryResponse, StreamEvent, TextEvent
from vidcite.domain.citations import Citation, app_link
from vidcite.domain.conversations import MetaEvent
from vidcite.domain.errors import (
    AccessDeniedError,
    InvalidInputError,
    TransientError,
    UnavailableError,
    VidciteError,
)
from vidcite.domain.sources import Scope, Source
from vidcite.ingest.sources.discovery import Discovery, printable
from vidcite.ingest.sources.requests import Action, AddRequest, Outcome, Watch
from vidcite.ingest.transcripts import TranscriptFormat
from vidcite.ports import Progress
from vidcite.records.sources import pick_by_name

_PAGE = 200  # Each source has two signed links, and a function's response is throttled past 6 MB.
# A short file is soon done, and a long one must not use up the key's requests.
_FIRST_POLL_SECONDS, _POLL_GROWTH, _LAST_POLL_SECONDS = 0.2, 1.5, 5.0


class _Page(BaseModel):
    sources: list[Source]
    next_cursor: str | None


class _Found(BaseModel):
    citations: list[Citation]


class _Cited(BaseModel):
    citation: Citation


Sent = tuple[str, Source]
"""What the user calls it, and the source that the server is now working on."""


class RemoteHome:
    def __init__(self, url: str, key: str | None, library: str) -> None:
        self._library = library
        self._server = Connection(url, key, library)
        weakref.finalize(self, self._server.close)

    def add(self, request: AddRequest, watch: Watch) -> Iterator[Outcome]:
        """Sends everything before it waits, since the server works on several sources at once."""
        if request.link:
            raise InvalidInputError("A server can't refer to a file on this computer. Leave out --link.")
        links, files = request.split(Discovery(read_settings().caption_languages))
        known = self.sources(Scope())
        uploader = Uploader(self._server, request.details, known)
        sent: list[Sent] = []
        for link in links:
            yield from _attempt(link, partial(uploader.send_link, link, request.captions), sent)
        for file in files:
            name = printable(file.path.name)
            yield from _attempt(
                name, partial(uploader.send_file, file, request.captions, watch(name)), sent, file.skippable
            )
        yield from self._outcomes(sent, known, watch)

    def retry(self, names: Sequence[str], watch: Watch) -> Iterator[Outcome]:
        known = self.sources(Scope())
        sent: list[Sent] = []
        for source in [pick_by_name(known, name) for name in names] or [each for each in known if each.error]:
            yield from _attempt(source.file_name or source.title, partial(self._restart, source), sent)
        yield from self._outcomes(sent, known, watch)

    def sources(self, scope: Scope) -> list[Source]:
        found: list[Source] = []
        query: dict[str, object] = {"limit": _PAGE}
        while True:
            page = self._server.call("GET", "sources", _Page, params=query)
            found += filter(scope.admits, page.sources)
            if page.next_cursor is None:
                return found
            query["cursor"] = page.next_cursor

    def named(self, name: str) -> Source:
        with suppress(ValueError):
            return self._get(UUID(name))
        return pick_by_name(self.sources(Scope()), name)

    def remove(self, source: Source) -> None:
        self._server.text("DELETE", f"sources/{source.id}")

    def transcript(self, source: Source, format: TranscriptFormat) -> str:
        return self._server.text("GET", f"sources/{source.id}/transcript", params={"format": format})

    def search(self, query: str, scope: Scope, limit: int) -> list[Citation]:
        request = {"query": check_question(query), "limit": limit, **scope.model_dump(mode="json")}
        return self._server.call("POST", "search", _Found, json=request).citations

    def stream(self, question: str, scope: Scope) -> Iterator[StreamEvent]:
        request = {"question": check_question(question), **scope.model_dump(mode="json")}
        text, cited = "", 0
        with self._server.stream("POST", "chat", json=request) as response:
            for event in httpx2.EventSource(response):
                if event.event == "message" and event.data != "[DONE]":
                    text += event.data
                    yield TextEvent(event.data)
                elif event.event == "citation":
                    cited += 1
                    yield CitationEvent(cited, self._server.parse(_Cited, f'{{"citation":{event.data}}}').citation)
                elif event.event == "meta":
                    yield AnswerEvent(_response(text, self._server.parse(MetaEvent, event.data)))
                    return
        raise TransientError("The answer broke off before its end. Ask again.")

    def link_to_open(self, citation: Citation) -> str | None:
        return citation.source_urls.get("youtube") or app_link(self._server.root, self._library, citation)

    def _get(self, source_id: UUID) -> Source:
        return self._server.call("GET", f"sources/{source_id}", Source)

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
            source = self._get(source.id)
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


def _response(text: str, meta: MetaEvent) -> QueryResponse:
    if meta.error:
        raise UnavailableError(meta.error)
    shared = {name: value for name, value in meta if name in QueryResponse.model_fields}
    return QueryResponse(
        **shared | {"answer": text, "confidence": meta.confidence_score, "processing_time_ms": meta.latency_ms}
    )
