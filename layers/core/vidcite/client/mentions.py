"""Every mention of a word or phrase, and who speaks when."""

from uuid import UUID

from vidcite.client.connection import Requests
from vidcite.domain.limits import MAX_MENTIONS_PAGE
from vidcite.domain.mentions import MentionPage, Speaker
from vidcite.domain.sources import Scope


class Mentions(Requests):
    def find(self, term: str, scope: Scope, limit: int = MAX_MENTIONS_PAGE, cursor: str | None = None) -> MentionPage:
        request = {"query": term, "limit": limit, "cursor": cursor, **scope.model_dump(mode="json")}
        return self._server.call("POST", "mentions", MentionPage, json=request)

    def speakers(self, source_id: UUID) -> list[Speaker]:
        return self._server.field("GET", f"sources/{source_id}/speakers", "speakers", list[Speaker])
