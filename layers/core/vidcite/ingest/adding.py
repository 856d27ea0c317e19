"""Adding files and links on the laptop, while the user watches. A failure leaves the library as it was."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO
from uuid import UUID

from vidcite.domain.errors import InvalidInputError, VidciteError
from vidcite.domain.evidence import Captions
from vidcite.domain.layout import version_of
from vidcite.domain.sources import IngestJob, Source, SourceRecord, source_id_for
from vidcite.ingest import names
from vidcite.ingest.discovery import Candidate, Discovery, printable
from vidcite.ingest.identify import identify, read_caption_file
from vidcite.ingest.pipeline import failure_reason, run_steps
from vidcite.ingest.requests import Action, AddRequest, Outcome
from vidcite.ingest.steps import Steps
from vidcite.ingest.youtube import YouTubeIntake
from vidcite.ports import Progress, ignore
from vidcite.records.sources import SourceRecords


@dataclass(frozen=True)
class Adding:
    sources: SourceRecords
    steps: Steps
    youtube: YouTubeIntake
    refer: Callable[[str, Path], None]
    lock: Callable[[UUID], AbstractContextManager[object]]

    def add(
        self, library: str, request: AddRequest, watch: Callable[[str], Progress] | None = None
    ) -> Iterator[Outcome]:
        """Goes on past a bad file. `watch` gives the progress to tell about the named file."""
        discovery = Discovery(self.steps.languages)
        links, files = request.split(discovery)
        known = {source.origin: source for source in self.sources.all(library)}
        for link in links:
            yield _attempt(link, partial(self._add_link, library, link, request, watch(link) if watch else ignore))
        for file in files:
            # Captions of a recording that is in the library correct it, and are no source of their own.
            for target in [r for r in discovery.recordings_of(file.path) if _origin(r.path) in known] or [file]:
                name = printable(target.path.name)
                captions = request.captions or (file.path if target is not file else next(iter(file.captions), None))
                work = partial(
                    self._add_file, library, target, captions, request, known, watch(name) if watch else ignore
                )
                yield _attempt(name, work, skippable=not file.named and names.extension(name) in {".json", ".xml"})

    def resume(self, source: SourceRecord, progress: Progress = ignore) -> Outcome:
        """Runs the job that failed or was interrupted."""

        def work() -> tuple[Action, Source]:
            job = source.pending
            if job is None:
                return "unchanged", source
            if not job.uploaded and job.file_name:  # Its copy may not have been made, so start from the file.
                path = Path(source.origin.removeprefix("file:"))
                request = AddRequest([path], captions=Path(job.captions_name) if job.captions_name else None)
                return self._add_file(
                    source.library, Candidate(path), request.captions, request, {source.origin: source}, progress
                )
            with self.lock(source.id):
                job = self.steps.versions.restart(source)
                try:
                    return _action(source), run_steps(self.steps, job, progress)
                except VidciteError as error:
                    self.steps.versions.fail(job, str(error))
                    raise

        return _attempt(source.file_name or source.title, work)

    def _add_link(self, library: str, url: str, request: AddRequest, progress: Progress) -> tuple[Action, Source]:
        progress("Fetching captions", 0)
        fetched = self.youtube.fetch(library, url, _read_captions(request.captions) if request.captions else None)
        progress("Fetching captions", 1)
        with self.lock(fetched.job.source_id):
            source = self.youtube.begin(fetched, attended=True)
            action = _action(source)
            if source.pending:
                with self._undone_on_failure(source.pending):
                    source = run_steps(self.steps, source.pending, progress)
            return action, self.steps.versions.describe(source, request.details)

    def _add_file(
        self,
        library: str,
        file: Candidate,
        captions: Path | None,
        request: AddRequest,
        known: dict[str, SourceRecord],
        progress: Progress,
    ) -> tuple[Action, Source]:
        versions, name, origin = self.steps.versions, printable(file.path.name), _origin(file.path)
        with _reading(file.path) as opened:
            identity = identify(opened, name)
        if captions:
            if not identity.media:
                raise InvalidInputError("Captions belong to a video or audio file. Add them as a source of their own.")
            _read_captions(captions)
        version = version_of(_digest(file.path, progress), _digest(captions, ignore) if captions else "")
        earlier = known.get(origin) or _moved(known, name, version)
        source_id = earlier.id if earlier else source_id_for(library, origin)
        if not earlier and any(source.id == source_id for source in known.values()):  # Its first owner has moved.
            source_id = source_id_for(library, f"{origin}:{version}")
        with self.lock(source_id):
            current = self.sources.find(library, source_id)
            if current and current.version and not captions and _same_original(current.version, version):
                version = current.version  # It keeps the captions that it was given before.
            job = IngestJob(
                library=library,
                source_id=source_id,
                version=version,
                file_name=name,
                captions_name=printable(captions.absolute()) if captions else None,
                attended=True,
            )
            self.steps.indexer.check(library)
            source = versions.begin(job, origin, title=request.details.title, tags=file.tags)
            action = _action(source)
            if source.pending:
                with self._undone_on_failure(source.pending):
                    self._store(source.pending, file.path, captions, link=request.link)
                    source = run_steps(self.steps, source.pending, progress, identity)
            else:
                self._store(job, file.path, None, link=request.link)
                versions.sweep(library, source_id)
            source = versions.describe(source, request.details, origin=origin, file_name=name)
        if earlier:
            known.pop(earlier.origin, None)
        known[origin] = source
        for absorbed in {*file.captions, *([captions.resolve()] if captions else [])}:
            if own := known.pop(_origin(absorbed), None):
                versions.remove(library, own.id)
        return action, source

    def _store(self, job: IngestJob, path: Path, captions: Path | None, *, link: bool) -> None:
        if not self.steps.blobs.info(job.original_key):
            (self.refer if link else self.steps.blobs.put_file)(job.original_key, path)
        if captions:
            self.steps.blobs.put_file(job.ref.captions_key, captions)

    @contextmanager
    def _undone_on_failure(self, job: IngestJob) -> Iterator[None]:
        """An interrupt is no failure: what is done so far is kept for the next run."""
        try:
            yield
        except Exception:
            self.steps.versions.abandon(job)
            raise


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


def _origin(path: Path) -> str:
    return f"file:{printable(path)}"


def _same_original(version: str, other: str) -> bool:
    return version.partition("-")[0] == other.partition("-")[0]


def _moved(known: dict[str, SourceRecord], name: str, version: str) -> SourceRecord | None:
    """The source with this content that has this name, or whose file is no longer where it was."""
    for origin, source in known.items():
        same = origin.startswith("file:") and _same_original(source.version or "", version)
        if same and (source.file_name == name or not Path(origin.removeprefix("file:")).exists()):
            return source
    return None


@contextmanager
def _reading(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():
        raise InvalidInputError(f"{printable(path)} is not a regular file. Save its content to a file and add that.")
    try:
        file = path.open("rb")
    except OSError as error:
        raise InvalidInputError(f"{printable(path)} can't be read: {error.strerror}. Check the path.") from error
    with file:
        yield file


def _read_captions(path: Path) -> Captions:
    with _reading(path) as file:
        try:
            return read_caption_file(file)
        except InvalidInputError as error:
            raise type(error)(f"Its captions, {printable(path.name)}, can't be used. {error}") from error


def _digest(path: Path, progress: Progress) -> str:
    digest, size = hashlib.sha256(), path.stat().st_size
    with _reading(path) as file:
        while block := file.read(2**22):
            digest.update(block)
            progress("Reading the file", file.tell() / size)
    return digest.hexdigest()
