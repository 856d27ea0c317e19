"""Searching and asking, outside any conversation."""

from collections.abc import Iterator

import httpx2

from vidcite.client.connection import Requests
from vidcite.domain.answers import AnswerEvent, CitationEvent, QueryResponse, StreamEvent, TextEvent
from vidcite.domain.citations import Citation
from vidcite.domain.questions import check_question
from vidcite.domain.sources import Scope


class Asking(Requests):
    def search(self, query: str, scope: Scope, limit: int) -> list[Citation]:
        request = {"query": check_question(query), "limit": limit, **scope.model_dump(mode="json")}
        return self._server.field("POST", "search", "citations", list[Citation], json=request)

    def ask(self, question: str, scope: Scope) -> QueryResponse:
        return self._server.call("POST", "query", QueryResponse, json=question_body(question, scope))

    def stream(self, question: str, scope: Scope) -> Iterator[StreamEvent]:
        return self._events(self._server.open("POST", "query", json=question_body(question, scope) | {"stream": True}))

    def _events(self, response: httpx2.Response) -> Iterator[StreamEvent]:
        if response.headers.get("Content-Type", "").startswith("application/json"):  # Release 0.1.0 sends it whole.
            whole = self._server.parse(QueryResponse, self._server.read(response))
            yield TextEvent(whole.answer)
            yield from (CitationEvent(number, each) for number, each in enumerate(whole.citations, 1))
            yield AnswerEvent(whole)
            return
        for event in self._server.answer_events(response, "answer", QueryResponse):
            yield AnswerEvent(event) if isinstance(event, QueryResponse) else event


def question_body(question: str, scope: Scope) -> dict[str, object]:
    """Refuses what the service refuses, since the routes let a blank question pass."""
    return {"question": check_question(question), **scope.model_dump(mode="json")}
