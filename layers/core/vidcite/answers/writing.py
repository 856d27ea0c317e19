"""Has an answer written from moments: by a language model, or by quoting when there is none or it fails."""

import logging
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from vidcite.answers.citing import cite
from vidcite.answers.claim_check import ClaimChecker
from vidcite.answers.draft import Draft
from vidcite.answers.extractive import quoted
from vidcite.domain.answers import (
    EXTRACTIVE,
    Answerer,
    Author,
    QueryResponse,
    RetrievedDoc,
    Support,
    Verbatim,
    Writing,
)
from vidcite.domain.citations import Citation
from vidcite.domain.errors import UnavailableError
from vidcite.domain.evidence import Passage
from vidcite.domain.moments import Moment
from vidcite.retrieval.plan import Plan
from vidcite.retrieval.retriever import Retrieved

logger = logging.getLogger(__name__)

Step: TypeAlias = str | list[Citation] | QueryResponse
"""More text, more citations, and at last the whole answer. None has links yet."""


_NEAREST = 3
_WITHHELD = "Part of the service is not available, so this answer may be poorer than usual."


def shown(notice: str, public: bool) -> str:
    """A notice as an answer's text gives it. The cause may name paths and settings, which are not for the public."""
    return _WITHHELD if public else notice


def write_answer(
    plan: Plan,
    retrieved: Retrieved,
    writer: Answerer | None,
    live: bool,
    checker: ClaimChecker | None = None,
    public: bool = False,
) -> Iterator[Step]:
    """`live` means that each step is shown at once, so what the model wrote before it failed has to stay."""
    draft, failure = Draft(), None
    if writer and retrieved.on_the_subject:
        try:
            draft.model = writer.model
            moments = _in_order_of_time(retrieved.passages)
            yield from _written(draft, writer.answer(plan.question.text, moments, plan.history), moments, checker)
            if not draft.text.strip():
                raise UnavailableError("The model's reply was empty.")
            yield draft.settled(wait=True)
            if draft.unchecked:
                yield draft.remark(shown(draft.unchecked, public))
            yield _response(draft, retrieved, draft.unchecked)
            return
        except UnavailableError as error:
            logger.info("Gave the extractive answer: %s", error)
            failure = f"{error} These are the sources' own words instead."
            draft = draft if live else Draft()
            draft.model = EXTRACTIVE

    quotes = retrieved.quotes()
    if notice := " ".join(filter(None, (failure, quotes.notice))):
        yield draft.remark(shown(notice, public) + ("\n\n" if quotes.moments else ""))
    if quotes.moments:
        # All its text is known at once, so none of it waits for a link.
        for part in quoted(quotes.moments, titled=retrieved.looked_up):
            yield _added(draft, part, quotes.moments, None)
        yield draft.finish()
    else:
        notice = " ".join(filter(None, (notice, retrieved.advice)))
        yield draft.decline(retrieved.advice)
    yield draft.settled(wait=True)
    yield _response(draft, retrieved, notice or None).model_copy(update={"model_failed": bool(failure)})


def _in_order_of_time(moments: Sequence[Moment]) -> list[Moment]:
    """Source by source, the best source first."""
    sources = list(dict.fromkeys(moment.source.id for moment in moments))

    def place(moment: Moment) -> tuple[float, ...]:
        first = moment.pieces[0]
        start = (first.page, first.start_index) if isinstance(first, Passage) else (first.start_time,)
        return sources.index(moment.source.id), *start

    return sorted(moments, key=place)


def _written(
    draft: Draft, parts: Iterator[Writing], moments: Sequence[Moment], checker: ClaimChecker | None
) -> Iterator[Step]:
    for part in parts:
        yield _added(draft, part, moments, checker)
        if citations := draft.settled(wait=False):
            yield citations
    yield draft.finish()


def _added(draft: Draft, part: Writing, moments: Sequence[Moment], checker: ClaimChecker | None) -> str:
    if isinstance(part, Author):
        draft.model = part.model
        return ""
    if isinstance(part, Support):
        return draft.support(part.pointers, moments, checker)
    return draft.quote(part) if isinstance(part, Verbatim) else draft.write(part)


def _response(draft: Draft, retrieved: Retrieved, notice: str | None) -> QueryResponse:
    best = sorted(retrieved.passages, key=lambda moment: -moment.relevance)[:_NEAREST]
    return QueryResponse(
        answer=draft.text,
        citations=draft.citations,
        claims=[] if draft.declines else draft.claims,
        highlights=draft.highlights,
        nearest=[cite(each, each.key) for each in best if draft.declines and retrieved.on_the_subject],
        confidence=draft.confidence,
        processing_time_ms=0,
        used_fallback=draft.declines,
        model=draft.model,
        notice=notice,
        citation_errors=draft.dropped_pointers,
        retrieved_docs_count=len(retrieved.passages),
        retrieved_docs_top3=[
            RetrievedDoc(title=each.source.title, source=str(each.source.id), score=round(each.relevance, 4))
            for each in best
        ],
    )
