"""A source's chapters, notes and mind map."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from vidcite.domain.access import Role
from vidcite.domain.answers import Inquiry, QueryResponse
from vidcite.domain.evidence import Chapter
from vidcite.domain.formats import ChapterFormat, MapFormat
from vidcite.domain.mindmap import (
    DEFAULT_BRANCHES,
    DEFAULT_DEPTH,
    MAX_BRANCHES,
    MAX_DEPTH,
    MindmapNode,
    StillDrawingError,
)
from vidcite.domain.notes import Notes, NotesFormat
from vidcite.domain.sources import Scope
from vidcite.service.archive import ServiceArchive
from vidcite.service.base import UseCases
from vidcite.service.routes import route

if TYPE_CHECKING:
    from vidcite.answers.asker import Asker
    from vidcite.outline.chapter_book import ChapterBook
    from vidcite.outline.mindmap.maps import Maps
    from vidcite.outline.notes.notebook import Notebook


class Chapters(BaseModel):
    chapters: list[Chapter]


class Drawing(BaseModel):
    """A model is drawing the map. Ask again."""

    status: Literal["drawing"] = "drawing"


@dataclass(frozen=True)
class Outline(UseCases):
    _chapters: ChapterBook
    _notebook: Notebook
    _maps: Maps
    _asker: Asker
    _archive: ServiceArchive

    @route("GET", "sources/{source_id}/chapters", Role.ASK, name="get_chapters", schemas={200: Chapters})
    def export_chapters(self, source_id: UUID, format: ChapterFormat = "json") -> str:
        """In a recording they run from 0 to its end without gaps. In a document each has a page."""
        from vidcite.outline.chapter_exports import export_chapters

        chapters = self._chapters.get(self._ready(source_id))
        return Chapters(chapters=chapters).model_dump_json() if format == "json" else export_chapters(chapters, format)

    @route("GET", "sources/{source_id}/notes", Role.ASK, name="get_notes", schemas={200: Notes}, slow=True)
    def export_notes(self, source_id: UUID, format: NotesFormat = "json") -> str:
        """Every line cites the source. The first request waits for the language model, if there is one."""
        from vidcite.outline.notes.markdown import notes_markdown

        notes = self._notebook.get(source := self._ready(source_id), self._base_url)
        return notes.model_dump_json() if format == "json" else notes_markdown(notes, source, self._base_url)

    @route("GET", "sources/{source_id}/mindmap", Role.ASK, name="get_mindmap", schemas={200: MindmapNode, 202: Drawing})
    def export_mindmap(
        self,
        source_id: UUID,
        depth: Annotated[int, Field(ge=1, le=MAX_DEPTH, description="Levels below the root.")] = DEFAULT_DEPTH,
        max_branches: Annotated[int, Field(ge=1, le=MAX_BRANCHES)] = DEFAULT_BRANCHES,
        format: MapFormat = "json",
    ) -> str:
        """The root node. Every node quotes the source and cites the place."""
        from vidcite.outline.mindmap.exports import export_map

        wait = self._request_url is None  # A request gets a 202 instead, and the client asks again.
        if (root := self._maps.get(self._ready(source_id), depth, max_branches, self._base_url, wait)) is None:
            raise StillDrawingError
        return root.model_dump_json() if format == "json" else export_map(root, format, self._library, self._base_url)

    @route("POST", "sources/{source_id}/mindmap/{node_id}/explain", Role.ASK, name="explain_node")
    def explain(self, source_id: UUID, node_id: str) -> QueryResponse:
        """What the topic means, why it matters and how it ties to the whole. Without a model, its key sentences."""
        question, moments = self._maps.explaining(source := self._ready(source_id), node_id)
        inquiry = Inquiry(self._library, question, Scope(source_ids=[source.id]), [source])
        return self._asker.ask(inquiry, self._archive, self._base_url, moments)

    def chapters(self, source_id: UUID) -> list[Chapter]:
        return Chapters.model_validate_json(self.export_chapters(source_id)).chapters

    def notes(self, source_id: UUID) -> Notes:
        return Notes.model_validate_json(self.export_notes(source_id))

    def mindmap(self, source_id: UUID, depth: int, max_branches: int) -> MindmapNode:
        return MindmapNode.model_validate_json(self.export_mindmap(source_id, depth, max_branches))
