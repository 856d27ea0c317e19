"""What else to quote when the best moment names a question's topic but misses what is asked, or was just quoted."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from vidcite.domain.evidence import Piece
from vidcite.domain.moments import Moment
from vidcite.index.tracks import searchable_text
from vidcite.retrieval.answer_forms import definition_form, number_form
from vidcite.retrieval.plan import Question
from vidcite.retrieval.relevance import ANSWERABLE
from vidcite.text.terms import terms

_ASKS_ASPECT = re.compile(r"what(?: is| are| was| were|['’]s) the (.+?) (?:of|for|in|behind) ", re.IGNORECASE)
FOLLOW_UP_REACH = 6  # Pieces past those quoted that "it" and "that" may still refer to: about half a minute.
_MORE = 2  # Pieces that a second look may add.
_NEAR = 3  # The moments in which a number is looked for. Further down, any number would be taken for the answer.
_LIKELY = 0.1  # The relevance of a word searched alone. Chance matches stayed under 0.09 on trial questions.


def completed(question: Question, moments: Sequence[Moment], search: Callable[[str], Sequence[Moment]]) -> list[Moment]:
    """The first of one source's `moments`, with pieces of another that hold what it lacks. The surer comes first."""
    best = moments[0]
    for form, among in ((definition_form(question), moments), (number_form(question), moments[:_NEAR])):
        if form and _narrowed([best], _in_form(form)):
            return [best]
        if form and (found := _narrowed(_narrowed(among, _in_form(form)), _shares_a_term(question))):
            return [replace(found[0], key=found[0].key[:1]), best]

    # In "the prerequisites for the course", the course's name outweighs an aspect that is said in other words.
    aspect = _ASKS_ASPECT.match(question.subject)
    said = (term for moment in moments for piece in moment.pieces for term in terms(searchable_text(piece)))
    if aspect and set(terms(aspect[1])).isdisjoint(said):
        for alone in search(f"{aspect[1]}?")[:1]:
            likely = alone.relevance >= _LIKELY
            for moment in moments[1:]:
                if (key := _shared_key(alone, moment)) and (likely or moment.relevance >= ANSWERABLE):
                    added = replace(moment, key=key[:_MORE])
                    return [added, best] if likely else [best, added]
    return [best]


def followed_up(discussed: Moment, alone: Sequence[Moment], said: str, repeats: bool) -> Moment | None:
    """The pieces of the moment under discussion that a short follow-up finds when it is searched `alone`.

    Its best find counts there in any case. A lesser one counts only if it is new and the answer else `repeats`.
    """
    quoted = [at for at, piece in enumerate(discussed.pieces) if piece.text in said]
    near = range(min(max(quoted, default=0) + FOLLOW_UP_REACH + 1, len(discussed.pieces)))
    keys = [[at for at in _shared_key(moment, discussed) if at in near] for moment in alone]
    fresh = [at for key in keys for at in key if at not in quoted]
    found = set(keys[0] if keys else ())
    if fresh and (found or repeats) and found.isdisjoint(fresh):
        found.update(at for at in near[fresh[0] :][:_MORE] if at not in quoted)
    return replace(discussed, key=tuple(sorted(found))) if found else None


def _shared_key(found: Moment, moment: Moment) -> tuple[int, ...]:
    """Where the key pieces of `found` are in `moment`."""
    key = [found.pieces[at] for at in found.key]
    return tuple(at for at, piece in enumerate(moment.pieces) if piece in key)


def _in_form(form: re.Pattern[str]) -> Callable[[Piece], object]:
    return lambda piece: form.search(searchable_text(piece))


def _shares_a_term(question: Question) -> Callable[[Piece], object]:
    return lambda piece: set(question.terms).intersection(terms(searchable_text(piece)))


def _narrowed(moments: Iterable[Moment], wanted: Callable[[Piece], object]) -> list[Moment]:
    """Each moment with only its wanted key pieces, if it has any."""
    keys = ((moment, tuple(at for at in moment.key if wanted(moment.pieces[at]))) for moment in moments)
    return [replace(moment, key=key) for moment, key in keys if key]
