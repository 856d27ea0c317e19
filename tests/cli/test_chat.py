"""`vidcite chat` and the other commands that work both here and through a server."""

import json

import pytest
from typer.testing import CliRunner

from tests.support.media import SAMPLE_SCRIPT
from tests.support.server import serving
from vidcite import Library, UnavailableError
from vidcite.answers.asker import Asker
from vidcite.cli import app


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    Library(home=(home := tmp_path_factory.mktemp("served"))).add(SAMPLE_SCRIPT, title="tides")
    with serving(home) as client:
        yield client


@pytest.fixture(params=["VIDCITE_HOME", "VIDCITE_URL"])
def run(request, server):
    place = {request.param: server.root if request.param == "VIDCITE_URL" else str(server.core.home)}
    return lambda *words, input=None: CliRunner().invoke(app, words, input, place, catch_exceptions=False)


def test_chat_reads_a_question_from_each_line_and_goes_on_past_a_bad_one(run):
    done = run("chat", "--json", input=f"What causes the tides?\n\n{'x' * 3000}\nWhen do spring tides happen?\n")
    first, second = map(json.loads, done.stdout.splitlines())
    assert (done.exit_code, "Keep it to 2,000" in done.stderr) == (1, True)
    conversation = first["conversation_id"]
    assert conversation == second["conversation_id"]
    assert "[1] tides" in run("chat", "Where are the highest tides?", "--conversation", conversation).stdout
    assert conversation in run("conversations", "list").stdout
    assert run("conversations", "export", conversation).stdout.count("## ") == 3
    run("conversations", "delete", conversation)
    assert conversation not in run("conversations", "list").stdout


def test_chat_goes_on_in_a_conversation_whose_first_answer_failed(run, monkeypatch):
    def fail(*_):
        raise UnavailableError("The model is away.")
        yield

    monkeypatch.setattr(Asker, "stream", fail)
    done = run("chat", input="What causes the tides?\nWhen do spring tides happen?\n")
    conversation = done.stderr.partition("vidcite chat --conversation ")[2].strip()
    assert (done.exit_code, run("conversations", "export", conversation).stdout.count("## ")) == (1, 2)
    run("conversations", "delete", conversation)


def test_an_answer_marked_wrong_reaches_the_admin_until_it_is_handled(run):
    conversation = json.loads(run("chat", "What causes the tides?", "--json").stdout)["conversation_id"]
    run("conversations", "wrong", conversation, "--reason", "Sun")
    assert "Sun" in run("admin", "flagged", "--flag", "marked_wrong").stdout
    run("admin", "handled", conversation)
    assert conversation not in run("admin", "flagged").stdout
    assert conversation in run("admin", "flagged", "--handled").stdout
    assert "  tides" in run("admin", "analytics").stdout


def test_a_source_is_edited_outlined_and_reindexed(run):
    dated = json.loads(run("update", "tides", "--recorded-at", "2024-03-09", "--tag", "sea", "--json").stdout)
    assert (dated["recorded_at"][:10], dated["tags"]) == ("2024-03-09", ["sea"])
    cleared = json.loads(run("update", "tides", "--recorded-at", "", "--tag", "", "--json").stdout)
    assert (cleared["recorded_at"], cleared["tags"]) == (None, [])
    assert run("chapters", "tides", "--format", "vtt").stdout.startswith("WEBVTT")
    assert run("mindmap", "tides", "--format", "mermaid").stdout.startswith("mindmap")
    assert run("reindex").stdout.startswith("Indexed 1 source ")


def test_only_an_answer_is_called_extractive(run):
    assert "Extractive" not in run("ask", "thanks").stdout + run("ask", "Who won the World Cup?").stdout
    assert "Extractive answer, " in run("ask", "When do spring tides happen?").stdout
