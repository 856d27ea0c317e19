"""The tools, through the SDK's own client: over HTTP, and over stdio on a folder and on a server."""

import base64
import io
import json
import os
import re
import subprocess
import sys

import pytest
from mcp import MCPError, StdioServerParameters
from PIL import Image

from tests.support.assistant import connected, over_http
from tests.support.captions import write_vtt
from tests.support.server import serving
from vidcite import Library

LISTING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.fixture(scope="module", params=["http", "http with a handshake", "stdio", "stdio to a server"])
def assistant(request, server):
    if request.param.startswith("http"):
        transport = over_http(f"{server.root}mcp", server.key)
    else:
        remote = ["--url", server.root, "--key", server.key] if "server" in request.param else []
        variables = os.environ | {"VIDCITE_HOME": str(server.core.home)}
        transport = StdioServerParameters(command=sys.executable, args=["-m", "vidcite", "mcp", *remote], env=variables)
    with connected(transport, mode="legacy" if request.param in ("http with a handshake", "stdio") else "auto") as each:
        yield each


def post(server, path="mcp", **request):
    request["headers"] = {"Accept": "application/json, text/event-stream", **request.get("headers", {})}
    return server.post(server.root + path, **request if "content" in request else {"json": LISTING, **request})


def test_six_tools_are_offered_all_read_only(assistant):
    tools = assistant.tools()
    assert [each.name for each in tools] == ["search", "read", "mentions", "list_sources", "get_frame", "cite"]
    assert {(each.annotations.read_only_hint, each.annotations.open_world_hint) for each in tools} == {(True, False)}
    arguments = [argument for each in tools for argument in each.input_schema["properties"].values()]
    assert all(argument["type"] and argument["description"] for argument in arguments)
    assert "`cite`" in assistant.client.instructions


def test_an_assistant_searches_reads_on_and_cites(assistant, server):
    found = assistant.text("search", query="What do the tents cost?", speaker="Tom", recorded_from="2025-08-01")
    heading, said = found.split("\n\n")[1].splitlines()
    (source,) = re.fullmatch(r"## Autumn review \(id (\S+), recorded 2025-10-02, relevance [\d.]+\)", heading).groups()
    assert said == "[00:00] Tom Reyes: The tents cost nine hundred pounds."
    assert assistant.text("read", source=source, start="0:12").splitlines()[1:] == [
        "[00:12] Ines Varga: The annual report is due in March.",
        "",
        "That is the end of the stretch.",
    ]
    assert assistant.text("cite", quote="the annual report is due", source=source).splitlines() == [
        "Quote: The annual report is due in March.",
        "Source: Autumn review",
        "Place: 00:12 - 00:18",
        "Speaker: Ines Varga",
        f"Link: {server.root}?library=default&source={source}&t=12",
    ]


def test_mentions_and_sources_are_listed_and_filtered(assistant):
    first = assistant.text("mentions", term="lighthouse", limit=2)
    assert first.startswith("4 mentions in 3 sources")
    assert first.endswith("cursor=2.")
    assert "[00:06] Mara Quill: The LIGHTHOUSE" in assistant.text("mentions", term="lighthouse", cursor=2)
    assert "No sentence" in assistant.text("mentions", term="lighthouse", sources="course", speaker=None)
    listed = assistant.text("list_sources", recorded_to="2025-08-01").splitlines()
    assert [line.partition(" (")[0] for line in listed[1:]] == ["- Summer call", "- Spring planning"]
    assert assistant.text("list_sources", tags=["school"], title="COUR").endswith("03:36, tags: school)")


def test_a_frame_and_a_page_come_as_pictures(assistant):
    def picture(**place):
        label, image = assistant.call("get_frame", **place).content
        assert image.mime_type == "image/jpeg"
        shown = Image.open(io.BytesIO(base64.b64decode(image.data)))
        return label.text, shown.height, [round(value / 255) for value in shown.getpixel((5, 5))]

    assert picture(source="kites", time=1) == ("kites, 00:01", 360, [1, 1, 1])
    assert picture(source="kites", time="0:03") == ("kites, 00:03", 360, [1, 0, 0])
    assert "[00:02] On screen: Sled kites" in assistant.text("read", source="kites")  # From 2.4 s on.
    assert picture(source="kites", time="00:02") == ("kites, 00:02", 360, [1, 0, 0])
    assert picture(source="harbour", page=2) == ("harbour, page 2", 1568, [1, 1, 1])


