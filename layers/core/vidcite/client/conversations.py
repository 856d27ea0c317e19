"""The key's conversations."""

from collections.abc import Iterator
from itertools import islice
from uuid import UUID

from vidcite.client.asking import question_body
from vidcite.client.connection import Requests
from vidcite.domain.conversations import Conversation, ConversationOrder, Feedback, Message, MetaEvent, Reply
from vidcite.domain.formats import ExportFormat, ReferenceStyle
from vidcite.domain.sources import Scope


class Conversations(Requests):
    def send(
        self, question: str, scope: Scope, conversation_id: UUID | None = None, retry_of: UUID | None = None
    ) -> Reply:
        request = question_body(question, scope) | {"conversation_id": conversation_id, "retry_of": retry_of}
        response = self._server.open("POST", "chat", json=request)
        conversation, message = (
            self._server.parse(UUID, f'"{response.headers.get(name)}"')
            for name in ("X-Conversation-Id", "X-Message-Id")
        )
        return Reply(conversation, message, self._server.answer_events(response, "meta", MetaEvent))

    def all(self, order: ConversationOrder = "last_used", after: UUID | None = None) -> Iterator[Conversation]:
        return self._server.pages("conversations", "conversations", Conversation, order=order, cursor=after)

    def get(self, conversation_id: UUID) -> Conversation:
        return self._server.call("GET", _path(conversation_id), Conversation)

    def choose_sources(self, conversation_id: UUID, scope: Scope) -> Conversation:
        return self._server.call("PATCH", _path(conversation_id), Conversation, json={"scope": scope})

    def delete(self, conversation_id: UUID) -> None:
        self._server.text("DELETE", _path(conversation_id))

    def messages(self, conversation_id: UUID, after: UUID | None = None, limit: int | None = None) -> list[Message]:
        pages = self._server.pages(f"{_path(conversation_id)}/messages", "messages", Message, cursor=after)
        return list(islice(pages, limit))

    def message(self, conversation_id: UUID, message_id: UUID) -> Message:
        return self._server.call("GET", _path(conversation_id, message_id), Message)

    def give_feedback(self, conversation_id: UUID, message_id: UUID, feedback: Feedback) -> Message:
        path = f"{_path(conversation_id, message_id)}/feedback"
        return self._server.call("POST", path, Message, json=feedback)

    def record_opening(self, conversation_id: UUID, message_id: UUID, number: int) -> int:
        path = f"{_path(conversation_id, message_id)}/citations/{number}/opened"
        return self._server.field("POST", path, "opens", int)

    def export(self, conversation_id: UUID, format: ExportFormat, message_id: UUID | None = None) -> str:
        return self._server.text("GET", f"{_path(conversation_id, message_id)}/export", params={"format": format})

    def reference(self, conversation_id: UUID, message_id: UUID, number: int, style: ReferenceStyle) -> str:
        path = f"{_path(conversation_id, message_id)}/citations/{number}/export"
        return self._server.text("GET", path, params={"format": style}).removesuffix("\n")


def _path(conversation_id: UUID, message_id: UUID | None = None) -> str:
    return f"conversations/{conversation_id}" + (f"/messages/{message_id}" if message_id else "")
