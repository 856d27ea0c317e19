"""Correcting transcripts."""

from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel

from vidcite.api.dependencies import MayWrite
from vidcite.api.routes.sources import Deleted
from vidcite.domain.edits import Corrected, Edit, FindAndReplace, NewWording
from vidcite.domain.evidence import Sentence
from vidcite.ports import ignore

router = APIRouter(tags=["corrections"])


class CorrectionList(BaseModel):
    corrections: list[Edit]


class Voices(BaseModel):
    speakers: list[str]


class Reworded(BaseModel):
    sentence: Sentence


@router.post("/corrections/preview")
def preview_correction(service: MayWrite, request: FindAndReplace) -> Corrected:
    """What the correction would change, and the near spellings that it would leave."""
    return service.corrections.preview(request)


@router.post("/corrections")
def correct(service: MayWrite, request: FindAndReplace) -> Corrected:
    """Replaces words in transcripts. Times and versions stay, so earlier citations still play."""
    return service.corrections.correct(request)


@router.get("/corrections")
def list_corrections(service: MayWrite) -> CorrectionList:
    """Oldest first, with edited sentences and renamed speakers."""
    return CorrectionList(corrections=service.corrections.all())


@router.delete("/corrections/{correction_id}")
def undo_correction(service: MayWrite, correction_id: UUID) -> Deleted:
    service.corrections.undo(correction_id)
    return Deleted(id=correction_id)


@router.patch("/sources/{source_id}/sentences/{position}")
def edit_sentence(service: MayWrite, source_id: UUID, position: int, wording: NewWording) -> Reworded:
    """`position` counts the transcript's sentences from 0."""
    return Reworded(sentence=service.corrections.reword(source_id, position, wording))


@router.post("/sources/{source_id}/voices")
def tell_voices_apart(service: MayWrite, source_id: UUID) -> Voices:
    """Gives speakers to a recording that has none, which takes minutes for a long one. One voice gives no speakers."""
    return Voices(speakers=service.corrections.tell_voices_apart(source_id, ignore))
