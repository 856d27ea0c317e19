"""Maps by Claude, against a model that misquotes, invents and gives wrong times."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.claude import Block, Failure, Reply, repeat_first_block, search_results
from tests.support.course import SECONDS_EACH, SENTENCES, node, says, shape_of, time_of
from tests.support.server import serving
from vidcite import Library
from vidcite.adapters.language_models import claude_json
from vidcite.domain.mindmap import levels

INVENTED = "Penguins were the first animals to play the trombone."
GOOD = node("Course", SENTENCES[0], node("Volcanoes", SENTENCES[1]), node("Chess", SENTENCES[25]))


def transcript_in(request):
    return request["messages"][0]["content"][0]


def map_each_paragraph(request):
    found = re.findall(r"^(\[[\d:]+\]) (.*?\.)", transcript_in(request)["text"], re.MULTILINE)
    return says(node("Whole", found[0][1], *(node(f"At {mark}", words, at=mark) for mark, words in found)))


def polled(client, path):
    deadline = time.monotonic() + 60
    while (response := client.get(path)).status_code == 202:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return response.raise_for_status().json()


def test_one_structured_call_over_a_cached_transcript_draws_a_stored_map(course, claude):
    claude.script(says(GOOD))
    root = Library().mindmap(course)
    assert (root.label, shape_of(root), root.notice) == ("Course", {"Volcanoes": {}, "Chess": {}}, None)
    assert Library().mindmap(course).id == root.id
    (request,) = claude.requests
    assert request["output_config"]["format"]["type"] == "json_schema"
    assert "maxItems" not in request["output_config"]["format"]["schema"]["properties"]["children"]
    assert transcript_in(request)["cache_control"] == {"type": "ephemeral"}
    paragraphs = re.findall(r"^\[(\d\d):(\d\d)\] (.*)$", transcript_in(request)["text"], re.MULTILINE)
    assert " ".join(text for *_, text in paragraphs) == " ".join(SENTENCES)
    starts = [60 * int(minutes) + int(seconds) for minutes, seconds, _ in paragraphs]
    assert all(30 <= after - before <= 60 for before, after in pairwise(starts))


def test_words_and_times_come_from_the_source_and_a_time_only_picks_a_repeat(course, claude):
    slip = node("Slip", "the glutten network traps the bubles in the loaf", at="[59:59]")
    repeats = [node(label, "Please remember this for the exam.", at=at) for label, at in [("B", "02:00"), ("A", "?")]]
    claude.script(says(node("Course", SENTENCES[0], slip, *repeats)))
    assert [(each.label, each.source_quote, each.source_location) for each in Library().mindmap(course).children] == [
        ("A", "Please remember this for the exam.", "54"),
        ("Slip", "The gluten network traps the bubbles in the loaf.", str(time_of("traps"))),
        ("B", "Please remember this for the exam.", "126"),
    ]


def test_a_missing_quote_is_asked_for_once_and_then_its_node_is_dropped(course, claude):
    lost = node("Lost", INVENTED, node("Orphan", SENTENCES[30]))
    again = [(1, SENTENCES[13]), (2, INVENTED), (7, SENTENCES[2])]
    claude.script(
        says(node("Course", SENTENCES[0], node("Mended", "Sourdough needs but water and flour."), lost)),
        says({"quotes": [{"number": n, "source_quote": quote, "source_location": ""} for n, quote in again]}),
    )
    assert shape_of(Library().mindmap(course)) == {"Mended": {}, "Orphan": {}}
    first, second = claude.requests
    assert transcript_in(first) == transcript_in(second)


@st.composite
def quotes(draw):
    words = " ".join(SENTENCES).split()
    start = draw(st.integers(0, len(words) - 1))
    quote = " ".join(words[start : start + draw(st.integers(1, 60))])
    at = draw(st.integers(0, len(quote)))
    slipped = quote[:at] + draw(st.text(max_size=3)) + quote[at + 2 :]
    return draw(st.sampled_from([quote, quote.upper(), slipped, f"{quote} {INVENTED}", INVENTED, ""]))


def nodes(depth):
    children = st.lists(nodes(depth - 1), max_size=4) if depth else st.just([])
    labels = st.sampled_from(["Twin", "twin", "one two three four five six"]) | st.text(max_size=8)
    marks = st.sampled_from(["[00:10]", "[99:99:99]", "-5", "", "Page 3"])
    return st.builds(lambda *f: node(f[0], f[1], *f[2], at=f[3]), labels, quotes(), children, marks)


def test_every_quote_is_in_the_source_at_its_location(course, claude, home):
    library = Library()

    @settings(max_examples=40)
    @given(nodes(3))
    def check(proposed):
        for stored in home.rglob("maps/m*"):
            stored.unlink()
        claude.requests.clear()
        claude.script(says(proposed), says({"quotes": []}))
        for level, each in levels(library.mindmap(course, depth=2, max_branches=3)):
            first, *rest = SENTENCES[int(each.source_location) // SECONDS_EACH :]
            assert 0 <= " ".join([first, *rest]).find(each.source_quote) < len(first)
            assert 0 < len(each.source_quote) <= 200
            assert each.source_quote in each.citation.quote
            assert 1 <= len(each.label.split()) <= 5
            assert len({child.label.casefold() for child in each.children}) == len(each.children) <= 3 * (level < 2)
            places = [int(child.source_location) for child in each.children]
            assert places == sorted(places)
        assert len(claude.requests) <= 2

    check()


@pytest.mark.parametrize("max_branches", [2, 8])
def test_a_long_transcript_is_mapped_in_parts_to_its_end(course, claude, monkeypatch, max_branches):
    monkeypatch.setattr(claude_json, "_MATERIAL_BYTES", 600)
    claude.script(map_each_paragraph)
    root = Library().mindmap(course, max_branches=max_branches)
    sent = "".join(transcript_in(request)["text"] for request in claude.requests)
    assert all(sentence in sent for sentence in SENTENCES)
    assert 2 < len(claude.requests) <= 4
    assert 2 <= len(root.children) <= max_branches
    assert max(int(each.source_location) for _, each in levels(root)) >= time_of("Our last topic")


@pytest.mark.parametrize(
    "step",
    [Failure(401), Reply([Block('{"label": "Cut')], "max_tokens"), says([]), says(node("A", "", node("B", INVENTED)))],
    ids=["refused", "cut off", "not a map", "all invented"],
)
def test_when_claude_fails_the_extractive_map_stands_in_and_says_so(course, claude, step):
    claude.script(step)
    root = Library().mindmap(course)
    assert "made from the chapters" in root.notice
    assert len(root.children) == 3
    claude.script(says(GOOD))
    assert Library().mindmap(course).notice is None


def test_requests_get_202_while_one_drawing_runs_and_then_a_node_is_explained(course, claude, home):
    go = threading.Event()
    claude.script(lambda request: go.wait(60) and says(GOOD), repeat_first_block)
    path = f"sources/{course.id}/mindmap"
    with serving(home) as client, ThreadPoolExecutor(4) as pool:
        waiting = list(pool.map(client.get, [path] * 4))
        go.set()
        assert {(each.status_code, each.headers["Retry-After"]) for each in waiting} == {(202, "2")}
        chess = polled(client, path)["children"][1]
        explained = client.post(f"{path}/{chess['id']}/explain").json()
    _, asked = claude.requests
    assert "two or three short paragraphs" in asked["messages"][-1]["content"][-1]["text"]
    assert search_results(asked)[0]["content"][0]["text"] == explained["citations"][0]["quote"] == SENTENCES[25]


def test_polling_ends_when_claude_fails(course, claude, home):
    claude.script(Failure(401))
    with serving(home) as client:
        assert "credentials" in polled(client, f"sources/{course.id}/mindmap")["notice"]
    assert len(claude.requests) == 1


def test_a_source_removed_while_it_is_drawn_leaves_no_map(course, claude, home):
    claude.script(lambda request: Library().remove(course) or says(GOOD))
    Library().mindmap(course)
    assert not list(home.rglob("maps/*"))
