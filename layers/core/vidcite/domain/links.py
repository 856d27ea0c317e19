"""What is fetched for a source that comes from a link, and what a library follows."""

from typing import Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict

from vidcite.domain.evidence import Chapter

DEFAULT_EPISODES = 5
PUBLISHED_CAPTIONS = "Publisher's transcript"
FEED_POLL_SECONDS = 15 * 60

FollowedKind = Literal["folder", "feed", "playlist"]


class Download(BaseModel):
    """A file to fetch in the first ingest step, with what its feed offers beside it."""

    model_config = ConfigDict(frozen=True)

    url: str
    public_only: bool
    """It was asked for by a server's caller."""
    transcript_urls: tuple[str, ...] = ()
    """The best first."""
    chapters_url: str | None = None
    chapters: tuple[Chapter, ...] = ()


class Followed(BaseModel):
    """A subscription as users see it. A feed's link is left out, since a private one holds a secret."""

    kind: FollowedKind
    title: str


class Subscription(BaseModel):
    """A folder, feed or playlist that was added, and that `sync` brings up to date."""

    kind: FollowedKind
    location: str
    title: str = ""
    tags: tuple[str, ...] | None = None
    link: bool = False
    public_only: bool = True
    seen: dict[str, str] = {}
    """The files or entries that need no adding, each with a stamp that changes when it does."""
    sources: dict[str, UUID] = {}
    """The source that each entry of a feed or playlist became."""
    mounts: set[str] = set()
    """The folders in a folder that were seen to be mount points."""
