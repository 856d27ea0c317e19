"""A loopback server that speaks OpenAI's chat protocol, with the faults that such servers have."""

import json
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from werkzeug import Request, Response

from tests.support.loopback import Sent, served
from vidcite.adapters.language_models.openai_server import OpenAiServer

MODEL = "small:3b"


@dataclass
class Says:
    """A string streams three characters at a time. In a list, a dict is a whole delta, and a callable is waited for."""

    text: str | Sequence[str | dict | Callable[[], object]]
    ending: Literal["stop", "tool_calls", "length", "content_filter", "close", "error", "silence", "pings"] = "stop"
    usage: dict = field(default_factory=lambda: {"prompt_tokens": 100, "completion_tokens": 200})


@dataclass
class Fails:
    status: int
    message: str = "Scripted, for account-4711."
    param: str | None = None


def prompt(request):
    return request["messages"][-1]["content"]


def calls(*wanted):
    """Each is a tool's name and its arguments, which stream a few characters at a time."""
    deltas = []
    for index, (name, arguments) in enumerate(wanted):
        deltas.append({"tool_calls": [{"index": index, "id": f"call_{index}", "function": {"name": name}}]})
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        deltas += [
            {"tool_calls": [{"index": index, "function": {"arguments": each}}]} for each in re.findall(".{1,9}", text)
        ]
    return Says(deltas, "tool_calls")


def numbered(request):
    texts = (each["content"] for each in request["messages"] if each["role"] in ("user", "tool"))
    lines = re.findall(r"^\[(\d+)\] (.*)", "\n".join(each for each in texts if isinstance(each, str)), re.MULTILINE)
    return {int(number): text for number, text in lines}


def number_of(request, words):
    return next(number for number, text in numbered(request).items() if words in text)


class ModelServer:
    def __init__(self):
        self.url = ""
        self.sent = []
        self.most_bytes = None
        """A longer prompt is rejected."""
        self.routes = {"/v1/models": {"object": "list", "data": [{"id": MODEL}]}}
        """By path, a JSON reply or a function that gives it."""
        self.closing = threading.Event()
        self._steps = [Says("Nothing was scripted.")]

    @property
    def requests(self):
        return [each.json for each in self.sent if each.path == "/v1/chat/completions"]

    @property
    def environment(self):
        return {"VIDCITE_ANSWERER": "openai", "OPENAI_BASE_URL": self.url, "VIDCITE_OPENAI_MODEL": MODEL}

    def script(self, *steps):
        """One step for each request, in turn, or a function from the request to one. The last one repeats."""
        self._steps = list(steps)

    def connection(self, context=4096, timeout=30):
        return OpenAiServer(self.url, None, MODEL, context, timeout)

    def __call__(self, environ, start_response):
        self.sent.append(sent := Sent.of(Request(environ)))
        return self._respond(sent)(environ, start_response)

    def _respond(self, sent):
        if reply := self.routes.get(sent.path):
            return Response(json.dumps(reply() if callable(reply) else reply), mimetype="application/json")
        if sent.path != "/v1/chat/completions":
            return Response("404 page not found", 404)
        if self.most_bytes and len(sent.body) > self.most_bytes:
            step = Fails(400, "This model's maximum context length is 512 tokens. Please reduce the length.")
        else:
            step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
            step = step(sent.json) if callable(step) else step
        if isinstance(step, Fails):
            error = {"message": step.message, "param": step.param}
            return Response(json.dumps({"error": error}), step.status, mimetype="application/json")
        return Response(self._events(step), mimetype="text/event-stream")

    def _events(self, says):
        yield _chunk({"role": "assistant", "content": None})
        for delta in re.findall(r"(?s).{1,3}", says.text) if isinstance(says.text, str) else says.text:
            if callable(delta):
                delta()
            else:
                yield _chunk({"content": delta} if isinstance(delta, str) else delta)
        if says.ending == "silence":
            self.closing.wait()
        elif says.ending == "pings":
            while not self.closing.wait(0.02):
                yield ": ping\n\n"
        elif says.ending == "error":
            yield f"data: {json.dumps({'error': {'message': 'Out of memory.'}})}\n\n"
        elif says.ending != "close":
            yield _chunk({}, says.ending)
            yield f"data: {json.dumps({'choices': [], 'usage': says.usage})}\n\ndata: [DONE]\n\n"


def _chunk(delta, finish_reason=None):
    return f"data: {json.dumps({'choices': [{'index': 0, 'delta': delta, 'finish_reason': finish_reason}]})}\n\n"


@contextmanager
def serving_a_model():
    server = ModelServer()
    with served(server) as address:
        server.url = f"{address}/v1"
        try:
            yield server
        finally:
            server.closing.set()
