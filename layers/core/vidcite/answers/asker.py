"""Asking: from a question to a stream of text and citations, through the cache, search and an answerer."""

import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from vidcite.answers.cache import AnswerCache
from vidcite.answers.citing import cite_moment
from vidcite.answers.claim_check import ClaimChecker
from vidcite.answers.listing import list_mentions, with_remark
from vidcite.answers.writing import Step, write_answer
from vidcite.domain.answers import (
    EXTRACTIVE,
    Answerer,
    AnswerEvent,
    CitationEvent,
    QueryResponse,
    StreamEvent,
    TextEvent,
    Turn,
)
from vidcite.domain.citations import Citation
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.limits import MAX_RESULTS
from vidcite.domain.moments import Moment
from vidcite.domain.notes import Section
from vidcite.domain.questions import check_question
from vidcite.domain.sources import Scope, SourceRecord
from vidcite.playback.links import Linker
from vidcite.ports import Metric, ignore
from vidcite.records.sources import SourceRecords
from vidcite.retrieval.plan import make_plan
from vidcite.retrieval.retriever import Retrieved, Retriever
from vidcite.retrieval.selection import Selection, Selector
from vidcite.retrieval.shortlist import Within

FromNotes = Callable[[Sequence[SourceRecord], Sequence[Section], bool], Iterator[Step]]
"""Answers with these sections of these sources' notes, for the public or not."""


class Asker:
    def __init__(
        self,
        retriever: Retriever,
        selector: Selector,
        sources: SourceRecords,
        cache: AnswerCache,
        linker: Linker,
        writer: Answerer | None = None,
        metric: Metric = ignore,
        from_notes: FromNotes | None = None,
        checker: ClaimChecker | None = None,
    ) -> None:
        self._retriever = retriever
        self._selector = selector
        self._sources = sources
        self._cache = cache
        self._linker = linker
        self._writer = writer
        self._metric = metric
        self._from_notes = from_notes
        self._checker = checker
        self.model = writer.model if writer else EXTRACTIVE

    def search(self, library: str, query: str, scope: Scope, limit: int, base_url: str) -> list[Citation]:
        """The moments that match, best first. It never declines."""
        if not 1 <= limit <= MAX_RESULTS:
            raise InvalidInputError(f"A search can't give {limit} results. Ask for 1 to {MAX_RESULTS}.")
        query, within = check_question(query), self._sources.within(library, scope)
        chosen = self._selector.by_speaker(library, query, within, scope.speaker)
        moments = self._retriever.search(library, query, chosen.within, limit, chosen.speakers)
        return self._linker.attach(library, [cite_moment(moment) for moment in moments], base_url)

    def stream(
        self,
        library: str,
        question: str,
        scope: Scope,
        base_url: str,
        history: Sequence[Turn] = (),
        public: bool = False,
    ) -> Iterator[StreamEvent]:
        """Bad input raises here and now. The work is done as the events are read.

        A `public` answer tells the cause of a failure in its `notice` alone, and not in its text.
        """
        question, within = check_question(question), self._sources.within(library, scope)
        return self._events(
            library, self._steps(library, question, within, scope.speaker, history, live=True, public=public), base_url
        )

    def ask(self, library: str, question: str, scope: Scope, base_url: str) -> QueryResponse:
        question, within = check_question(question), self._sources.within(library, scope)
        return self._response(library, self._steps(library, question, within, scope.speaker, (), live=False), base_url)

    def answer_from(self, library: str, question: str, moments: Sequence[Moment], base_url: str) -> QueryResponse:
        """An answer from all of these moments, with no search."""
        steps = write_answer(make_plan(question), Retrieved.whole(moments), self._writer, False, self._checker)
        return self._response(library, steps, base_url)

    def _steps(
        self,
        library: str,
        question: str,
        within: Within,
        speaker: str | None,
        history: Sequence[Turn],
        live: bool,
        public: bool = False,
    ) -> Iterator[Step]:
        today = f"{datetime.now(UTC):%F}"  # It decides what "yesterday" means.
        checker = self._checker.name if self._writer and self._checker else None
        key = None if history else self._cache.key(library, question, within, self.model, checker, speaker, today)
        if key and (kept := self._cache.get(library, key)):
            yield from (kept.answer, kept.citations, kept.model_copy(update={"cached": True}))
            return
        chosen = self._selector.select(library, question, within, speaker)
        for step in self._answer(library, chosen, history, live, public):
            if key and isinstance(step, QueryResponse) and not (step.notice or step.citation_errors):
                self._cache.put(library, key, step)
            yield step

    def _answer(
        self, library: str, chosen: Selection, history: Sequence[Turn], live: bool, public: bool
    ) -> Iterator[Step]:
        if chosen.phrase and chosen.mentions:
            return with_remark(list_mentions(chosen.phrase, chosen.mentions, self._selector.finder), chosen.remark)
        plan = chosen.plan(history)
        if plan.notes and self._from_notes and chosen.speakers is None:
            sources = self._retriever.sources_called(library, plan, plan.notes.of, chosen.within)
            if sources:
                return with_remark(self._from_notes(sources, plan.notes.sections, public), chosen.remark)
        retrieved = chosen.kept(self._retriever.retrieve(library, plan, chosen.within))
        if chosen.wider and not retrieved.quotes().moments:
            return self._answer(library, chosen.wider, history, live, public)
        return with_remark(write_answer(plan, retrieved, self._writer, live, self._checker, public), chosen.remark)

    def _events(self, library: str, steps: Iterator[Step], base_url: str) -> Iterator[StreamEvent]:
        """Links are made only after the text before them has gone out."""
        started = time.perf_counter()
        linked: list[Citation] = []
        for step in steps:
            if isinstance(step, QueryResponse):
                yield AnswerEvent(self._completed(library, step, linked, base_url, started))
            elif isinstance(step, str):
                if step:
                    yield TextEvent(step)
            elif step:
                for citation in self._linker.attach(library, step, base_url):
                    linked.append(citation)
                    yield CitationEvent(len(linked), citation)

    def _response(self, library: str, steps: Iterator[Step], base_url: str) -> QueryResponse:
        started = time.perf_counter()
        *_, response = steps
        assert isinstance(response, QueryResponse)
        return self._completed(
            library, response, self._linker.attach(library, response.citations, base_url), base_url, started
        )

    def _completed(
        self, library: str, response: QueryResponse, linked: list[Citation], base_url: str, started: float
    ) -> QueryResponse:
        unlinked = sum(1 for each in linked if each.source_state == "current" and not each.source_urls)
        errors = response.citation_errors + unlinked
        milliseconds = round((time.perf_counter() - started) * 1000)
        self._metric("CitationsPerAnswer", len(linked))
        self._metric("CitationErrors", errors)
        self._metric("AnswerLatency", milliseconds)
        return response.model_copy(
            update={
                "citations": linked,
                "nearest": self._linker.attach(library, response.nearest, base_url),
                "citation_errors": errors,
                "processing_time_ms": milliseconds,
            }
        )
