"""A real OpenSearch, behind a proxy that stands in for the one thing that conda-forge's build lacks: the k-NN plugin.

The proxy rewrites the k-NN mapping and clause into an exact cosine search, and passes on all else as it is.
TEST_OPENSEARCH_URL names a server on loopback that is already running, to use instead of starting one.
"""

import atexit
import json
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

import httpx2
import pytest
from werkzeug import Request, Response

from tests.support.loopback import Sent, served

PREFIX = Path(__file__).parents[2] / ".tools" / "opensearch"
_HOME = PREFIX / "libexec" / "opensearch"
_START_SECONDS = 300
_MODULES = ("analysis-common", "lang-painless", "transport-netty4")
_JAVA_OPTIONS = ("-Xms512m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")  # For a quick start.
_COSINE = """
double dot = 0, stored = 0, asked = 0; def vector = params._source[params.field];
for (int i = 0; i < params.vector.size(); i++) {
  double a = vector[i], b = params.vector[i]; dot += a * b; stored += a * a; asked += b * b;
}
return Math.max(0, (1 + dot / Math.sqrt(stored * asked)) / 2);
"""


@pytest.fixture(scope="session")
def opensearch():
    if start_early() is None:
        pytest.skip("OpenSearch is not installed. Run scripts/install-opensearch.sh.")
    with proxied() as proxy:
        yield proxy


@cache
def start_early():
    """Starts the server without waiting for it, once in a process. Gives its address and process, or None."""
    if url := os.environ.get("TEST_OPENSEARCH_URL"):
        return url, None
    if not _HOME.is_dir():
        return None
    folder, port = Path(tempfile.mkdtemp(prefix="opensearch-")), _free_port()
    process = _launch(folder, port)

    @atexit.register
    def stop():
        process.kill()
        process.wait()
        shutil.rmtree(folder, ignore_errors=True)

    return f"http://127.0.0.1:{port}", process


@contextmanager
def proxied():
    """A proxy with indexes of its own, so that several may share one server."""
    url, process = start_early()
    with httpx2.Client(base_url=url, timeout=120, trust_env=False) as server:
        _await(server, process)
        proxy = Proxy(server)
        # Waiting a whole second for each write to show would take most of the tests' time.
        template = {"index_patterns": [f"{proxy.prefix}*"], "template": {"settings": {"refresh_interval": "50ms"}}}
        server.put(f"/_index_template/{proxy.prefix}", json=template).raise_for_status()
        try:
            with served(proxy) as proxy.url:
                yield proxy
        finally:
            server.delete(f"/{proxy.prefix}*")
            server.delete(f"/_index_template/{proxy.prefix}")


class Proxy:
    """`intercept(sent, forward)` may answer in the server's place; `forward(sent)` gives its (status, JSON)."""

    def __init__(self, server):
        self.server = server
        self.prefix = f"t{uuid4().hex[:8]}-"
        self.url = None
        self.requests = []
        self.intercept = None

    @Request.application
    def __call__(self, request):
        sent = Sent.of(request)
        self.requests.append(sent)
        status, reply = self.intercept(sent, self.forward) if self.intercept else self.forward(sent)
        if isinstance(reply, str):
            return Response(reply, status, content_type="text/html")
        return Response(json.dumps(reply), status, content_type="application/json")

    def forward(self, sent):
        body = sent.body
        if body and not sent.path.endswith("_bulk"):
            body = json.dumps(_without_knn(sent.json))
        reply = self.server.request(
            sent.method,
            f"/{self.prefix}{sent.path[1:]}",
            params=sent.query,
            content=body,
            headers={"Content-Type": sent.headers.get("Content-Type", "application/json")},
        )
        return reply.status_code, reply.json() if reply.content else {}


def _without_knn(body):
    body.get("settings", {}).get("index", {}).pop("knn", None)
    fields = body.get("mappings", {}).get("properties", {})
    for name, field in fields.items():
        if field["type"] == "knn_vector":
            fields[name] = {"type": "float", "index": False, "doc_values": False}
    if knn := body.get("query", {}).get("knn"):
        ((name, clause),) = knn.items()
        script = {"source": _COSINE, "params": {"field": name, "vector": clause["vector"]}}
        body["query"] = {"script_score": {"query": clause.get("filter", {"match_all": {}}), "script": script}}
        body["size"] = min(body.get("size", 10), clause["k"])
    return body


def _launch(folder, port):
    for name in ("config", "data", "logs", "modules", "plugins", "tmp"):
        (folder / name).mkdir()
    for name in _MODULES:
        shutil.copytree(_HOME / "modules" / name, folder / "modules" / name)
    for name in ("lib", "bin"):
        (folder / name).symlink_to(_HOME / name)
    shutil.copy(_HOME / "config" / "log4j2.properties", folder / "config")
    settings = {
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": 0,
        "discovery.type": "single-node",
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    (folder / "config" / "opensearch.yml").write_text("".join(f"{k}: {json.dumps(v)}\n" for k, v in settings.items()))
    owner = {}
    if os.geteuid() == 0:  # OpenSearch won't run as root.
        nobody = pwd.getpwnam("nobody")
        owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        for path in [folder, *folder.iterdir()]:
            os.chown(path, nobody.pw_uid, nobody.pw_gid, follow_symlinks=False)
    command = [
        PREFIX / "lib" / "jvm" / "bin" / "java",
        *_JAVA_OPTIONS,
        f"-javaagent:{_HOME}/agent/opensearch-agent.jar",
        "-Dlog4j2.disable.jmx=true",
        f"-Djava.io.tmpdir={folder}/tmp",
        f"-Dopensearch.path.home={folder}",
        f"-Dopensearch.path.conf={folder}/config",
        "-Dopensearch.distribution.type=tar",
        *("-cp", f"{_HOME}/lib/*", "org.opensearch.bootstrap.OpenSearch"),
    ]
    with (folder / "output.log").open("wb") as log:
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **owner)
    process.log = folder / "output.log"
    return process


def _await(server, process):
    deadline = time.monotonic() + _START_SECONDS
    while True:
        with suppress(httpx2.TransportError):
            if server.get("/_cluster/health", params={"wait_for_status": "yellow"}).is_success:
                return
        assert process, f"Nothing answers at TEST_OPENSEARCH_URL, {server.base_url}."
        assert process.poll() is None, f"OpenSearch stopped:\n{process.log.read_text()[-3000:]}"
        assert time.monotonic() < deadline, f"OpenSearch didn't start:\n{process.log.read_text()[-3000:]}"
        time.sleep(0.5)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
