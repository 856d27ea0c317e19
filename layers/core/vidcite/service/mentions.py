"""Every mention of a word or phrase, and who speaks when."""

from uuid import UUID

from vidcite.domain.errors import InvalidInputError
from vidcite.domain.limits import MAX_MENTIONS_PAGE
from vidcite.domain.mentions import MentionCount, MentionPage, Speaker
from vidcite.domain.questions import check_question
from vidcite.domain.sources import Scope
from vidcite.service.base import UseCases


class Mentions(UseCases):
    def find(self, term: str, scope: Scope, limit: int = MAX_MENTIONS_PAGE, cursor: str | None = None) -> MentionPage:
        """`cursor` is the `next_cursor` of the page before."""
        from vidcite.answers.citing import cite
        from vidcite.text.phrases import Phrase

        if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 12):
            raise InvalidInputError("The cursor is not one that a page gave. Leave it out to start again.")
        phrase, finder = Phrase(term.strip() and check_question(term)), self._core.mention_finder
        found = finder.find(phrase, self._core.sources.chosen(self._library, scope), scope.speaker)
        counts = [MentionCount(source_id=f.source.id, title=f.source.title, count=len(f.pieces)) for f in found]
        first, total = int(cursor or 0), sum(each.count for each in counts)
        citations = [cite(moment, moment.key) for moment in finder.page(found, first, first + limit)]
        return MentionPage(
            total=total,
            sources=counts,
            citations=self._core.linker.attach(self._library, citations, self._base_url),
            next_cursor=str(first + limit) if first + limit < total else None,
        )

    def speakers(self, source_id: UUID) -> list[Speaker]:
        """In the order in which they first speak. Empty where no speaker is named."""
        from vidcite.retrieval.speakers import who_speaks_when

        return who_speaks_when(self._core.analyses.load(self._ready(source_id).ref).evidence.sentences)
