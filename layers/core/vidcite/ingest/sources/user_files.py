"""Reading the files that a user names."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.evidence import Captions
from vidcite.domain.sources import FileRole
from vidcite.ingest.sources.discovery import printable
from vidcite.ingest.sources.identify import identify, read_given_captions
from vidcite.ports import Progress, ignore


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():
        raise InvalidInputError(f"{printable(path)} is not a regular file. Save its content to a file and add that.")
    try:
        file = path.open("rb")
    except OSError as error:
        raise InvalidInputError(f"{printable(path)} can't be read: {error.strerror}. Check the path.") from error
    with file:
        yield file


def read_captions_at(path: Path) -> Captions:
    with reading(path) as file:
        return read_given_captions(file, printable(path.name))


def check_usable(path: Path, role: FileRole) -> None:
    """Refuses bad input before anything is copied or sent."""
    if role == "captions":
        read_captions_at(path)
    else:
        with reading(path) as file:
            identify(file, printable(path.name))


def digest(path: Path, progress: Progress = ignore) -> str:
    sha256, size = hashlib.sha256(), path.stat().st_size
    with reading(path) as file:
        while block := file.read(2**22):
            sha256.update(block)
            progress("Reading the file", file.tell() / size)
    return sha256.hexdigest()
