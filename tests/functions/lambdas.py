"""A synthesised function as a process: Lambda's Python, with nothing but its bundle, its layers and its variables."""

import json
import os
import secrets
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx2

from infra.bundles.libraries import interpreter
from tests.infra.prebuild import HERE
from tests.infra.templates import REGION

RUNTIME = Path(__file__).parent / "lambda_runtime"


def bare_python(folder):
    """Makes a Python with no libraries, and gives the folder that it lies in."""
    subprocess.run([interpreter(HERE.python), "-m", "venv", "--without-pip", folder], check=True)
    return folder / "bin"


def new_trace():
    return f"Root=1-{int(time.time()):08x}-{secrets.token_hex(12)};Parent={secrets.token_hex(8)};Sampled=1"


class Lambda:
    """It starts at its first call. Its access key's id is `key_id`, by which its calls are told from others'."""

    def __init__(self, template, name, folder, variables):
        properties = template.function(name)
        self.key_id = folder.name
        self.statements = template.statements(properties["Role"])
        self._task = template.folder(template.functions[name])
        self._handler = properties["Handler"]
        self._log = folder / "log"
        self._lock = threading.Lock()
        self._stack = ExitStack()
        self._process = self.url = None
        layers = [template.folder(layer) for layer in properties["Layers"] if layer in template.resources]
        (folder / "tmp").mkdir(parents=True)
        self._log.touch()

        self.variables = {
            **properties["Environment"]["Variables"],
            "AWS_ACCESS_KEY_ID": self.key_id,
            "AWS_SECRET_ACCESS_KEY": os.environ["AWS_SECRET_ACCESS_KEY"],
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_REGION": REGION,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_LAMBDA_FUNCTION_NAME": properties["FunctionName"],
            "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": str(properties["MemorySize"]),
            "LAMBDA_TASK_ROOT": str(self._task),
            "LAMBDA_RUNTIME_DIR": str(RUNTIME),
            "_HANDLER": self._handler,
            "HOME": str(folder / "nowhere"),
            "TMPDIR": str(folder / "tmp"),
            "PYTHONPATH": os.pathsep.join(str(layer / "python") for layer in layers),
            "PYTHONDONTWRITEBYTECODE": "1",
            **variables,
        }

    @property
    def log(self):
        return self._log.read_text()

    def invoke(self, event):
        """Whether the handler raised, and its result or its error."""
        with self._lock:
            if self._process is None:
                read, write = os.pipe()
                path = os.pathsep.join([str(self._task), self.variables["PYTHONPATH"], str(RUNTIME)])
                command = ["python", "-u", "-m", "serve_handler", str(write)]
                self._start(command, {"PYTHONPATH": path}, stdin=subprocess.PIPE, pass_fds=[write], text=True)
                os.close(write)
                self._replies = self._stack.enter_context(os.fdopen(read))
            print(json.dumps([event, new_trace()]), file=self._process.stdin, flush=True)
            reply = self._replies.readline()
        assert reply, self.log
        return json.loads(reply)

    def call(self, event):
        failed, result = self.invoke(event)
        assert not failed, self.log
        return result

    def serve(self):
        """What the Web Adapter does: runs the handler, and waits until it is ready. Gives its address."""
        if self._process is None:
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
            self.url = f"http://127.0.0.1:{port}"
            self._start([self._task / self._handler], {"AWS_LWA_PORT": str(port)})
            with httpx2.Client(base_url=self.url, trust_env=False, timeout=120) as client:
                while not self._is_ready(client):
                    assert self._process.poll() is None, self.log
                    time.sleep(0.01)
        return self.url

    @property
    def pid(self):
        return self._process.pid

    def stop(self):
        self._stack.close()
        self._process = None

    def _is_ready(self, client):
        with suppress(httpx2.ConnectError):
            return client.get(self.variables["AWS_LWA_READINESS_CHECK_PATH"]).raise_for_status()

    def _start(self, command, variables, **options):
        log = self._stack.enter_context(self._log.open("a"))
        environment = self.variables | variables
        process = subprocess.Popen(command, env=environment, cwd=self._task, stdout=log, stderr=log, **options)
        self._process = self._stack.enter_context(process)
        self._stack.callback(process.kill)
