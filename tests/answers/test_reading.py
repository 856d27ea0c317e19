"""Answers that the real cross-encoder and reader find, or don't."""

from datetime import UTC, datetime

import pytest

from tests.support.shelf import Shelf, bare, marked, spoken, written
from tests.support.talks import BICYCLE, MEETING, PHYSICS
from vidcite.domain.answers import NOT_IN_SOURCES
from vidcite.domain.evidence import Keyframe, Sentence
from vidcite.retrieval.query import parse_query

STANDUP = """Ana> Are the numbers final?
    Bo> No, finance still has to add the March invoices, so expect them on Friday.
    Ana> Then let us move on to the release.
    Bo> We merged EIP8282 yesterday, which caps deposits at 64 for each block.
    Ana> The parser is written in C++, and the installer in C#.
    Bo> The WHO is based in Geneva, and our IT desk is on the third floor."""


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    shelf = Shelf(tmp_path_factory.mktemp("home"))
    for title, talk in {"bicycle": BICYCLE, "physics": PHYSICS, "festival": MEETING, "standup": [STANDUP]}.items():
        shelf.add(title, spoken(*talk))
    shelf.add("torque", keyframes=[Keyframe(0, 20, "Torque settings\nStem bolts: 5 Nm\nSupplier: Quenby Cycles")])
    shelf.add(
        "lease", passages=written("The lease runs for three years.\nThe deposit is 900 euros.", "Pets are welcome.")
    )
    return shelf


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("How heavy is the pendulum?", "15 kilograms"),
        ("how heavy is the pendlum", "15 kilograms"),
        ("whats the deposit for the lease", "900 euros"),
        ("How far should the brake pads be from the rim?", "two millimetres"),
        ("Who is the supplier of the stem bolts?", "Quenby Cycles"),
        ("How much is the deposit for the lease?", "900 euros"),
        ("What cap does EIP-8282 put on deposits?", "64"),
        ("what cap does eip 8282 put on deposits", "64"),
        ("What is written in C++?", "parser"),
        ("Where is the WHO based?", "Geneva"),
    ],
)
def test_the_answering_words_are_marked_in_a_short_answer(shelf, question, words):
    response = shelf.ask(question)
    assert words in marked(response)[0]
    assert len(marked(response)[0].split()) < 10
    assert len(response.answer.split()) < 100
    assert words in response.citations[0].quote


@pytest.mark.parametrize("term", ["C++", "C#", "IT", "WHO", "EIP 8282"])
def test_a_name_that_looks_like_a_stop_word_or_a_symbol_is_found(shelf, term):
    assert shelf.best(term).source.title == "standup"
    assert shelf.ask(term).citations[0].title == "standup"


@pytest.mark.parametrize("question", ["whats the rule on pets", "why doesnt the brake work", "wheres the IT desk"])
def test_a_missing_apostrophe_changes_nothing(question):
    typed = question.replace("ts ", "t's ", 1).replace("nt ", "n't ").replace("res ", "re's ")
    assert parse_query(question) == parse_query(typed)


def test_a_handout_is_not_outranked_by_a_talk_that_only_repeats_the_words(home):
    shelf = Shelf(home)
    chatter = "I was in the office for hours, and the hours in an office are long."
    shelf.add("talk", spoken(*(f"{part}\n{chatter}" for part in (*BICYCLE, *PHYSICS, *MEETING) * 3)))
    shelf.add("syllabus", passages=written("Homework counts for 40%.\nOffice hours.\nTuesdays from two, in room B12."))
    assert {each.title for each in shelf.ask("when are office hours").citations} == {"syllabus"}


def test_a_question_that_was_asked_aloud_gets_its_answer(shelf):
    response = shelf.ask("Are the numbers final?")
    assert "finance still has to add" in response.answer
    assert "Are the numbers final" not in marked(response)[0]


@pytest.mark.parametrize("question", ["What was said about deposits?", "What do they say about the installer?"])
def test_asking_what_is_said_about_a_subject_finds_it(shelf, question):
    assert "standup" in {each.title for each in shelf.ask(question).citations}


