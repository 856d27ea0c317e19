"""Has an answer written from moments: by Claude, or by quoting when there is no Claude or it fails."""

import logging
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from vidcite.answers.draft import Draft
from vidcite.answers.extractive import ExtractiveAnswerer
from vidcite.domain.answers import (
    EXTRACTIVE,
    NOT_IN_SOURCES,
    Answerer,
    Author,
    QueryResponse,
    RetrievedDoc,
    Support,
    Turn,
)
from vidcite.domain.citations import Citation
from vidcite.domain.errors import UnavailableError
from vidcite.domain.moments import Moment
from vidcite.retrieval.retriever import Retrieved

logger = logging.getLogger(__name__)

Step: TypeAlias = str | list[Citation] | QueryResponse
"""More text, more citations, and at last the whole answer. None has links yet."""


def write_answer(
    question: str, retrieved: Retrieved, history: Sequence[Turn], claude: Answerer | None, live: bool
) -> Iterator[Step]:
    """`live` means that each step is shown at once, so what Claude wrote before it failed has to stay."""
    draft, notice = Draft(), None
    if not retrieved.answerable:
        yield draft.remark(NOT_IN_SOURCES)
        yield _response(draft, retrieved, None)
        return
    if claude:
        try:
            draft.model = claude.model
            yield from _written(draft, claude, question, retrieved.in_order_of_time(), history)
            if not draft.text.strip():
                raise UnavailableError("Claude's reply was empty.")
        except UnavailableError as error:
            logger.info("Gave the extractive answer: %s", error)
            notice = f"{error} These are the sources' own words instead."
            draft = draft if live else Draft()
            draft.model = EXTRACTIVE
            yield draft.remark(f"{notice}\n\n")
    if notice or not claude:
        # All its text is known at once, so none of it waits for a link.
        known = len(draft.citations)
        steps = _written(draft, ExtractiveAnswerer(), question, retrieved.to_quote(), history)
        yield from (step for step in steps if isinstance(step, str))
        yield draft.citations[known:]
    yield _response(draft, retrieved, notice)


def _written(
    draft: Draft, answerer: Answerer, question: str, moments: Sequence[Moment], history: Sequence[Turn]
) -> Iterator[Step]:
    for part in answerer.answer(question, moments, history):
        if isinstance(part, Author):
            draft.model = part.model
        elif isinstance(part, Support):
            known = len(draft.citations)
            yield draft.support(part.pointers, moments)
            yield draft.citations[known:]
        else:
            yield draft.write(part)
    yield draft.finish()


def _response(draft: Draft, retrieved: Retrieved, notice: str | None) -> QueryResponse:
    best = sorted(retrieved.moments, key=lambda moment: -moment.relevance)[:3]
    return QueryResponse(
        answer=draft.text,
        citations=draft.citations,
        claims=[] if draft.declines else draft.claims,
        confidence=draft.confidence,
        processing_time_ms=0,
        used_fallback=draft.declines,
        model=draft.model,
        notice=notice,
        model_failed=notice is not None,
        citation_errors=draft.dropped_pointers,
        retrieved_docs_count=len(retrieved.moments),
        retrieved_docs_top3=[
            RetrievedDoc(title=each.source.title, source=str(each.source.id), score=round(each.relevance, 4))
            for each in best
        ],
    )
