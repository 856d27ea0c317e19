"""The use cases that the tools call, on this computer or over HTTP."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import UUID

from vidcite.domain.excerpts import Excerpt, Passages, Stretch
from vidcite.domain.mentions import MentionPage
from vidcite.domain.sources import Scope, Source

if TYPE_CHECKING:
    from vidcite.service.library import Service


@dataclass(frozen=True)
class ServiceArchive:
    service: Service

    def source_named(self, name: str) -> Source:
        return self.service.sources.named(name)

    def sources(self, scope: Scope) -> Iterable[Source]:
        return self.service.sources.all(scope)

    def passages(self, query: str, scope: Scope, max_words: int) -> Passages:
        return self.service.excerpts.search(query, scope, max_words)

    def read(self, source_id: UUID, stretch: Stretch, max_words: int) -> Excerpt:
        return self.service.excerpts.read(source_id, stretch, max_words)

    def mentions(self, term: str, scope: Scope, limit: int, cursor: str | None) -> MentionPage:
        return self.service.mentions.find(term, scope, limit, cursor)

    def picture(self, source_id: UUID, time: float | None, page: int | None) -> bytes:
        return self.service.excerpts.picture(source_id, time, page)
