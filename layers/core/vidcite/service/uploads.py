"""Sources that a server processes in the background. `client/` builds its `add` and `retry` from these steps."""

from uuid import UUID

from vidcite.domain.signing import absolute
from vidcite.domain.sources import Details, Source, Upload
from vidcite.service.base import UseCases


class Uploads(UseCases):
    def add_link(self, url: str, details: Details) -> Source:
        return self._view(self._core.intake.add_link(self._library, url, details))

    def start(self, name: str, size: int) -> Upload:
        upload = self._core.intake.start_upload(self._library, name, size)
        for part in upload.parts:
            part.url = absolute(self._base_url, part.url)
        return upload

    def finish(self, name: str, size: int, upload_id: str, details: Details) -> Source:
        return self._view(self._core.intake.finish_upload(self._library, name, size, upload_id, details))

    def restart(self, source_id: UUID) -> Source:
        return self._view(self._core.intake.retry(self._core.sources.get(self._library, source_id)))
