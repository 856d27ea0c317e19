"""The plan: a question, read once into what it asks, of which sources and speakers, and what an earlier turn adds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from vidcite.domain.answers import Turn
from vidcite.domain.notes import HEADINGS, Section
from vidcite.domain.time import parse_clock
from vidcite.text import english
from vidcite.text.stop_words import FOREIGN_STOP_WORDS, STOP_WORDS
from vidcite.text.terms import runs, terms, words

_HEADING_WORDS = 8  # A query this short that asks nothing is a topic's name.
_SHORT_FOLLOW_UP = 2  # Terms. "How heavy is it?" has one; "How long does it take to boil an egg?" has four.
_LAST_LATIN = "\u024f"

Form = Literal["fact", "explanation", "yes_or_no", "keywords"]


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    for_models: str
    """As the cross-encoder and the reader were trained to see a question, with a capital and a question mark."""
    subject: str
    """The question without its framing. This is what is embedded."""
    terms: tuple[str, ...]
    """Of the subject, each once."""
    pairs: tuple[str, ...]
    words: tuple[str, ...]
    """Of the whole question, as typed."""
    attributed: tuple[str, ...]
    """The terms of whoever is said to have spoken."""
    names_a_speaker: bool
    """Those terms are a name, and not "the guest who wrote the book"."""
    form: Form
    broad: bool
    """It names a topic or asks for a summary, and so wants all that is said on it."""
    wants_number: bool
    english: bool
    speakers: frozenset[str] | None = None
    """The only ones whose words may answer, if a filter says so."""


@dataclass(frozen=True, slots=True)
class Mention:
    """How a question refers to sources: by words of their titles, and by nouns such as "video"."""

    title: frozenset[str]
    nouns: frozenset[str]
    several: bool


@dataclass(frozen=True, slots=True)
class AskedTime:
    seconds: float
    seen: bool
    """It asks what is shown, not what is said."""
    of: Mention


@dataclass(frozen=True, slots=True)
class AskedNotes:
    sections: tuple[Section, ...]
    of: Mention


@dataclass(frozen=True, slots=True)
class Plan:
    """A time or an overview is asked only if its mention fits a source. Otherwise the question is an ordinary one."""

    question: Question
    time: AskedTime | None
    overview: Mention | None
    history: Sequence[Turn]
    follows_up: bool
    """It makes no sense without the turn before it."""
    wants_more: bool
    """It has no subject of its own: "Tell me more", "Why?"."""
    small_talk: bool
    notes: AskedNotes | None


def make_plan(text: str, history: Sequence[Turn] = ()) -> Plan:
    question = read_question(text)
    said = set(question.terms) - english.PLEASANTRIES
    own = said - english.PROMPTS
    prompts = bool(said or english.ASKING_WORDS.intersection(question.words))
    names_something = any(word[0].isupper() and terms(word) for word in question.subject.split()[1:])
    refers_back = not english.PRONOUNS.isdisjoint(words(question.for_models)) and not names_something
    wants_more = bool(history) and prompts and not own and not names_something
    follows_up = wants_more or (bool(history) and refers_back and len(own) <= _SHORT_FOLLOW_UP)
    overview = None if wants_more and "about" not in question.words else _asked_overview(question)
    return Plan(
        question,
        _asked_time(question.text),
        overview,
        history,
        follows_up,
        wants_more,
        small_talk=bool(question.terms) and not prompts,
        notes=_asked_notes(question, overview, follows_up),
    )


def read_question(text: str) -> Question:
    text = english.LACKS_APOSTROPHE.sub(r"\g<0>'", " ".join(text.split()))
    attribution = english.ATTRIBUTION.match(text) or english.SAID_ABOUT.match(text)
    subject = " ".join(english.FRAMING.sub(" ", text[attribution.end() :] if attribution else text).split())
    if not terms(subject):
        subject, attribution = text, None
    its_terms, its_words, who = terms(subject), words(text), attribution["who"] if attribution else ""
    attributed = tuple(term for term in terms(who) if term not in english.NOBODY)
    # "What does it say about yeast?" asks for no fact, only for a topic.
    topic = attribution is not None and attribution[0].lower().endswith(" about")
    asked = subject if topic and not attributed else text
    form: Form = (
        "keywords" if topic else _form([word for word in its_words if word not in STOP_WORDS.intersection(its_terms)])
    )
    return Question(
        text=text,
        for_models=f"{asked[:1].upper()}{asked[1:].rstrip('?. ')}?",
        subject=subject,
        terms=tuple(dict.fromkeys(its_terms)),
        pairs=tuple(dict.fromkeys(runs(its_terms, 2))),
        words=tuple(its_words),
        attributed=attributed,
        names_a_speaker=bool(who) and STOP_WORDS.isdisjoint(words(who)),
        form=form,
        broad=any(word.startswith(("summar", "overview")) for word in its_words)
        or (form == "keywords" and not topic and len(its_words) <= _HEADING_WORDS),
        wants_number=bool(english.WANTS_NUMBER.search(text)),
        english=_is_english(text),
    )


def _form(asked: Sequence[str]) -> Form:
    pairs = zip(asked, [*asked[1:], ""], strict=False)
    if any(word == "why" or (word == "how" and after in {*english.AUXILIARIES, "to"}) for word, after in pairs):
        return "explanation"
    if english.ASKING_WORDS.intersection(asked):
        return "fact"
    return "yes_or_no" if english.AUXILIARIES.intersection(asked[:1]) else "keywords"


def _is_english(text: str) -> bool:
    """By function words and script, since a detector is unsure of so few words. Bare keywords pass as English."""
    first, _, rest = text.partition(" ")
    asked = words(" ".join(word for word in (first[:1].lower() + first[1:], *rest.split()) if word == word.lower()))
    foreign = sum(word in FOREIGN_STOP_WORDS or word[0] > _LAST_LATIN for word in asked)
    return foreign <= sum(word in STOP_WORDS and word not in FOREIGN_STOP_WORDS for word in asked)


def _asked_time(text: str) -> AskedTime | None:
    """ "Is lunch at 2:30?" names a time too, but doesn't ask what is there."""
    if not (time := english.TIME.search(text)):
        return None
    rest = text.replace(time[0], " ")
    if (english.TELLING | english.SEEING | english.GIST).isdisjoint(terms(rest)) and "going" not in words(rest):
        return None
    seconds = parse_clock(time["clock"] or time["seconds"] or f"{time['minutes'] or time['minute']}:00")
    return AskedTime(seconds, not english.SEEING.isdisjoint(terms(rest)), _mention(rest, english.SEEING))


