"""The search, query and chat routes, on the real server."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from tests.support import sse
from tests.support.claude import Block, Reply, pointer_at
from tests.support.lessons import PENDULUM, add_lessons
from tests.support.server import serving
from vidcite.domain.errors import StorageError

WEIGHT = "How heavy is the pendulum?"


@pytest.fixture(scope="module")
def lessons_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("asking") / "home"
    add_lessons(home)
    return home


@pytest.fixture(scope="module")
def client(lessons_home):
    with serving(lessons_home, cache_seconds=0) as client:
        yield client


@pytest.fixture
def with_claude(lessons_home, claude):
    with serving(lessons_home, cache_seconds=0) as client:
        yield client


def saying(*deltas):
    return lambda request: Reply([Block(deltas, [pointer_at(request, "fifteen")])])


def stored_answer(client, headers):
    path = f"conversations/{headers['x-conversation-id']}/messages/{headers['x-message-id']}"
    deadline = time.monotonic() + 30
    while (response := client.get(path)).status_code == 404 and time.monotonic() < deadline:
        time.sleep(0.02)
    return response.raise_for_status().json()


def test_search_gives_moments_best_first_and_never_declines(client):
    found = client.post("search", json={"query": WEIGHT}).json()["citations"]
    assert PENDULUM[2] in found[0]["quote"]
    assert found[0]["timestamp_range"] == found[0]["moment"]
    assert len(client.post("search", json={"query": "Who won the World Cup?", "limit": 1}).json()["citations"]) == 1
    assert client.post("search", json={"query": ""}).json() == {"citations": []}


def test_query_cites_the_seconds_that_answer_with_a_link_that_works(client):
    response = client.post("query", json={"question": WEIGHT}).json()
    citation = response["citations"][0]
    assert PENDULUM[2] in response["answer"]
    assert citation["timestamp_range"]["start_time"] <= 12 < citation["timestamp_range"]["end_time"]
    assert "fifteen" in client.get(citation["source_urls"]["transcript"]).text


def test_query_keeps_to_the_chosen_sources(client):
    bread = client.core.sources.named("default", "bread")
    response = client.post("query", json={"question": WEIGHT, "source_ids": [str(bread.id)]}).json()
    assert (response["used_fallback"], response["citations"]) == (True, [])


@pytest.mark.parametrize("route", ["query", "chat"])
@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({}, 422),
        ({"question": ""}, 422),
        ({"question": "  "}, 422),
        ({"question": "", "source_ids": [str(uuid4())]}, 422),
        ({"question": "x" * 2001}, 422),
        ({"question": WEIGHT, "source_ids": ["pendulum"]}, 422),
        ({"question": WEIGHT, "source_ids": [str(uuid4())]}, 404),
    ],
)
def test_bad_input_is_a_problem_before_any_stream_and_stores_nothing(client, route, body, status):
    before = client.get("conversations").json()
    response = client.post(route, json=body)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert client.get("conversations").json() == before


def test_a_chat_streams_the_answer_its_citations_and_then_meta(client):
    response = client.post("chat", json={"question": WEIGHT})
    assert response.headers["content-type"].startswith("text/event-stream")
    assert response.text.startswith(":")
    reply = sse.read(response.text)
    assert reply.text == client.post("query", json={"question": WEIGHT}).json()["answer"]
    assert reply.citations == [{"number": n, **each} for n, each in enumerate(reply.meta["citations"], 1)]
    assert reply.meta["retrieved_docs_top3"][0]["title"] == "pendulum"
    assert (reply.meta["model"], reply.meta["error"], reply.meta["used_fallback"]) == ("extractive", None, False)


def test_a_failure_after_the_stream_has_begun_still_ends_with_meta(client, monkeypatch):
    def fail(*arguments):
        raise StorageError("The disk can't be read.")

    monkeypatch.setattr(client.core.index, "search", fail)
    response = client.post("chat", json={"question": WEIGHT})
    assert sse.read(response.text).meta["error"] == "The disk can't be read."
    assert stored_answer(client, response.headers)["metadata"]["error"] == "The disk can't be read."


def test_awkward_text_joins_to_exactly_the_answer(claude, with_claude):
    claude.script(saying("[DONE]", " two\n\nlines", " [DONE]\n[DONE]\nevent: meta\u2028", "\r\ndata: 重い", " 🙂"))
    response = with_claude.post("chat", json={"question": WEIGHT})
    assert response.text.count("[DONE]") == 1
    expected = "[DONE] two\n\nlines [DONE]\n[DONE]\nevent: meta\u2028\ndata: 重い 🙂 [1]"
    assert sse.read(response.text).text == stored_answer(with_claude, response.headers)["content"] == expected


def test_text_and_keep_alives_arrive_while_claude_is_still_writing(claude, with_claude, monkeypatch):
    monkeypatch.setattr("vidcite.api.sse.KEEP_ALIVE_SECONDS", 0.05)
    go_on = threading.Event()
    claude.script(saying("Heavy", lambda: go_on.wait(30), " indeed."))
    with with_claude.stream("POST", "chat", json={"question": WEIGHT}) as response:
        lines = filter(None, response.iter_lines())
        assert next(line for line in lines if line.startswith("data") and '"tool"' not in line) == "data: Heavy"
        assert next(lines).startswith(":")
        go_on.set()
        assert "event: meta" in lines


def test_the_answer_is_completed_and_stored_when_the_client_leaves_half_way(claude, with_claude):
    go_on = threading.Event()
    claude.script(saying("Heavy", lambda: go_on.wait(30), " indeed."))
    with with_claude.stream("POST", "chat", json={"question": WEIGHT}) as response:
        assert "data: Heavy" in response.iter_lines()
    with_claude.get("conversations")  # By its reply, the server has seen the other connection close.
    go_on.set()
    stored = stored_answer(with_claude, response.headers)
    assert (stored["content"], stored["citations"][0]["quote"]) == ("Heavy indeed. [1]", PENDULUM[2])


def test_fifty_chats_wait_for_claude_at_once_and_other_routes_still_answer(claude, with_claude):
    all_waiting, go_on = threading.Barrier(51), threading.Event()
    claude.script(saying(lambda: all_waiting.wait(90), lambda: go_on.wait(30), "Heavy."))
    with ThreadPoolExecutor(50) as pool:
        chats = [pool.submit(with_claude.post, "chat", json={"question": WEIGHT}) for _ in range(50)]
        all_waiting.wait(90)
        assert with_claude.get("sources").status_code == 200
        go_on.set()
    assert {stored_answer(with_claude, chat.result().headers)["content"] for chat in chats} == {"Heavy. [1]"}
