"""A turn of a conversation: streams the answer, stores it, and says when a person is needed."""

import logging
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from uuid import UUID

from vidcite.answers.asker import Asker, check_question
from vidcite.conversations.analytics import Analytics
from vidcite.conversations.conversations import Conversations
from vidcite.conversations.escalation import HANDED_OVER, without_request_for_a_person
from vidcite.domain.access import Caller
from vidcite.domain.answers import (
    AnswerEvent,
    QueryResponse,
    StreamEvent,
    TextEvent,
    Turn,
    band,
)
from vidcite.domain.citations import Citation
from vidcite.domain.conversations import ChatEvent, Message, MessageMetadata, MetaEvent, Reply, time_ordered_id
from vidcite.domain.errors import VidciteError
from vidcite.domain.sources import Scope

logger = logging.getLogger(__name__)

_HISTORY_MESSAGES = 20  # Ten turns: a subject, and a long run of follow-ups on it.


class Chat:
    def __init__(self, asker: Asker, conversations: Conversations, analytics: Analytics) -> None:
        self._asker = asker
        self._conversations = conversations
        self._analytics = analytics

    def send(self, caller: Caller, question: str, scope: Scope, conversation_id: UUID | None, base_url: str) -> Reply:
        """Starts or continues a conversation. Bad input raises before anything is stored."""
        library, question = caller.library, check_question(question)
        earlier: list[Message] = []
        if conversation_id:
            self._conversations.get(caller, conversation_id)
            earlier = self._conversations.latest(library, conversation_id, _HISTORY_MESSAGES)

        rest = without_request_for_a_person(question)
        if rest.strip():
            answer = self._asker.stream(library, rest, scope, base_url, _turns(earlier))
        else:
            answer = iter((TextEvent(HANDED_OVER), AnswerEvent(_plain(HANDED_OVER, []))))

        conversation_id = conversation_id or self._conversations.start(caller, question).id
        asked = Message(id=time_ordered_id(), role="user", content=question, created_at=datetime.now(UTC))
        self._conversations.add_question(library, conversation_id, asked)
        events = self._completed(library, conversation_id, asked, answer, earlier, wants_person=rest != question)
        return Reply(conversation_id, _answer_id(asked), events)

    def _completed(
        self,
        library: str,
        conversation_id: UUID,
        asked: Message,
        answer: Iterator[StreamEvent],
        earlier: Sequence[Message],
        wants_person: bool,
    ) -> Iterator[ChatEvent]:
        text, citations, response, error = "", [], None, None
        try:
            for event in answer:
                if isinstance(event, AnswerEvent):
                    response = event.response
                    continue
                if isinstance(event, TextEvent):
                    text += event.text
                else:
                    citations.append(event.citation)
                yield event
        except Exception as failure:  # The status is sent by now, so `meta` has to carry every failure.
            error = _described(failure)

        response = response or _plain(text, citations).model_copy(update={"model": self._asker.model})
        last = next((each.metadata for each in reversed(earlier) if each.metadata), None)
        needs_human = wants_person or bool(response.used_fallback and last and last.used_fallback)
        message = _answer_message(asked, response, needs_human, error)
        try:
            self._analytics.record(library, asked.content, response, message, conversation_id)
            self._conversations.add_answer(library, conversation_id, message)
        except Exception as failure:
            error = f"The answer was not saved. {_described(failure)}"
        assert message.metadata is not None
        yield MetaEvent(
            conversation_id=conversation_id,
            message_id=message.id,
            retrieved_docs_count=response.retrieved_docs_count,
            citations=response.citations,
            claims=response.claims,
            confidence_score=response.confidence,
            **{**dict(message.metadata), "error": error},
        )


def _answer_id(asked: Message) -> UUID:
    """The very next id, so that an answer stays with its question when two are asked at once."""
    return UUID(int=asked.id.int + 1)


def _answer_message(asked: Message, response: QueryResponse, needs_human: bool, error: str | None) -> Message:
    now = datetime.now(UTC)
    return Message(
        id=_answer_id(asked),
        role="assistant",
        content=response.answer,
        created_at=now,
        citations=response.citations,
        claims=response.claims,
        metadata=MessageMetadata(
            model=response.model,
            latency_ms=round((now - asked.created_at).total_seconds() * 1000),
            confidence=band(response.confidence) if response.citations else None,
            retrieved_sources_count=response.retrieved_docs_count,
            retrieved_docs_top3=response.retrieved_docs_top3,
            resolved_by_ai=bool(response.citations) and not (needs_human or error),
            used_fallback=response.used_fallback,
            needs_human=needs_human,
            notice=response.notice,
            error=error,
        ),
    )


def _turns(messages: Sequence[Message]) -> list[Turn]:
    """The questions that got a reply from the sources. One that was declined still sets the subject."""
    return [
        Turn(question.content, answer.content)
        for question, answer in pairwise(messages)
        if question.role == "user" and answer.role == "assistant" and answer.content not in ("", HANDED_OVER)
    ]


def _plain(text: str, citations: list[Citation]) -> QueryResponse:
    return QueryResponse(answer=text, citations=citations, confidence=0, processing_time_ms=0)


def _described(failure: Exception) -> str:
    if isinstance(failure, VidciteError):
        logger.warning("A chat failed: %s", failure)
        return str(failure)
    logger.error("A chat failed.", exc_info=failure)
    return "Something went wrong on the server. Try again; its log has the details."
