"""A key's conversations: reading, deleting, giving feedback and exporting."""

from collections.abc import Iterator
from typing import Any, Literal
from uuid import UUID

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from vidcite.api.dependencies import MayAsk, MayChat
from vidcite.api.paging import Limit, page_of
from vidcite.domain.conversations import Conversation, ConversationOrder, Feedback, Message
from vidcite.domain.formats import ExportFormat, ReferenceStyle
from vidcite.domain.sources import Scope

router = APIRouter(prefix="/conversations", tags=["conversations"])

_MESSAGE = "/{conversation_id}/messages/{message_id}"
_FILES = {
    "markdown": ("md", "text/markdown"),
    "json": ("json", "application/json"),
    "apa": ("txt", "text/plain"),
    "mla": ("txt", "text/plain"),
    "bibtex": ("bib", "application/x-bibtex; charset=utf-8"),
}
_EXPORT: dict[int | str, dict[str, Any]] = {200: {"content": {"text/markdown": {}, "application/json": {}}}}
_REFERENCE: dict[int | str, dict[str, Any]] = {200: {"content": {"text/plain": {}, "application/x-bibtex": {}}}}


class ConversationPage(BaseModel):
    conversations: list[Conversation]
    next_cursor: UUID | None


class MessagePage(BaseModel):
    messages: list[Message]
    next_cursor: UUID | None


class DeletedConversation(BaseModel):
    id: UUID
    deleted: Literal[True] = True


class ConversationChanges(BaseModel):
    scope: Scope


class Openings(BaseModel):
    opens: int = Field(description="How often this citation has been opened.")


def conversation_page(conversations: Iterator[Conversation], limit: int) -> ConversationPage:
    page, cursor = page_of(conversations, limit)
    return ConversationPage(conversations=page, next_cursor=cursor)


@router.get("")
def list_conversations(
    service: MayAsk, cursor: UUID | None = None, limit: Limit = 50, order: ConversationOrder = "last_started"
) -> ConversationPage:
    """Those that this key made."""
    return conversation_page(service.conversations.all(order, cursor), limit)


@router.get("/{conversation_id}")
def get_conversation(conversation_id: UUID, service: MayAsk) -> Conversation:
    return service.conversations.get(conversation_id)


@router.patch("/{conversation_id}")
def choose_sources(conversation_id: UUID, body: ConversationChanges, service: MayAsk) -> Conversation:
    """Keeps the choice for whoever opens it next. `chat` searches what its own request names."""
    return service.conversations.choose_sources(conversation_id, body.scope)


@router.delete("/{conversation_id}")
def delete_conversation(conversation_id: UUID, service: MayAsk) -> DeletedConversation:
    """With its messages. The analytics keep its counts, without its words."""
    service.conversations.delete(conversation_id)
    return DeletedConversation(id=conversation_id)


@router.get("/{conversation_id}/messages")
def list_messages(
    conversation_id: UUID,
    service: MayChat,
    cursor: UUID | None = None,
    limit: Limit = 100,
) -> MessagePage:
    """Oldest first, with fresh links, and with each source's present title.

    A citation whose source was removed or replaced keeps its quote, has no links, and says so in `source_state`.
    """
    page, next_cursor = page_of(service.conversations.messages(conversation_id, cursor, limit + 1), limit)
    return MessagePage(messages=page, next_cursor=next_cursor)


@router.get(_MESSAGE)
def get_message(conversation_id: UUID, message_id: UUID, service: MayChat) -> Message:
    return service.conversations.message(conversation_id, message_id)


@router.post(f"{_MESSAGE}/feedback")
def give_feedback(
    conversation_id: UUID,
    message_id: UUID,
    body: Feedback,
    service: MayAsk,
) -> Message:
    """Marks an answer as wrong, which sets `needs_human` and empties the cache of answers."""
    return service.conversations.give_feedback(conversation_id, message_id, body)


@router.post(f"{_MESSAGE}/citations/{{number}}/opened")
def record_opening(conversation_id: UUID, message_id: UUID, number: int, service: MayChat) -> Openings:
    """Counts an opening of the citation, for the analytics."""
    return Openings(opens=service.conversations.record_opening(conversation_id, message_id, number))


@router.get("/{conversation_id}/export", response_class=Response, responses=_EXPORT)
def export_conversation(conversation_id: UUID, service: MayAsk, format: ExportFormat = "markdown") -> Response:
    text = service.conversations.export(conversation_id, format)
    return _download(text, f"conversation-{conversation_id}", format)


@router.get(f"{_MESSAGE}/export", response_class=Response, responses=_EXPORT)
def export_answer(
    conversation_id: UUID,
    message_id: UUID,
    service: MayAsk,
    format: ExportFormat = "markdown",
) -> Response:
    """The answer, under its question."""
    text = service.conversations.export(conversation_id, format, message_id)
    return _download(text, f"answer-{message_id}", format)


@router.get(f"{_MESSAGE}/citations/{{number}}/export", response_class=Response, responses=_REFERENCE)
def export_citation(
    conversation_id: UUID,
    message_id: UUID,
    number: int,
    service: MayAsk,
    format: ReferenceStyle = "apa",
) -> Response:
    text = service.conversations.reference(conversation_id, message_id, number, format)
    citation = service.conversations.message(conversation_id, message_id).citations[number - 1]
    return _download(f"{text}\n", f"citation-{citation.id}", format)


def _download(text: str, name: str, format: str) -> Response:
    extension, media_type = _FILES[format]
    return Response(text, 200, {"Content-Disposition": f'attachment; filename="{name}.{extension}"'}, media_type)
