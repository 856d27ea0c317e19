"""The caller's conversations: chatting, reading back, feedback and exports. An admin reaches anyone's by its id."""

from collections.abc import Iterable, Iterator
from itertools import islice
from uuid import UUID

from vidcite.domain.citations import Citation
from vidcite.domain.conversations import Conversation, ConversationOrder, Feedback, Message, Reply
from vidcite.domain.errors import NotFoundError
from vidcite.domain.formats import ExportFormat, ReferenceStyle
from vidcite.domain.sources import Scope
from vidcite.service.base import UseCases
from vidcite.service.visitors import VisitorView


class Conversations(UseCases):
    def send(
        self, question: str, scope: Scope, conversation_id: UUID | None = None, retry_of: UUID | None = None
    ) -> Reply:
        """Starts or continues a conversation. With `retry_of`, it follows on from where that turn did."""
        visitor = self._visitor()
        scope = visitor.confined(scope) if visitor else scope
        reply = self._core.chat.send(self._caller, question, scope, conversation_id, self._base_url, retry_of)
        return visitor.reply(reply) if visitor else reply

    def all(self, order: ConversationOrder = "last_used", after: UUID | None = None) -> Iterator[Conversation]:
        stored = self._core.conversations
        return (stored.own_by_last_use if order == "last_used" else stored.own)(self._caller, after)

    def get(self, conversation_id: UUID) -> Conversation:
        return self._core.conversations.get(self._caller, conversation_id)

    def choose_sources(self, conversation_id: UUID, scope: Scope) -> Conversation:
        return self._core.conversations.update(self._caller, conversation_id, scope=scope.alone())

    def delete(self, conversation_id: UUID) -> None:
        self._core.conversations.delete(self._caller, conversation_id)

    def messages(self, conversation_id: UUID, after: UUID | None = None, limit: int | None = None) -> list[Message]:
        """Oldest first, with fresh links."""
        return self._linked(
            islice(self._core.conversations.messages(self._caller, conversation_id).after(after), limit)
        )

    def message(self, conversation_id: UUID, message_id: UUID) -> Message:
        return self._linked([self._core.conversations.messages(self._caller, conversation_id).get(message_id)])[0]

    def give_feedback(self, conversation_id: UUID, message_id: UUID, feedback: Feedback) -> Message:
        self._core.conversations.mark(self._caller, conversation_id, message_id, feedback.wrong, feedback.reason)
        message = self.message(conversation_id, message_id)
        if feedback.wrong:  # All of it: the same answer may be cached under other wordings and scopes.
            self._core.cache.clear(self._library)
        return message

    def record_opening(self, conversation_id: UUID, message_id: UUID, number: int) -> int:
        """Gives how often the citation has been opened."""
        self._citation(conversation_id, message_id, number)
        return self._core.analytics.record_opening(self._library, message_id, number)

    def export(self, conversation_id: UUID, format: ExportFormat, message_id: UUID | None = None) -> str:
        """The whole conversation, or one answer under its question."""
        conversation = self.get(conversation_id)
        stored = self._core.conversations.messages_of(self._library, conversation)
        if message_id:
            message = stored.get(message_id)
            messages = self._linked([stored.question_of(message_id), message] if message.metadata else [message])
        else:
            messages = self._linked(stored.after(None))
        return self._core.exports.conversation(self._library, conversation, messages, format, self._base_url)

    def reference(self, conversation_id: UUID, message_id: UUID, number: int, style: ReferenceStyle) -> str:
        """A citation as an entry in a bibliography."""
        citation = self._citation(conversation_id, message_id, number)
        return self._core.exports.reference(self._library, citation, style, self._base_url)

    def _citation(self, conversation_id: UUID, message_id: UUID, number: int) -> Citation:
        citations = self._core.conversations.messages(self._caller, conversation_id).get(message_id).citations
        if not 1 <= number <= len(citations):
            raise NotFoundError(f"The message has no citation [{number}]. It has {len(citations)}.")
        return citations[number - 1]

    def _visitor(self) -> VisitorView | None:
        limits = self._caller.widget
        return VisitorView(self._core, self._library, limits, self._base_url) if limits else None

    def _linked(self, stored: Iterable[Message]) -> list[Message]:
        messages = list(stored)
        citations = [citation for message in messages for citation in (*message.citations, *message.nearest)]
        linked = iter(self._core.linker.attach(self._library, citations, self._base_url))
        messages = [
            each.model_copy(
                update={
                    "citations": list(islice(linked, len(each.citations))),
                    "nearest": list(islice(linked, len(each.nearest))),
                }
            )
            for each in messages
        ]
        return list(map(visitor.message, messages)) if (visitor := self._visitor()) else messages
