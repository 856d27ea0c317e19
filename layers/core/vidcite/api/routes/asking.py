"""Searching, asking, and asking as a stream within a conversation."""

from uuid import UUID

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from vidcite.api.dependencies import MayAsk, MayChat
from vidcite.api.sse import EventStream, stream_events, stream_reply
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


class Question(Scope):
    question: str = Field(max_length=MAX_QUESTION_CHARS)


class QueryRequest(Question):
    stream: bool = Field(default=False, description="As `chat` streams, but the last event is `answer` or `error`.")


class ChatRequest(Question):
    conversation_id: UUID | None = Field(default=None, description="Leave it out to start a conversation.")
    retry_of: UUID | None = Field(default=None, description="An earlier answer or question, to follow on as it did.")


@router.post("/search")
def search(body: SearchRequest, service: MayAsk) -> SearchResults:
    """The moments that match, best first. It never declines: an empty search box simply finds nothing."""
    if not body.query.strip():
        return SearchResults(citations=[])
    return SearchResults(citations=service.asking.search(body.query, body, body.limit))


@router.post("/query", response_model=QueryResponse, responses={200: {"content": {EventStream.media_type: {}}}})
async def query(body: QueryRequest, service: MayAsk) -> QueryResponse | EventStream:
    """A whole answer, outside any conversation.

    With `source_ids`, a question of `""` is declined and not refused, so that a blank row doesn't stop a program that
    puts a table of questions to their sources.
    """
    if body.stream:
        return stream_events(await run_in_threadpool(service.asking.stream, body.question, body), {})
    if body.question == "" and body.source_ids:
        return await run_in_threadpool(service.asking.decline_blank, body)
    return await run_in_threadpool(service.asking.ask, body.question, body)


@router.post("/chat", response_class=Response, responses={200: {"content": {EventStream.media_type: {}}}})
async def chat(body: ChatRequest, service: MayChat) -> EventStream:
    """The answer as server-sent events: text and `citation` events, then `[DONE]`, then one `meta` event."""
    send = service.conversations.send
    return stream_reply(await run_in_threadpool(send, body.question, body, body.conversation_id, body.retry_of))
