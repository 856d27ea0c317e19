"""Changing or detaching a source's file or captions on the laptop, while the user watches."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID, uuid4

from vidcite.domain.blob_keys import incoming_key, original_of, version_of
from vidcite.domain.sources import Details, FileRole, SourceRecord
from vidcite.ingest.pipeline import failure_reason, run_steps
from vidcite.ingest.sources.attaching import Attaching
from vidcite.ingest.sources.discovery import printable
from vidcite.ingest.sources.user_files import check_usable, digest
from vidcite.ingest.steps import Steps
from vidcite.ports import Progress


@dataclass(frozen=True)
class LocalAttaching:
    attaching: Attaching
    steps: Steps
    lock: Callable[[UUID], AbstractContextManager[object]]

    def attach(self, source: SourceRecord, role: FileRole, path: Path, progress: Progress) -> SourceRecord:
        self.attaching.check(source, role, printable(path.name))
        check_usable(path, role)
        with self.lock(source.id):
            self.steps.blobs.put_file(key := incoming_key(source.library, source.id, uuid4()), path)
            source = self._run(self.attaching.attach(source, role, printable(path.name), key), progress)
            attached = dict.fromkeys([*source.attached, original_of(version_of(digest(path, progress)))])
            return self.steps.versions.update_details(source, Details(), attached=tuple(attached))

    def detach(self, source: SourceRecord, role: FileRole, progress: Progress) -> SourceRecord:
        with self.lock(source.id):
            return self._run(self.attaching.detach(source, role), progress)

    def _run(self, begun: SourceRecord, progress: Progress) -> SourceRecord:
        if begun.pending is None:
            return begun
        try:
            return run_steps(self.steps, begun.pending, progress)
        except BaseException as error:
            reason = failure_reason(error) if isinstance(error, Exception) else "It was interrupted. Retry it."
            self.steps.versions.fail(begun.pending, reason)
            raise
