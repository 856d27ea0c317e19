"""For a reader who writes the answer: whole passages, a stretch of a source, a picture, and a check of each quote."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from vidcite.api.dependencies import MayAsk
from vidcite.domain.excerpts import (
    READ_WORDS,
    SEARCH_WORDS,
    Budget,
    CheckedQuote,
    Excerpt,
    PageNumber,
    Passages,
    Seconds,
    Stretch,
)
from vidcite.domain.limits import MAX_QUESTION_CHARS
from vidcite.domain.sources import Scope

router = APIRouter(tags=["excerpts"])

_JPEG = "image/jpeg"


class PassagesRequest(Scope):
    query: str = Field(max_length=MAX_QUESTION_CHARS)
    max_words: Budget = SEARCH_WORDS


class ExcerptRequest(Stretch):
    max_words: Budget = READ_WORDS


class CitationRequest(BaseModel):
    quote: str = Field(max_length=MAX_QUESTION_CHARS)
    source_id: UUID | None = None
    near: Seconds | None = Field(default=None, description="A second or a page of that source, to choose among places.")


@router.post("/passages")
def find_passages(body: PassagesRequest, service: MayAsk) -> Passages:
    """Whole passages, reranked, that together hold at most `max_words` of the sources' words."""
    return service.excerpts.search(body.query, body, body.max_words)


@router.get("/sources/{source_id}/excerpt")
def read_excerpt(service: MayAsk, source_id: UUID, wanted: Annotated[ExcerptRequest, Query()]) -> Excerpt:
    """What is said and shown between two times, or written on some pages, as far as `max_words` go."""
    return service.excerpts.read(source_id, wanted, wanted.max_words)


@router.get("/sources/{source_id}/picture", response_class=Response, responses={200: {"content": {_JPEG: {}}}})
def get_picture(
    service: MayAsk, source_id: UUID, time: Seconds | None = None, page: PageNumber | None = None
) -> Response:
    """A video's frame at `time`, or a PDF's `page`."""
    return Response(service.excerpts.picture(source_id, time, page), media_type=_JPEG)


@router.post("/citations")
def cite_quote(body: CitationRequest, service: MayAsk) -> CheckedQuote:
    """The citation of a quote, or a 404 that says what the sources have instead. Nothing is stored."""
    return service.excerpts.cite(body.quote, body.source_id, body.near)
