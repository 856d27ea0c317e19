"""A source's chapters, notes and mind map."""

from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from vidcite.api.dependencies import MayAsk
from vidcite.domain.answers import QueryResponse
from vidcite.domain.evidence import Chapter
from vidcite.domain.formats import ChapterFormat, MapFormat
from vidcite.domain.mindmap import (
    DEFAULT_BRANCHES,
    DEFAULT_DEPTH,
    MAX_BRANCHES,
    MAX_DEPTH,
    POLL_SECONDS,
    MindmapNode,
    StillDrawingError,
)
from vidcite.domain.notes import Notes, NotesFormat

router = APIRouter(prefix="/sources/{source_id}", tags=["maps"])

_CHAPTER_TYPES = {"vtt": "text/vtt", "youtube": "text/plain"}
_MAP_TYPES = {"markdown": "text/markdown", "mermaid": "text/plain", "svg": "image/svg+xml"}


class Chapters(BaseModel):
    chapters: list[Chapter]


class Drawing(BaseModel):
    status: Literal["drawing"] = "drawing"


def _also(media_types: dict[str, str]) -> dict[str, Any]:
    return {"content": {media_type: {} for media_type in media_types.values()}}


@router.get("/chapters", response_model=Chapters, responses={200: _also(_CHAPTER_TYPES)})
def get_chapters(service: MayAsk, source_id: UUID, format: ChapterFormat = "json") -> Chapters | Response:
    """In a recording they run from 0 to its end without gaps. In a document each has a page."""
    if format == "json":
        return Chapters(chapters=service.outline.chapters(source_id))
    return Response(service.outline.export_chapters(source_id, format), media_type=_CHAPTER_TYPES[format])


@router.get("/notes", response_model=Notes, responses={200: _also({"markdown": "text/markdown"})})
def get_notes(service: MayAsk, source_id: UUID, format: NotesFormat = "json") -> Notes | Response:
    """Every line cites the source. The first request waits for the language model, if there is one."""
    if format == "json":
        return service.outline.notes(source_id)
    return Response(service.outline.export_notes(source_id), media_type="text/markdown")


@router.get(
    "/mindmap",
    response_model=MindmapNode,
    responses={200: _also(_MAP_TYPES), 202: {"model": Drawing, "description": "A model is drawing it. Ask again."}},
)
def get_mindmap(
    service: MayAsk,
    source_id: UUID,
    depth: Annotated[int, Query(ge=1, le=MAX_DEPTH, description="Levels below the root.")] = DEFAULT_DEPTH,
    max_branches: Annotated[int, Query(ge=1, le=MAX_BRANCHES)] = DEFAULT_BRANCHES,
    format: MapFormat = "json",
) -> MindmapNode | Response:
    """The root node. Every node quotes the source and cites the place."""
    try:
        if format == "json":
            return service.outline.mindmap(source_id, depth, max_branches, wait=False)
        text = service.outline.export_mindmap(source_id, depth, max_branches, format, wait=False)
    except StillDrawingError:
        return JSONResponse(Drawing().model_dump(), 202, {"Retry-After": str(POLL_SECONDS)})
    return Response(text, media_type=_MAP_TYPES[format])


@router.post("/mindmap/{node_id}/explain")
def explain_node(service: MayAsk, source_id: UUID, node_id: str) -> QueryResponse:
    """What the node's topic means, why it matters and how it ties to the whole. Without a model, its key sentences."""
    return service.outline.explain(source_id, node_id)
