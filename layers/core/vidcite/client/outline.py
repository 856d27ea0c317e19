"""A source's chapters, notes and mind map."""

import time
from urllib.parse import quote
from uuid import UUID

from vidcite.client.connection import NO_READ_TIMEOUT, Requests
from vidcite.domain.answers import QueryResponse
from vidcite.domain.evidence import Chapter
from vidcite.domain.formats import ChapterTextFormat, MapFormat, MapTextFormat
from vidcite.domain.mindmap import POLL_SECONDS, MindmapNode, StillDrawingError, check_shape
from vidcite.domain.notes import Notes


class Outline(Requests):
    def chapters(self, source_id: UUID) -> list[Chapter]:
        return self._server.field("GET", f"sources/{source_id}/chapters", "chapters", list[Chapter])

    def export_chapters(self, source_id: UUID, format: ChapterTextFormat) -> str:
        return self._server.text("GET", f"sources/{source_id}/chapters", params={"format": format})

    def notes(self, source_id: UUID) -> Notes:
        return self._server.call("GET", f"sources/{source_id}/notes", Notes, timeout=NO_READ_TIMEOUT)

    def export_notes(self, source_id: UUID) -> str:
        return self._server.text(
            "GET", f"sources/{source_id}/notes", params={"format": "markdown"}, timeout=NO_READ_TIMEOUT
        )

    def mindmap(self, source_id: UUID, depth: int, max_branches: int, *, wait: bool = True) -> MindmapNode:
        return self._server.parse(MindmapNode, self._drawn(source_id, depth, max_branches, "json", wait))

    def export_mindmap(
        self, source_id: UUID, depth: int, max_branches: int, format: MapTextFormat, *, wait: bool = True
    ) -> str:
        return self._drawn(source_id, depth, max_branches, format, wait)

    def explain(self, source_id: UUID, node_id: str) -> QueryResponse:
        return self._server.call("POST", f"sources/{source_id}/mindmap/{quote(node_id, '')}/explain", QueryResponse)

    def _drawn(self, source_id: UUID, depth: int, max_branches: int, format: MapFormat, wait: bool) -> str:
        check_shape(depth, max_branches)
        query = {"depth": depth, "max_branches": max_branches, "format": format}
        while True:
            response = self._server.open("GET", f"sources/{source_id}/mindmap", params=query)
            text = self._server.read(response)
            if response.status_code != 202:
                return text
            if not wait:
                raise StillDrawingError
            time.sleep(POLL_SECONDS)
