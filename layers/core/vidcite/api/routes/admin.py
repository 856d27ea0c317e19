"""What a library's admins see: everybody's conversations, and how the answers fare."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from pydantic import BaseModel

from vidcite.api.dependencies import MayAdminister
from vidcite.api.paging import Limit
from vidcite.api.routes.conversations import ConversationPage, MessagePage, conversation_page, list_messages
from vidcite.domain.conversations import Conversation, FlagFilter
from vidcite.domain.reports import KEPT_DAYS, Report

router = APIRouter(prefix="/admin", tags=["admin"])


class Handling(BaseModel):
    handled: bool = True


@router.get("/conversations")
def list_all_conversations(
    service: MayAdminister,
    cursor: UUID | None = None,
    limit: Limit = 50,
    flag: FlagFilter | None = None,
    handled: bool | None = None,
) -> ConversationPage:
    """Those of every key, newest first. `flag` keeps those that need a person, for that reason or `any`."""
    return conversation_page(service.admin.conversations(flag, handled, cursor), limit)


@router.post("/conversations/{conversation_id}/handled")
def mark_handled(conversation_id: UUID, body: Handling, service: MayAdminister) -> Conversation:
    """It stays handled until it needs a person again."""
    return service.admin.mark_handled(conversation_id, body.handled)


@router.get("/conversations/{conversation_id}/messages")
def list_any_messages(
    conversation_id: UUID,
    service: MayAdminister,
    cursor: UUID | None = None,
    limit: Limit = 100,
) -> MessagePage:
    return list_messages(conversation_id, service, cursor, limit)


@router.get("/analytics")
def analytics(service: MayAdminister, days: Annotated[int, Query(ge=1, le=KEPT_DAYS)] = 30) -> Report:
    """Over the answers of the last `days`, through every way in. Each list has its top 20."""
    return service.admin.analytics(days)
