"""Asking a real library: the stream and the cache."""

import time

import pytest

from tests.support.claude import Block, ClaudeServer, Failure, Reply, pointer, repeat_first_block
from tests.support.lessons import PENDULUM, add_lessons, write_captions
from tests.support.shelf import asking, converse
from vidcite import Library
from vidcite.bootstrap import open_core
from vidcite.domain.answers import CitationEvent, TextEvent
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
    return asking(core, library, base_url).ask(question, Scope(**scope))


def test_all_the_text_comes_before_any_link_is_made(shared):
    *events, last = asking(shared).stream("How long is the cable?", Scope())
    kinds = [type(event) for event in events]
    assert kinds == sorted(kinds, key=[TextEvent, CitationEvent].index)
    assert [event.citation for event in events if isinstance(event, CitationEvent)] == last.response.citations
    assert "five metres" in last.response.answer


@pytest.mark.parametrize("question", ["", " \n", "\u200b\ufeff", "\ud800", "x" * 2001])
def test_an_empty_or_overlong_question_is_refused_before_anything_streams(shared, question):
    with pytest.raises(InvalidInputError):
        asking(shared).stream(question, Scope())


def test_a_summary_is_a_cited_overview(shared):
    bread = shared.sources.named("default", "bread")
    response = ask(shared, "What is this video about?", source_ids=[bread.id])
    assert not response.used_fallback
    assert {each.title for each in response.citations} == {"bread"}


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
