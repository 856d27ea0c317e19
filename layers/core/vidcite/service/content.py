"""Reading a source: its transcript, a page, or a clip."""

from collections.abc import Iterator
from uuid import UUID

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.citations import Citation, DocumentCitation, SourceCitation, app_link
from vidcite.domain.errors import NotFoundError
from vidcite.domain.evidence import PageBody
from vidcite.domain.formats import CLIP_EXTENSIONS, TranscriptFormat
from vidcite.domain.sources import ClipKind
from vidcite.service.base import UseCases


class Content(UseCases):
    def transcript(self, source_id: UUID, format: TranscriptFormat) -> str:
        from vidcite.ingest.transcripts import write_transcript

        return write_transcript(self._core.rebuilder.transcript(self._ready(source_id)).sentences, format)

    def page(self, source_id: UUID, page: int) -> PageBody:
        """A document's page, counted from 1."""
        source = self._ready(source_id)
        if not 1 <= page <= (source.page_count or 0):
            raise NotFoundError(f"{source.title!r} has no page {page}. Its `page_count` tells how many it has.")
        passages = [each for each in self._core.analyses.load(source.ref).evidence.passages if each.page == page]
        return PageBody(passages=passages, **self._core.linker.page_links(source, page, self._base_url))

    def clip(self, source_id: UUID, start: float, end: float, kind: ClipKind | None) -> SourceCitation:
        """A citation of any span. Nothing is cut until its link is followed, or `read_clip` is called."""
        from vidcite.playback.clips import cite_span

        citation = cite_span(self._core.analyses, self._ready(source_id), start, end, kind)
        return self._core.linker.attach(self._library, [citation], self._base_url)[0]

    def read_clip(self, clip: SourceCitation) -> Iterator[bytes]:
        """The MP4, MP3 or JPEG file of a citation that `clip` gave."""
        from vidcite.playback.span_files import SpanFile

        ref, span = VersionRef(self._library, clip.source_id, clip.source_version or ""), clip.timestamp_range
        made = self._core.spans.make(SpanFile(ref, span.start_time, span.end_time, CLIP_EXTENSIONS[clip.modality]))
        yield from self._blocks(made.key)

    def link_to_open(self, citation: Citation) -> str | None:
        """YouTube; else the web app if it is being served; else the stored file, which a browser opens there too."""
        if youtube := citation.source_urls.get("youtube"):
            return youtube
        if served := self._request_url or self._local.served_at():
            return app_link(served, self._library, citation)
        source = self._core.sources.find(self._library, citation.source_id)
        if source is None or source.original_key is None:
            return None
        file = self._local.blobs.path(source.original_key).resolve().as_uri()
        if isinstance(citation, DocumentCitation):
            return f"{file}#page={citation.page}"
        return f"{file}#t={citation.timestamp_range.start_time:.1f},{citation.timestamp_range.end_time:.1f}"
