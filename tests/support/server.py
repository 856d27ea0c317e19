"""The real laptop server on loopback, and the real command line."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx2

from vidcite.api.server import LocalServer
from vidcite.bootstrap import open_core


@contextmanager
def serving(home, library="default", **settings):
    """Gives a client whose relative paths start in the library; `.core` is the server's, `.root` its address."""
    core = open_core(home=home, **settings)
    server = LocalServer(core, "127.0.0.1", 0)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        with httpx2.Client(base_url=f"{server.url}v1/libraries/{library}/", timeout=120, trust_env=False) as client:
            client.core, client.root = core, server.url
            client.get(f"{server.url}healthz")
            yield client
    finally:
        server.stop()
        thread.join()


def upload(client, name, data, on_conflict=None, **details):
    """Uploads as the web app does, and gives the response to the last request."""
    new = {"name": name, "size": len(data), "on_conflict": on_conflict}
    started = client.post("sources", json=new).raise_for_status().json()
    offset = 0
    for part in started["parts"]:
        client.put(part["url"], content=data[offset : offset + part["size"]]).raise_for_status()
        offset += part["size"]
    done = {"name": name, "size": len(data), "upload_id": started["upload_id"], **details}
    return client.post("sources/complete", json=done)


def settled(client, source_id):
    """The source, once nothing more is being done to it."""
    deadline = time.monotonic() + 240
    while (source := client.get(f"sources/{source_id}").raise_for_status().json())["stage"]:
        assert time.monotonic() < deadline, source
        time.sleep(0.05)
    return source


def vidcite(*arguments, cwd=None, input=None, **variables):
    """Runs the command in a process of its own."""
    command = [sys.executable, "-m", "vidcite", *map(str, arguments)]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(command, env=environment, cwd=cwd, input=input, capture_output=True, text=True)


def vidcite_json(*arguments, **variables):
    done = vidcite(*arguments, "--json", **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
