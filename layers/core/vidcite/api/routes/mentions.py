"""Every mention of a word or phrase, and who speaks when."""

from uuid import UUID

from fastapi import APIRouter
from pydantic import BaseModel, Field

from vidcite.api.dependencies import MayAsk
from vidcite.domain.limits import MAX_MENTIONS_PAGE, MAX_QUESTION_CHARS
from vidcite.domain.mentions import MentionPage, Speaker
from vidcite.domain.sources import Scope

router = APIRouter(tags=["mentions"])


class MentionsRequest(Scope):
    query: str = Field(max_length=MAX_QUESTION_CHARS, description="A word or phrase. `blob*` also finds `blobs`.")
    limit: int = Field(default=50, ge=1, le=MAX_MENTIONS_PAGE)
    cursor: str | None = Field(default=None, description="The `next_cursor` of the page before.")


class Speakers(BaseModel):
    speakers: list[Speaker]


@router.post("/mentions")
def find_mentions(body: MentionsRequest, service: MayAsk) -> MentionPage:
    """Every sentence and slide that has these very words, whatever their case and accents."""
    return service.mentions.find(body.query, body, body.limit, body.cursor)


@router.get("/sources/{source_id}/speakers")
def get_speakers(service: MayAsk, source_id: UUID) -> Speakers:
    """Who speaks when. `PATCH` the source with `speakers` to rename or merge them."""
    return Speakers(speakers=service.mentions.speakers(source_id))
