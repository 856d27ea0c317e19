"""Adding what a link leads to, and keeping a feed or playlist up to date."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol
from uuid import UUID

from vidcite.domain.errors import InvalidInputError, VidciteError
from vidcite.domain.limits import MAX_ENTRIES, MAX_FEED_SECONDS
from vidcite.domain.links import DEFAULT_EPISODES, Subscription
from vidcite.domain.sources import Action, Details, Source, SourceRecord
from vidcite.ingest.pipeline import run_steps
from vidcite.ingest.sources.links import Entry, LinkResolver
from vidcite.ingest.sources.outcomes import action_of, attempt
from vidcite.ingest.sources.requests import Outcome, Watch
from vidcite.ingest.steps import Steps
from vidcite.ingest.versions import Versions
from vidcite.ports import Runner
from vidcite.records.sources import SourceRecords
from vidcite.records.subscriptions import Subscriptions


class Processing(Protocol):
    """Who waits for an entry's job, and from which addresses it may fetch."""

    @property
    def public_only(self) -> bool: ...

    def process(self, entry: Entry) -> tuple[Action, SourceRecord]: ...


@dataclass(frozen=True)
class Attended:
    """For the computer's own user, who watches. A failure leaves the library as it was."""

    steps: Steps
    lock: Callable[[UUID], AbstractContextManager[object]]
    watch: Watch
    public_only: bool = False

    def process(self, entry: Entry) -> tuple[Action, SourceRecord]:
        with self.lock(entry.source_id):
            source = entry.begin(True)
            if source.pending is None:
                return "unchanged", source
            try:
                return action_of(source), run_steps(self.steps, source.pending, self.watch(entry.name))
            except Exception:
                self.steps.versions.abandon(source.pending)
                raise


@dataclass(frozen=True)
class Queued:
    """For a server's caller: jobs are started, and outlast the request."""

    runner: Runner
    public_only: bool
    started: float = field(default_factory=time.monotonic)

    def process(self, entry: Entry) -> tuple[Action, SourceRecord]:
        # A video's captions are fetched within the request, and a long playlist would outlast it.
        if time.monotonic() - self.started > 2 * MAX_FEED_SECONDS:
            raise VidciteError("This request ran out of time before it. Add the link again, or sync, to go on.")
        source = entry.begin(False)
        if source.pending and not source.error:
            self.runner.ingest(source.pending)
        return action_of(source), source


@dataclass(frozen=True)
class LinkAdding:
    resolver: LinkResolver
    sources: SourceRecords
    subscriptions: Subscriptions
    versions: Versions

    def add(
        self, library: str, url: str, details: Details, latest: int | None, processing: Processing
    ) -> Iterator[Outcome]:
        """Takes a feed's latest few episodes and a whole playlist, unless `latest` says how many."""
        try:
            if latest is not None and not 1 <= latest <= MAX_ENTRIES:
                raise InvalidInputError(f"The number of episodes must be from 1 to {MAX_ENTRIES}.")
            details.changes()  # Refuses a bad YouTube link while nothing has changed.
            listing = self.resolver.resolve(library, url, public_only=processing.public_only)
            wanted = listing.entries[: latest or (DEFAULT_EPISODES if listing.kind == "feed" else MAX_ENTRIES)]
            if len(wanted) > 1 and (details.title or details.youtube_url):
                raise InvalidInputError("A title or a YouTube page belongs to one source. Leave it out for a list.")
        except VidciteError as error:
            yield Outcome(url, "failed", error=error)
            return
        if listing.kind == "file":
            yield self._add_entry(wanted[0], details, processing)
            return
        followed = self.subscriptions.find(library, listing.url) or Subscription(
            kind=listing.kind, location=listing.url
        )
        followed.title, followed.public_only = listing.title, processing.public_only
        followed.tags = details.tags or followed.tags
        followed.seen = {each.key: each.stamp for each in listing.entries[len(wanted) :]} | followed.seen
        yield from self._add_entries(library, followed, wanted, details, processing)

    def sync(self, library: str, processing: Processing, *, prune: bool) -> Iterator[Outcome]:
        for followed in self.subscriptions.all(library):
            if followed.kind != "folder":
                yield from self._sync(library, followed, processing, prune=prune)

    def _sync(self, library: str, followed: Subscription, processing: Processing, *, prune: bool) -> Iterator[Outcome]:
        """Adds what is new, and updates what has changed. What was passed over or removed stays out."""
        try:
            public_only = followed.public_only or processing.public_only
            listing = self.resolver.resolve(library, followed.location, public_only=public_only)
            if listing.kind != followed.kind:
                raise InvalidInputError("Its link no longer leads to a feed. Check it in a browser.")
        except VidciteError as error:
            yield Outcome(followed.title, "failed", error=error)
            return

        has_failed = {source.id: bool(source.error) for source in self.sources.all(library)}

        def is_due(entry: Entry) -> bool:
            if entry.source_id in has_failed:
                return has_failed[entry.source_id] or followed.seen.get(entry.key) != entry.stamp
            return entry.key not in followed.seen

        due = list(filter(is_due, listing.entries))[:MAX_ENTRIES]
        yield from self._add_entries(library, followed, due, Details(tags=followed.tags), processing)
        if prune and listing.whole:
            yield from self._prune(library, followed, {entry.key for entry in listing.entries})

    def _add_entries(
        self, library: str, followed: Subscription, entries: Sequence[Entry], details: Details, processing: Processing
    ) -> Iterator[Outcome]:
        """Progress is stored after each, so that `sync` takes up one that failed or was never reached."""
        self.subscriptions.put(library, followed)
        for entry in entries:
            known = self.sources.find(library, entry.source_id)
            if known and known.version and not known.pending and followed.seen.get(entry.key) == entry.stamp:
                yield Outcome(entry.name, "unchanged", self.versions.update_details(known, details))
                continue
            outcome = self._add_entry(entry, Details() if known and known.version else details, processing)
            if outcome.source:
                followed.seen[entry.key] = entry.stamp
                if outcome.action == "added":  # A video that was there before is not this playlist's to prune.
                    followed.sources[entry.key] = entry.source_id
                self.subscriptions.put(library, followed)
            yield outcome

    def _add_entry(self, entry: Entry, details: Details, processing: Processing) -> Outcome:
        def work() -> tuple[Action, Source]:
            action, source = processing.process(entry)
            return action, self.versions.update_details(source, details)

        return attempt(entry.name, work)

    def _prune(self, library: str, followed: Subscription, listed: set[str]) -> Iterator[Outcome]:
        others = [each for each in self.subscriptions.all(library) if each.location != followed.location]
        for key in followed.sources.keys() - listed:
            source = self.sources.find(library, followed.sources.pop(key))
            followed.seen.pop(key, None)
            if source and not any(each.kind == "playlist" and key in each.seen for each in others):
                self.versions.remove(library, source.id)
                yield Outcome(source.title, "removed")
            self.subscriptions.put(library, followed)
