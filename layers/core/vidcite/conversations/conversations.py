"""Conversations in the catalog: storing their messages, and reading them back for those who may."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import TypeVar
from uuid import UUID

from pydantic import BaseModel

from vidcite.conversations.analytics import Analytics
from vidcite.domain.access import Caller, Role
from vidcite.domain.citations import Citation, preview, without_links
from vidcite.domain.conversations import Conversation, Message, time_ordered_id
from vidcite.domain.errors import InvalidInputError, NotFoundError
from vidcite.playback.links import Linker
from vidcite.ports import Catalog

M = TypeVar("M", bound=BaseModel)

_TITLE_CHARS = 80


def _conversations(library: str) -> str:
    """Keyed by id. Ids are in order of time, here and in the other two partitions."""
    return f"{library}/conversations"


def _owned(library: str) -> str:
    """Keyed by key and conversation, so that listing one key's doesn't read the others'."""
    return f"{library}/conversations-by-key"


def _messages(library: str) -> str:
    """Keyed by conversation and message."""
    return f"{library}/messages"


class Conversations:
    def __init__(self, catalog: Catalog, linker: Linker, analytics: Analytics) -> None:
        self._catalog = catalog
        self._linker = linker
        self._analytics = analytics

    def start(self, caller: Caller, question: str) -> Conversation:
        now, title = datetime.now(UTC), preview(question, _TITLE_CHARS)
        new = Conversation(id=time_ordered_id(), title=title, key_id=caller.key_id, created_at=now, updated_at=now)
        self._catalog.put(_owned(caller.library), {f"{caller.key_id}/{new.id}": "{}"})
        self._catalog.put(_conversations(caller.library), {str(new.id): new.model_dump_json()})
        return new

    def get(self, caller: Caller, conversation_id: UUID) -> Conversation:
        """Another key's conversation is reported as missing, so that its id tells nothing."""
        record = self._catalog.get(_conversations(caller.library), str(conversation_id))
        found = Conversation.model_validate_json(record.body) if record else None
        if found is None or not (found.key_id == caller.key_id or caller.role.includes(Role.ADMIN)):
            raise NotFoundError(f"There is no conversation {conversation_id} for this key. List them to see their ids.")
        return found

    def own(self, caller: Caller, after: UUID | None = None) -> Iterator[Conversation]:
        """Newest first."""
        prefix = f"{caller.key_id}/"
        start = f"{prefix}{after}" if after else None
        for entry in self._catalog.scan(_owned(caller.library), prefix, after=start, backwards=True):
            if record := self._catalog.get(_conversations(caller.library), entry.key.removeprefix(prefix)):
                yield Conversation.model_validate_json(record.body)

    def all(self, library: str, after: UUID | None = None) -> Iterator[Conversation]:
        """Every key's, newest first."""
        for record in self._catalog.scan(_conversations(library), after=str(after) if after else None, backwards=True):
            yield Conversation.model_validate_json(record.body)

    def delete(self, caller: Caller, conversation_id: UUID) -> None:
        """Its own record goes last, so a delete that is interrupted can be repeated."""
        conversation = self.get(caller, conversation_id)
        self._delete_messages(caller.library, conversation_id)
        self._catalog.delete(_conversations(caller.library), [str(conversation_id)])
        self._catalog.delete(_owned(caller.library), [f"{conversation.key_id}/{conversation_id}"])
        self._delete_messages(caller.library, conversation_id)  # An answer may have landed meanwhile.

    def add_question(self, library: str, conversation_id: UUID, message: Message) -> None:
        """It is counted with its answer, so that the first token waits for one write fewer."""
        self._catalog.put(_messages(library), {f"{conversation_id}/{message.id}": message.model_dump_json()})

    def add_answer(self, library: str, conversation_id: UUID, message: Message) -> None:
        bare = message.model_copy(update={"citations": without_links(message.citations)})
        self._catalog.put(_messages(library), {f"{conversation_id}/{message.id}": bare.model_dump_json()})

        def count(before: Conversation) -> Conversation:
            changes = {
                "updated_at": datetime.now(UTC),
                "message_count": before.message_count + 2,
                "citation_count": before.citation_count + len(message.citations),
                "needs_human": before.needs_human or bool(message.metadata and message.metadata.needs_human),
            }
            return before.model_copy(update=changes)

        if self._change(_conversations(library), str(conversation_id), Conversation, count) is None:
            self._delete_messages(library, conversation_id)  # It was deleted while the answer was being written.

    def latest(self, library: str, conversation_id: UUID, count: int) -> list[Message]:
        """Oldest first, without links."""
        records = islice(self._catalog.scan(_messages(library), f"{conversation_id}/", backwards=True), count)
        return [Message.model_validate_json(record.body) for record in records][::-1]

    def messages(
        self, caller: Caller, conversation_id: UUID, base_url: str, after: UUID | None = None, limit: int | None = None
    ) -> list[Message]:
        """Oldest first, with fresh links."""
        self.get(caller, conversation_id)
        start = f"{conversation_id}/{after}" if after else None
        records = islice(self._catalog.scan(_messages(caller.library), f"{conversation_id}/", after=start), limit)
        return self._linked(caller.library, [Message.model_validate_json(each.body) for each in records], base_url)

    def message(self, caller: Caller, conversation_id: UUID, message_id: UUID, base_url: str) -> Message:
        return self._linked(caller.library, [self._stored(caller, conversation_id, message_id)], base_url)[0]

    def exchange(self, caller: Caller, conversation_id: UUID, message_id: UUID, base_url: str) -> list[Message]:
        """A message with the one before it: an answer with its question."""
        message = self._stored(caller, conversation_id, message_id)
        partition, prefix = _messages(caller.library), f"{conversation_id}/"
        earlier = self._catalog.scan(partition, prefix, after=f"{prefix}{message_id}", backwards=True)
        question = [Message.model_validate_json(each.body) for each in islice(earlier, 1) if message.metadata]
        return self._linked(caller.library, [*question, message], base_url)

    def citation(self, caller: Caller, conversation_id: UUID, message_id: UUID, number: int) -> Citation:
        """Without links."""
        citations = self._stored(caller, conversation_id, message_id).citations
        if not 1 <= number <= len(citations):
            raise NotFoundError(f"The message has no citation [{number}]. It has {len(citations)}.")
        return citations[number - 1]

    def record_opening(self, caller: Caller, conversation_id: UUID, message_id: UUID, number: int) -> int:
        """Gives how often the citation has been opened."""
        self.citation(caller, conversation_id, message_id, number)
        return self._analytics.record_opening(caller.library, message_id, number)

    def mark(self, caller: Caller, conversation_id: UUID, message_id: UUID, wrong: bool, base_url: str) -> Message:
        """Marks an answer as wrong, which calls for a person. Taking the mark back doesn't call them off."""
        library = caller.library

        def marked(message: Message) -> Message:
            if message.metadata is None:
                raise InvalidInputError("That message is a question. Only an answer can be marked as wrong.")
            changes = {"marked_wrong": wrong} | ({"needs_human": True, "resolved_by_ai": False} if wrong else {})
            return message.model_copy(update={"metadata": message.metadata.model_copy(update=changes)})

        self.get(caller, conversation_id)
        if self._change(_messages(library), f"{conversation_id}/{message_id}", Message, marked) and wrong:
            self._change(_conversations(library), str(conversation_id), Conversation, _needing_human)
            self._analytics.record_complaint(library, message_id)
        return self.message(caller, conversation_id, message_id, base_url)

    def _stored(self, caller: Caller, conversation_id: UUID, message_id: UUID) -> Message:
        self.get(caller, conversation_id)
        record = self._catalog.get(_messages(caller.library), f"{conversation_id}/{message_id}")
        if record is None:
            raise NotFoundError(f"The conversation has no message {message_id}. An answer appears once it is complete.")
        return Message.model_validate_json(record.body)

    def _linked(self, library: str, messages: Sequence[Message], base_url: str) -> list[Message]:
        citations = [citation for message in messages for citation in message.citations]
        linked = iter(self._linker.attach(library, citations, base_url))
        return [each.model_copy(update={"citations": list(islice(linked, len(each.citations)))}) for each in messages]

    def _delete_messages(self, library: str, conversation_id: UUID) -> None:
        keys = [record.key for record in self._catalog.scan(_messages(library), f"{conversation_id}/")]
        self._analytics.forget(library, [UUID(key.partition("/")[2]) for key in keys])
        self._catalog.delete(_messages(library), keys)

    def _change(self, partition: str, key: str, kind: type[M], edit: Callable[[M], M]) -> M | None:
        """Stores what `edit` makes of a record, again if another writer came first. None if there is no record."""
        while record := self._catalog.get(partition, key):
            changed = edit(kind.model_validate_json(record.body))
            if self._catalog.swap(partition, key, changed.model_dump_json(), record.revision):
                return changed
        return None


def _needing_human(conversation: Conversation) -> Conversation:
    return conversation.model_copy(update={"needs_human": True})
