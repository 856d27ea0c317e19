"""Searching and asking, outside any conversation."""

from collections.abc import Iterator

from vidcite.domain.answers import AnswerEvent, QueryResponse, StreamEvent
from vidcite.domain.citations import Citation
from vidcite.domain.questions import EMPTY_QUESTION
from vidcite.domain.sources import Scope
from vidcite.service.base import UseCases


class Asking(UseCases):
    def search(self, query: str, scope: Scope, limit: int) -> list[Citation]:
        """The moments that match, best first. It never declines."""
        return self._core.asker.search(self._library, query, scope, limit, self._base_url)

    def ask(self, question: str, scope: Scope) -> QueryResponse:
        response = self._core.asker.ask(self._library, question, scope, self._base_url)
        self._core.analytics.record(self._library, question, response)
        return response

    def decline_blank(self, scope: Scope) -> QueryResponse:
        """The answer to no question. An unknown source is still an error."""
        self._core.sources.within(self._library, scope)
        return QueryResponse(
            answer=EMPTY_QUESTION, citations=[], confidence=0, processing_time_ms=0, used_fallback=True
        )

    def stream(self, question: str, scope: Scope) -> Iterator[StreamEvent]:
        """Bad input raises at once. The work is done as the events are read."""
        return self._counted(question, self._core.asker.stream(self._library, question, scope, self._base_url))

    def warm_server(self) -> tuple[str, str, str] | None:
        """The address of a server over this folder that would answer alike, a key to it, and the library."""
        server = self._local.matching_server()
        return (server.url, f"{server.secret}.{self._library}", self._library) if server else None

    def _counted(self, question: str, events: Iterator[StreamEvent]) -> Iterator[StreamEvent]:
        for event in events:
            if isinstance(event, AnswerEvent):
                self._core.analytics.record(self._library, question, event.response)
            yield event
