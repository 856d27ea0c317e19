"""Keeping the folders that were added up to date."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vidcite.domain.errors import NotFoundError
from vidcite.domain.links import Subscription
from vidcite.domain.sources import Details
from vidcite.ingest.sources.adding import Adding
from vidcite.ingest.sources.discovery import Candidate, Discovery, printable
from vidcite.ingest.sources.origins import origin_of, path_of
from vidcite.ingest.sources.requests import AddRequest, Outcome, Watch
from vidcite.records.subscriptions import Subscriptions

_UNPLUGGED = "The folder is missing or empty, as when a drive is unplugged. Its sources are kept."


@dataclass(frozen=True)
class Folders:
    adding: Adding
    subscriptions: Subscriptions

    def add(self, library: str, request: AddRequest, watch: Watch) -> Iterator[Outcome]:
        """Adds all that the request names, and follows the folders among it."""
        paths = [Path(each).expanduser() for each in request.inputs if "://" not in str(each)]
        scans = []
        for root in (path.resolve() for path in paths if path.is_dir()):
            followed = Subscription(
                kind="folder",
                location=printable(root),
                title=printable(root),
                tags=request.details.tags,
                link=request.link,
            )
            scans.append((followed, {printable(file.path): _stamp(file) for file in self._scan(followed)}))
        failed = set()
        for count, outcome in enumerate(self.adding.add(library, request, watch)):
            for followed, _ in scans if not count else ():  # Now, so that `sync` finishes a run that is interrupted.
                self.subscriptions.put(library, followed)
            if outcome.action == "failed":
                failed.add(outcome.name)
            yield outcome
        for followed, stamps in scans:
            followed.seen = {path: stamp for path, stamp in stamps.items() if Path(path).name not in failed}
            self.subscriptions.put(library, followed)

    def sync(self, library: str, watch: Watch, *, prune: bool, failed: set[tuple[str, str]]) -> Iterator[Outcome]:
        """`failed` has the path and stamp of each failure so far, which is neither tried nor reported again."""
        folders = [each for each in self.subscriptions.all(library) if each.kind == "folder"]
        for followed in folders:
            if _is_mounted(Path(followed.location), followed):
                failed.discard((followed.location, ""))
                yield from self._sync(library, followed, watch, failed)
            elif (followed.location, "") not in failed:
                failed.add((followed.location, ""))
                yield Outcome(followed.title, "skipped", error=NotFoundError(_UNPLUGGED))
        if prune:  # Last, so that a file which has only moved has been found again.
            yield from self._prune(library, folders)

    def _sync(
        self, library: str, followed: Subscription, watch: Watch, failed: set[tuple[str, str]]
    ) -> Iterator[Outcome]:
        """Reads only files whose size or time has changed, so a source that was removed stays out until then."""
        files = {(printable(file.path), _stamp(file)): file for file in self._scan(followed)}
        # A file that comes back after a move must be looked at again, though nothing about it has changed.
        if gone := followed.seen.keys() - {path for path, _ in files}:
            followed.seen = {path: stamp for path, stamp in followed.seen.items() if path not in gone}
            self.subscriptions.put(library, followed)
        due = {key: file for key, file in files.items() if key not in failed and key not in followed.seen.items()}
        if not due:
            return
        known = {source.origin for source in self.adding.sources.all(library) if source.version}
        current = "", ""

        def each_due(*, new: bool) -> Iterator[Candidate]:
            nonlocal current
            for key, file in due.items():
                if new == (origin_of(file.path) not in known):
                    current = key
                    yield file
                    if key not in failed:
                        followed.seen[key[0]] = key[1]

        try:
            for new in (True, False):  # The folder's tags are for new files: the others may have been retagged.
                request = AddRequest([], Details(tags=followed.tags if new else None), link=followed.link)
                for outcome in self.adding.add_files(library, each_due(new=new), request, watch):
                    if outcome.action == "failed":
                        failed.add(current)
                    yield outcome
        finally:
            self.subscriptions.put(library, followed)

    def _prune(self, library: str, folders: Sequence[Subscription]) -> Iterator[Outcome]:
        for source in list(self.adding.sources.all(library)):
            path = path_of(source)
            holders = [
                each for each in folders if source.origin == origin_of(path) and path.is_relative_to(each.location)
            ]
            if holders and all(_is_deleted(path, followed) for followed in holders):
                self.adding.steps.versions.remove(library, source.id)
                yield Outcome(source.title, "removed")

    def _scan(self, followed: Subscription) -> list[Candidate]:
        """Also notes which folders have a file system mounted on them."""
        root = Path(followed.location)
        files = Discovery(self.adding.steps.languages).candidates([root])
        folders = {folder for file in files for folder in file.path.parents if folder.is_relative_to(root)}
        followed.mounts |= {printable(folder) for folder in folders if folder.is_mount()}
        return files


def _stamp(file: Candidate) -> str:
    stamps = []
    for path in (file.path, *file.captions):
        with suppress(OSError):
            status = path.stat()
            stamps.append(f"{status.st_size}:{status.st_mtime_ns}")
    return " ".join(stamps)


def _is_mounted(folder: Path, followed: Subscription) -> bool:
    """A drive that is unplugged leaves no folder, or an empty mount point."""
    try:
        has_files = any(not each.name.startswith(".") for each in folder.iterdir())
    except OSError:
        return False
    return has_files and (printable(folder) not in followed.mounts or folder.is_mount())


def _is_deleted(path: Path, followed: Subscription) -> bool:
    """Only if the file system says so. A folder that can't be read, or a link to another drive, proves nothing."""
    root = Path(followed.location)
    drives = [root, *(folder for folder in path.parents if printable(folder) in followed.mounts)]
    if "\\x" in str(path):  # A name that is not UTF-8 is stored escaped, and would never be found.
        return False
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return all(_is_mounted(drive, followed) for drive in drives)
    except OSError:
        return False
    return False