def test_a_mistake_is_a_tool_error_of_one_line(assistant):
    for tool, arguments, cause in (
        ("cite", {"quote": "The rent is due on Monday"}, "The rent is due on Friday."),
        ("cite", {"quote": "the rent", "near": 3}, "needs its source"),
        ("search", {}, "The query is missing."),
        ("search", {"query": "tents", "tag": "x"}, "no argument 'tag'. This tool takes tags, recorded_from"),
        ("search", {"query": "tents", "recorded_to": "May", "max_words": 1}, "must be a date"),
        ("read", {"source": "Summer\nfair"}, "no source named"),
        ("read", {"source": "course", "start": "soon"}, "is not a time"),
        ("get_frame", {"source": "course", "time": 1}, "no picture"),
        ("get_frame", {"source": "kites"}, "Give a time"),
        ("get_frame", {"source": "log", "page": 1}, "not a PDF"),
    ):
        result = assistant.call(tool, **arguments)
        (line,) = result.content[0].text.splitlines()
        assert (result.is_error, cause in line) == (True, True), line
    with pytest.raises(MCPError, match="no such tool"):
        assistant.call("remove")


def test_http_needs_a_key_and_keeps_to_its_library(server):
    assert post(server).status_code == post(server, headers={"X-Api-Key": "vc_0"}).status_code == 401
    other = server.core.keys.create("other", "admin")[1]
    assert post(server, "mcp?library=default", headers={"X-Api-Key": other}).status_code == 403
    with connected(over_http(f"{server.root}mcp", other)) as outsider:
        assert "is empty" in outsider.text("list_sources")
        source = str(Library(home=server.core.home).source("kites").id)
        for tool, more in ("read", {}), ("get_frame", {"time": 1}), ("cite", {"quote": "flies high"}):
            assert outsider.call(tool, source=source, **more).is_error


def test_http_has_the_guards_and_the_rate_limit_of_other_routes(home, tmp_path):
    Library("club").add(write_vtt(tmp_path / "a.vtt", "Hello."), title="Minutes\n## of May")
    with serving(home, rate_limit=2) as server:
        with connected(over_http(f"{server.root}mcp?library=club")) as own:
            assert own.text("list_sources").splitlines()[1].startswith("- Minutes ## of May (")
        answer = post(server)
        assert (answer.status_code, answer.headers.get("Mcp-Session-Id")) == (200, None)
        assert server.get(f"{server.root}mcp").status_code == 405
        for foreign in {"Origin": "http://other.example"}, {"Host": "other.example"}:
            assert post(server, headers=foreign).status_code == 403
        assert post(server, content=iter([b" " * 2**20] * 2)).status_code == 413
        key = {"X-Api-Key": server.core.keys.create("club", "ask")[1]}
        assert {post(server, headers=key).status_code for _ in range(5)} == {200, 429}


def test_what_a_library_prints_stays_off_stdout_and_the_sdk_loads_only_for_mcp():
    code = """if True:
        import os, sys
        import vidcite.api.server, vidcite.cli
        from vidcite.service.sources import Sources
        assert "mcp" not in sys.modules
        Sources.all = lambda *_: print("Fetching") or os.write(1, b"50%") and []
        vidcite.cli.main()"""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code, "mcp"], text=True, **pipes) as process:
        for number, (method, params) in enumerate([("initialize", hello), ("tools/call", {"name": "list_sources"})]):
            print(
                json.dumps(LISTING | {"id": number, "method": method, "params": params}), file=process.stdin, flush=True
            )
            reply = json.loads(process.stdout.readline())
        rest, logged = process.communicate()
    assert "is empty" in reply["result"]["content"][0]["text"]
    assert (rest, process.returncode, "Fetching" in logged, "50%" in logged) == ("", 0, True, True)
