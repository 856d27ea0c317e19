"""A key's conversations: reading, deleting, giving feedback and exporting."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from vidcite.api.dependencies import BaseUrl, MayAsk, TheCore
from vidcite.conversations.exports import ExportFormat
from vidcite.conversations.references import ReferenceStyle
from vidcite.domain.conversations import Conversation, Message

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

Limit = Annotated[int, Query(ge=1, le=200)]


class ConversationPage(BaseModel):
    conversations: list[Conversation]
    next_cursor: UUID | None


class MessagePage(BaseModel):
    messages: list[Message]
    next_cursor: UUID | None


class DeletedConversation(BaseModel):
    id: UUID
    deleted: Literal[True] = True


class Feedback(BaseModel):
    wrong: bool = True


class Openings(BaseModel):
    opens: int = Field(description="How often this citation has been opened.")


def conversation_page(conversations: Iterator[Conversation], limit: int) -> ConversationPage:
    page = list(islice(conversations, limit + 1))
    return ConversationPage(conversations=page[:limit], next_cursor=page[limit - 1].id if len(page) > limit else None)


@router.get("")
def list_conversations(
    core: TheCore, caller: MayAsk, cursor: UUID | None = None, limit: Limit = 50
) -> ConversationPage:
    """Those that this key made, newest first."""
    return conversation_page(core.conversations.own(caller, cursor), limit)


@router.delete("/{conversation_id}")
def delete_conversation(conversation_id: UUID, core: TheCore, caller: MayAsk) -> DeletedConversation:
    core.conversations.delete(caller, conversation_id)
    return DeletedConversation(id=conversation_id)


@router.get("/{conversation_id}/messages")
def list_messages(
    conversation_id: UUID,
    core: TheCore,
    caller: MayAsk,
    base_url: BaseUrl,
    cursor: UUID | None = None,
    limit: Limit = 100,
) -> MessagePage:
    """Oldest first, with fresh links."""
    page = core.conversations.messages(caller, conversation_id, base_url, cursor, limit + 1)
    return MessagePage(messages=page[:limit], next_cursor=page[limit - 1].id if len(page) > limit else None)


@router.get(_MESSAGE)
def get_message(conversation_id: UUID, message_id: UUID, core: TheCore, caller: MayAsk, base_url: BaseUrl) -> Message:
    return core.conversations.message(caller, conversation_id, message_id, base_url)


@router.post(f"{_MESSAGE}/feedback")
def give_feedback(
    conversation_id: UUID, message_id: UUID, body: Feedback, core: TheCore, caller: MayAsk, base_url: BaseUrl
) -> Message:
    """Marks an answer as wrong, which sets `needs_human`."""
    return core.conversations.mark(caller, conversation_id, message_id, body.wrong, base_url)


@router.post(f"{_MESSAGE}/citations/{{number}}/opened")
def record_opening(conversation_id: UUID, message_id: UUID, number: int, core: TheCore, caller: MayAsk) -> Openings:
    return Openings(opens=core.conversations.record_opening(caller, conversation_id, message_id, number))


@router.get("/{conversation_id}/export", response_class=Response, responses=_EXPORT)
def export_conversation(
    conversation_id: UUID, core: TheCore, caller: MayAsk, base_url: BaseUrl, format: ExportFormat = "markdown"
) -> Response:
    conversation = core.conversations.get(caller, conversation_id)
    messages = core.conversations.messages(caller, conversation_id, base_url)
    text = core.exports.conversation(caller.library, conversation, messages, format, base_url)
    return _download(text, f"conversation-{conversation_id}", format)


@router.get(f"{_MESSAGE}/export", response_class=Response, responses=_EXPORT)
def export_answer(
    conversation_id: UUID,
    message_id: UUID,
    core: TheCore,
    caller: MayAsk,
    base_url: BaseUrl,
    format: ExportFormat = "markdown",
) -> Response:
    """The answer, under its question."""
    conversation = core.conversations.get(caller, conversation_id)
    messages = core.conversations.exchange(caller, conversation_id, message_id, base_url)
    text = core.exports.conversation(caller.library, conversation, messages, format, base_url)
    return _download(text, f"answer-{message_id}", format)


@router.get(f"{_MESSAGE}/citations/{{number}}/export", response_class=Response, responses=_REFERENCE)
def export_citation(
    conversation_id: UUID,
    message_id: UUID,
    number: int,
    core: TheCore,
    caller: MayAsk,
    base_url: BaseUrl,
    format: ReferenceStyle = "apa",
) -> Response:
    citation = core.conversations.citation(caller, conversation_id, message_id, number)
    text = core.exports.reference(caller.library, citation, format, base_url)
    return _download(f"{text}\n", f"citation-{citation.id}", format)


def _download(text: str, name: str, format: str) -> Response:
    extension, media_type = _FILES[format]
    return Response(text, 200, {"Content-Disposition": f'attachment; filename="{name}.{extension}"'}, media_type)
