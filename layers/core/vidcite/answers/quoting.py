"""The answer without a language model: the sources' own sentences, a list of mentions, or notes."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidcite.answers.draft import Draft
from vidcite.answers.extractive import quoted
from vidcite.answers.listing import list_mentions
from vidcite.answers.loop import FromNotes
from vidcite.answers.sanitize import Sanitizer
from vidcite.domain.answers import Inquiry, QueryResponse, Support, Verbatim
from vidcite.domain.moments import Moment
from vidcite.retrieval.retriever import Retriever
from vidcite.retrieval.selection import Selection, Selector


@dataclass(frozen=True)
class Quoter:
    retriever: Retriever
    selector: Selector
    from_notes: FromNotes

    def answer(self, inquiry: Inquiry, draft: Draft) -> QueryResponse:
        """The draft may hold a notice already, and what a model wrote before it failed."""
        chosen = self.selector.select(inquiry.library, inquiry.question, inquiry.within, inquiry.scope.speaker)
        return self._answer(inquiry, chosen, draft)

    def _answer(self, inquiry: Inquiry, chosen: Selection, draft: Draft) -> QueryResponse:
        library, plan = inquiry.library, chosen.plan(inquiry.history)
        if chosen.phrase and chosen.mentions:
            return _remarked(list_mentions(chosen.phrase, chosen.mentions, self.selector.finder, draft), chosen, draft)
        if plan.notes and chosen.speakers is None:
            sources = self.retriever.sources_called(library, plan, plan.notes.of, chosen.within)
            if sources:
                return _remarked(self.from_notes(sources, plan.notes.sections, draft), chosen, draft)
        retrieved = chosen.kept(self.retriever.retrieve(library, plan, chosen.within))
        quotes = retrieved.quotes()
        if chosen.wider and not quotes.moments:
            return self._answer(inquiry, chosen.wider, draft)
        if quotes.notice:
            draft.notify(quotes.notice)
        if quotes.moments:
            quote_all(quotes.moments, draft, titled=retrieved.looked_up)
        else:
            draft.decline(retrieved.advice)
        nearest = retrieved.passages if retrieved.on_the_subject and not quotes.moments else ()
        return _remarked(draft.response(retrieved.passages, nearest), chosen, draft)


def quote_all(moments: Sequence[Moment], draft: Draft, titled: bool) -> None:
    if draft.text:
        draft.remark("")
    for part in quoted(moments, titled):
        if isinstance(part, Support):
            draft.support(part.pointers, moments)
        elif isinstance(part, Verbatim):
            draft.quote(part)
    draft.finish()


def _remarked(response: QueryResponse, chosen: Selection, draft: Draft) -> QueryResponse:
    """The remark follows the answer, so that a refusal still opens with its fixed words."""
    if chosen.remark:
        draft.remark(Sanitizer().quote(chosen.remark))
    return response.model_copy(update={"answer": draft.text})
