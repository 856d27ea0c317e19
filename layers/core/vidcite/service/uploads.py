"""Sources that a server processes in the background. `client/` builds its `add` and `retry` from these steps."""

from uuid import UUID

from vidcite.domain.signing import absolute
from vidcite.domain.sources import Details, FileRole, OnConflict, Source, Upload
from vidcite.service.base import UseCases


class Uploads(UseCases):
    def start(
        self,
        name: str,
        size: int,
        on_conflict: OnConflict = "replace",
        source_id: UUID | None = None,
        role: FileRole = "file",
    ) -> Upload:
        """With `source_id`, the file becomes that source's file or captions."""
        if source_id:
            upload = self._core.uploading.start_for(self._core.sources.get(self._library, source_id), role, name, size)
        else:
            upload = self._core.uploading.start(self._library, name, size, on_conflict)
        for part in upload.parts:
            part.url = absolute(self._base_url, part.url)
        return upload

    def finish(self, name: str, size: int, upload_id: str, details: Details) -> Source:
        return self._view(self._core.uploading.finish(self._library, name, size, upload_id, details))

    def detach(self, source_id: UUID, role: FileRole) -> Source:
        source = self._core.sources.get(self._library, source_id)
        return self._view(self._core.intake.started(self._core.attaching.detach(source, role)))

    def restart(self, source_id: UUID) -> Source:
        source = self._core.sources.get(self._library, source_id)
        if source.error and source.pending is None:  # It failed because what is stored of it is damaged.
            self._core.runner.ingest(self._core.rebuilder.job(source))
            return self._view(source)
        return self._view(self._core.intake.retry(source))
