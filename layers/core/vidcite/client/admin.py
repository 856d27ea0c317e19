"""What a library's admins see."""

from collections.abc import Iterator
from uuid import UUID

from vidcite.client.connection import Requests
from vidcite.domain.conversations import Conversation, FlagFilter
from vidcite.domain.reports import Report


class Admin(Requests):
    def conversations(
        self, flag: FlagFilter | None = None, handled: bool | None = None, after: UUID | None = None
    ) -> Iterator[Conversation]:
        query = {"flag": flag, "handled": handled, "cursor": after}
        return self._server.pages("admin/conversations", "conversations", Conversation, **query)

    def mark_handled(self, conversation_id: UUID, handled: bool = True) -> Conversation:
        path = f"admin/conversations/{conversation_id}/handled"
        return self._server.call("POST", path, Conversation, json={"handled": handled})

    def analytics(self, days: int) -> Report:
        return self._server.call("GET", "admin/analytics", Report, params={"days": days})
