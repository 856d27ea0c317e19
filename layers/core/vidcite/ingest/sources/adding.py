"""Adding files and links on the laptop, while the user watches. A failure leaves the library as it was."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from uuid import UUID

from vidcite.domain.blob_keys import original_of, version_of
from vidcite.domain.errors import InvalidInputError, VidciteError
from vidcite.domain.sources import IngestJob, Source, SourceRecord
from vidcite.ingest.pipeline import failure_reason, run_steps
from vidcite.ingest.sources.discovery import Candidate, Discovery, printable
from vidcite.ingest.sources.identify import Identity, identify
from vidcite.ingest.sources.origins import Origins, origin_of, path_of
from vidcite.ingest.sources.requests import Action, AddRequest, Outcome, Watch
from vidcite.ingest.sources.user_files import digest, read_captions_at, reading
from vidcite.ingest.sources.youtube import YouTubeIntake
from vidcite.ingest.steps import Steps
from vidcite.ports import Progress, ignore
from vidcite.records.sources import SourceRecords


@dataclass(frozen=True)
class Adding:
    sources: SourceRecords
    steps: Steps
    youtube: YouTubeIntake
    refer: Callable[[str, Path], None]
    lock: Callable[[UUID], AbstractContextManager[object]]

    def add(self, library: str, request: AddRequest, watch: Watch = lambda name: ignore) -> Iterator[Outcome]:
        """Goes on past a bad file."""
        discovery, origins = Discovery(self.steps.languages), Origins(library, self.sources.all(library))
        links, files = request.split(discovery)
        for link in links:
            yield _attempt(link, partial(self._add_link, library, link, request, watch(link)))
        for file in files:
            # Captions of a recording that is in the library correct it, and are no source of their own.
            corrected = [
                replace(r, captions=(file.path,)) for r in discovery.recordings_of(file.path) if origins.at(r.path)
            ]
            for target in corrected or [file]:
                name = printable(target.path.name)
                work = partial(self._add_file, library, target, request, origins, watch(name))
                yield _attempt(name, work, skippable=file.skippable)

    def resume(self, source: SourceRecord, progress: Progress = ignore) -> Outcome:
        """Runs the job that failed or was interrupted."""
        return _attempt(source.file_name or source.title, partial(self._resume, source, progress))

    def _resume(self, source: SourceRecord, progress: Progress) -> tuple[Action, Source]:
        job = source.pending
        if job is None:
            return "unchanged", source
        if job.file_name and not job.uploaded:  # Its copy may not have been made, so start from the file.
            file = Candidate(path_of(source), (Path(job.captions_name),) if job.captions_name else ())
            return self._add_file(job.library, file, AddRequest([file.path]), Origins(job.library, [source]), progress)
        with self.lock(source.id):
            job = self.steps.versions.restart(source)
            try:
                return _action(source), run_steps(self.steps, job, progress)
            except Exception as error:
                self.steps.versions.fail(job, failure_reason(error))
                raise

    def _add_link(self, library: str, url: str, request: AddRequest, progress: Progress) -> tuple[Action, Source]:
        progress("Fetching captions", 0)
        fetched = self.youtube.fetch(library, url, read_captions_at(request.captions) if request.captions else None)
        progress("Fetching captions", 1)
        with self.lock(fetched.job.source_id):
            source = self.youtube.begin(fetched, attended=True)
            action = _action(source)
            if source.pending:
                with self._undone_on_failure(source.pending):
                    source = run_steps(self.steps, source.pending, progress)
            return action, self.steps.versions.update_details(source, request.details)

    def _add_file(
        self, library: str, file: Candidate, request: AddRequest, origins: Origins, progress: Progress
    ) -> tuple[Action, Source]:
        versions, name, origin = self.steps.versions, printable(file.path.name), origin_of(file.path)
        captions = request.captions or next(iter(file.captions), None)
        identity = _checked(file.path, captions)
        self.steps.indexer.check(library)
        version = version_of(digest(file.path, progress), digest(captions) if captions else "")
        source_id = origins.id_for(file.path, version)
        with self.lock(source_id):
            current = self.sources.find(library, source_id)
            if current and current.version and not captions and original_of(current.version) == original_of(version):
                version = current.version  # It keeps the captions that it was given before.
            job = IngestJob(
                library=library,
                source_id=source_id,
                version=version,
                file_name=name,
                captions_name=printable(captions.absolute()) if captions else None,
                attended=True,
            )
            source = versions.begin(job, origin, title=request.details.title, tags=file.tags)
            action = _action(source)
            if source.pending:
                with self._undone_on_failure(source.pending):
                    self._store(source.pending.original_key, file.path, link=request.link)
                    if captions:
                        self._store(job.ref.captions_key, captions, link=False)
                    source = run_steps(self.steps, source.pending, progress, identity)
            else:  # A linked file may have moved, and a killed run may have left the old version behind.
                self._store(source.original_key or job.original_key, file.path, link=request.link)
                versions.sweep(library, source_id)
            source = versions.update_details(source, request.details, origin=origin, file_name=name)
        origins.note(source)
        for own in filter(None, map(origins.at, {*file.captions, *([captions.resolve()] if captions else [])})):
            versions.remove(library, own)  # Captions that were added alone now belong to this recording.
            origins.forget(own)
        return action, source

    def _store(self, key: str, path: Path, *, link: bool) -> None:
        if not self.steps.blobs.info(key):
            (self.refer if link else self.steps.blobs.put_file)(key, path)

    @contextmanager
    def _undone_on_failure(self, job: IngestJob) -> Iterator[None]:
        """An interrupt is no failure: what is done so far is kept for the next run."""
        try:
            yield
        except Exception:
            self.steps.versions.abandon(job)
            raise


def _checked(path: Path, captions: Path | None) -> Identity:
    """Refuses bad input before anything is copied or stored."""
    with reading(path) as file:
        identity = identify(file, printable(path.name))
    if captions:
        if not identity.media:
            raise InvalidInputError("Captions belong to a video or audio file. Add them as a source of their own.")
        read_captions_at(captions)
    return identity


def _attempt(name: str, work: Callable[[], tuple[Action, Source]], *, skippable: bool = False) -> Outcome:
    try:
        return Outcome(name, *work())
    except VidciteError as error:
        return Outcome(name, "skipped" if skippable and isinstance(error, InvalidInputError) else "failed", error=error)
    except Exception as error:  # A decoder's surprise in one file must not stop the rest.
        wrapped = VidciteError(failure_reason(error))
        wrapped.__cause__ = error
        return Outcome(name, "failed", error=wrapped)


def _action(begun: SourceRecord) -> Action:
    return "unchanged" if not begun.pending else "updated" if begun.version else "added"
