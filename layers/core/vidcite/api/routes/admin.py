"""What a library's admins see: everybody's conversations, and how the answers fare."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from vidcite.api.dependencies import BaseUrl, MayAdminister, TheCore
from vidcite.api.routes.conversations import ConversationPage, Limit, MessagePage, conversation_page, list_messages
from vidcite.conversations.analytics import KEPT_DAYS
from vidcite.domain.reports import Report

router = APIRouter(prefix="/admin", tags=["admin"])


@router.get("/conversations")
def list_all_conversations(
    core: TheCore, caller: MayAdminister, cursor: UUID | None = None, limit: Limit = 50
) -> ConversationPage:
    """Those of every key, newest first."""
    return conversation_page(core.conversations.all(caller.library, cursor), limit)


@router.get("/conversations/{conversation_id}/messages")
def list_any_messages(
    conversation_id: UUID,
    core: TheCore,
    caller: MayAdminister,
    base_url: BaseUrl,
    cursor: UUID | None = None,
    limit: Limit = 100,
) -> MessagePage:
    return list_messages(conversation_id, core, caller, base_url, cursor, limit)


@router.get("/analytics")
def analytics(core: TheCore, caller: MayAdminister, days: Annotated[int, Query(ge=1, le=KEPT_DAYS)] = 30) -> Report:
    """Over the answers of `chat` and `query` in the last `days`."""
    return core.analytics.report(caller.library, days)
