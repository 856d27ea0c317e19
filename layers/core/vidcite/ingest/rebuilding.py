"""Making a live version's results again: because they are damaged, or because an earlier release made them."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from uuid import UUID, uuid5

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.errors import DamagedError, NotFoundError, VidciteError
from vidcite.domain.evidence import Transcript
from vidcite.domain.recipe import RECIPE
from vidcite.domain.sources import IngestJob, SourceRecord
from vidcite.index.analysis import Analysis, write_analysis
from vidcite.ingest.pipeline import run_steps
from vidcite.ingest.results import Results
from vidcite.ingest.steps import Steps
from vidcite.ingest.versions import SupersededError
from vidcite.ports import Progress, ignore
from vidcite.records.sources import SourceRecords

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rebuilder:
    sources: SourceRecords
    steps: Steps
    lock: Callable[[UUID], AbstractContextManager[object]]
    start: Callable[[IngestJob], None] | None
    """Hands a job to the runner, where this process lacks the time or the libraries to run it."""

    def outdated(self, library: str) -> list[SourceRecord]:
        return [source for source in self.sources.all(library) if source.version and source.recipe < RECIPE]

    def job(self, source: SourceRecord) -> IngestJob:
        """Its attempt is the same for an hour, so that the runner starts it once however many ask."""
        job = self.steps.versions.live_job(source)
        assert job is not None
        attempt = uuid5(source.id, f"{source.version} {source.updated_at} {datetime.now(UTC):%F %H}")
        return job.model_copy(update={"attempt": attempt, "rebuild": True})

    def rebuild(self, source: SourceRecord) -> None:
        """Runs the ingest steps over the live version, which answers all along."""
        if self.start:
            self.start(self.job(source))
            return
        with self.lock(source.id):
            try:
                run_steps(self.steps, self.job(source), ignore)
            except SupersededError:
                self.steps.versions.sweep(source.library, source.id)

    def rebuild_index(self, library: str) -> None:
        if self.start is None:
            self.steps.indexer.rebuild(library)
        elif source := next((each for each in self.sources.all(library) if each.version), None):
            self.rebuild(source)  # Its index step finds the index lost, and rebuilds all of it.

    def reindex(self, library: str, progress: Progress = ignore) -> int:
        """Rebuilds the index, then each source that is outdated or damaged, and counts the sources."""
        self.steps.indexer.rebuild(library, progress)
        ready = [source for source in self.sources.all(library) if source.version]
        failures = []
        for done, source in enumerate(ready):
            progress("Analysing", done / len(ready))
            try:
                if source.recipe < RECIPE or Results(self.steps.blobs, source.ref).damaged():
                    self.rebuild(source)
            except VidciteError as error:
                failures.append(VidciteError(f"{source.title!r} could not be rebuilt. {error}"))
        progress("Analysing", 1)
        if failures:
            raise failures[0]
        return len(ready)

    def analysis(self, ref: VersionRef) -> Analysis:
        """For a reader that found it missing or damaged. If too little remains, that source alone fails."""
        source, results = self._live(ref), Results(self.steps.blobs, ref)
        try:
            if results.transcript() is None:
                self.steps.transcript_again(source, self.job(source))
            analysis = self.steps.indexer.analyse(ref, results.evidence())
        except NotFoundError as error:
            reason = f"The stored text of {self._live(ref).title!r} is damaged. Run `vidcite check --repair`."
            logger.warning("%s", reason)
            _if_writable(partial(self.steps.versions.mark_damaged, ref, reason))
            raise DamagedError(reason) from error
        if source.recipe == RECIPE:  # Else its maps and index entries need the full rebuild that it is due for.
            _if_writable(partial(write_analysis, self.steps.blobs, analysis))
        self._live(ref)
        return analysis

    def transcript(self, source: SourceRecord) -> Transcript:
        """Made again if it is missing or damaged."""
        if transcript := Results(self.steps.blobs, source.ref).transcript():
            return transcript
        self.steps.transcript_again(self._live(source.ref), self.job(source))
        transcript = Results(self.steps.blobs, source.ref).transcript()
        self._live(source.ref)
        if transcript is None:
            raise DamagedError(f"The transcript of {source.title!r} is damaged. Run `vidcite check --repair`.")
        return transcript

    def _live(self, ref: VersionRef) -> SourceRecord:
        source = self.sources.find(ref.library, ref.source_id)
        if source is None or source.version != ref.version:
            if source is None:  # Nothing just written of it may stay.
                _if_writable(partial(self.steps.blobs.delete, [ref.analysis_key, ref.transcript_key]))
            raise NotFoundError("This is no longer stored: its source was removed or replaced.")
        return source


def _if_writable(write: Callable[[], None]) -> None:
    """Reading goes on in a library that is read-only or full."""
    with suppress(VidciteError):
        write()
