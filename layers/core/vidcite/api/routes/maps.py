"""A source's chapters and mind map."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from vidcite.api.dependencies import BaseUrl, ReadySource, TheCore
from vidcite.domain.answers import QueryResponse
from vidcite.domain.evidence import Chapter
from vidcite.domain.mindmap import DEFAULT_BRANCHES, DEFAULT_DEPTH, MAX_BRANCHES, MAX_DEPTH, MindmapNode
from vidcite.outline.chapter_exports import ChapterFormat, export_chapters
from vidcite.outline.mindmap.exports import MapFormat, export_map

router = APIRouter(prefix="/sources/{source_id}", tags=["maps"])

_RETRY_SECONDS = 2
_CHAPTER_TYPES = {"vtt": "text/vtt", "youtube": "text/plain"}
_MAP_TYPES = {"markdown": "text/markdown", "mermaid": "text/plain", "svg": "image/svg+xml"}


class Chapters(BaseModel):
    chapters: list[Chapter]


class Drawing(BaseModel):
    status: Literal["drawing"] = "drawing"


def _also(media_types: dict[str, str]) -> dict[str, Any]:
    return {"content": {media_type: {} for media_type in media_types.values()}}


@router.get("/chapters", response_model=Chapters, responses={200: _also(_CHAPTER_TYPES)})
def get_chapters(core: TheCore, source: ReadySource, format: ChapterFormat = "json") -> Chapters | Response:
    """In a recording they run from 0 to its end without gaps. In a document each has a page."""
    chapters = core.maps.chapters(source)
    if format == "json":
        return Chapters(chapters=chapters)
    return Response(export_chapters(chapters, format), media_type=_CHAPTER_TYPES[format])


@router.get(
    "/mindmap",
    response_model=MindmapNode,
    responses={200: _also(_MAP_TYPES), 202: {"model": Drawing, "description": "Claude is drawing it. Ask again."}},
)
def get_mindmap(
    core: TheCore,
    source: ReadySource,
    base_url: BaseUrl,
    depth: Annotated[int, Query(ge=1, le=MAX_DEPTH, description="Levels below the root.")] = DEFAULT_DEPTH,
    max_branches: Annotated[int, Query(ge=1, le=MAX_BRANCHES)] = DEFAULT_BRANCHES,
    format: MapFormat = "json",
) -> MindmapNode | Response:
    """The root node. Every node quotes the source and cites the place."""
    root = core.maps.get(source, depth, max_branches, base_url, wait=False)
    if root is None:
        return JSONResponse(Drawing().model_dump(), 202, {"Retry-After": str(_RETRY_SECONDS)})
    if format == "json":
        return root
    return Response(export_map(root, format, source.library, base_url), media_type=_MAP_TYPES[format])


@router.post("/mindmap/{node_id}/explain")
def explain_node(core: TheCore, source: ReadySource, node_id: str, base_url: BaseUrl) -> QueryResponse:
    """What the node's topic means, why it matters and how it ties to the whole. Without Claude, its key sentences."""
    return core.maps.explain(source, node_id, base_url)
