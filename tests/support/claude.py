"""A loopback server that speaks Claude's Messages protocol, streamed or not, as Anthropic and as Bedrock."""

import base64
import json
import os
import re
import struct
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from typing import Any, Literal, Self
from unittest import mock

from vidcite.adapters.language_models.claude import Claude

Json = dict[str, Any]


@dataclass
class Block:
    """A text block. Given as a list, its text streams in exactly those deltas; a callable there is waited for."""

    text: str | Sequence[str | Callable[[], object]]
    citations: Sequence[Json] = ()
    citations_first: bool = True

    @property
    def deltas(self) -> Sequence[str | Callable[[], object]]:
        return re.findall(r"\s*\S+|\s+", self.text) if isinstance(self.text, str) else self.text


@dataclass
class Reply:
    """`ending` says what a stream does after its last delta, instead of finishing."""

    blocks: Sequence[Block]
    stop_reason: str = "end_turn"
    ending: Literal["finish", "close", "break", "overloaded", "silence", "pings"] = "finish"
    calls: Sequence[tuple[str, Json]] = ()


def calling(name: str, *blocks: Block, **arguments: object) -> Reply:
    return Reply(blocks, "tool_use", calls=[(name, arguments)])


@dataclass
class Failure:
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    message: str = "Scripted."


class Silence:
    """Takes the request and sends nothing."""


Step = Reply | Failure | Silence


def search_results(request: Json) -> list[Json]:
    """In the order in which citations count them."""
    return [block for block in _blocks(request) if block["type"] == "search_result"]


def _blocks(request: Json) -> list[Json]:
    outer = [block for each in request["messages"] if not isinstance(each["content"], str) for block in each["content"]]
    return [each for block in outer for each in (block["content"] if block["type"] == "tool_result" else [block])]


def pointer(result: int, first: int, stop: int, cited_text: str = "") -> Json:
    return {
        "type": "search_result_location",
        "search_result_index": result,
        "start_block_index": first,
        "end_block_index": stop,
        "cited_text": cited_text,
        "source": "any",
        "title": "any",
    }


def pointer_at(request: Json, words: str, blocks: int = 1) -> Json:
    """A citation that starts at the first block of the request that holds these words."""
    for index, result in enumerate(search_results(request)):
        for position, block in enumerate(result["content"]):
            if words in block["text"]:
                return pointer(index, position, position + blocks, block["text"])
    raise AssertionError(f"No search result holds {words!r}.")


def repeat_first_block(request: Json) -> Reply:
    text = search_results(request)[0]["content"][0]["text"]
    return Reply([Block(text, [pointer(0, 0, 1, text)])])


class ClaudeServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {
            "VIDCITE_ANSWERER": "anthropic",
            "ANTHROPIC_API_KEY": "testing",
            "ANTHROPIC_BASE_URL": self.url,
        }
        self.requests: list[Json] = []
        self.paths: list[str] = []
        self.closing = threading.Event()
        self._steps: list[Step | Callable[[Json], Step]] = [repeat_first_block]
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def script(self, *steps: Step | Callable[[Json], Step]) -> None:
        """One step for each request, in turn. The last one repeats."""
        self._steps = list(steps)

    def claude(
        self, provider: Literal["anthropic", "bedrock"] = "anthropic", model: str | None = None, timeout: float = 30
    ) -> Claude:
        claude = Claude(provider, model, timeout, lambda: "testing")
        with mock.patch.dict(os.environ, ANTHROPIC_BASE_URL=self.url, ANTHROPIC_BEDROCK_BASE_URL=self.url):
            assert str(claude.client.base_url).startswith(self.url)
        return claude

    def step_for(self, path: str, request: Json) -> Step:
        with self._lock:
            self.paths.append(path)
            self.requests.append(request)
            step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ClaudeServer

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.close_connection = True
        step = self.server.step_for(self.path, request) if _is_valid(request) else Failure(400)
        with suppress(ConnectionError):
            if isinstance(step, Silence):
                self.server.closing.wait()
            elif isinstance(step, Failure):
                self._send_json(step.status, _error(step.status, step.message), step.headers)
            elif request.get("stream") or self.path.endswith("response-stream"):
                self._stream(request, step)
            else:
                content = [_THINKING, *map(_whole, step.blocks)]
                self._send_json(200, _message(request) | {"content": content, "stop_reason": step.stop_reason}, {})

    def _start(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {**headers, "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()

    def _send_json(self, status: int, body: Json, headers: dict[str, str]) -> None:
        data = json.dumps(body).encode()
        self._start(status, {"Content-Type": "application/json", "Content-Length": str(len(data)), **headers})
        self.wfile.write(data)

    def _stream(self, request: Json, reply: Reply) -> None:
        bedrock = self.path.startswith("/model/")
        media_type = "application/vnd.amazon.eventstream" if bedrock else "text/event-stream"
        self._start(200, {"Content-Type": media_type, "Transfer-Encoding": "chunked"})
        for event in self._events(request, reply):
            data = _aws_frame(event) if bedrock else f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        if reply.ending != "break":
            self.wfile.write(b"0\r\n\r\n")

    def _events(self, request: Json, reply: Reply) -> Iterator[Json]:
        yield {"type": "message_start", "message": _message(request)}
        yield {"type": "content_block_start", "index": 0, "content_block": _THINKING | {"thinking": ""}}
        yield _delta(0, type="thinking_delta", thinking=_THINKING["thinking"])
        yield _delta(0, type="signature_delta", signature=_signature(request["messages"], request))
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "ping"}
        for index, block in enumerate(reply.blocks, 1):
            yield {"type": "content_block_start", "index": index, "content_block": {"type": "text", "text": ""}}
            cited = [_delta(index, type="citations_delta", citation=each) for each in block.citations]
            yield from cited if block.citations_first else ()
            for text in block.deltas:
                if callable(text):
                    text()
                else:
                    yield _delta(index, type="text_delta", text=text)
            yield from () if block.citations_first else cited
            if reply.ending == "finish" or index < len(reply.blocks):
                yield {"type": "content_block_stop", "index": index}
        for index, (name, arguments) in enumerate(reply.calls, len(reply.blocks) + 1):
            call = {"type": "tool_use", "id": f"toolu_{len(request['messages'])}_{index}", "name": name, "input": {}}
            yield {"type": "content_block_start", "index": index, "content_block": call}
            for part in re.findall(".{1,9}", json.dumps(arguments)):
                yield _delta(index, type="input_json_delta", partial_json=part)
            yield {"type": "content_block_stop", "index": index}
        if reply.ending == "finish":
            yield {"type": "message_delta", "delta": {"stop_reason": reply.stop_reason}, "usage": {"output_tokens": 9}}
            yield {"type": "message_stop"}
        elif reply.ending == "overloaded":
            yield _error(529)
        elif reply.ending == "silence":
            self.server.closing.wait()
        while reply.ending == "pings" and not self.server.closing.wait(0.05):
            yield {"type": "ping"}


_THINKING = {"type": "thinking", "thinking": "Private thoughts.", "signature": "c2ln"}
_ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}


