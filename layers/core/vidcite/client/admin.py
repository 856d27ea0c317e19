"""What a library's admins see."""

from collections.abc import Iterator
from uuid import UUID

from vidcite.client.connection import Requests
from vidcite.domain.conversations import Conversation
from vidcite.domain.reports import Report


class Admin(Requests):
    def conversations(self, after: UUID | None = None) -> Iterator[Conversation]:
        return self._server.pages("admin/conversations", "conversations", Conversation, cursor=after)

    def analytics(self, days: int) -> Report:
        return self._server.call("GET", "admin/analytics", Report, params={"days": days})
