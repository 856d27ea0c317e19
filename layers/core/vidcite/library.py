"""The Python API."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from os import PathLike
from pathlib import Path
from uuid import UUID

from vidcite.bootstrap import LocalCore
from vidcite.bootstrap.settings import read_settings
from vidcite.domain.answers import QueryResponse
from vidcite.domain.blob_keys import check_library
from vidcite.domain.citations import Citation
from vidcite.domain.errors import InvalidInputError, validated
from vidcite.domain.mindmap import DEFAULT_BRANCHES, DEFAULT_DEPTH, MindmapNode
from vidcite.domain.sources import Details, Scope, Source, SourceRecord
from vidcite.ingest.sources.requests import AddRequest
from vidcite.records.sources import require_ready

SourceName = Source | UUID | str
"""A source, or its id, title or file name."""


class Library:
    """A named set of sources on this computer. `home` defaults to VIDCITE_HOME; other settings are variables too."""

    def __init__(self, name: str = "default", *, home: str | PathLike[str] | None = None) -> None:
        self.name = check_library(name)
        self._core = LocalCore(read_settings(**({} if home is None else {"home": home})))
        self._core.sources.content_version(name)  # Opens the catalog, so that a newer format is refused now.

    def add(
        self,
        *paths_or_urls: str | PathLike[str],
        captions: str | PathLike[str] | None = None,
        title: str | None = None,
        tags: Sequence[str] | None = None,
        recorded_at: datetime | None = None,
        youtube_url: str | None = None,
        link: bool = False,
    ) -> list[Source]:
        """Adds files, folders and YouTube links, and gives their sources.

        It goes on past a bad file, and then raises the first error, with a note that names each bad file.
        """

        if not all(isinstance(each, str | PathLike) for each in paths_or_urls):
            raise InvalidInputError("Give each path or link as an argument of its own: library.add(*paths).")
        details = validated(Details, title=title, tags=tags, recorded_at=recorded_at, youtube_url=youtube_url)
        inputs = [each if isinstance(each, str) else Path(each) for each in paths_or_urls]
        request = AddRequest(inputs, details, Path(captions).expanduser() if captions else None, link)
        outcomes = list(self._core.adding.add(self.name, request))
        if failed := [(each.name, each.error) for each in outcomes if each.error and each.action == "failed"]:
            for name, error in failed:
                failed[0][1].add_note(f"{name}: {error}")
            raise failed[0][1]
        return self._views(self._named(outcome.source) for outcome in outcomes if outcome.source)

    def sources(self) -> list[Source]:
        """Oldest first."""
        listed = (source for source in self._core.sources.all(self.name) if source.listed)
        return self._views(sorted(listed, key=lambda source: source.added_at))

    def remove(self, source: SourceName) -> None:
        """Deletes the source and everything derived from it. The file that it was added from is left alone."""
        self._core.intake.remove(self._named(source))

    def search(
        self,
        query: str,
        *,
        sources: Iterable[SourceName] | None = None,
        tags: Sequence[str] | None = None,
        recorded_from: date | None = None,
        recorded_to: date | None = None,
        limit: int = 5,
    ) -> list[Citation]:
        """The moments that match best, best first. It never declines."""
        scope = self._scope(sources, tags=tags, recorded_from=recorded_from, recorded_to=recorded_to)
        return self._core.asker.search(self.name, query, scope, limit, self._core.base_url())

    def ask(
        self,
        question: str,
        *,
        sources: Iterable[SourceName] | None = None,
        tags: Sequence[str] | None = None,
        recorded_from: date | None = None,
        recorded_to: date | None = None,
    ) -> QueryResponse:
        """A cited answer, or one with `used_fallback` if the sources hold none."""
        scope = self._scope(sources, tags=tags, recorded_from=recorded_from, recorded_to=recorded_to)
        return self._core.asker.ask(self.name, question, scope, self._core.base_url())

    def mindmap(
        self, source: SourceName, *, depth: int = DEFAULT_DEPTH, max_branches: int = DEFAULT_BRANCHES
    ) -> MindmapNode:
        ready = require_ready(self._named(source))
        root = self._core.maps.get(ready, depth, max_branches, self._core.base_url(), wait=True)
        assert root is not None
        return root

    def _named(self, source: SourceName) -> SourceRecord:
        return self._core.sources.named(self.name, str(source.id if isinstance(source, Source) else source))

    def _scope(self, sources: Iterable[SourceName] | None, **filters: object) -> Scope:
        chosen = [sources] if isinstance(sources, SourceName) else sources or ()
        return validated(Scope, source_ids=[self._named(each).id for each in chosen], **filters)

    def _views(self, sources: Iterable[SourceRecord]) -> list[Source]:
        base_url = self._core.base_url()
        return [self._core.linker.view(source, base_url) for source in sources]