def _signature(before: Sequence[Json], request: Json) -> str:
    """Thinking is bound to all that came before it, but for the marks of the cache."""
    prefix = json.dumps([request.get("system"), request.get("tools"), before], sort_keys=True)
    return str(zlib.crc32(prefix.replace('"cache_control": {"type": "ephemeral"}, ', "").encode()))


def _is_valid(request: Json) -> bool:
    """The rules of the real service that a client of ours could break."""
    messages, results = request["messages"], search_results(request)
    texts = [text["text"] for result in results for text in result["content"]]
    texts += [block["text"] for block in _blocks(request) if block["type"] == "text"]
    for at, (said, answered) in enumerate(pairwise(messages)):
        if said["role"] == "assistant":
            called = [block["id"] for block in said["content"] if block["type"] == "tool_use"]
            given = answered["content"][: len(called)]
            kinds = [{block["type"] for block in each.get("content", ())} for each in given]
            if (
                said["content"][0].get("signature") != _signature(messages[:at], request)
                or [block.get("tool_use_id") for block in given] != called
                or any(not each or ("search_result" in each and len(each) > 1) for each in kinds)
            ):
                return False
    return (
        all(text.strip() for text in texts)
        and not (results and "format" in request.get("output_config", {}))
        and request.get("tool_choice", {"type": "auto"})["type"] in ("auto", "none")
        and json.dumps(request).count('"cache_control"') <= 4
        and messages[-1]["role"] == "user"
    )


def _message(request: Json) -> Json:
    return {
        "type": "message",
        "id": "msg_testing",
        "role": "assistant",
        "model": request.get("model", "claude-sonnet-5-6"),
        "content": [],
        "stop_reason": None,
        "usage": {"input_tokens": 100, "cache_read_input_tokens": 40, "output_tokens": 1},
    }


def _whole(block: Block) -> Json:
    text = "".join(delta for delta in block.deltas if isinstance(delta, str))
    return {"type": "text", "text": text, "citations": list(block.citations) or None}


def _delta(index: int, **delta: object) -> Json:
    return {"type": "content_block_delta", "index": index, "delta": delta}


def _error(status: int, message: str = "Scripted.") -> Json:
    kind = "overloaded_error" if status == 529 else _ERROR_TYPES.get(status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


def _aws_frame(event: Json) -> bytes:
    """One message of AWS's binary event stream: lengths, their checksum, headers, payload, checksum."""
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    named = {b":event-type": b"chunk", b":content-type": b"application/json", b":message-type": b"event"}
    headers = b"".join(bytes([len(k)]) + k + struct.pack(">BH", 7, len(v)) + v for k, v in named.items())
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))
