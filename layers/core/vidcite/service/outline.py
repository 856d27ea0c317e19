"""A source's chapters, notes and mind map."""

from uuid import UUID

from vidcite.domain.answers import QueryResponse
from vidcite.domain.evidence import Chapter
from vidcite.domain.formats import ChapterTextFormat, MapTextFormat
from vidcite.domain.mindmap import MindmapNode, StillDrawingError
from vidcite.domain.notes import Notes
from vidcite.service.base import UseCases


class Outline(UseCases):
    def chapters(self, source_id: UUID) -> list[Chapter]:
        return self._core.chapters.get(self._ready(source_id))

    def export_chapters(self, source_id: UUID, format: ChapterTextFormat) -> str:
        from vidcite.outline.chapter_exports import export_chapters

        return export_chapters(self.chapters(source_id), format)

    def notes(self, source_id: UUID) -> Notes:
        """The first request waits for a language model, if there is one."""
        return self._core.notebook.get(self._ready(source_id), self._base_url)

    def export_notes(self, source_id: UUID) -> str:
        """As Markdown, with links that don't expire."""
        from vidcite.outline.notes.markdown import notes_markdown

        source = self._ready(source_id)
        return notes_markdown(self._core.notebook.get(source, self._base_url), source, self._base_url)

    def mindmap(self, source_id: UUID, depth: int, max_branches: int, *, wait: bool = True) -> MindmapNode:
        """Without `wait`, raises StillDrawingError while a language model draws it."""
        root = self._core.maps.get(self._ready(source_id), depth, max_branches, self._base_url, wait)
        if root is None:
            raise StillDrawingError
        return root

    def export_mindmap(
        self, source_id: UUID, depth: int, max_branches: int, format: MapTextFormat, *, wait: bool = True
    ) -> str:
        from vidcite.outline.mindmap.exports import export_map

        root = self.mindmap(source_id, depth, max_branches, wait=wait)
        return export_map(root, format, self._library, self._base_url)

    def explain(self, source_id: UUID, node_id: str) -> QueryResponse:
        return self._core.maps.explain(self._ready(source_id), node_id, self._base_url)
