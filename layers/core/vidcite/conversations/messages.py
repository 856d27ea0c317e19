"""Messages in the catalog. A question whose answer will never come is read back with one that says so."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, pairwise
from uuid import UUID

from vidcite.domain.answers import EXTRACTIVE
from vidcite.domain.citations import without_links
from vidcite.domain.conversations import Message, MessageMetadata
from vidcite.domain.errors import NotFoundError, VidciteError
from vidcite.ports import Catalog
from vidcite.records.changing import change_record

# Whoever writes an answer holds a lease on it, and renews that with a heartbeat. The first lease is the question's own
# time, so a quick answer costs no write. Two missed beats are forgiven.
HEARTBEAT_SECONDS = 5.0
LEASE_SECONDS = 15.0
_STOP_SECONDS = 3600  # Longer than any answer takes.

_CUT_OFF = MessageMetadata(
    model=EXTRACTIVE,
    latency_ms=0,
    confidence=None,
    retrieved_sources_count=0,
    retrieved_docs_top3=[],
    resolved_by_ai=False,
    used_fallback=False,
    needs_human=False,
    cut_off=True,
    error="The answer was cut off before it was stored. Ask again.",
)


def messages_partition(library: str) -> str:
    """Keyed by conversation and message."""
    return f"{library}/messages"


def answer_id(question_id: UUID) -> UUID:
    """The very next id, so that an answer stays with its question when two are asked at once."""
    return UUID(int=question_id.int + 1)


class Messages:
    """Those of one conversation, without links. Ids are in order of time."""

    def __init__(self, catalog: Catalog, library: str, conversation_id: UUID) -> None:
        self._catalog = catalog
        self._partition, self._leases = messages_partition(library), f"{library}/answering"
        self._prefix = f"{conversation_id}/"

    def add(self, message: Message) -> None:
        bare = message.model_copy(
            update={"citations": without_links(message.citations), "nearest": without_links(message.nearest)}
        )
        self._catalog.put(self._partition, {f"{self._prefix}{message.id}": bare.model_dump_json()})

    def change(self, message_id: UUID, edit: Callable[[Message], Message]) -> Message | None:
        return change_record(self._catalog, self._partition, f"{self._prefix}{message_id}", Message, edit)

    def ids(self) -> list[UUID]:
        return [UUID(each.key.removeprefix(self._prefix)) for each in self._catalog.scan(self._partition, self._prefix)]

    def delete(self, message_ids: list[UUID]) -> None:
        self._catalog.delete(self._partition, [f"{self._prefix}{each}" for each in message_ids])

    def get(self, message_id: UUID) -> Message:
        found = self._stored(message_id)
        if found is None and (question := self._before(message_id)):
            found = self._cut_off(question)
        if found is None:
            raise NotFoundError(f"The conversation has no message {message_id}. An answer appears once it is complete.")
        return found

    def question_of(self, message_id: UUID) -> Message:
        """The question with this id, or the one that the answer with this id is for, even before that is stored."""
        return self._before(message_id) or self.get(message_id)

    def after(self, message_id: UUID | None) -> Iterator[Message]:
        """Oldest first."""
        last_read = self._stored(message_id) if message_id else None  # Its answer may be the next to give.
        stored = self._scan(message_id, backwards=False)
        for earlier, message in pairwise(chain([last_read], stored, [None])):
            unanswered = earlier and not (message and message.id == answer_id(earlier.id))
            if earlier and unanswered and (cut_off := self._cut_off(earlier)):
                yield cut_off
            if message:
                yield message

    def history(self, before: UUID | None) -> Iterator[Message]:
        """Newest first. A question that was retried continues from where it was first asked."""
        for message in self._scan(before, backwards=True):
            yield message
            if message.retry_of:
                yield from self.history(message.retry_of)
                return

    @contextmanager
    def answering(self, question_id: UUID) -> Iterator[None]:
        """Holds the lease on the question's answer."""
        finished = threading.Event()

        def beat() -> None:
            while not finished.wait(HEARTBEAT_SECONDS):
                with suppress(VidciteError):  # At worst the answer shows as cut off until it is stored.
                    self._catalog.put(self._leases, {str(question_id): "1"}, time.time() + LEASE_SECONDS)

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            finished.set()

    def stop(self, question_id: UUID) -> None:
        """Through the catalog, since on AWS another process writes the answer."""
        self._catalog.put(self._leases, {f"{question_id}/stop": "1"}, time.time() + _STOP_SECONDS)

    def is_stopped(self, question_id: UUID) -> bool:
        return self._catalog.get(self._leases, f"{question_id}/stop") is not None

    def _cut_off(self, question: Message) -> Message | None:
        """Stands in for the answer once its lease has run out. It is not stored, so a late answer still takes over."""
        recent = time.time() < question.created_at.timestamp() + LEASE_SECONDS
        if question.role != "user" or recent or self._catalog.get(self._leases, str(question.id)):
            return None
        return Message(
            id=answer_id(question.id), role="assistant", content="", created_at=question.created_at, metadata=_CUT_OFF
        )

    def _before(self, message_id: UUID) -> Message | None:
        found = self._stored(UUID(int=max(message_id.int - 1, 0)))
        return found if found and found.role == "user" else None

    def _stored(self, message_id: UUID) -> Message | None:
        record = self._catalog.get(self._partition, f"{self._prefix}{message_id}")
        return Message.model_validate_json(record.body) if record else None

    def _scan(self, past: UUID | None, *, backwards: bool) -> Iterator[Message]:
        start = f"{self._prefix}{past}" if past else None
        for record in self._catalog.scan(self._partition, self._prefix, after=start, backwards=backwards):
            yield Message.model_validate_json(record.body)
