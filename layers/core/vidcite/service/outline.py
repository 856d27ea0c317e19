"""A source's chapters and mind map."""

from uuid import UUID

from vidcite.domain.answers import QueryResponse
from vidcite.domain.evidence import Chapter
from vidcite.domain.formats import ChapterTextFormat, MapTextFormat
from vidcite.domain.mindmap import MindmapNode, StillDrawingError
from vidcite.service.base import UseCases


class Outline(UseCases):
    def chapters(self, source_id: UUID) -> list[Chapter]:
        return self._core.maps.chapters(self._ready(source_id))

    def export_chapters(self, source_id: UUID, format: ChapterTextFormat) -> str:
        from vidcite.outline.chapter_exports import export_chapters

        return export_chapters(self.chapters(source_id), format)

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
