"""Files that are sent to a server, which processes them in the background."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import UUID

from pydantic import Field

from vidcite.domain.access import Role
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.signing import absolute
from vidcite.domain.sources import Details, FileRole, OnConflict, Source, Upload
from vidcite.ports import Runner
from vidcite.service.base import UseCases
from vidcite.service.links import Links
from vidcite.service.routes import route

if TYPE_CHECKING:
    from vidcite.ingest.rebuilding import Rebuilder
    from vidcite.ingest.sources.importer import Importer
    from vidcite.ingest.sources.inbox import Inbox


class NewSource(Details):
    """Either `url`, or `name` and `size`."""

    url: str | None = Field(default=None, min_length=1, description="A link. `POST links` tells of all that it lists.")
    name: str | None = Field(default=None, min_length=1, description="A file's name. Its folders become its tags.")
    size: int | None = Field(default=None, ge=0, description="The file's size in bytes.")
    on_conflict: OnConflict | None = Field(
        default=None, description="What to do if a source has a file of this name. By default, the content decides."
    )
    source_id: UUID | None = Field(default=None, description="The source to give the file to, whatever its name.")
    role: FileRole = Field(default="file", description="What it becomes of the source `source_id`.")


class FinishedUpload(Details):
    name: str = Field(min_length=1)
    size: int = Field(ge=0)
    upload_id: str = Field(min_length=1, max_length=1024)
    captions_upload_id: str | None = Field(
        default=None, max_length=1024, description="An upload of this recording's captions. It is completed too."
    )
    captions_attached: bool = Field(default=False, description="Use those captions even if they don't fit the sound.")
    alone: bool = Field(
        default=True, description="False for one of many files, which is then no new version of a namesake elsewhere."
    )


@dataclass(frozen=True)
class Uploads(UseCases):
    _inbox: Inbox
    _importer: Importer
    _rebuilder: Rebuilder
    _runner: Runner
    _links: Links

    @route("POST", "sources", Role.WRITE, name="add_source", status=201)
    def start(self, new: NewSource) -> Source | Upload:
        """A link gives its source. A file gives links for its parts: PUT each, then `POST sources/complete`."""
        if (link := new.url or new.youtube_url) and new.name is None:
            return next(each.source for each in self._links.start(link, new) if each.source)
        if new.url or new.name is None or new.size is None:
            raise InvalidInputError("Give either `url`, a link, or a file's `name` and `size`.")
        source = self._record(new.source_id) if new.source_id else None
        upload = self._inbox.start(self._library, new.name, new.size, new.on_conflict, source, new.role)
        for part in upload.parts:
            part.url = absolute(self._base_url, part.url)
        return upload

    @route("POST", "sources/complete", Role.WRITE, name="complete_upload", status=202)
    def finish(self, done: FinishedUpload) -> Source:
        """Starts processing the file, and gives its source. If it turns out to be another's, reading it gives that."""
        how = {"captions_attached": done.captions_attached, "alone": done.alone}
        return self._view(self._inbox.finish(self._library, done.upload_id, done, done.captions_upload_id, **how))

    @route("DELETE", "sources/{source_id}/captions", Role.WRITE, status=202)
    def detach_captions(self, source_id: UUID) -> Source:
        """The recording is transcribed instead. It also lets a source go on that failed for its captions."""
        return self._view(self._inbox.started(self._importer.detach(self._record(source_id), "captions")))

    @route("DELETE", "sources/{source_id}/file", Role.WRITE, status=202)
    def detach_file(self, source_id: UUID) -> Source:
        """Moves the recording to the trash, and keeps its captions as a transcript."""
        return self._view(self._inbox.started(self._importer.detach(self._record(source_id), "file")))

    @route("POST", "sources/{source_id}/retry", Role.WRITE, name="retry_source", status=202)
    def restart(self, source_id: UUID) -> Source:
        source = self._record(source_id)
        if source.error and source.version and source.pending is None:  # What is stored of it is damaged.
            self._runner.ingest(self._rebuilder.job(source))
            return self._view(source)
        return self._view(self._inbox.retry(source))
