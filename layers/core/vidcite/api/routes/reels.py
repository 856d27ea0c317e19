"""Citations as one video or one recording."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from vidcite.api.dependencies import MayAsk
from vidcite.domain.reels import CitedSpan, Reel, ReelKind

router = APIRouter(tags=["reels"])


class ReelRequest(BaseModel):
    citations: list[CitedSpan] = Field(description="Of an answer, a search or a list of mentions, in playing order.")
    kind: ReelKind | None = Field(default=None, description="By default video, if any of the sources has a picture.")


@router.post("/reels")
def plan_reel(service: MayAsk, request: ReelRequest) -> Reel:
    """A link to the cited spans as one MP4 or MP3, with captions and each source named."""
    return service.reels.plan(request.citations, request.kind)
