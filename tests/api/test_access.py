import re
from uuid import uuid4

import pytest
from typer.testing import CliRunner

from tests.support.captions import BEES, BREAD, write_vtt
from tests.support.server import serving, vidcite, vidcite_json
from vidcite import ConflictError, Library
from vidcite.cli import app
from vidcite.domain.access import Role


def key_for(client, role, library="default"):
    return {"X-Api-Key": client.core.keys.create(library, Role(role))[1]}


def library_routes(client):
    paths = client.get(f"{client.root}openapi.json").json()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() if "{library}" in path for method in methods]


def call(client, method, path, headers, **values):
    filled = re.sub(
        r"\{(\w+)\}",
        lambda name: str(values.get(name[1], 1 if name[1] in {"number", "page", "position"} else uuid4())),
        path,
    )
    return client.request(
        method, client.root + filled[1:], headers=headers, json={"scope": {}, "text": "a"}, params={"start": 0}
    )


@pytest.mark.parametrize(
    "headers", [{"Host": "videos.example"}, {"Origin": "https://videos.example"}, {"Origin": "null"}, {"Host": "["}]
)
def test_without_keys_a_foreign_host_or_origin_is_refused(home, headers):
    with serving(home) as client:
        assert client.get("sources", headers={"Origin": client.root.rstrip("/")}).status_code == 200
        assert client.get("sources", headers=headers).status_code in {400, 403}


def test_without_keys_the_server_binds_to_loopback_only():
    done = vidcite("serve", "--host", "0.0.0.0", "--port", "0")
    assert (done.returncode, "keys create" in done.stderr) == (1, True)


def test_keys_stay_required_after_the_last_is_revoked_until_that_is_ended(home):
    def run(*words):
        return CliRunner().invoke(app, ["keys", *words], catch_exceptions=False)

    with serving(home) as client:
        key, _ = client.core.keys.create("other", Role.ASK)
        with pytest.raises(ConflictError, match="other"):
            run("disable")
        assert "keys disable" in run("revoke", key.id, "--library", "other").stderr
        assert client.get("sources").status_code == 401
        run("disable")
        assert client.get("sources").status_code == 200


def test_every_route_needs_a_key_of_its_own_library(home):
    with serving(home) as client:
        foreign, routes = key_for(client, "admin", "other"), library_routes(client)
        assert len(routes) > 20
        for method, path in routes:
            assert call(client, method, path, {}, library="default").status_code == 401, path
            assert call(client, method, path, foreign, library="default").status_code == 403, path


def test_no_route_reaches_another_librarys_things_by_their_ids(home, tmp_path):
    (theirs,) = Library("theirs").add(write_vtt(tmp_path / "bees.vtt", *BEES))
    Library("ours").add(write_vtt(tmp_path / "bread.vtt", *BREAD))
    question = {"question": "How do honey bees dance?"}
    with serving(home, "theirs") as client:
        chat = client.post("chat", json=question)
        assert client.post("query", json=question).json()["citations"]
    ids = {
        "source_id": theirs.id,
        "conversation_id": chat.headers["x-conversation-id"],
        "message_id": chat.headers["x-message-id"],
    }
    with serving(home, "ours") as client:
        client.headers.update(key_for(client, "admin", "ours"))
        for method, path in library_routes(client):
            response = call(client, method, path, {}, library="ours", **ids)
            assert "bees" not in response.text, path
            assert response.status_code == 404 or path.count("{") == 1, path
        assert client.post("query", json=question).json()["used_fallback"]
        assert client.post("query", json=question | {"source_ids": [str(theirs.id)]}).status_code == 404
        assert client.post("chat", json=question | {"conversation_id": ids["conversation_id"]}).status_code == 404
        assert {found["title"] for found in client.post("search", json={"query": "bees"}).json()["citations"]} == {
            "bread"
        }


@pytest.mark.parametrize(
    ("role", "statuses"), [("ask", [200, 403, 403]), ("write", [200, 201, 403]), ("admin", [200, 201, 200])]
)
def test_a_role_allows_what_it_names_and_all_below(home, role, statuses):
    with serving(home) as client:
        client.headers.update(key_for(client, role))
        add = client.post("sources", json={"name": "a.mp4", "size": 1})
        assert [each.status_code for each in (client.get("sources"), add, client.get("admin/analytics"))] == statuses


def test_a_key_is_stored_hashed_and_stops_when_revoked(home):
    made = vidcite_json("keys", "create", "--role", "ask")
    assert made["key"][-48:].encode() not in (home / "catalog.sqlite").read_bytes()
    assert [key["id"] for key in vidcite_json("keys", "list")["keys"]] == [made["id"]]
    with serving(home) as client:
        assert client.get("sources", headers={"X-Api-Key": made["key"], "Host": "videos.example"}).status_code == 200
        assert client.get("sources", headers={"X-Api-Key": made["key"][:-48] + "0" * 48}).status_code == 401
        vidcite_json("keys", "revoke", made["id"])
        assert client.get("sources", headers={"X-Api-Key": made["key"]}).status_code == 401


def test_each_key_has_its_own_rate_limit(home):
    with serving(home, rate_limit=2) as client:
        busy, idle = key_for(client, "ask"), key_for(client, "ask")
        # Five, since the minute may turn once on the way.
        limited = [r for r in (client.get("sources", headers=busy) for _ in range(5)) if r.status_code == 429]
        assert 1 <= int(limited[0].headers["retry-after"]) <= 60
        assert client.get("sources", headers=idle).status_code == 200


@pytest.mark.parametrize("body", [b" " * 2**21, iter([b" " * 2**20, b"  "])], ids=["stated", "chunked"])
def test_a_large_request_is_refused(home, body):
    with serving(home) as client:
        response = client.post("query", content=body, headers={"Content-Type": "application/json"})
        assert (response.status_code, response.json()["status"]) == (413, 413)
