"""Reading a source: its transcript, a page, or a clip."""

from collections.abc import Iterator
from uuid import UUID

from vidcite.client.connection import Requests
from vidcite.domain.citations import Citation, SourceCitation, app_link
from vidcite.domain.errors import TransientError
from vidcite.domain.evidence import PageBody
from vidcite.domain.formats import TranscriptFormat
from vidcite.domain.sources import ClipKind


class Content(Requests):
    def transcript(self, source_id: UUID, format: TranscriptFormat) -> str:
        return self._server.text("GET", f"sources/{source_id}/transcript", params={"format": format})

    def page(self, source_id: UUID, page: int) -> PageBody:
        return self._server.call("GET", f"sources/{source_id}/pages/{page}", PageBody)

    def clip(self, source_id: UUID, start: float, end: float, kind: ClipKind | None) -> SourceCitation:
        span = {"start": start, "end": end, "kind": kind}
        return self._server.call("GET", f"sources/{source_id}/clip", SourceCitation, params=span)

    def read_clip(self, clip: SourceCitation) -> Iterator[bytes]:
        if clip.modality not in clip.source_urls:
            raise TransientError("The server gave no link for this clip. Try again.")
        return self._server.download(clip.source_urls[clip.modality])

    def link_to_open(self, citation: Citation) -> str | None:
        return citation.source_urls.get("youtube") or app_link(self._server.root, self._server.library, citation)
