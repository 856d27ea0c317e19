"""The caller's conversations: chatting, reading back, feedback and exports. An admin reaches anyone's by its id."""

from collections.abc import Iterator
from uuid import UUID

from vidcite.domain.conversations import Conversation, Message, Reply
from vidcite.domain.formats import ExportFormat, ReferenceStyle
from vidcite.domain.sources import Scope
from vidcite.service.base import UseCases


class Conversations(UseCases):
    def send(self, question: str, scope: Scope, conversation_id: UUID | None = None) -> Reply:
        """Starts or continues a conversation."""
        return self._core.chat.send(self._caller, question, scope, conversation_id, self._base_url)

    def all(self, after: UUID | None = None) -> Iterator[Conversation]:
        return self._core.conversations.own(self._caller, after)

    def delete(self, conversation_id: UUID) -> None:
        self._core.conversations.delete(self._caller, conversation_id)

    def messages(self, conversation_id: UUID, after: UUID | None = None, limit: int | None = None) -> list[Message]:
        """Oldest first, with fresh links."""
        return self._core.conversations.messages(self._caller, conversation_id, self._base_url, after, limit)

    def message(self, conversation_id: UUID, message_id: UUID) -> Message:
        return self._core.conversations.message(self._caller, conversation_id, message_id, self._base_url)

    def mark_wrong(self, conversation_id: UUID, message_id: UUID, wrong: bool = True) -> Message:
        return self._core.conversations.mark(self._caller, conversation_id, message_id, wrong, self._base_url)

    def record_opening(self, conversation_id: UUID, message_id: UUID, number: int) -> int:
        """Gives how often the citation has been opened."""
        return self._core.conversations.record_opening(self._caller, conversation_id, message_id, number)

    def export(self, conversation_id: UUID, format: ExportFormat, message_id: UUID | None = None) -> str:
        """The whole conversation, or one answer under its question."""
        stored, base_url = self._core.conversations, self._base_url
        conversation = stored.get(self._caller, conversation_id)
        if message_id:
            messages = stored.exchange(self._caller, conversation_id, message_id, base_url)
        else:
            messages = self.messages(conversation_id)
        return self._core.exports.conversation(self._library, conversation, messages, format, base_url)

    def reference(self, conversation_id: UUID, message_id: UUID, number: int, style: ReferenceStyle) -> str:
        """A citation as an entry in a bibliography."""
        citation = self._core.conversations.citation(self._caller, conversation_id, message_id, number)
        return self._core.exports.reference(self._library, citation, style, self._base_url)
