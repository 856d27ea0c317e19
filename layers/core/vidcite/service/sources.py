"""Adding, finding, editing and removing sources."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from vidcite.domain.errors import FieldError, NotFoundError, StorageError
from vidcite.domain.sources import FileRole, Scope, Source, SourceEdit, SourceKind
from vidcite.ingest.sources.requests import AddRequest, Outcome, Watch
from vidcite.ports import Progress
from vidcite.service.base import UseCases


class Sources(UseCases):
    def add(self, request: AddRequest, watch: Watch) -> Iterator[Outcome]:
        """Waits until each source is ready or has failed, and goes on past a bad file."""
        return map(self._with_links, self._local.syncing.folders.add(self._library, request, watch))

    def retry(self, names: Sequence[str], watch: Watch) -> Iterator[Outcome]:
        """Processes these sources again; with no names, all that failed or were interrupted."""
        records = self._core.sources
        unfinished = (s for s in records.all(self._library) if s.error or (s.pending and s.pending.attended))
        for source in [records.named(self._library, name) for name in names] or list(unfinished):
            yield self._with_links(self._local.adding.resume(source, watch(source.title)))

    def all(self, scope: Scope, after: UUID | None = None) -> Iterator[Source]:
        """In order of id."""
        base_url = self._base_url
        for source in self._core.sources.all(self._library, after=str(after) if after else None):
            if source.listed and scope.admits(source):
                yield self._core.linker.view(source, base_url)

    def get(self, source_id: UUID) -> Source:
        return self._view(self._core.sources.get(self._library, source_id))

    def named(self, name: str) -> Source:
        """The source with this id, title or file name."""
        try:
            return self._view(self._core.sources.named(self._library, name))
        except NotFoundError:  # As when a removal that was interrupted is run again.
            self._core.versions.finish_removals(self._library)
            raise

    def update(self, source_id: UUID, details: SourceEdit) -> Source:
        """A date or YouTube link that is set to None is cleared. What is not set stays."""
        source, cleared = self._core.sources.get(self._library, source_id), details.cleared()
        if "youtube_url" in cleared and source.kind is SourceKind.YOUTUBE:
            raise FieldError({"youtube_url": f"{source.title!r} plays from YouTube, so it needs its link."})
        if details.speakers:
            details.changes()  # Raises for a bad detail while nothing has changed yet.
            source = self._core.editing.rename_speakers(source, details.speakers)
        return self._view(self._core.versions.update_details(source, details, **cleared))

    def attach(self, source_id: UUID, role: FileRole, path: Path, progress: Progress) -> Source:
        """Gives the source another file or other captions, and waits until it is ready."""
        return self._view(
            self._local.local_attaching.attach(self._core.sources.get(self._library, source_id), role, path, progress)
        )

    def detach(self, source_id: UUID, role: FileRole, progress: Progress) -> Source:
        return self._view(
            self._local.local_attaching.detach(self._core.sources.get(self._library, source_id), role, progress)
        )

    def dismiss(self, source_id: UUID) -> Source:
        """Drops a new version that failed."""
        return self._view(self._core.attaching.dismiss(self._core.sources.get(self._library, source_id)))

    def remove(self, source_id: UUID) -> None:
        """Also takes a source whose adding was interrupted, which is not listed."""
        records = self._core.sources
        with suppress(StorageError):  # On a full disk, removing comes first.
            self._core.versions.finish_removals(self._library)
        self._core.intake.remove(records.find(self._library, source_id) or records.get(self._library, source_id))
