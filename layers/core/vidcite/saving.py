"""Saving a download as a file."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vidcite.domain.errors import InvalidInputError


def save_blocks(blocks: Iterator[bytes], path: Path) -> None:
    """A failure leaves an earlier file whole."""
    unfinished = Path(f"{path}.part")
    try:
        with unfinished.open("wb") as file:
            file.writelines(blocks)
        unfinished.replace(path)
    except OSError as error:
        raise InvalidInputError(f"{path} can't be written: {error.strerror}. Choose another output.") from error
    finally:
        with suppress(OSError):
            unfinished.unlink()
