"""An archive that holds only the caller's sources, whatever a tool's arguments ask for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from uuid import UUID

from vidcite.domain.errors import NotFoundError
from vidcite.domain.excerpts import Excerpt, Passages, Stretch
from vidcite.domain.mentions import MentionPage
from vidcite.domain.sources import Scope, SourceRecord
from vidcite.records.sources import pick_by_name
from vidcite.tools.base import Archive


@dataclass(frozen=True)
class ScopedArchive:
    """`allowed` are the ready sources in `scope`. A model knows them by short ids: S1, S2 and so on."""

    archive: Archive
    scope: Scope
    allowed: Sequence[SourceRecord]

    @cached_property
    def short_ids(self) -> dict[UUID, str]:
        return {source.id: f"S{number}" for number, source in enumerate(self.allowed, 1)}

    def source_named(self, name: str) -> SourceRecord:
        short = name.strip("{} ").upper()
        found = next((source for source in self.allowed if self.short_ids[source.id] == short), None)
        return found or pick_by_name(list(self.allowed), name)

    def sources(self, scope: Scope) -> list[SourceRecord]:
        return [source for source in self.allowed if scope.admits(source)]

    def passages(self, query: str, scope: Scope, max_words: int) -> Passages:
        return self.archive.passages(query, self._narrowed(scope), max_words)

    def mentions(self, term: str, scope: Scope, limit: int, cursor: str | None) -> MentionPage:
        return self.archive.mentions(term, self._narrowed(scope), limit, cursor)

    def read(self, source_id: UUID, stretch: Stretch, max_words: int) -> Excerpt:
        return self.archive.read(self.source_named(str(source_id)).id, stretch, max_words)

    def picture(self, source_id: UUID, time: float | None, page: int | None) -> bytes:
        return self.archive.picture(self.source_named(str(source_id)).id, time, page)

    def _narrowed(self, asked: Scope) -> Scope:
        """The caller's scope, with whatever `asked` takes away from it."""
        if not (chosen := self.sources(asked)):
            raise NotFoundError("No source passes these filters.")
        own: Scope = self.scope
        narrower: dict[str, object] = {"speaker": own.speaker or asked.speaker}
        if asked.source_ids or asked.tags:
            narrower["source_ids"] = [source.id for source in chosen]
        if asked.recorded_from:
            narrower["recorded_from"] = max(asked.recorded_from, own.recorded_from or date.min)
        if asked.recorded_to:
            narrower["recorded_to"] = min(asked.recorded_to, own.recorded_to or date.max)
        return own.model_copy(update=narrower)
