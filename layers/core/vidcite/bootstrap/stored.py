"""The choices that are kept in `settings.json`, beside the libraries. Environment variables win over them."""

import logging
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from vidcite.adapters.local.database import storage_errors
from vidcite.adapters.local.private_file import write_privately
from vidcite.bootstrap.settings import Settings
from vidcite.domain.choices import ModelChoice, SpeechChoice

logger = logging.getLogger(__name__)


class Stored(BaseModel):
    model: ModelChoice | None = None
    speech: SpeechChoice = SpeechChoice()
    offered: bool = False
    """The user has been told that a language model can be chosen."""

    def under(self, given: Settings) -> Settings:
        return given.model_copy(update=self.speech.model_dump(exclude_none=True, exclude=given.model_fields_set))


class SettingsFile:
    def __init__(self, home: Path) -> None:
        self._path = home / "settings.json"

    def stamp(self) -> tuple[int, ...]:
        """Changes when the file does."""
        try:
            found = self._path.stat()
        except OSError:
            return ()
        return found.st_ino, found.st_mtime_ns, found.st_size

    def read(self) -> Stored:
        try:
            return Stored.model_validate_json(self._path.read_text(encoding="utf-8-sig")) if self.stamp() else Stored()
        except (OSError, ValueError):  # The error would quote the key.
            logger.warning("%s can't be read, so it is ignored. Choose again with `vidcite model use`.", self._path)
            return Stored()

    def update(self, **parts: object) -> None:
        with storage_errors(self._path), FileLock(self._path.parent / "locks" / "settings.lock"):
            write_privately(self._path, self.read().model_copy(update=parts).model_dump_json(indent=2))
