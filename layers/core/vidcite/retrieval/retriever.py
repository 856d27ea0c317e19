"""Finds the moments for a question, in the context of its conversation, and picks those that an answerer gets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vidcite.domain.answers import Turn, wording
from vidcite.domain.evidence import Passage
from vidcite.domain.moments import Moment
from vidcite.domain.sources import SourceRecord
from vidcite.retrieval.finder import Finder
from vidcite.retrieval.plan import read_question
from vidcite.retrieval.quote_selection import FOLLOW_UP_REACH, completed, followed_up
from vidcite.retrieval.relevance import ANSWERABLE
from vidcite.text.terms import terms

_MOMENTS = 8  # Enough for Claude to compare sources, at a few thousand tokens.
_RIVAL_MARGIN = 0.05  # Another source, or a slide, is quoted too only if search can hardly tell it from the best.
_FEW_SENTENCES = 3
_READ_ON = 9  # Sentences past a moment's end: enough to be asked for more three times.
_SHORT_QUESTION = 2  # Terms. "How heavy is it?" has one; "How long does it take to boil an egg?" has four.

_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|he|him|his|she|her|those|these|that|this|ones|(?:the \w+|which) one)\b"
    r"(?! (?:video|recording|lecture|talk|meeting|document|paper|tutorial|podcast|course)s?\b)",
    re.IGNORECASE,
)
_THIS_SOURCE = re.compile(r"\b(?:it|this|that)\b(?! library| collection)", re.IGNORECASE)
# "What does it say about tides?" and "How hot is it on Mars?" bring a subject of their own.
_NAMES_A_SUBJECT = re.compile(
    r"\w (?<![Ww]hat )(?<![Hh]ow )about (?!(?:it|that|this|them|those|these|him|her)\b)\w|[a-z] [A-Z][a-z]"
)
# Words that ask for more without saying of what.
_PROMPTING = frozenset(
    terms(
        "again continue detail details elaborate else exactly example examples expand explain further go happen "
        "happened important mean meaning more next ok okay one please really reason say simply sure tell "
        "thanks true"
    )
)


@dataclass(frozen=True, slots=True)
class Retrieved:
    moments: Sequence[Moment]
    """Best first, unless `whole`."""
    whole: bool = False
    """The moments make up one answer together, as in an overview, and are not rivals."""
    chosen: Sequence[Moment] = ()
    """What to quote of the best source, where a second look at it has decided that."""

    @property
    def answerable(self) -> bool:
        return any(self.whole or moment.relevance >= ANSWERABLE for moment in self.moments)

    def in_order_of_time(self) -> list[Moment]:
        """Source by source, the best source first."""
        sources = list(dict.fromkeys(moment.source.id for moment in self.moments))
        return sorted(self.moments, key=lambda moment: (sources.index(moment.source.id), _start(moment)))

    def to_quote(self) -> Sequence[Moment]:
        if self.whole:
            return self.moments
        best, *others = [moment for moment in self.moments if moment.relevance >= ANSWERABLE]
        elsewhere = [each for each in others if (each.source.id, each.modality) != (best.source.id, best.modality)]
        rival = [each for each in elsewhere[:1] if each.relevance >= best.relevance - _RIVAL_MARGIN]
        return [*(self.chosen or [best]), *rival]


def retrieve(
    finder: Finder, library: str, question: str, within: Sequence[SourceRecord] | None, history: Sequence[Turn]
) -> Retrieved:
    if timed := finder.at_time(library, question, within):
        return Retrieved(timed, whole=True)
    found = _found(finder, library, question, within, history)
    if found.whole or not found.answerable or (history and not _own_terms(question)):
        return found

    best = found.moments[0]
    its_moments = [moment for moment in found.moments if moment.source.id == best.source.id]

    def search(query: str) -> list[Moment]:
        return finder.search(library, query, [best.source], _MOMENTS)

    if history and _leans_on_context(question):
        said = " ".join(turn.answer for turn in history)
        repeats = all(best.pieces[at].text in said for at in best.key)
        just_quoted = (each for each in its_moments if any(piece.text in history[-1].answer for piece in each.pieces))
        if discussed := next(just_quoted, best if repeats else None):
            discussed = finder.continued(discussed, FOLLOW_UP_REACH)
            if chosen := followed_up(discussed, search(question), said, repeats):
                return replace(found, chosen=[chosen])
            if repeats:
                return replace(found, chosen=[_moved_on(discussed, history)])
    return replace(found, chosen=completed(read_question(question), its_moments, search))


def _found(
    finder: Finder, library: str, question: str, within: Sequence[SourceRecord] | None, history: Sequence[Turn]
) -> Retrieved:
    def search(query: str) -> Retrieved:
        return Retrieved(finder.search(library, query, within, _MOMENTS))

    subject = _subject(history)
    if overview := finder.overview(library, question, within):
        if subject and _THIS_SOURCE.search(question) and (discussed := search(subject)).answerable:
            overview = finder.overview(library, question, [discussed.moments[0].source]) or overview
        return Retrieved(overview, whole=True)
    if not subject:
        return search(question)

    if not (own := _own_terms(question)):
        overview = finder.overview(library, subject, within)
        moments = list(overview or finder.at_time(library, subject, within) or search(subject).moments)
        if moments and not overview:
            moments[0] = finder.continued(moments[0], _READ_ON)
        return Retrieved([_moved_on(moment, history) for moment in moments], whole=bool(overview))
    if _leans_on_context(question):
        return search(f"{subject} {question}")

    alone = search(question)
    if alone.answerable and not _REFERS_BACK.search(question):
        return alone
    # The old subject always finds its own moment, which counts only if it also has the new question's words.
    in_context = search(f"{subject} {question}")
    coverage = _coverage(own, in_context)
    return in_context if coverage > 0.5 and coverage >= _coverage(own, alone) else alone


def _own_terms(question: str) -> set[str]:
    return set(terms(question)) - _PROMPTING


def _leans_on_context(question: str) -> bool:
    own = _own_terms(question)
    refers_back = bool(_REFERS_BACK.search(question)) and not _NAMES_A_SUBJECT.search(question)
    return not own or (refers_back and len(own) <= _SHORT_QUESTION)


def _subject(history: Sequence[Turn]) -> str:
    """The last question that stood on its own, and those since that added words to it."""
    standing = [at for at, turn in enumerate(history) if not _leans_on_context(turn.question)]
    return " ".join(turn.question for turn in history[max(standing, default=0) :] if _own_terms(turn.question))


def _coverage(own: set[str], retrieved: Retrieved) -> float:
    if not retrieved.answerable:
        return 0.0
    return len(own.intersection(terms(" ".join(map(wording, retrieved.moments[0].pieces))))) / len(own)


def _moved_on(moment: Moment, history: Sequence[Turn]) -> Moment:
    """For "tell me more": the key sentences that weren't quoted yet, or else the ones that follow them."""
    said = " ".join(turn.answer for turn in history)
    fresh = [at for at, piece in enumerate(moment.pieces) if piece.text not in said]
    key = [at for at in moment.key if at in fresh] or [at for at in fresh if at > min(moment.key, default=0)]
    return replace(moment, key=tuple(key[:_FEW_SENTENCES]) or moment.key)


def _start(moment: Moment) -> tuple[float, float]:
    first = moment.pieces[0]
    return (first.page, first.start_index) if isinstance(first, Passage) else (first.start_time, 0)
