import pytest

from tests.support.claude import Block, ClaudeServer, Reply, pointer_at
from tests.support.lessons import PENDULUM, add_lessons, write_captions
from tests.support.server import serving, vidcite, vidcite_json
from vidcite import Library
from vidcite.domain.access import Role

WEIGHT = "How heavy is the pendulum?"


@pytest.fixture
def lessons(home):
    return add_lessons(home)


def test_ask_prints_the_answer_then_numbered_sources_and_markup_stays_text(tmp_path):
    captions = write_captions(
        tmp_path / "a.vtt", ["The pendulum weighs [red]fifteen[/] kilograms :smile:."], start=3661
    )
    Library().add(captions, title="[bold]Physics[/bold]")
    answer, _, source, link, *_ = vidcite("ask", WEIGHT).stdout.splitlines()
    assert answer == "The pendulum weighs [red]fifteen[/] kilograms :smile:. [1]"
    assert source.startswith("[1] [bold]Physics[/bold]  1:01:01 - 1:01:06")
    assert "t=3661" in link


@pytest.mark.usefixtures("lessons")
def test_a_terminal_gets_the_answering_words_marked():
    assert "\x1b[1;4mfifteen kilograms\x1b[0m" in vidcite("ask", WEIGHT, FORCE_COLOR="1", TERM="xterm").stdout


@pytest.mark.usefixtures("lessons")
def test_ask_names_claude_and_warns_of_doubtful_claims():
    with ClaudeServer() as server:
        server.script(
            lambda request: Reply(
                [Block("It weighs 50 kg.", [pointer_at(request, "fifteen")]), Block(" It is \x1b[2Jpainted blue.")]
            )
        )
        done = vidcite("ask", WEIGHT, **server.environment)
    assert all(words in done.stdout for words in ("Not in the cited text: 50", "Uncited: “It is", "claude-sonnet-5-6"))
    assert "\x1b" not in done.stdout


@pytest.mark.usefixtures("lessons")
def test_json_holds_the_whole_response_and_source_narrows_it():
    response = vidcite_json("ask", WEIGHT, "--source", "bread")
    assert (response["used_fallback"], response["citations"]) == (True, [])
    [found] = vidcite_json("search", WEIGHT, "--limit", 1)["citations"]
    assert PENDULUM[2] in found["quote"]


@pytest.mark.usefixtures("lessons")
def test_ask_goes_through_a_running_server_that_has_the_same_settings(home, tmp_path):
    without_models = {"HF_HUB_CACHE": tmp_path / "empty", "HTTP_PROXY": "http://127.0.0.1:1", "NO_PROXY": ""}
    with serving(home) as server:
        server.core.keys.create("default", Role.ASK)
        assert "high confidence" in vidcite("ask", WEIGHT, **without_models).stdout
        assert "can't be downloaded" in vidcite("search", WEIGHT, VIDCITE_LINK_SECONDS=5, **without_models).stderr
        assert server.post("query", json={"question": WEIGHT}, headers={"X-Api-Key": ".default"}).status_code == 401


@pytest.mark.parametrize("arguments", [("ask", " "), ("search", ""), ("ask", WEIGHT, "--source", "nothing")])
def test_bad_input_is_one_line_and_a_failure(arguments):
    done = vidcite(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
