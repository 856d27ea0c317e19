"""For a reader who writes the answer: whole passages, a stretch of a source, a picture, and a check of each quote."""

from uuid import UUID

from vidcite.client.connection import Requests
from vidcite.domain.excerpts import READ_WORDS, SEARCH_WORDS, CheckedQuote, Excerpt, Passages, Stretch
from vidcite.domain.sources import Scope


class Excerpts(Requests):
    def search(self, query: str, scope: Scope, max_words: int = SEARCH_WORDS) -> Passages:
        request = {"query": query, "max_words": max_words, **scope.model_dump(mode="json")}
        return self._server.call("POST", "passages", Passages, json=request)

    def read(self, source_id: UUID, stretch: Stretch, max_words: int = READ_WORDS) -> Excerpt:
        query = {"max_words": max_words, **stretch.model_dump()}
        return self._server.call("GET", f"sources/{source_id}/excerpt", Excerpt, params=query)

    def picture(self, source_id: UUID, time: float | None, page: int | None) -> bytes:
        return self._server.data("GET", f"sources/{source_id}/picture", params={"time": time, "page": page})

    def cite(self, quote: str, source_id: UUID | None = None, near: float | None = None) -> CheckedQuote:
        request = {"quote": quote, "source_id": source_id, "near": near}
        return self._server.call("POST", "citations", CheckedQuote, json=request)
