"""Asking a real library: the cache, and questions that follow others."""

import time

import pytest

from tests.support.claude import Block, ClaudeServer, Failure, Reply, pointer, repeat_first_block
from tests.support.lessons import BREAD, PENDULUM, add_lessons, write_captions
from vidcite import Library
from vidcite.bootstrap import open_core
from vidcite.domain.answers import CitationEvent, TextEvent, Turn
from vidcite.domain.errors import InvalidInputError
from vidcite.domain.sources import Scope

URL = "http://127.0.0.1:8000/"
WEIGHT = "How heavy is the pendulum?"


@pytest.fixture
def lessons(home):
    return add_lessons(home)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    home = tmp_path_factory.mktemp("asker") / "home"
    add_lessons(home)
    return open_core(home=home)


def ask(core, question=WEIGHT, library="default", base_url=URL, **scope):
    return core.asker.ask(library, question, Scope(**scope), base_url)


def converse(core, *questions):
    """The answer to the last."""
    history = []
    for question in questions:
        *_, last = core.asker.stream("default", question, Scope(), URL, history)
        history.append(Turn(question, last.response.answer))
    return last.response


def test_all_the_text_comes_before_any_link_is_made(shared):
    *events, last = shared.asker.stream("default", "How long is the cable?", Scope(), URL)
    kinds = [type(event) for event in events]
    assert kinds == sorted(kinds, key=[TextEvent, CitationEvent].index)
    assert [event.citation for event in events if isinstance(event, CitationEvent)] == last.response.citations
    assert "five metres" in last.response.answer


@pytest.mark.parametrize("question", ["", " \n", "\u200b\ufeff", "\ud800", "x" * 2001])
def test_an_empty_or_overlong_question_is_refused_before_anything_streams(shared, question):
    with pytest.raises(InvalidInputError):
        shared.asker.stream("default", question, Scope(), URL)


def test_a_summary_is_a_cited_overview(shared):
    bread = shared.sources.named("default", "bread")
    response = ask(shared, "What is this video about?", source_ids=[bread.id])
    assert not response.used_fallback
    assert {each.title for each in response.citations} == {"bread"}


class TestFollowUps:
    @pytest.mark.parametrize(
        ("questions", "words"),
        [
            (("What does the pendulum hang from?", "How much does it weigh?"), PENDULUM[2]),
            (("Where should the dough rise?", "and why is that?"), BREAD[3]),
            (("Where should the dough rise?", WEIGHT), PENDULUM[2]),
            ((WEIGHT, "And how hot should the oven be?"), BREAD[4]),
            ((WEIGHT, "What does it say about yeast?"), BREAD[3]),
            ((WEIGHT, "Is it true that the cold slows the yeast?"), BREAD[3]),
        ],
    )
    def test_a_follow_up_keeps_the_subject_and_a_fresh_question_drops_it(self, shared, questions, words):
        response = converse(shared, *questions)
        assert words in response.answer
        assert len({each.title for each in response.citations}) == 1

    def test_the_subject_lasts_through_several_follow_ups(self, shared):
        response = converse(shared, "Where should the dough rise?", WEIGHT, "Why?", "Tell me more")
        assert {each.title for each in response.citations} == {"pendulum"}

    def test_summarise_it_means_the_source_under_discussion(self, shared):
        assert {each.title for each in converse(shared, WEIGHT, "Summarise it").citations} == {"pendulum"}

    def test_asking_for_more_after_an_overview_is_not_declined(self, shared):
        assert converse(shared, "Summarise it", "Tell me more").citations

    def test_asking_for_more_does_not_repeat_the_answer(self, shared):
        assert PENDULUM[2] not in converse(shared, WEIGHT, "Tell me more.").answer

    @pytest.mark.parametrize(
        "question", ["Who won the 1998 World Cup?", "And who was it that won the World Cup?", "How far is it to Mars?"]
    )
    def test_the_old_subject_does_not_make_a_foreign_question_answerable(self, shared, question):
        assert converse(shared, WEIGHT, question).used_fallback


@pytest.mark.usefixtures("lessons")
class TestCache:
    def test_the_same_question_typed_otherwise_is_a_hit_with_fresh_links(self):
        core = open_core()
        first = ask(core)
        again = ask(core, "  how HEAVY is the  pendulum ", base_url="http://localhost:9/")
        assert (first.cached, again.cached, again.answer, again.claims) == (False, True, first.answer, first.claims)
        assert again.citations[0].source_urls["transcript"].startswith("http://localhost:9/")
        [stored] = core.catalog.scan("default/cache")
        assert "http" not in stored.body

    def test_other_sources_or_another_library_miss(self, lessons):
        core = open_core()
        ask(core)
        assert not ask(core, source_ids=[lessons[0].id]).cached
        assert ask(core, library="other").citations == []

    def test_an_expired_entry_is_not_served(self, monkeypatch):
        core = open_core()
        ask(core)
        later = time.time() + 3601
        monkeypatch.setattr(time, "time", lambda: later)
        assert not ask(core).cached

    def test_nothing_from_before_a_source_changed_is_served(self, home):
        core = open_core()
        ask(core)
        corrected = [line.replace("fifteen", "sixteen") for line in PENDULUM]
        Library().add(write_captions(home.with_name("home-files") / "pendulum.vtt", corrected))
        assert "sixteen" in ask(core).answer

    def test_a_follow_up_is_neither_served_from_the_cache_nor_kept(self):
        core = open_core()
        ask(core)
        assert not converse(core, WEIGHT, "Why?", WEIGHT).cached
        assert len(list(core.catalog.scan("default/cache"))) == 1

    def test_only_claudes_sound_answers_are_kept_and_each_model_has_its_own(self, monkeypatch):
        ask(open_core())
        with ClaudeServer() as server:
            for name, value in server.environment.items():
                monkeypatch.setenv(name, value)
            server.script(Failure(400), Reply([Block("Heavy.", [pointer(99, 0, 1)])]), repeat_first_block)
            core = open_core()
            assert [ask(core).cached for _ in range(4)] == [False, False, False, True]
            assert len(server.requests) == 3
