"""Adding files and links on the laptop, while the user watches. A failure leaves the library as it was."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from uuid import UUID

from vidcite.domain.blob_keys import captions_of, original_of, version_of
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.recipe import RECIPE
from vidcite.domain.sources import Action, IngestJob, Source, SourceRecord
from vidcite.domain.youtube import is_video_link
from vidcite.ingest.pipeline import failure_reason, run_steps
from vidcite.ingest.rebuilding import Rebuilder
from vidcite.ingest.results import Results
from vidcite.ingest.sources.discovery import Candidate, Discovery, printable
from vidcite.ingest.sources.identify import Identity, identify
from vidcite.ingest.sources.link_adding import Attended, LinkAdding
from vidcite.ingest.sources.origins import Origins, origin_of, path_of
from vidcite.ingest.sources.outcomes import action_of, attempt
from vidcite.ingest.sources.pairing import applied_to, are_notes
from vidcite.ingest.sources.requests import AddRequest, Outcome, Watch
from vidcite.ingest.sources.user_files import digest, read_captions_at, reading
from vidcite.ingest.sources.youtube import YouTubeIntake
from vidcite.ingest.steps import Steps
from vidcite.ports import Progress, ignore
from vidcite.records.sources import SourceRecords


@dataclass(frozen=True)
class Adding:
    sources: SourceRecords
    steps: Steps
    rebuilder: Rebuilder
    youtube: YouTubeIntake
    links: LinkAdding
    refer: Callable[[str, Path], None]
    lock: Callable[[UUID], AbstractContextManager[object]]

    def add(self, library: str, request: AddRequest, watch: Watch = lambda name: ignore) -> Iterator[Outcome]:
        """Goes on past a bad file."""
        links, files = request.split(Discovery(self.steps.languages))
        for link in links:
            if is_video_link(link):
                yield attempt(link, partial(self._add_link, library, link, request, watch(link)))
            else:
                attended = Attended(self.steps, self.lock, watch)
                yield from self.links.add(library, link, request.details, request.episodes, attended)
        yield from self.add_files(library, files, request, watch)

    def add_files(
        self, library: str, files: Iterable[Candidate], request: AddRequest, watch: Watch
    ) -> Iterator[Outcome]:
        discovery, origins = Discovery(self.steps.languages), Origins(library, self.sources.all(library))
        for file in files:
            # Captions of a recording that is in the library correct it, and are no source of their own.
            for target in self._recordings_of(file, discovery, origins) or [file]:
                name = printable(target.path.name)
                asked = request if target is file else replace(request, captions=request.captions or file.path)
                work = partial(self._add_file, library, target, asked, origins, watch(name))
                yield attempt(name, work, skippable=file.skippable)

    def resume(self, source: SourceRecord, progress: Progress = ignore) -> Outcome:
        """Runs the job that failed or was interrupted."""
        return attempt(source.file_name or source.title, partial(self._resume, source, progress))

    def _resume(self, source: SourceRecord, progress: Progress) -> tuple[Action, Source]:
        job = source.pending
        if job is None and source.error:  # What is stored of it is damaged.
            return "updated", run_steps(self.steps, self.rebuilder.job(source), progress)
        if job is None:
            return "unchanged", source
        # Its copy may not have been made, so start from the file.
        if job.file_name and job.attended and not job.uploaded and not job.download:
            captions = (Path(job.captions_name),) if job.captions_name and not job.captions_from else ()
            file = Candidate(path_of(source), captions)
            return self._add_file(job.library, file, AddRequest([file.path]), Origins(job.library, [source]), progress)
        with self.lock(source.id):
            job = self.steps.versions.restart(source)
            try:
                return action_of(source), run_steps(self.steps, job, progress)
            except Exception as error:
                self.steps.versions.fail(job, failure_reason(error))
                raise

    def _add_link(self, library: str, url: str, request: AddRequest, progress: Progress) -> tuple[Action, Source]:
        progress("Fetching captions", 0)
        fetched = self.youtube.fetch(library, url, read_captions_at(request.captions) if request.captions else None)
        progress("Fetching captions", 1)
        with self.lock(fetched.job.source_id):
            source = self.youtube.begin(fetched, attended=True)
            action = action_of(source)
            if source.pending:
                with self._undone_on_failure(source.pending):
                    source = run_steps(self.steps, source.pending, progress)
            return action, self.steps.versions.update_details(source, request.details)

    def _add_file(
        self, library: str, file: Candidate, request: AddRequest, origins: Origins, progress: Progress
    ) -> tuple[Action, Source]:
        versions, name, origin = self.steps.versions, printable(file.path.name), origin_of(file.path)
        known, blobs = origins.source_at(file.path), self.steps.blobs
        beside = (each for each in file.captions if not are_notes(each.name, each.read_bytes(), known, blobs))
        captions = request.captions or next(beside, None)
        identity = _checked(file.path, captions)
        self.steps.indexer.check(library)
        version = version_of(digest(file.path, progress), digest(captions) if captions else "")
        if not (known or file.named) and (holder := origins.chosen_for(version)):
            return "unchanged", holder
        alone = (origins.at(captions) or origins.at(captions.resolve())) if captions else None
        # Captions that were added alone gain their recording.
        source_id = origins.at(file.path) or alone or origins.id_for(file.path, version)
        with self.lock(source_id):
            current = self.sources.find(library, source_id)
            if current and current.version and not captions:  # Captions that it was given before are not withdrawn.
                version = f"{original_of(version)}-{captions_of(current.seen or current.version)}"
            job = IngestJob(
                library=library,
                source_id=source_id,
                version=version,
                file_name=name,
                captions_name=printable(captions.absolute()) if captions else None,
                attended=True,
                origin=origin,
            )
            job = applied_to(current, job, self.steps.blobs, [name, (request.captions and job.captions_name) or ""])
            source = versions.begin(job, origin, title=request.details.title, tags=file.tags)
            action = action_of(source)
            if source.pending:
                with self._undone_on_failure(source.pending):
                    self._store(source.pending.original_key, file.path, link=request.link)
                    if captions and job.captions_name and not job.captions_from:
                        self._store(job.ref.captions_key, captions, link=False)
                    source = run_steps(self.steps, source.pending, progress, identity)
            else:
                source = self._mended(source, file.path, captions, link=request.link)
            source = versions.update_details(source, request.details, origin=origin, file_name=name)
        origins.note(source)
        if alone and alone != source.id:  # Its words are now this recording's.
            versions.remove(library, alone)
            origins.forget(alone)
        return action, source

    def _mended(self, source: SourceRecord, path: Path, captions: Path | None, *, link: bool) -> SourceRecord:
        """Adding a file again restores what is lost of its source, and brings it up to this release."""
        blobs, ref = self.steps.blobs, source.ref
        same_captions = captions and captions_of(version_of("", digest(captions))) == captions_of(ref.version)
        for key, given in {source.original_key: path, ref.captions_key: captions if same_captions else None}.items():
            if key and given and not ((blob := blobs.info(key)) and blob.size == given.stat().st_size):
                (self.refer if link and given == path else blobs.put_file)(key, given)
        if source.recipe < RECIPE or source.error or Results(blobs, ref).damaged():
            return run_steps(self.steps, self.rebuilder.job(source), ignore)
        self.steps.versions.tidy(source.library, source.id)
        return source

    def _recordings_of(self, file: Candidate, discovery: Discovery, origins: Origins) -> list[Candidate]:
        """Those in the library that this file corrects the captions of."""
        found = []
        for recording in discovery.recordings_of(file.path):
            source = origins.source_at(recording.path)
            if source and not are_notes(file.path.name, file.path.read_bytes(), source, self.steps.blobs):
                found.append(replace(recording, captions=(file.path,)))
        return found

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
