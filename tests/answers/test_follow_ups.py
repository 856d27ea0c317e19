"""Questions that follow others, asked of a real library with the real models."""

import pytest

from tests.support.shelf import Shelf, follow_up, marked, spoken
from tests.support.talks import BICYCLE, PHYSICS
from vidcite.domain.answers import Turn
from vidcite.domain.sources import Scope

LANGUAGE = (
    """Today's subject is the Heron programming language.
    Heron was created by Tomas Lindqvist in 2009.
    The language has no classes and only four keywords.
    Its compiler is written in itself, and builds in under a second.
    The standard library covers files, sockets and dates.
    Lindqvist now works at a shipping company in Bergen.""",
    "Go is a compiled language that was designed at Google.",
)
BAKERY = """Marta Kolb runs the bakery on the square.
    She works from four in the morning, and sells about two hundred loaves a day.
    Let the dough rise overnight in the fridge.
    The cold slows the yeast, which gives the loaf more flavour.
    Then heat the oven to 230 degrees."""
WEIGHT = "How heavy is the pendulum?"


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("home"))
    for title, talk in {"bicycle": BICYCLE, "physics": PHYSICS, "heron": LANGUAGE, "bakery": [BAKERY]}.items():
        setattr(shelf, title, shelf.add(title, spoken(*talk)))
    return shelf


def titles(response):
    return {each.title for each in response.citations}


@pytest.mark.parametrize(
    ("questions", "title", "words"),
    [
        (("Who created Heron?", "where does he work?"), "heron", "shipping company"),
        (("Who created Heron?", "How many keywords does it have?"), "heron", "four"),
        (("Where should the dough rise?", "and why is that?"), "bakery", "slows the yeast"),
        (("Where should the dough rise?", WEIGHT), "physics", "15 kilograms"),
        ((WEIGHT, "And how hot should the oven be?"), "bakery", "230 degrees"),
        ((WEIGHT, "What does it say about yeast?"), "bakery", "slows the yeast"),
        ((WEIGHT, "yeast"), "bakery", "slows the yeast"),
        (("Where should the dough rise?", "How heavy is that pendulum?"), "physics", "15 kilograms"),
        ((WEIGHT, "Is it true that the cold slows the yeast?"), "bakery", "slows the yeast"),
        ((WEIGHT, "What is Go?"), "heron", "designed at Google"),
    ],
)
def test_a_follow_up_keeps_the_subject_and_a_fresh_question_drops_it(shelf, questions, title, words):
    response = shelf.ask(*questions)
    assert words in response.answer
    assert titles(response) == {title}


def test_the_answering_words_are_the_follow_ups_own(shelf):
    assert "Bergen" in marked(shelf.ask("Who created Heron?", "where does he work?"))[0]


@pytest.mark.parametrize(
    "question",
    [
        "Will this be on the exam?",
        "Who is he?",
        "When was this?",
        "Are you sure?",
        "Who painted it?",
        "Who won the 1998 World Cup?",
        "And who was it that won the World Cup?",
        "How far is it to Mars?",
    ],
)
def test_the_old_subject_does_not_make_an_unanswered_question_answerable(shelf, question):
    response = shelf.ask(WEIGHT, question)
    assert (response.used_fallback, response.confidence, response.citations) == (True, 0, [])


@pytest.mark.parametrize(
    "question", ["give an example", "Anything else?", "Any other examples?", "Can you explain that?", "go on"]
)
def test_asking_for_more_stays_with_the_subject(shelf, question):
    assert titles(shelf.ask(WEIGHT, question)) == {"physics"}


@pytest.mark.parametrize("question", ["Was it patched?", "Is that oiled?", "Why?", "Tell me more"])
def test_a_follow_up_to_a_refusal_finds_no_other_subject(shelf, question):
    assert shelf.ask("What happened to the zeppelin?", question).used_fallback


def test_a_bare_why_is_never_answered_with_high_confidence(shelf):
    assert 0 < shelf.ask("Where should the dough rise?", "Why?").confidence < 0.9


def test_the_subject_lasts_through_several_follow_ups(shelf):
    assert titles(shelf.ask("Where should the dough rise?", WEIGHT, "Why?", "Tell me more")) == {"physics"}


def test_summarise_it_means_the_source_under_discussion(shelf):
    assert titles(shelf.ask(WEIGHT, "Summarise it")) == {"physics"}


def test_a_time_is_in_the_source_under_discussion_and_else_has_to_be_named(shelf):
    assert titles(shelf.ask(WEIGHT, "What is said at 0:10?")) == {"physics"}
    alone = shelf.ask("What is said at 0:10?")
    assert alone.used_fallback
    assert "Choose one" in alone.notice


@pytest.mark.parametrize(
    "first",
    ["How do I oil the chain?", "What is the bicycle video about?", "What is said at 0:45 in the bicycle video?"],
)
def test_asking_for_more_reads_on_from_that_place(shelf, first):
    before, more = shelf.ask(first).citations, shelf.ask(first, "tell me more").citations
    assert {each.title for each in more} == {"bicycle"}
    assert 0 <= more[0].timestamp_range.start_time - before[0].timestamp_range.start_time < 60
    assert all(each.quote not in earlier.quote for each in more for earlier in before)


def test_an_answer_that_was_stopped_still_sets_the_subject(shelf):
    last = follow_up(shelf.core, "why?", [Turn("Where should the dough rise?", "…")])
    assert "slows the yeast" in last.answer


def test_a_follow_up_never_leaves_the_chosen_sources(shelf):
    history = [Turn(WEIGHT, "Heavy. [1]", shelf.ask(WEIGHT).citations)]
    last = follow_up(shelf.core, "tell me more", history, Scope(source_ids=[shelf.bakery.id]))
    assert "physics" not in titles(last)
