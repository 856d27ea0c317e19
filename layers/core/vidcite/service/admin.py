"""What a library's admins see: everybody's conversations, and how the answers fare."""

from collections.abc import Iterator
from uuid import UUID

from vidcite.domain.conversations import Conversation
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.reports import KEPT_DAYS, Report
from vidcite.service.base import UseCases


class Admin(UseCases):
    def conversations(self, after: UUID | None = None) -> Iterator[Conversation]:
        return self._core.conversations.all(self._library, after)

    def analytics(self, days: int) -> Report:
        if not 1 <= days <= KEPT_DAYS:
            raise InvalidInputError(f"A report can't cover {days} days. Ask for 1 to {KEPT_DAYS}.")
        return self._core.analytics.report(self._library, days)
