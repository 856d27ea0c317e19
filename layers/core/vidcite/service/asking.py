"""Searching, asking and chatting. What streams has its routes in `api/routes/asking.py`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

from pydantic import Field

from vidcite.domain.access import Role
from vidcite.domain.answers import AnswerEvent, QueryResponse, StreamEvent
from vidcite.domain.citations import Citation
from vidcite.domain.conversations import Reply
from vidcite.domain.limits import MAX_RESULTS
from vidcite.domain.questions import QuestionText
from vidcite.domain.sources import Scope
from vidcite.service.base import UseCases
from vidcite.service.routes import route
from vidcite.service.visitors import VisitorView

if TYPE_CHECKING:
    from vidcite.answers.asker import Asker
    from vidcite.conversations.analytics import Analytics
    from vidcite.conversations.chat import Chat


@dataclass(frozen=True)
class Asking(UseCases):
    _asker: Asker
    _chat: Chat
    _analytics: Analytics
    _visitor: VisitorView | None

    @route("POST", "search", Role.ASK, key="citations")
    def search(
        self, query: QuestionText, scope: Scope, limit: Annotated[int, Field(ge=1, le=MAX_RESULTS)] = 5
    ) -> list[Citation]:
        """The moments that match, best first. It never declines: an empty search box simply finds nothing."""
        return self._asker.search(self._library, query, scope, limit, self._base_url) if query.strip() else []

    def ask(self, question: str, scope: Scope) -> QueryResponse:
        response = self._asker.ask(self._library, question, scope, self._base_url)
        self._analytics.record(self._library, question, response)
        return response

    def stream(self, question: str, scope: Scope) -> Iterator[StreamEvent]:
        """Bad input raises at once. The work is done as the events are read."""
        return self._counted(question, self._asker.stream(self._library, question, scope, self._base_url))

    def chat(
        self, question: str, scope: Scope, conversation_id: UUID | None = None, retry_of: UUID | None = None
    ) -> Reply:
        """Starts or continues a conversation. With `retry_of`, it follows on from where that turn did."""
        scope = self._visitor.confined(scope) if self._visitor else scope
        reply = self._chat.send(self._caller, question, scope, conversation_id, self._base_url, retry_of)
        return self._visitor.reply(reply) if self._visitor else reply

    def _counted(self, question: str, events: Iterator[StreamEvent]) -> Iterator[StreamEvent]:
        for event in events:
            if isinstance(event, AnswerEvent):
                self._analytics.record(self._library, question, event.response)
            yield event
