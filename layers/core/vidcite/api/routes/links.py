"""Adding what a link lists, and keeping feeds and playlists up to date."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from vidcite.api.dependencies import MayWrite
from vidcite.domain.limits import MAX_ENTRIES, MAX_LINK_CHARS
from vidcite.domain.links import DEFAULT_EPISODES, Followed
from vidcite.domain.sources import Change, Details

router = APIRouter(tags=["sources"])


class NewLink(Details):
    url: str = Field(min_length=1, max_length=MAX_LINK_CHARS, description="A file, podcast feed, video or playlist.")
    episodes: int | None = Field(
        default=None,
        ge=1,
        le=MAX_ENTRIES,
        description=f"Default: a feed's latest {DEFAULT_EPISODES}; a whole playlist.",
    )


class SyncRequest(BaseModel):
    prune: bool = Field(default=False, description="Also remove the sources that are no longer listed.")


class Changes(BaseModel):
    changes: list[Change]


class Following(BaseModel):
    following: list[Followed]


@router.post("/links", status_code=202)
def add_link(service: MayWrite, new: NewLink) -> Changes:
    """Downloads run after the reply: each source's `stage` and `progress` tell of them."""
    return Changes(changes=[each.change() for each in service.links.start(new.url, new, new.episodes)])


@router.post("/sync", status_code=202)
def sync(service: MayWrite, request: SyncRequest | None = None) -> Changes:
    """Reads again the feeds and playlists that were added."""
    return Changes(changes=[each.change() for each in service.links.start_sync(prune=bool(request and request.prune))])


@router.get("/following")
def list_following(service: MayWrite) -> Following:
    return Following(following=service.links.followed())


@router.delete("/following")
def unfollow(service: MayWrite, name: Annotated[str, Query(description="Its title or link.")]) -> Following:
    """Its sources stay."""
    service.links.unfollow(name)
    return Following(following=service.links.followed())
