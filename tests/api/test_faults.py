"""The server under bad input, a full disk, lost clients and Ctrl+C."""

import json
import logging
import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx2
import pytest

from tests.support.captions import BEES, write_vtt
from tests.support.server import serving, upload
from vidcite import Library
from vidcite.api.app import create_app
from vidcite.bootstrap import open_core


@contextmanager
def server_process(**options):
    command = [sys.executable, "-m", "vidcite", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            url = json.loads("".join(process.stdout.readline() for _ in range(3)))["url"]
            with httpx2.Client(base_url=f"{url}v1/libraries/default/", timeout=120, trust_env=False) as client:
                yield process, client
        finally:
            process.kill()


@contextmanager
def half_sent_part(client):
    (part,) = client.post("sources", json={"name": "a.md", "size": 100}).json()["parts"]
    link = httpx2.URL(part["url"])
    with socket.create_connection((link.host, link.port), timeout=60) as connection:
        head = f"PUT {link.raw_path.decode()} HTTP/1.1\r\nHost: {link.netloc.decode()}\r\nContent-Length: 100\r\n\r\n"
        connection.sendall(f"{head}half".encode())
        yield connection


def stored_parts(client):
    return [blob.key.rpartition("/")[2] for blob in client.core.blobs.list("parts/")]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("body", "errors"),
    [
        (
            {"title": " ", "recorded_at": "yesterday"},
            {"title": "The title can't be empty.", "recorded_at": "The date must be a date, such as 2024-03-09."},
        ),
        ({"tags": ["x" * 301]}, {"tags": "An entry in the tags can have at most 300 characters."}),
        (
            {"recorded_at": "0001-01-01T00:00:00"},
            {"recorded_at": "The date can't be used: the year must be between 1000 and 9998."},
        ),
        ([], {"body": "The request's body must be a JSON object."}),
    ],
)
def test_bad_fields_are_named_in_plain_words(home, body, errors):
    with serving(home) as client:
        problem = client.patch(f"sources/{'0' * 32}", json=body).json()
    assert (problem["status"], problem["errors"], problem["detail"]) == (422, errors, " ".join(errors.values()))


def test_a_bad_youtube_link_is_an_error_of_its_field(home, tmp_path):
    (source,) = Library().add(write_vtt(tmp_path / "bees.vtt", *BEES))
    with serving(home) as client:
        assert list(client.patch(f"sources/{source.id}", json={"youtube_url": "x"}).json()["errors"]) == ["youtube_url"]


def test_a_stalled_part_is_timed_out_and_leaves_nothing(home, monkeypatch):
    monkeypatch.setattr("vidcite.api.routes.files.STALL_SECONDS", 0.1)
    with serving(home) as client, half_sent_part(client) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 408")
        assert stored_parts(client) == ["started"]


def test_a_client_that_leaves_in_mid_upload_costs_one_line_of_log(home, caplog):
    with serving(home) as client:
        with half_sent_part(client):
            wait_until(lambda: len(stored_parts(client)) == 2)
        wait_until(lambda: caplog.records)
        assert stored_parts(client) == ["started"]
    assert [(each.levelno, each.exc_info) for each in caplog.records] == [(logging.WARNING, None)]


def test_on_a_full_disk_a_key_still_reads_and_is_still_limited(tmp_path, monkeypatch):
    Library().add(write_vtt(tmp_path / "bees.vtt", *BEES))
    key = {"X-Api-Key": open_core().keys.create("default", "ask")[1]}
    monkeypatch.setenv("VIDCITE_RATE_LIMIT", "3")
    with server_process(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))) as (_, client):
        assert client.post("search", json={"query": "bees"}, headers=key).json()["citations"]
        assert client.post("query", json={"question": "How do honey bees dance?"}, headers=key).json()["citations"]
        assert 429 in [client.get("sources", headers=key).status_code for _ in range(7)]


def test_ctrl_c_while_embedding_is_a_clean_exit():
    text = "\n\n".join(f"Paragraph {n} tells how the tide of day {n} rose over the harbour wall." for n in range(5000))
    with server_process() as (process, client):
        source = upload(client, "long.md", text.encode()).json()
        wait_until(lambda: client.get(f"sources/{source['id']}").json()["progress"] is not None)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, "")


def test_every_success_has_a_body_since_a_streaming_function_url_can_hang_without_one():
    paths = create_app(open_core()).openapi()["paths"]
    successes = [
        (method, path, "content" in response)
        for path, operations in paths.items()
        for method, operation in operations.items()
        for status, response in operation["responses"].items()
        if status.startswith("2")
    ]
    assert successes
    assert [(method, path) for method, path, has_body in successes if not has_body] == []
