"""Correcting a server's transcripts."""

from uuid import UUID

from vidcite.client.connection import NO_READ_TIMEOUT, Requests
from vidcite.domain.edits import Corrected, Edit, FindAndReplace, NewWording
from vidcite.domain.evidence import Sentence
from vidcite.ports import Progress


class Corrections(Requests):
    def preview(self, request: FindAndReplace) -> Corrected:
        return self._server.call("POST", "corrections/preview", Corrected, json=request)

    def correct(self, request: FindAndReplace) -> Corrected:
        return self._server.call("POST", "corrections", Corrected, json=request, timeout=NO_READ_TIMEOUT)

    def reword(self, source_id: UUID, position: int, wording: NewWording) -> Sentence:
        return self._server.field(
            "PATCH", f"sources/{source_id}/sentences/{position}", "sentence", Sentence, json=wording
        )

    def tell_voices_apart(self, source_id: UUID, progress: Progress) -> list[str]:
        return self._server.field("POST", f"sources/{source_id}/voices", "speakers", list[str], timeout=NO_READ_TIMEOUT)

    def all(self) -> list[Edit]:
        return self._server.field("GET", "corrections", "corrections", list[Edit])

    def undo(self, edit_id: UUID) -> None:
        self._server.text("DELETE", f"corrections/{edit_id}", timeout=NO_READ_TIMEOUT)
