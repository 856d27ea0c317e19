"""From a plan to the evidence for an answer: a time, an overview, more of the last answer, or what the models find."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from vidcite.domain.errors import StorageError, UnavailableError, VidciteError
from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceRecord
from vidcite.index.indexing import MULTILINGUAL_REMEDY
from vidcite.retrieval.finder import Finder
from vidcite.retrieval.follow_ups import Place, on_the_present_subject
from vidcite.retrieval.overview import overview, sources_called
from vidcite.retrieval.pipeline import Pipeline
from vidcite.retrieval.plan import Mention, Plan, Question, make_plan, read_question
from vidcite.retrieval.relevance import ANSWERABLE, OVERVIEW
from vidcite.retrieval.rerank import passages, relevances
from vidcite.retrieval.shortlist import Listed, Shortlist, Within
from vidcite.retrieval.time_lookup import moments_at, recordings_called

SOURCES = 8
_FEWEST_SOURCES = 4  # For a search, or one for each result that is wanted.
_SEARCH_CANDIDATES = 16
_MOMENTS = 8
PASSAGE_WORDS = 4000  # For a language model.
_FOLLOW_UP_CANDIDATES = 8  # Few, so that "he" and "it" are looked for only where the subject is spoken of.
# The relevance below which nothing is read and no language model is called. No answerable question fell under it.
ON_THE_SUBJECT = 0.07

_NO_MODEL = UnavailableError, StorageError
_NOTHING_READY = "No source is ready to be asked. Add one, wait until it is processed, or loosen the filters."
_WHICH_RECORDING = "Several recordings have that time. Choose one, or name it."
_OTHER_LANGUAGES = f"Languages other than English are matched by their words alone. {MULTILINGUAL_REMEDY}"


class Quotes(NamedTuple):
    moments: Sequence[Moment] = ()
    notice: str | None = None


@dataclass(frozen=True)
class Retrieved:
    passages: Sequence[Moment] = ()
    """The best evidence, best first, for a language model to write from."""
    on_the_subject: bool = False
    quotes: Callable[[], Quotes] = Quotes
    """What to quote where no language model writes, which may be nothing. The reader runs only when this is called."""
    advice: str | None = None
    """What to add if the question is declined."""
    looked_up: bool = False

    @classmethod
    def whole(cls, moments: Sequence[Moment]) -> "Retrieved":
        """Moments that were looked up, and make one answer together."""
        return cls(moments, bool(moments), lambda: Quotes(moments), looked_up=True)


@dataclass(frozen=True)
class Retriever:
    shortlist: Shortlist
    finder: Finder
    pipeline: Pipeline
    passage_words: int = PASSAGE_WORDS

    def search(
        self, library: str, query: str, within: Within, limit: int, speakers: frozenset[str] | None = None
    ) -> list[Moment]:
        """The best moments, however poor. The cross-encoder helps with questions; topics' names did better without."""
        question = replace(read_question(query), speakers=speakers)
        sources = self.shortlist.nominate(library, question, within, max(_FEWEST_SOURCES, limit))
        english, ranking = [each for each in sources if each.analysis.english], None
        if english and question.english and question.terms and not question.broad:
            with suppress(*_NO_MODEL):
                question = self.pipeline.respell(question, english)
                candidates = self.pipeline.candidates(question, english, count=_SEARCH_CANDIDATES)
                ranking = candidates and self.pipeline.rank(question, candidates)
        return self.finder.moments(question, sources, limit, ranking)

    def passages(self, library: str, question: Question, within: Within, words: int) -> Retrieved:
        """About this many words on the question, which is taken as it stands: never as a time or an overview."""
        return replace(self, passage_words=words)._searched(library, question, within, None)

    def retrieve(self, library: str, plan: Plan, within: Within) -> Retrieved:
        if plan.small_talk:
            return Retrieved()
        discussed = self._discussed(library, plan, within)
        found = self._looked_up(library, plan, within, discussed)
        if found is None and plan.follows_up and discussed:
            found = self._followed_up(library, plan, discussed)
        found = found or self._searched(library, plan.question, within, discussed)
        if not found.passages and not self.shortlist.ready(library, within):
            return Retrieved(advice=_NOTHING_READY)
        return found

    def sources_called(self, library: str, plan: Plan, mention: Mention, within: Within) -> list[SourceRecord]:
        return sources_called(mention, self._meant(library, mention, within, self._discussed(library, plan, within)))

    def _meant(self, library: str, mention: Mention, within: Within, discussed: Place | None) -> Sequence[SourceRecord]:
        """A source that the question doesn't name is the one under discussion, if there is one."""
        if discussed and not mention.title and not mention.several:
            return [discussed.listed.source]
        return self.shortlist.ready(library, within)

    def _looked_up(self, library: str, plan: Plan, within: Within, discussed: Place | None) -> Retrieved | None:
        if (mention := plan.time.of if plan.time else plan.overview) is None:
            return None
        sources = self._meant(library, mention, within, discussed)
        if plan.time is None:
            moments = overview(sources_called(mention, sources), self.shortlist.load_all)
            return Retrieved.whole(moments) if moments else None
        called = recordings_called(plan.time, sources)
        if len(called) > 1:
            return Retrieved(advice=_WHICH_RECORDING)
        listed = self.shortlist.load(called[0]) if called else None
        return Retrieved.whole(moments_at(plan.time, listed)) if listed else None

    def _followed_up(self, library: str, plan: Plan, discussed: Place) -> Retrieved:
        """The subject finds the candidates, but only the follow-up's own words are put to the models."""
        subject, question = " ".join(turn.question for turn in on_the_present_subject(plan.history)), plan.question
        if plan.wants_more:
            more = Retrieved.whole(discussed.read_on(plan.history))
            if question.form != "explanation":
                return more
            question = replace(read_question(f"Why is it that {discussed.text}"), speakers=question.speakers)
        in_context = read_question(f"{subject} {question.text}")
        found = self._among(question, [discussed.listed], discussed, in_context)
        if not plan.wants_more:
            return found

        def reason() -> Quotes:
            """The question was made of the source's own words, which flatters every score."""
            moments, notice = _either(found, more)()
            return Quotes([replace(each, relevance=min(each.relevance, OVERVIEW)) for each in moments], notice)

        return replace(found, on_the_subject=found.on_the_subject or more.on_the_subject, quotes=reason)

    def _searched(self, library: str, question: Question, within: Within, discussed: Place | None) -> Retrieved:
        sources = self.shortlist.nominate(library, question, within, SOURCES)
        if discussed and all(each.source.id != discussed.listed.source.id for each in sources):
            sources.append(replace(discussed.listed, source_score=0))
        return self._among(question, sources, discussed)

    def _among(
        self, question: Question, sources: Sequence[Listed], discussed: Place | None, in_context: Question | None = None
    ) -> Retrieved:
        """The English models judge only English. The rest, and all if the models can't be had, goes by likeness."""
        english = [each for each in sources if each.analysis.english and question.english]
        others = [each for each in sources if each not in english]

        def without_models(error: VidciteError) -> Retrieved:
            notice = f"{error} Until then, sentences are chosen by likeness alone, which is often wrong."
            return self._by_likeness(question, english, notice)

        try:
            read = self._by_reading(question, english, discussed, in_context, without_models)
        except _NO_MODEL as error:
            read = without_models(error)
        if not others:
            return read
        alike = self._by_likeness(question, others)
        return Retrieved(
            sorted([*read.passages, *alike.passages], key=lambda moment: -moment.relevance),
            read.on_the_subject or alike.on_the_subject,
            _either(read, alike),
            None if self.pipeline.embedder.multilingual else _OTHER_LANGUAGES,
        )

    def _by_reading(
        self,
        question: Question,
        sources: Sequence[Listed],
        discussed: Place | None,
        in_context: Question | None,
        without_models: Callable[[VidciteError], Retrieved],
    ) -> Retrieved:
        if not sources:
            return Retrieved()
        pipeline = self.pipeline
        question = pipeline.respell(question, sources)
        if (candidates := pipeline.candidates(question, sources, in_context)) is None:
            return Retrieved()
        if in_context and discussed:
            candidates = discussed.favoured(candidates).best(_FOLLOW_UP_CANDIDATES)
        ranking = pipeline.rank(question, candidates, discussed)
        on_the_subject = bool(relevances(ranking, pipeline.weights).max() >= ON_THE_SUBJECT)

        def quotes() -> Quotes:
            try:
                finding = pipeline.find(question, ranking) if on_the_subject else None
            except _NO_MODEL as error:
                return without_models(error).quotes()
            return Quotes(finding.moments() if finding else ())

        return Retrieved(list(passages(ranking, pipeline.weights, self.passage_words)), on_the_subject, quotes)

    def _by_likeness(self, question: Question, sources: Sequence[Listed], notice: str | None = None) -> Retrieved:
        moments = self.finder.moments(question, sources, _MOMENTS)
        likely = [moment for moment in moments[:1] if moment.relevance >= ANSWERABLE]
        return Retrieved(moments, bool(likely), lambda: Quotes(likely, notice))

    def _discussed(self, library: str, plan: Plan, within: Within) -> Place | None:
        """Where the last answer on the present subject began to cite, if its source may still be asked."""
        turns = on_the_present_subject(plan.history)
        if cited := next((turn.citations[0] for turn in reversed(turns) if turn.citations), None):
            listed = self.shortlist.find(library, cited.source_id, within)
            return Place.of_citation(cited, listed) if listed else None
        if not (turns and plan.follows_up):
            return None
        # The answer may have been stopped before it cited anything.
        for moment in self.retrieve(library, make_plan(turns[0].question), within).quotes().moments[:1]:
            if listed := self.shortlist.load(moment.source):
                return Place.of_moment(moment, listed)
        return None


def _either(first: Retrieved, second: Retrieved) -> Callable[[], Quotes]:
    def quotes() -> Quotes:
        found = first.quotes()
        return found if found.moments else Quotes(second.quotes().moments, found.notice)

    return quotes
