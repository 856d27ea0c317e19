"""Correcting what was transcribed, and taking it back."""

from uuid import UUID

from vidcite.domain.edits import Corrected, Edit, FindAndReplace, NewWording
from vidcite.domain.evidence import Sentence
from vidcite.ports import Progress
from vidcite.service.base import UseCases


class Corrections(UseCases):
    def preview(self, request: FindAndReplace) -> Corrected:
        return self._core.corrections.preview(self._library, request)

    def correct(self, request: FindAndReplace) -> Corrected:
        return self._core.corrections.correct(self._library, request)

    def reword(self, source_id: UUID, position: int, wording: NewWording) -> Sentence:
        """Gives the transcript's sentence at this position, counted from 0, another text."""
        return self._core.editing.reword(self._ready(source_id), position, wording)

    def tell_voices_apart(self, source_id: UUID, progress: Progress) -> list[str]:
        """Gives speakers to a recording that has none. There are no names if it has one voice."""
        return self._core.editing.tell_voices_apart(self._ready(source_id), progress)

    def all(self) -> list[Edit]:
        """Oldest first, with edited sentences and renamed speakers."""
        return self._core.edits.all(self._library)

    def undo(self, edit_id: UUID) -> None:
        self._core.editing.undo(self._library, edit_id)
