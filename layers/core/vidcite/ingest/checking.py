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
from vidcite.ingest.sources.files import File
from vidcite.ingest.versions import Versions, as_manifest
from vidcite.ports import Blobs, Index
from vidcite.records.sources import SourceRecords
from vidcite.records.spares import KINDS, MirroredCatalog
from vidcite.records.transcripts import load_edits

_ROUNDS = 3  # A restored source may need the index rebuilt, and after that its own results.

Sample = Callable[[UUID], bool]
_ProblemAndRepair = tuple[Problem, Callable[[], object] | None]


@dataclass(frozen=True)
class Checker:
    sources: SourceRecords
    blobs: Blobs
    index: Index
    versions: Versions
    rebuilder: Rebuilder
    spares: MirroredCatalog

    def check(
        self, library: str, *, repair: bool = False, scrub: bool = False, sample: Sample = lambda _: True
    ) -> CheckReport:
        """Only the sources in the `sample` have their blobs read. Nothing that can't be made again is deleted.

        A `scrub` reads every original through, as a disk may change it unnoticed. Else only one that was written again.
        """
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
        if repair:
            self.spares.complete(library)
        left = {problem.message for problem, _ in findings}
        for source in self.sources.all(library):
            damaged = list(self._damaged_originals(source, scrub)) if source.version and sample(source.id) else []
            if damaged and self.sources.find(library, source.id) == source:  # Else it changed while it was read.
                found |= {problem.message: problem for problem in damaged}
                left |= {problem.message for problem in damaged}
        return CheckReport(
            sources=sum(source.listed for source in self.sources.all(library)),
            problems=[
                problem.model_copy(update={"message": failures.get(text, text)} if text in left else {"repaired": True})
                for text, problem in found.items()
            ],
            outdated=len(self.rebuilder.outdated(library)),
        )

    def _findings(self, library: str, sample: Sample) -> Iterator[_ProblemAndRepair]:
        # First, as the sources' corrections are among them.
        for partition, bodies in self.spares.lost(library).items():
            message = f"The catalog is missing {len(bodies)} of the library's {KINDS[partition.partition('/')[2]]}."
            yield Problem(kind="unlisted", message=message), partial(self.spares.put, partition, bodies)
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
        for source in (each for each in self.sources.all(library) if each.is_pruned and each.id in entries):
            problem = _problem("leftover", source.id, f"{_name(source)} is in the trash, but still in the index.")
            yield problem, partial(self.versions.tidy, library, source.id)
        for source in ready.values():
            its_entries = None if indexed is None else entries.get(source.id, set())
            findings = list(self._of_source(source, its_entries, sample(source.id)))
            if findings and self.sources.find(library, source.id) == source:  # Else it changed while it was read.
                yield from findings

    def _of_source(self, source: SourceRecord, entries: set[str] | None, read: bool) -> Iterator[_ProblemAndRepair]:
        results, name = Results(self.blobs, source.ref), _name(source)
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
        manifest = read_manifest(self.blobs, source.library, source.id)
        if (manifest or source.recipe > FIRST_RECIPE) and manifest != as_manifest(source):
            write = partial(self.versions.write_manifest, source.library, source.id)
            yield _problem("manifest", source.id, f"The spare copy of the record of {name} is out of date."), write

    def _damaged_originals(self, source: SourceRecord, scrub: bool) -> Iterator[Problem]:
        ref, copied = source.ref, self.blobs.info(source.ref.facts_key)
        identity = None if source.file_digest else Results(self.blobs, ref).identity()
        digests = {
            source.original_key: identity.digest if identity else source.file_digest,
            ref.captions_key: source.captions_digest,
        }
        for key, size in ({source.original_key: None} | source.sizes).items():
            if key is None:
                continue
            blob = self.blobs.info(key)
            is_whole = blob is not None and size in (None, blob.size)
            if blob and is_whole and digests.get(key) and (scrub or (copied and blob.modified_at > copied.modified_at)):
                is_whole = self._digest(key) == digests[key]
            if not is_whole:
                what = "file" if key == source.original_key else "caption file"
                message = f"The {what} of {_name(source)} is missing or has changed. Put it back, or add it again."
                yield _problem("original", source.id, message)

    def _digest(self, key: str) -> str | None:
        with suppress(VidciteError, OSError):  # A bad sector is damage too.
            return File(key, partial(self.blobs.open, key)).digest
        return None

    def _orphan(self, library: str, source_id: UUID) -> _ProblemAndRepair:
        if source := recorded_in_blobs(self.blobs, library, source_id):
            message = f"{_name(source)} is stored, but is missing from the catalog."
            return _problem("unlisted", source_id, message), partial(self._restore, source)
        message = f"There are remains of source {source_id}, which is not in the library."
        return _problem("leftover", source_id, message), partial(self.versions.sweep, library, source_id)

    def _restore(self, source: SourceRecord) -> None:
        """Its own copy of its edits has those that an earlier release kept no spare of."""
        log = self.rebuilder.steps.edits
        known = {edit.id for edit in log.of(source.library, source.id)}
        own = load_edits(self.blobs, source.ref) if source.version else []
        log.put(source.library, [edit for edit in own if edit.id not in known])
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


def _name(source: SourceRecord) -> str:
    return f"{source.title!r} ({str(source.id)[:8]})"


def _problem(kind: ProblemKind, source_id: UUID, message: str) -> Problem:
    return Problem(kind=kind, source_id=source_id, message=message)


def _has_text(results: Results) -> bool:
    analysis = results.analysis()
    return analysis is None or any(chunk.text for chunk in analysis.chunks())
