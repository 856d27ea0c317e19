"""The library that a command works on: on this computer, or behind a URL."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Protocol

from vidcite.bootstrap import LocalCore
from vidcite.bootstrap.settings import read_settings
from vidcite.domain.answers import StreamEvent
from vidcite.domain.citations import Citation, DocumentCitation, app_link
from vidcite.domain.errors import validated
from vidcite.domain.sources import Scope, Source, SourceRecord
from vidcite.ingest.sources.requests import AddRequest, Outcome, Watch
from vidcite.ingest.transcripts import TranscriptFormat, write_transcript
from vidcite.records.sources import require_ready
from vidcite.records.transcripts import load_transcript


class Home(Protocol):
    def add(self, request: AddRequest, watch: Watch) -> Iterator[Outcome]:
        """Waits until each source is ready or has failed."""

    def retry(self, names: Sequence[str], watch: Watch) -> Iterator[Outcome]:
        """With no names, all that failed."""

    def sources(self, scope: Scope) -> list[Source]: ...

    def named(self, name: str) -> Source: ...

    def remove(self, source: Source) -> None: ...

    def transcript(self, source: Source, format: TranscriptFormat) -> str: ...

    def search(self, query: str, scope: Scope, limit: int) -> list[Citation]: ...

    def stream(self, question: str, scope: Scope) -> Iterator[StreamEvent]: ...

    def link_to_open(self, citation: Citation) -> str | None:
        """The one link to print beside a citation."""


def open_home(library: str, url: str | None, key: str | None) -> Home:
    if url is None:
        return LocalHome(library)
    from vidcite.cli.remote import RemoteHome

    return RemoteHome(url, key, library)


def scope_of(
    home: Home, names: Sequence[str] | None, tags: Sequence[str] | None, start: datetime | None, end: datetime | None
) -> Scope:
    ids = [home.named(name).id for name in names or ()]
    return validated(Scope, source_ids=ids, tags=tags, recorded_from=start, recorded_to=end)


class LocalHome:
    def __init__(self, library: str) -> None:
        self.library = library
        self.core = LocalCore(read_settings())

    def add(self, request: AddRequest, watch: Watch) -> Iterator[Outcome]:
        return map(self._viewed, self.core.adding.add(self.library, request, watch))

    def retry(self, names: Sequence[str], watch: Watch) -> Iterator[Outcome]:
        unfinished = (s for s in self.core.sources.all(self.library) if s.pending and (s.error or s.pending.attended))
        for source in [self._record(name) for name in names] or list(unfinished):
            yield self._viewed(self.core.adding.resume(source, watch(source.title)))

    def sources(self, scope: Scope) -> list[Source]:
        base_url, everything = self.core.base_url(), self.core.sources.all(self.library)
        return [self.core.linker.view(s, base_url) for s in everything if s.listed and scope.admits(s)]

    def named(self, name: str) -> Source:
        return self._view(self._record(name))

    def ready(self, name: str) -> SourceRecord:
        return require_ready(self._record(name))

    def remove(self, source: Source) -> None:
        self.core.intake.remove(self._record(str(source.id)))

    def transcript(self, source: Source, format: TranscriptFormat) -> str:
        return write_transcript(load_transcript(self.core.blobs, self.ready(str(source.id)).ref).sentences, format)

    def search(self, query: str, scope: Scope, limit: int) -> list[Citation]:
        return self.core.asker.search(self.library, query, scope, limit, self.core.base_url())

    def stream(self, question: str, scope: Scope) -> Iterator[StreamEvent]:
        return self.core.asker.stream(self.library, question, scope, self.core.base_url())

    def link_to_open(self, citation: Citation) -> str | None:
        """YouTube; else the web app if it is being served; else the stored file, which a browser opens there too."""
        if youtube := citation.source_urls.get("youtube"):
            return youtube
        if served := self.core.served_at():
            return app_link(served, self.library, citation)
        source = self.core.sources.find(self.library, citation.source_id)
        if source is None or source.original_key is None:
            return None
        file = self.core.blobs.path(source.original_key).resolve().as_uri()
        if isinstance(citation, DocumentCitation):
            return f"{file}#page={citation.page}"
        return f"{file}#t={citation.timestamp_range.start_time:.1f},{citation.timestamp_range.end_time:.1f}"

    def _record(self, name: str) -> SourceRecord:
        return self.core.sources.named(self.library, name)

    def _view(self, source: SourceRecord) -> Source:
        return self.core.linker.view(source, self.core.base_url())

    def _viewed(self, outcome: Outcome) -> Outcome:
        return (
            replace(outcome, source=self._view(outcome.source)) if isinstance(outcome.source, SourceRecord) else outcome
        )
