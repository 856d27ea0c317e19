"""From the paths that a user names to the files to add, each with its captions and tags."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vidcite.domain.limits import MAX_TAGS
from vidcite.ingest.sources import names
from vidcite.ingest.sources.copies import copies_among


@dataclass(frozen=True)
class Candidate:
    path: Path
    captions: tuple[Path, ...] = ()
    """The caption files beside it, the one to use first."""
    tags: tuple[str, ...] = ()
    named: bool = True
    """False for a file that was only found in a folder."""

    @property
    def skippable(self) -> bool:
        """A folder's data files are seldom meant, so it is no failure if one is not a transcript."""
        return not self.named and names.extension(self.path.name) in {".json", ".jsonl", ".xml", ".csv", ".tsv"}


class Discovery:
    def __init__(self, languages: Sequence[str]) -> None:
        self._languages = languages
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def candidates(self, paths: Sequence[Path]) -> list[Candidate]:
        found: dict[Path, Candidate] = {}
        for path in map(_absolute, paths):
            for candidate in self._walk(path) if path.is_dir() else [self.candidate(path, (path.parent.name,))]:
                found.setdefault(candidate.path, candidate)
        taken = {captions for candidate in found.values() for captions in candidate.captions}
        folders: dict[Path, list[str]] = defaultdict(list)
        for path in found:
            if path.name in self._namesakes(path):
                folders[path.parent].append(path.name)
        taken |= {at / name for at, files in folders.items() for name in copies_among(files, partial(_read, at))}
        return [candidate for path, candidate in found.items() if path not in taken]

    def candidate(self, path: Path, tags: Sequence[str] = (), *, named: bool = True) -> Candidate:
        read = partial(_read, path.parent)
        captions = names.captions_of(path.name, self._namesakes(path), self._languages, read) if path.exists() else []
        tags = tuple(printable(tag) for tag in tags if tag)[:MAX_TAGS]
        return Candidate(path, tuple(path.parent / name for name in captions), tags, named)

    def recordings_of(self, captions: Path) -> list[Candidate]:
        """The recordings beside a caption file that it belongs to."""
        beside = [
            captions.parent / name for name in self._namesakes(captions) if names.may_caption(captions.name, name)
        ]
        return [candidate for candidate in map(self.candidate, beside) if captions in candidate.captions]

    def _namesakes(self, path: Path) -> list[str]:
        """The files beside `path` that may belong with it."""
        if path.parent not in self._listings:
            listing = self._listings[path.parent] = defaultdict(list)
            for name in next(os.walk(path.parent), ("", [], []))[2]:
                if os.access(path.parent / name, os.R_OK) and (path.parent / name).is_file():
                    listing[names.family(name)].append(name)
        return self._listings[path.parent][names.family(path.name)]

    def _walk(self, root: Path) -> Iterator[Candidate]:
        for folder, folders, files in os.walk(root):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__MACOSX")
            tags = Path(folder).relative_to(root.parent).parts
            for name in sorted(files):
                if not name.startswith((".", "~$")) and names.extension(name) in names.SOURCES:
                    yield self.candidate(Path(folder) / name, tags, named=False)


def printable(name: str | Path) -> str:
    """A file's name as text, also when its bytes are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _read(folder: Path, name: str, most: int) -> bytes:
    with (folder / name).open("rb") as file:
        return file.read(most)


def _absolute(path: Path) -> Path:
    """Resolves the folder but not the file, so that a symbolic link keeps its name and its neighbours."""
    path = path.expanduser()
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