def _asked_overview(question: Question) -> Mention | None:
    asked = set(terms(question.text))
    tells = bool(asked & english.TELLING or {"about", "in"}.intersection(question.words))
    if (asked & english.GIST or tells) and english.ASKING_WORDS.intersection(question.words) <= {"what"}:
        return _mention(question.text)
    return None


def _asked_notes(question: Question, overview: Mention | None, follows_up: bool) -> AskedNotes | None:
    """As a follow-up, "What did they decide?" asks about the subject in hand, not for every decision."""
    text = question.text
    listed: list[Section] = ["decisions"] if english.DECISIONS.search(text) and not follows_up else []
    if english.ACTION_ITEMS.search(text):
        listed.append("action_items")
    if listed and english.ASKING_WORDS.intersection(question.words) <= {"what", "which"}:
        rest = english.ACTION_ITEMS.sub(" ", english.DECISIONS.sub(" ", text))
        return AskedNotes(tuple(listed), _mention(rest, english.AROUND_NOTES))
    return AskedNotes(tuple(HEADINGS), overview) if overview and english.SUMMARY.search(text) else None


def _mention(text: str, asking: frozenset[str] = frozenset()) -> Mention:
    """Whatever is left of the question when the words that ask are taken out."""
    left = frozenset(terms(text))
    nouns = left & english.SOURCE_NOUNS
    if english.DETERMINERS.isdisjoint(words(text)) and english.GIST.isdisjoint(left):
        nouns = frozenset()
    plural = any(word.endswith("s") and nouns.intersection(terms(word)) for word in words(text))
    title = left - nouns - english.GIST - english.TELLING - english.FILLER - asking
    return Mention(title, nouns, plural or not english.EVERYTHING.isdisjoint(words(text)))
