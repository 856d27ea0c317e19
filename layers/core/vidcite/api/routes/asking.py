"""Searching, asking, and asking as a stream within a conversation."""

from uuid import UUID

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from vidcite.answers.asker import EMPTY_QUESTION
from vidcite.api.dependencies import BaseUrl, MayAsk, TheCore
from vidcite.api.sse import EventStream, stream_reply
from vidcite.domain.answers import QueryResponse
from vidcite.domain.citations import Citation
from vidcite.domain.limits import MAX_QUESTION_CHARS, MAX_RESULTS
from vidcite.domain.sources import Scope

router = APIRouter(tags=["asking"])


class SearchRequest(Scope):
    query: str = Field(max_length=MAX_QUESTION_CHARS)
    limit: int = Field(default=5, ge=1, le=MAX_RESULTS)


class SearchResults(BaseModel):
    citations: list[Citation]


class QueryRequest(Scope):
    question: str = Field(max_length=MAX_QUESTION_CHARS)


class ChatRequest(QueryRequest):
    conversation_id: UUID | None = Field(default=None, description="Leave it out to start a conversation.")


@router.post("/search")
def search(body: SearchRequest, core: TheCore, caller: MayAsk, base_url: BaseUrl) -> SearchResults:
    """The moments that match, best first. It never declines: an empty search box simply finds nothing."""
    if not body.query.strip():
        return SearchResults(citations=[])
    return SearchResults(citations=core.asker.search(caller.library, body.query, body, body.limit, base_url))


@router.post("/query")
def query(body: QueryRequest, core: TheCore, caller: MayAsk, base_url: BaseUrl) -> QueryResponse:
    """A whole answer, outside any conversation.

    With `source_ids`, a question of `""` is declined and not refused, so that a blank row doesn't stop a program that
    puts a table of questions to their sources.
    """
    if body.question == "" and body.source_ids:
        core.sources.within(caller.library, body)  # An unknown source is still an error.
        return QueryResponse(
            answer=EMPTY_QUESTION, citations=[], confidence=0, processing_time_ms=0, used_fallback=True
        )
    response = core.asker.ask(caller.library, body.question, body, base_url)
    core.analytics.record(caller.library, body.question, response)
    return response


@router.post("/chat", response_class=Response, responses={200: {"content": {EventStream.media_type: {}}}})
async def chat(body: ChatRequest, core: TheCore, caller: MayAsk, base_url: BaseUrl) -> EventStream:
    """The answer as server-sent events: text and `citation` events, then `[DONE]`, then one `meta` event."""
    return stream_reply(
        await run_in_threadpool(lambda: core.chat.send(caller, body.question, body, body.conversation_id, base_url))
    )
