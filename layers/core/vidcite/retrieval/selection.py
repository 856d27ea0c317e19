"""What a question is put to: the sources and speakers that its filters and dates choose, or a term's mentions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache

from vidcite.domain.answers import Turn
from vidcite.domain.citations import preview
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceRecord
from vidcite.retrieval.dates import AskedDate, asked_date
from vidcite.retrieval.mentions import MentionFinder, Occurrences
from vidcite.retrieval.plan import Plan, make_plan, read_question
from vidcite.retrieval.retriever import Retrieved
from vidcite.retrieval.shortlist import Shortlist, Within
from vidcite.retrieval.speakers import speakers_called, turns_in
from vidcite.text import english
from vidcite.text.phrases import Phrase
from vidcite.text.terms import terms, words

_NEVER_SAID = "No sentence or slide has those very words."
_MOST_NAMED = 6  # Sources or speakers in a remark.


@dataclass(frozen=True)
class Selection:
    question: str
    within: Within
    speakers: frozenset[str] | None = None
    remark: str | None = None
    """Tells the reader what was chosen."""
    wider: "Selection | None" = None
    """What to ask if this gives no answer."""
    phrase: Phrase | None = None
    mentions: Sequence[Occurrences] = ()
    """If the question asks for them, and there are any."""

    def plan(self, history: Sequence[Turn]) -> Plan:
        plan = make_plan(self.question, history)
        return replace(plan, question=replace(plan.question, speakers=self.speakers))

    def kept(self, found: Retrieved) -> Retrieved:
        """Only the chosen speakers' words, however they were found. The reader runs once at most."""

        def theirs(moments: Sequence[Moment], keyed: bool) -> Sequence[Moment]:
            if self.speakers is None:
                return moments
            if keyed and found.looked_up:  # An overview's key pieces were chosen among everybody's.
                turns = (list(turns_in(moment, self.speakers, keyed=False)) for moment in moments)
                return [max(own, key=lambda turn: len(turn.pieces[turn.key[0]].text)) for own in turns if own]
            return [turn for moment in moments for turn in turns_in(moment, self.speakers, keyed=keyed)]

        passages = theirs(found.passages, keyed=False)
        quotes = cache(lambda: (all_of := found.quotes())._replace(moments=theirs(all_of.moments, keyed=True)))
        advice = found.advice or (_NEVER_SAID if self.phrase else None)
        if self.speakers == frozenset():  # The remark says why no source is left.
            advice = None
        on_the_subject = found.on_the_subject and bool(passages)
        return replace(found, passages=passages, on_the_subject=on_the_subject, quotes=quotes, advice=advice)


@dataclass(frozen=True)
class Selector:
    shortlist: Shortlist
    finder: MentionFinder

    def select(self, library: str, question: str, within: Within, speaker: str | None) -> Selection:
        """Mentions come before dates, so that "Where is the storm in March mentioned?" finds those very words."""
        whole = self._with_mentions(library, self.by_speaker(library, question, within, speaker))
        if whole.mentions or (asked := asked_date(question)) is None:
            return whole
        sources = self.shortlist.ready(library, whole.within)
        if not asked.names_a_source and self._is_the_subject(asked, sources):
            return whole
        if chosen := asked.choose(sources, datetime.now(UTC).date()):
            remark = f"Chosen for “{asked.name}”: {_listed([_dated(source) for source in chosen])}."
            certain = asked.names_a_source and all(source.recorded_at for source in chosen)
            narrow = Selection(asked.rest(len(chosen) > 1), chosen, whole.speakers, remark, None if certain else whole)
            return self._with_mentions(library, narrow)
        if not (asked.names_a_source and asked.period and sources):
            return whole
        remark = f"No source has the date of “{asked.name}”, so all were searched."
        told = replace(whole, remark=remark)
        undated = self._with_mentions(library, replace(told, question=asked.without)) if asked.without else None
        return undated if undated and undated.mentions else replace(told, wider=undated)

    def by_speaker(self, library: str, question: str, within: Within, speaker: str | None) -> Selection:
        """Only the sources where they speak, so that the index nominates no others."""
        if not speaker:
            return Selection(question, within)
        texts = self.finder.concordance.read(self.shortlist.ready(library, within))
        known = {name for _, text in texts for name in text.speakers}
        speakers = speakers_called(speaker, known)
        others = f"The speakers are {_listed(sorted(known))}." if known else "These sources name no speakers."
        remark = None if speakers else f"No speaker is called “{speaker}”. {others}"
        return Selection(question, [each for each, text in texts if speakers & text.speakers.keys()], speakers, remark)

    def _with_mentions(self, library: str, selection: Selection) -> Selection:
        """With none, the question is an ordinary one, which may find the same thing in other words."""
        question = " ".join(selection.question.split())
        asked = next(filter(None, (form.fullmatch(question) for form in english.MENTIONS)), None)
        if asked is None or not (phrase := _phrase(asked["term"])):
            return selection
        sources, speakers = self.shortlist.ready(library, selection.within), selection.speakers
        who = asked.groupdict().get("who") or ""
        if named := " ".join(word for word in words(who) if set(terms(word)) - english.NOBODY):
            called = self.by_speaker(library, question, sources, named).speakers or frozenset()
            speakers = called if speakers is None else called & speakers
        return replace(selection, phrase=phrase, mentions=self.finder.among(phrase, sources, speakers))

    def _is_the_subject(self, asked: AskedDate, sources: Sequence[SourceRecord]) -> bool:
        """In "What is due in March?" by its tense; in "What was due in March?" if a sentence says just that."""
        question = read_question(asked.rest(several=False))
        told = english.PAST.intersection(question.words) or (english.TELLING | english.GIST) & set(terms(question.text))
        if english.AUXILIARIES.intersection(question.words) and not told:
            return True
        subject = set(question.terms) - english.TELLING - english.GIST - english.FILLER - english.SOURCE_NOUNS
        saying = self.finder.among(Phrase(asked.period or asked.name), sources, None) if subject else []
        return any(subject <= set(terms(each.text.piece(at))) for each in saying for at in each.pieces)


def _phrase(term: str) -> Phrase | None:
    """Quoted words are taken as they are. Others lose their article, and a pronoun is no term."""
    try:
        if term[0] in "\"'“‘«":
            return Phrase(term)
        return Phrase(re.sub(r"^(?:the|an?) ", "", term, flags=re.IGNORECASE)) if terms(term) else None
    except InvalidInputError:
        return None


def _dated(source: SourceRecord) -> str:
    day = f"{source.recorded_at:%Y-%m-%d}" if source.recorded_at else f"added {source.added_at:%Y-%m-%d}"
    return f"{preview(source.title)} ({day})"


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
