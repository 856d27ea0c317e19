"""The sources that an English question chooses by date: "the last meeting", "the July 16 call", "in March"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, timedelta

from vidcite.domain.sources import SourceKind, SourceRecord
from vidcite.retrieval.mentions import in_order_of_time
from vidcite.text.english import FILLER, GIST, TELLING
from vidcite.text.stop_words import STOP_WORDS
from vidcite.text.terms import terms

_MONTHS = "january february march april may june july august september october november december".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5}
_DOCUMENTS = "document", "paper"
_RECORDINGS = "meeting call episode lecture recording video podcast talk session lesson interview webinar standup sync"

_MONTH = rf"(?:{'|'.join(_MONTHS)}|(?:{'|'.join(name[:3] for name in _MONTHS)}|sept)\b\.?)"
_DAY, _YEAR = r"[0-3]?\d(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_RELATIVE = rf"(?:today|yesterday|(?:last|this) (?:week|month|year)|last (?:{'|'.join(_WEEKDAYS)}|{_MONTH}))"
_PERIOD = (
    rf"(?:{_RELATIVE}|{_YEAR}-\d\d-\d\d|(?:(?:the )?{_DAY} (?:of )?{_MONTH}|{_MONTH}(?: {_DAY}\b)?)(?:,? {_YEAR})?"
    rf"|{_YEAR}|{'|'.join(_WEEKDAYS)})(?!\w)"
)
_LEAD = r"(?P<lead>(?:in|from|during|at|on) )?"
_ORDER = (
    r"(?P<order>last|latest|most recent|newest|previous(?! \w+s\b)|first|earliest) "
    rf"(?:(?P<count>[2-9]|{'|'.join(_COUNTS)}) )?"
)
_TITLE = rf"(?P<title>(?:(?!(?:{'|'.join(sorted(STOP_WORDS))}) )[\w-]+ ){{0,2}}?)"
_NOUN = rf"(?P<noun>{'|'.join([*_RECORDINGS.split(), *_DOCUMENTS])})(?P<plural>s)?\b"
_DATED = rf" (?:(?:on|in|of|from) )?(?P<period>{_PERIOD})"
_FORMS = [
    re.compile(rf"\b{form}", re.IGNORECASE)
    for form in (
        rf"{_LEAD}(?:the|our|my) (?P<period>{_PERIOD}) {_TITLE}{_NOUN}",
        rf"{_LEAD}(?P<period>{_PERIOD})(?:['’]s {_TITLE}|(?<=\d) ){_NOUN}",
        # "The first call to malloc" and "the last call for comments" are subjects.
        rf"{_LEAD}(?P<article>(?:the|our|my) )?{_ORDER}{_TITLE}{_NOUN}(?! to | for )(?:{_DATED})?",
        rf"{_LEAD}(?:the|our|my) {_TITLE}{_NOUN}{_DATED}",
        rf"(?P<lead>(?:back )?(?:in|during|on) |(?={_RELATIVE}(?![\w'’])))(?P<period>{_PERIOD})(?!['’])",
    )
]


@dataclass(frozen=True)
class AskedDate:
    """The words of a question that may choose sources."""

    found: re.Match[str]

    @property
    def text(self) -> str:
        return self.found[0]

    @property
    def period(self) -> str:
        return self._part("period")

    @property
    def names_a_source(self) -> bool:
        """A date alone, or "last call" with no article, may as well be what the question is about."""
        return bool(self._part("noun") and (self.period or self._part("article")))

    @property
    def _adverbial(self) -> bool:
        return bool(self._part("lead")) or not self._part("noun")

    @property
    def without(self) -> str | None:
        """The question with these words left out, if that still asks something."""
        before, after = self.found.string[: self.found.start()], self.found.string[self.found.end() :]
        asks = self._adverbial and set(terms(f"{before} {after}")) - GIST - TELLING - FILLER
        return f"{before.rstrip(', ')}{after}".lstrip(", ") if asks else None

    @property
    def name(self) -> str:
        return self.text[len(self._part("lead")) :]

    def rest(self, several: bool) -> str:
        """The question without these words, which no sentence would match. An overview keeps something to sum up."""
        before, after = self.found.string[: self.found.start()], self.found.string[self.found.end() :]
        sources = "these sources" if several else "this source"
        return self.without or f"{before}{'in ' * self._adverbial}{sources}{after}"

    def choose(self, sources: Sequence[SourceRecord], today: date) -> list[SourceRecord]:
        """Oldest first. The day that a source was added stands for its date only in "the last", and if none has one."""
        order, noun, title = self._part("order"), self._part("noun"), set(terms(self._part("title")))
        called = [each for each in sources if title <= set(terms(" ".join((each.title, *each.tags))))]
        if self.period and not called:  # The date says enough, where titles lack the words.
            called = list(sources)
        if noun:
            called = [each for each in called if (each.kind is SourceKind.DOCUMENT) == (noun in _DOCUMENTS)] or called
        tagged = {each.id for each in called if set(terms(noun)) & _kinds(each)}
        if tagged and not self.period:  # Where some are tagged "podcasts", one with other tags is no podcast.
            called = [each for each in called if each.id in tagged or not each.tags]
        dated = sorted((each for each in called if each.recorded_at), key=in_order_of_time)
        if self.period:
            days = {each.id: each.recorded_at.astimezone(UTC).date() for each in dated if each.recorded_at}
            meant = _days_meant(self.period, set(days.values()), today)
            dated = [each for each in dated if days[each.id] in meant]
        elif not dated and order not in ("previous", "first", "earliest"):
            dated = sorted(called, key=in_order_of_time)
        if not order:
            return dated
        count = int(_COUNTS.get(self._part("count")) or self._part("count") or (3 if self._part("plural") else 1))
        return dated[:count] if order in ("first", "earliest") else dated[-count:]

    def _part(self, name: str) -> str:
        return (self.found.groupdict().get(name) or "").lower()


def asked_date(question: str) -> AskedDate | None:
    question = " ".join(question.split())
    return next((AskedDate(found) for form in _FORMS if (found := form.search(question))), None)


def _kinds(source: SourceRecord) -> set[str]:
    """The terms that tell what a source is: its tags, and its coming from a feed."""
    return set(terms(" ".join((*source.tags, "podcast episode" * source.origin.startswith("feed:")))))


def _days_meant(period: str, days: set[date], today: date) -> set[date]:
    """Of these days. With no year or no date, a month or a weekday is the latest that any of them lies in."""
    *before, last = period.split()
    back = int(before == ["last"] or last == "yesterday")
    if last in ("today", "yesterday"):
        return days & {today - timedelta(back)}
    if last == "week":
        return {day for day in days if day.isocalendar()[:2] == (today - timedelta(7 * back)).isocalendar()[:2]}
    if last == "month":
        return {day for day in days if 12 * (today.year - day.year) + today.month - day.month == back}
    if last == "year":
        return {day for day in days if today.year - day.year == back}
    if last in _WEEKDAYS:
        return set(sorted(day for day in days if day.weekday() == _WEEKDAYS.index(last))[-1:])
    if "-" in period:
        return {day for day in days if day.isoformat() == period}
    numbers = [int(each) for each in re.findall(r"\d+", period)]
    month = next((number for number, name in enumerate(_MONTHS, 1) if name[:3] in period), None)
    fitting = {day for day in days if month in (None, day.month) and {day.day, day.year}.issuperset(numbers)}
    latest = max((day.year for day in fitting), default=None)
    return {day for day in fitting if day.year == latest}
