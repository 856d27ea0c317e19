"""A check of a library, in the manner of fsck: it compares the catalog, the blobs and the index, and can repair."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from vidcite.domain.blob_keys import CLIPS, SOURCES
from vidcite.domain.checks import CheckReport, Problem, ProblemKind
from vidcite.domain.errors import DamagedIndexError, VidciteError
from vidcite.domain.recipe import FIRST_RECIPE
from vidcite.domain.sources import SourceRecord, SourceStatus
from vidcite.ingest.due_edits import DueEdits
from vidcite.ingest.rebuilding import Rebuilder
from vidcite.ingest.restoring import read_manifest, recorded_in_blobs
from vidcite.ingest.results import Results
from vidcite.ingest.versions import Versions, as_manifest
from vidcite.ports import Blobs, Index
from vidcite.records.sources import SourceRecords
from vidcite.records.transcripts import load_edits

_ROUNDS = 3  # A restored source may need the index rebuilt, and after that its own results.

Sample = Callable[[UUID], bool]
_Finding = tuple[Problem, Callable[[], object] | None]


@dataclass(frozen=True)
class Checker:
    sources: SourceRecords
    blobs: Blobs
    index: Index
    versions: Versions
    rebuilder: Rebuilder

    def check(self, library: str, *, repair: bool = False, sample: Sample = lambda _: True) -> CheckReport:
        """Only the sources in the `sample` have their blobs read. Nothing that can't be made again is deleted."""
        found: dict[str, Problem] = {}
        failures: dict[str, str] = {}
        for _ in range(_ROUNDS + 1):
            findings = list(self._findings(library, sample))
            fresh = [(problem, mend) for problem, mend in findings if problem.message not in found]
            found |= {problem.message: problem for problem, _ in fresh}
            if not (repair and fresh):
                break
            for problem, mend in fresh:
                try:
                    if mend:
                        mend()
                except VidciteError as error:
                    failures[problem.message] = f"{problem.message} It could not be repaired: {error}"
        left = {problem.message for problem, _ in findings}
        return CheckReport(
            sources=sum(source.listed for source in self.sources.all(library)),
            problems=[
                problem.model_copy(update={"message": failures.get(text, text)} if text in left else {"repaired": True})
                for text, problem in found.items()
            ],
            outdated=len(self.rebuilder.outdated(library)),
        )

    def _findings(self, library: str, sample: Sample) -> Iterator[_Finding]:
        # Records are written before blobs and deleted before them, so reading them last sees no false orphan.
        ready = {source.id: source for source in self.sources.all(library) if source.version}
        stored, indexed = self._stored_ids(library), self._indexed(library)
        if indexed is None and ready:
            rebuild = partial(self.rebuilder.rebuild_index, library)
            yield Problem(kind="index", message="The search index is missing or damaged."), rebuild
        entries: dict[UUID, set[str]] = {}
        for source_id, version in indexed or ():
            entries.setdefault(source_id, set()).add(version)
        orphans = [i for i in sorted((stored | entries.keys()) - ready.keys()) if not self.sources.find(library, i)]
        removed = {removal.source_id for removal in self.versions.unfinished_removals(library)}
        for source_id in sorted(removed):
            problem = _problem("removal", source_id, f"The removal of source {source_id} was interrupted.")
            yield problem, partial(self.versions.finish_removals, library)
        yield from (self._orphan(library, source_id) for source_id in orphans if source_id not in removed)
        for source in ready.values():
            its_entries = None if indexed is None else entries.get(source.id, set())
            findings = list(self._of_source(source, its_entries, sample(source.id)))
            if findings and self.sources.find(library, source.id) == source:  # Else it changed while it was read.
                yield from findings

    def _of_source(self, source: SourceRecord, entries: set[str] | None, read: bool) -> Iterator[_Finding]:
        results, name = Results(self.blobs, source.ref), f"{source.title!r} ({str(source.id)[:8]})"
        rebuild = partial(self.rebuilder.rebuild, source)
        damaged = results.damaged() if read else []
        if damaged or source.status is SourceStatus.FAILED:
            what = " and ".join(damaged) or "stored text"
            yield _problem("result", source.id, f"The {what} of {name} can't be read."), rebuild
        elif entries is not None and source.version not in entries and _has_text(results):
            yield _problem("index", source.id, f"{name} is missing from the search index."), rebuild
        elif source.version in source.next_edits or (
            read and DueEdits(self.rebuilder.steps.edits, self.blobs).are_missing(source)
        ):
            yield _problem("result", source.id, f"The corrections of {name} are not up to date."), rebuild
        unused = (entries or set()) - {source.version, source.pending.version if source.pending else None}
        if unused or (read and self.versions.leftovers(source.library, source.id)):
            sweep = partial(self.versions.sweep, source.library, source.id)
            yield _problem("leftover", source.id, f"{name} has remains of a version that is no longer used."), sweep
        if not read:
            return
        for key, size in ({source.original_key: None} | source.sizes).items():
            if key and not ((blob := self.blobs.info(key)) and size in (None, blob.size)):
                what = "file" if key == source.original_key else "caption file"
                remedy = "Put it back, or add it again."
                yield _problem("original", source.id, f"The {what} of {name} is missing or has changed. {remedy}"), None
        manifest = read_manifest(self.blobs, source.library, source.id)
        if (manifest or source.recipe > FIRST_RECIPE) and manifest != as_manifest(source):
            write = partial(self.versions.write_manifest, source.library, source.id)
            yield _problem("manifest", source.id, f"The spare copy of the record of {name} is out of date."), write

    def _orphan(self, library: str, source_id: UUID) -> _Finding:
        if source := recorded_in_blobs(self.blobs, library, source_id):
            message = f"{source.title!r} ({str(source_id)[:8]}) is stored, but is missing from the catalog."
            return _problem("unlisted", source_id, message), partial(self._restore, source)
        message = f"There are remains of source {source_id}, which is not in the library."
        return _problem("leftover", source_id, message), partial(self.versions.sweep, library, source_id)

    def _restore(self, source: SourceRecord) -> None:
        """Its edits were lost with its record, and its own copy of them goes back in the log."""
        self.rebuilder.steps.edits.put(source.library, load_edits(self.blobs, source.ref))
        self.versions.restore(source)

    def _stored_ids(self, library: str) -> set[UUID]:
        keys = (blob.key for top in (SOURCES, CLIPS) for blob in self.blobs.list(f"{top}{library}/"))
        ids = set()
        for folder in {key.split("/")[2] for key in keys}:
            with suppress(ValueError):  # Such as a file manager's own files.
                ids.add(UUID(folder))
        return ids

    def _indexed(self, library: str) -> list[tuple[UUID, str]] | None:
        with suppress(DamagedIndexError):
            if self.index.model(library):
                return list(self.index.versions(library))
        return None


def _problem(kind: ProblemKind, source_id: UUID, message: str) -> Problem:
    return Problem(kind=kind, source_id=source_id, message=message)


def _has_text(results: Results) -> bool:
    analysis = results.analysis()
    return analysis is None or any(chunk.text for chunk in analysis.chunks())
