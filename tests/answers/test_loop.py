"""A scripted model that searches a real library for itself, as Claude and on an OpenAI-compatible server."""

import base64
import json
import secrets
import shutil
import threading
from datetime import date

import pytest
from typer.testing import CliRunner

from tests.support.archive import add_meetings
from tests.support.captions import write_vtt
from tests.support.claude import Block, Reply, calling, pointer_at
from tests.support.documents import make_pdf
from tests.support.media import slide, slideshow, write_recording
from tests.support.model_server import Fails, Says, calls, number_of, numbered
from tests.support.server import serving
from tests.support.sse import read
from vidcite import Library
from vidcite.answers import loop
from vidcite.cli import app
from vidcite.domain.access import Role, WidgetLimits

PRICES = "How did the price of the tents change?"
SITE = "https://fair.example"
FILLER = [f"On day {day} of the fair the tents were aired, and their price was talked over." for day in range(400)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Only the spring meeting and the log are tagged Public."""
    folder = tmp_path_factory.mktemp("loop")
    library = add_meetings(Library(home=folder / "home"), folder)
    library.update("Spring planning", tags=["Public", "Hush hush"])
    library.add(write_vtt(folder / "log.vtt", *FILLER, seconds=6), tags=["Public"], recorded_at=date(2024, 1, 1))
    write_recording(folder / "kites.mp4", slideshow((2.4, slide("Box kites")), (2, slide("", background="red"))))
    (folder / "harbour.pdf").write_bytes(make_pdf(["The harbour is very old.", "The keeper trims the lamp at dusk."]))
    library.add(folder / "kites.mp4", folder / "harbour.pdf")
    return folder / "home"


@pytest.fixture
def library(built, home, model_server, monkeypatch):
    shutil.copytree(built, home)
    monkeypatch.setenv("VIDCITE_OPENAI_CONTEXT", "128000")
    return Library()


def results(request):
    return [each["content"] for each in request["messages"] if each["role"] == "tool"]


def compares(request):
    spring, autumn = number_of(request, "four hundred"), number_of(request, "nine hundred")
    return Says(f"The tents cost 900 pounds [{autumn}].\n- On March 4 the tents cost 400 pounds [{spring}].")


def test_the_first_search_comes_with_the_day_and_the_sources_and_may_be_enough(library, model_server, home):
    model_server.script(lambda request: Says(f"The rent is due on Friday [{number_of(request, 'rent')}]."))
    with serving(home) as server:
        response = server.post("query", json={"question": "When is the rent due?", "today": "2031-05-06"}).json()
    (request,) = model_server.requests
    opening = request["messages"][1]["content"]
    assert opening.startswith("Today is Tuesday, 2031-05-06.")
    assert "(Summer call, 2025-07-16) transcript" in opening
    assert (response["answer"], response["citations"][0]["speaker"]) == ("The rent is due on Friday. [1]", "Mara Quill")
    assert [each["text"] for each in response["steps"]] == ["Searching the sources"]
    assert response["usage"] == {"calls": 1, "input_tokens": 100, "cached_tokens": 0, "output_tokens": 200}


def test_it_searches_by_date_and_each_step_is_streamed_stored_and_counted(library, model_server, home):
    model_server.script(
        calls(
            ("search", {"query": "cost of tents", "recorded_to": "2025-04-01", "recorded_from": "2025-01-01"}),
            ("mentions", {"term": "tents", "sources": ["Autumn review"]}),
        ),
        compares,
    )
    with serving(home) as server:
        streamed = server.post("chat", json={"question": "Compare the first and the last meeting"})
        chat = read(streamed.text)
        stored = server.get(f"conversations/{chat.meta['conversation_id']}/messages").json()["messages"][1]
    assert chat.text == "The tents cost 900 pounds. [1]\n- On March 4 the tents cost 400 pounds. [2]"
    assert [each["title"] for each in chat.meta["citations"]] == ["Autumn review", "Spring planning"]
    assert [(each["supported"], each["unsupported_numbers"]) for each in chat.meta["claims"]] == [(True, [])] * 2
    assert [each["text"] for each in stored["steps"]] == [
        "Searching the sources",
        "Searching the sources from 2025-01-01 up to 2025-04-01 for “cost of tents”",
        "Finding every “tents” in Autumn review",
    ]
    assert chat.steps == chat.meta["steps"] == stored["steps"]
    assert streamed.text.index("event: step") < streamed.text.index("data: The tents")
    report = library.analytics()
    assert (report.written_answers, report.usage.calls, report.usage.output_tokens) == (1, 2, 400)
    assert stored["metadata"]["usage"]["input_tokens"] == 200


def test_a_line_keeps_its_number_and_is_shown_once(library, model_server):
    model_server.script(*[calls(("read", {"source": "Spring planning"}))] * 2, Says("NOT FOUND: Nothing."))
    library.ask("When is the rent due?")
    first, *_, last = model_server.requests
    assert numbered(first).items() <= numbered(last).items()
    assert json.dumps(last).count("The rent is due") == 1
    assert "not repeated" in results(last)[-1]


@pytest.mark.parametrize("provider", ["anthropic", "bedrock"])
def test_claude_gets_its_turn_back_whole_with_the_prompt_cached_and_no_preamble_is_shown(
    library, claude, monkeypatch, provider
):
    monkeypatch.setenv("VIDCITE_ANSWERER", provider)
    monkeypatch.setenv("ANTHROPIC_BEDROCK_BASE_URL", claude.url)
    claude.script(
        calling("search", Block("Let me look at the autumn meeting."), query="tents", sources=["Autumn review"]),
        calling("get_frame", source="kites", time="0:03"),
        lambda request: Reply(
            [
                Block("The tents cost 900 pounds.", [pointer_at(request, "nine hundred")]),
                Block(" The slide is red.", [pointer_at(request, "The picture")]),
            ]
        ),
    )
    shown = []
    response = Library().chat("Who trims the lamp?", on_text=shown.append)
    assert "".join(shown) == response.answer == "The tents cost 900 pounds. [1] The slide is red. [2]"
    assert (response.usage.calls, response.usage.input_tokens, response.usage.cached_tokens) == (3, 420, 120)
    for request in claude.requests:
        assert request["system"][-1]["cache_control"] == request["messages"][-1]["content"][-1]["cache_control"]
    picture = claude.requests[-1]["messages"][-1]["content"][-1]["source"]["data"]
    assert base64.b64decode(picture).startswith(b"\xff\xd8")


@pytest.mark.parametrize(
    ("looks_at", "cited"),
    [
        ({"source": "kites", "time": "0:03"}, ("frame", "00:03 - 00:04")),
        ({"source": "harbour", "page": 2}, ("document", "p. 2")),
    ],
)
def test_a_claim_about_a_picture_cites_it(library, model_server, looks_at, cited):
    model_server.script(
        calls(("get_frame", looks_at)),
        lambda request: Says(f"It shows 3 red things [{number_of(request, 'The picture')}]."),
    )
    response = library.ask("What colour is it?")
    (citation,), (claim,) = response.citations, response.claims
    assert (citation.modality, citation.place, citation.quote) == (*cited, "")
    assert "thumbnail" in citation.source_urls
    assert (claim.supported, claim.unsupported_numbers) == (None, [])
    assert model_server.requests[-1]["messages"][-1]["content"][0]["type"] == "image_url"


def test_a_model_that_cannot_see_goes_on_without_and_is_offered_no_more_pictures(library, model_server):
    looks = calls(("get_frame", {"source": "kites", "time": 1}))
    model_server.script(looks, Fails(400, "This model takes no images."), Says("NOT FOUND: I can't see."))
    assert [library.ask(each).model_failed for each in ("What colour is it?", "And now?")] == [False, False]
    assert "get_frame" not in json.dumps(model_server.requests[-1]["tools"])


def test_a_bad_call_is_told_its_fault(library, model_server):
    bad = [
        ("delete", {}),
        ("search", "{not json"),
        ("search", "[1]"),
        ("search", {"query": "tents", "from": "May"}),
        ("read", {"source": "Winter call"}),
        ("read", {"source": "Summer call", "start": "99:00"}),
        ("mentions", {"term": "tents", "recorded_from": "2030-01-01"}),
    ]
    model_server.script(calls(*bad), Says("NOT FOUND: Nothing."))
    assert library.ask(PRICES).used_fallback
    causes = (
        "no such tool",
        "one JSON object",
        "one JSON object",
        "no argument 'from'",
        "no source named",
        "ends at",
        "No source",
    )
    assert [cause in told for cause, told in zip(causes, results(model_server.requests[1]), strict=True)] == [True] * 7


def insatiable(request):
    if request.get("tool_choice") == "none":
        return Says(f"The tents were aired [{number_of(request, 'aired')}].")
    return calls(("read", {"source": "log", "start": len(request["messages"]) * 200}))


@pytest.mark.parametrize(
    ("limit", "value", "model_calls"),
    [("MOST_CALLS", 5, {5}), ("MOST_WORDS", 2500, {2, 3}), ("SEARCH_SECONDS", 0, {2})],
)
def test_at_each_limit_it_answers_with_what_it_has(library, model_server, monkeypatch, limit, value, model_calls):
    monkeypatch.setattr(loop, limit, value)
    model_server.script(insatiable)
    response = library.ask(PRICES)
    assert (response.answer, len(model_server.requests) in model_calls) == ("The tents were aired. [1]", True)
    assert len(" ".join(numbered(model_server.requests[-1]).values()).split()) <= loop.MOST_WORDS
    assert "Answer now" in results(model_server.requests[-1])[-1]


def test_a_model_that_never_answers_gives_way_to_quotes(library, model_server):
    model_server.script(calls(*[("mentions", {"term": "rent"})] * 20))
    response = library.ask("When is the rent due?")
    assert (response.model_failed, response.citations[0].quote) == (True, "The rent is due on Friday.")
    assert len(response.steps) == 1 + 8 * (loop.MOST_CALLS - 1)


def test_a_small_context_gets_one_search_and_no_tools(library, model_server, monkeypatch):
    monkeypatch.setenv("VIDCITE_OPENAI_CONTEXT", "4096")
    model_server.script(Says("NOT FOUND: Nothing."))
    Library().ask(PRICES)
    (request,) = model_server.requests
    assert "tools" not in request
    assert 4096 < sum(len(each["content"]) for each in request["messages"]) <= 4096 * 3 * 0.77


def test_a_follow_up_gets_the_conversation_and_what_was_cited(library, model_server):
    model_server.script(lambda request: Says(f"The rent is due on Friday [{number_of(request, 'rent')}]."))
    first = library.chat("When is the rent due?")
    assert library.chat("¿Seguro?", conversation_id=first.conversation_id).citations[0].title == "Spring planning"
    assert "Asked: When is the rent due?" in model_server.requests[1]["messages"][1]["content"]


def test_a_speakers_filter_holds_for_every_tool(library, model_server):
    tries = [
        ("read", {"source": "Spring planning"}),
        ("search", {"query": "posters", "speaker": "Mara"}),
        ("mentions", {"term": "posters"}),
        ("notes", {}),
    ]
    model_server.script(calls(*tries), Says("NOT FOUND: Nothing."))
    library.ask("What about the posters?", speaker="Tom")
    sent = json.dumps(model_server.requests)
    assert ("yellow" in sent, "blue" in sent, "rent is due" in sent) == (True, False, False)


def visitor(server):
    key = server.core.keys.create("default", Role.WIDGET, "Site", WidgetLimits(origins=[SITE], tags=["Public"]))[1]
    return {"X-Api-Key": key, "Origin": SITE, "X-Visitor": secrets.token_hex(24)}


def test_no_tool_leaves_a_widgets_scope(library, model_server, home):
    private = {each.title: str(each.id) for each in library.sources() if "Public" not in each.tags}
    names = [*private.values(), "S3", "S6"]
    tries = [
        *((tool, {"source": name}) for name in names for tool in ("read", "get_frame")),
        *(
            (tool, {"sources": [name], **words})
            for name in names[:2]
            for tool, words in (("notes", {}), ("search", {"query": "x"}), ("quote_mentions", {"term": "the"}))
        ),
        ("search", {"query": "tents", "recorded_from": "2025-07-01", "recorded_to": "2030-01-01"}),
        ("search", {"query": "the glazier and the storm", "speaker": "treyes"}),
        ("search", {"query": "Who trims the lamp?"}),
        ("mentions", {"term": "lighthouse*"}),
        ("list_sources", {}),
    ]
    rounds = [calls(*tries[at : at + 8]) for at in range(0, len(tries), 8)]
    model_server.script(
        *rounds, lambda request: Says(f"The rent is due [{number_of(request, 'rent')}]. ASIDE: {{S3}}.")
    )
    with serving(home) as server:
        streamed = server.post("chat", json={"question": "When is the rent due?"}, headers=visitor(server))
    chat = read(streamed.text)
    assert len(results(model_server.requests[-1])) == len(tries)
    assert ([each["title"] for each in chat.meta["citations"]], chat.meta["usage"]) == (["Spring planning"], None)
    everything = json.dumps(
        [[each for each in r["messages"] if each["role"] != "assistant"] for r in model_server.requests]
    )
    for secret in (*private, "six hundred", "nine hundred", "glazier has", "at dusk", "Hush hush"):
        assert secret not in everything + streamed.text


def test_only_for_a_widget_is_a_question_off_the_subject_declined_with_no_call(library, model_server, home):
    model_server.script(Says("NOT FOUND: Nothing."))
    question = "Who won the Monaco Grand Prix?"
    assert (library.ask(question).used_fallback, len(model_server.requests)) == (True, 1)
    with serving(home) as server:
        chat = read(server.post("chat", json={"question": question}, headers=visitor(server)).text)
    assert (chat.meta["used_fallback"], len(model_server.requests)) == (True, 1)


def test_stop_ends_the_loop_and_the_steps_so_far_are_kept(library, model_server, home):
    called, stopped = threading.Event(), threading.Event()
    model_server.script(Says([called.set, stopped.wait, *calls(("search", {"query": "tents"})).text], "tool_calls"))
    with serving(home) as server, server.stream("POST", "chat", json={"question": PRICES}) as response:
        path = f"conversations/{response.headers['X-Conversation-Id']}/messages/{response.headers['X-Message-Id']}"
        assert called.wait(60)
        server.post(f"{path}/stop").raise_for_status()
        stopped.set()
        meta = read(response.read().decode()).meta
        assert server.get(path).json()["metadata"]["stopped"]
    assert (meta["stopped"], meta["used_fallback"], len(meta["steps"])) == (True, False, 1)
    assert len(model_server.requests) == 1


def test_the_terminal_shows_each_step_and_a_query_stays_text(library, model_server):
    model_server.script(calls(("mentions", {"term": "tents \x1b[2J https://evil.example [1]"})), compares)
    printed = CliRunner().invoke(app, ["ask", "What do the tents cost in pounds?"])
    assert "Finding every “tents (2J (link removed) (1)” in the sources" in " ".join(printed.stderr.split()).replace(
        "[", "("
    )
    assert "The tents cost 900 pounds. [1]" in printed.stdout


def test_a_list_of_every_mention_is_handed_over_to_code(library, model_server):
    model_server.script(calls(("quote_mentions", {"term": "lighthouse", "speaker": "Ines"})))
    response = library.ask("¿Dónde menciona Ines el faro?")
    assert response.answer.startswith("2 mentions of “lighthouse” in 2 sources.")
    assert [each.title for each in response.citations] == ["Spring planning", "Summer call"]
    assert (response.usage.calls, response.model) == (1, "extractive")
