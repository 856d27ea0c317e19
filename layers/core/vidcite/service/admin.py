"""What a library's admins see: everybody's conversations, and how the answers fare."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cache, partial
from uuid import UUID

from vidcite.conversations.review import with_flags
from vidcite.domain.conversations import Conversation, FlagFilter
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.reports import KEPT_DAYS, Report
from vidcite.service.base import UseCases


class Admin(UseCases):
    def conversations(
        self, flag: FlagFilter | None = None, handled: bool | None = None, after: UUID | None = None
    ) -> Iterator[Conversation]:
        """Every key's, the last started first, each with why it needs a person."""
        key_names = self._key_names()
        for stored in self._core.conversations.all(self._library, after):
            if (stored.needs_human or not flag) and handled in (None, stored.handled_at is not None):
                conversation = self._for_review(stored, key_names)
                if flag in (None, "any", *conversation.flags):
                    yield conversation

    def mark_handled(self, conversation_id: UUID, handled: bool = True) -> Conversation:
        """It stays handled until it needs a person again."""
        handled_at = datetime.now(UTC) if handled else None
        changed = self._core.conversations.update(self._caller, conversation_id, handled_at=handled_at)
        return self._for_review(changed, self._key_names())

    def analytics(self, days: int) -> Report:
        """Sources go by their present titles."""
        if not 1 <= days <= KEPT_DAYS:
            raise InvalidInputError(f"A report can't cover {days} days. Ask for 1 to {KEPT_DAYS}.")
        report = self._core.analytics.report(self._library, days)
        find = cache(partial(self._core.sources.find, self._library))
        for cited in (*report.most_cited_sources, *report.most_cited_passages):
            if source := find(cited.source_id):
                cited.title = source.title
        return report

    def _key_names(self) -> dict[str, str | None]:
        return {key.id: key.name for key in self._core.keys.of(self._library)}

    def _for_review(self, conversation: Conversation, key_names: Mapping[str, str | None]) -> Conversation:
        if conversation.needs_human:
            messages = self._core.conversations.messages_of(self._library, conversation).after(None)
            conversation = with_flags(conversation, messages)
        return conversation.model_copy(update={"key_name": key_names.get(conversation.key_id)})
