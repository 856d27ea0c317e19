"""Links that a server fetches in the background, and keeping folders, feeds and playlists up to date."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from vidcite.domain.errors import NotFoundError
from vidcite.domain.links import Followed
from vidcite.domain.sources import Details, Source
from vidcite.domain.youtube import is_video_link
from vidcite.ingest.sources.requests import Outcome, Watch
from vidcite.service.base import UseCases

if TYPE_CHECKING:
    from vidcite.ingest.sources.link_adding import Queued


class Links(UseCases):
    def start(self, url: str, details: Details, episodes: int | None = None) -> list[Outcome]:
        """Begins a source for the link, or for each episode or video that it lists. Raises if none could be begun."""
        if is_video_link(url):
            source = self._view(self._core.intake.add_link(self._library, url, details))
            return [Outcome(url, "unchanged" if not source.stage else "updated" if source.version else "added", source)]
        outcomes = list(
            map(self._with_links, self._core.links.add(self._library, url, details, episodes, self._queued()))
        )
        if outcomes[0].error and not any(each.source for each in outcomes):
            raise outcomes[0].error
        return outcomes

    def start_first(self, url: str, details: Details) -> Source:
        """As `start`, for a caller that expects one source: a feed's latest, or a playlist's first."""
        return next(each.source for each in self.start(url, details) if each.source)

    def start_sync(self, *, prune: bool) -> list[Outcome]:
        """Feeds and playlists only: a server's folders are not its callers' to read."""
        return list(map(self._with_links, self._core.links.sync(self._library, self._queued(), prune=prune)))

    def sync(self, watch: Watch, *, prune: bool = False, forever: bool = False) -> Iterator[Outcome]:
        """Waits for each source. Only `prune` removes any."""
        syncing = self._local.syncing
        outcomes = (syncing.keep_syncing if forever else syncing.sync)(self._library, watch, prune=prune)
        return map(self._with_links, outcomes)

    def followed(self) -> list[Followed]:
        return [Followed(kind=each.kind, title=each.title) for each in self._core.subscriptions.all(self._library)]

    def unfollow(self, name: str) -> None:
        """`name` is a title, link or path. Its sources stay."""
        subscriptions = self._core.subscriptions
        names = {name} if self._request_url else {name, str(Path(name).expanduser().resolve())}
        found = [each for each in subscriptions.all(self._library) if names & {each.title, each.location}]
        if not found:
            raise NotFoundError(f"The library doesn't follow {name[:200]!r}. See `vidcite following` for the titles.")
        for each in found:
            subscriptions.delete(self._library, each.location)

    def _queued(self) -> "Queued":
        from vidcite.ingest.sources.link_adding import Queued

        return Queued(self._core.runner, public_only=not self._core.settings.fetch_private_addresses)
