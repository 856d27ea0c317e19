"""Going on without the text in pictures when it can't be read: a source's speech and print are still worth having."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidcite.domain.errors import TransientError, UnavailableError
from vidcite.ports import PictureReader, TextLine


@dataclass
class OptionalReader:
    """Finds no text from the reader's first failure on, and keeps the `notice` that says so.

    While `will_retry`, a failure that may pass is raised instead.
    """

    reader: PictureReader
    will_retry: bool
    notice: str | None = None

    def read(self, picture: bytes, *, page: bool = False) -> Sequence[TextLine]:
        try:
            return () if self.notice else self.reader.read(picture, page=page)
        except UnavailableError as error:
            if self.will_retry and isinstance(error, TransientError):
                raise
            self.notice = (
                f"The text in its pictures wasn't read. {error} To read it, remove the source and add it again."
            )
            return ()
