"""What a library's admins see: everybody's conversations, and how the answers fare."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from vidcite.api.dependencies import MayAdminister
from vidcite.api.paging import Limit
from vidcite.api.routes.conversations import ConversationPage, MessagePage, conversation_page, list_messages
from vidcite.domain.reports import KEPT_DAYS, Report

router = APIRouter(prefix="/admin", tags=["admin"])


@router.get("/conversations")
def list_all_conversations(service: MayAdminister, cursor: UUID | None = None, limit: Limit = 50) -> ConversationPage:
    """Those of every key, newest first."""
    return conversation_page(service.admin.conversations(cursor), limit)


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
    """Over the answers of the last `days`."""
    return service.admin.analytics(days)