def test_why_gets_the_explanation(shelf):
    assert "Friction with the air" in shelf.ask("Why doesn't the ball come back higher?").answer


@pytest.mark.parametrize(
    "question", ["What colour is the pendulum?", "How much does the chain oil cost?", "Who manufactured the pendulum?"]
)
def test_a_question_on_the_subject_with_no_answer_is_declined_with_the_nearest_moments(shelf, question):
    response = shelf.ask(question)
    assert (response.answer, response.used_fallback, response.citations) == (NOT_IN_SOURCES, True, [])
    assert response.nearest
    assert all(each.source_urls for each in response.nearest if each.modality == "transcript")


def test_what_is_off_the_subject_is_offered_nothing(shelf):
    response = shelf.ask("Who won the 1998 World Cup?")
    assert (response.used_fallback, response.nearest) == (True, [])


@pytest.mark.parametrize(("name", "view", "other"), [("Ada", "grow", "Bruno"), ("bruno", "shrink", "Ada")])
def test_a_named_speaker_alone_is_quoted(shelf, name, view, other):
    answer = shelf.ask(f"What did {name} say about the budget?").answer
    assert view in answer
    assert f"{other} " not in answer


@pytest.mark.parametrize("question", ["What did Zelda say about the budget?", "What did Ana say about the budget?"])
def test_nobody_else_is_quoted_for_a_speaker_who_did_not_say_it(shelf, question):
    assert shelf.ask(question).used_fallback


def test_speech_without_case_or_punctuation_is_read_too(home):
    shelf = Shelf(home)
    shelf.add("physics", bare(spoken(*PHYSICS)))
    assert marked(shelf.ask("How heavy is the pendulum?")) == ["15 kilograms"]


def test_where_meetings_disagree_the_latest_leads_with_its_date(home):
    shelf = Shelf(home)
    said = {3: "The launch date is the fourth of May.", 17: "We have moved the launch date to the ninth of June."}
    for day, line in said.items():
        shelf.add(f"call {day}", spoken(f"Good morning.\n{line}"), recorded_at=datetime(2026, 3, day, tzinfo=UTC))
    answer = shelf.ask("What is the launch date?").answer
    assert answer.startswith(f"2026-03-17:\n{said[17]}")
    assert f"2026-03-03:\n{said[3]}" in answer


def test_a_library_with_nothing_ready_says_so(home):
    response = Shelf(home).ask("How heavy is the pendulum?")
    assert response.used_fallback
    assert "No source is ready" in response.answer


def test_a_refusal_names_the_multilingual_setting_only_where_it_would_help(home, shelf):
    german = Shelf(home)
    german.add("de", spoken("Heute geht es um die Energie.\nDas Pendel wiegt fünfzehn Kilogramm."))
    assert "fünfzehn" in german.ask("Wie viel wiegt das Pendel?").answer
    assert "VIDCITE_EMBEDDING_MODEL" in german.ask("How heavy is the swinging ball?").notice
    assert shelf.ask("Who won the 1998 World Cup?").notice is None


@pytest.mark.parametrize("setting", ["VIDCITE_RERANKER_MODEL", "VIDCITE_READER_MODEL"])
def test_without_a_model_it_still_answers_and_says_so(home, monkeypatch, setting):
    monkeypatch.setenv(setting, "nobody/not-downloaded")
    shelf = Shelf(home)
    shelf.add("physics", spoken(*PHYSICS))
    response = shelf.ask("How heavy is the pendulum?")
    assert "15 kilograms" in response.answer
    assert setting in response.notice
    assert not response.model_failed


def test_a_quote_is_not_filled_up_with_what_comes_after_a_pause_or_only_has_the_right_form(home):
    said = [
        "Maria will run the cake stall.",
        "The band wants two hundred pounds.",
        "The lamp needs glass before winter.",
    ]
    shelf = Shelf(home)
    shelf.add("club", [Sentence(text, at * 25, at * 25 + 5) for at, text in enumerate(said)])
    assert shelf.ask("Who runs the cake stall?").answer == f"{said[0]} [1]"
