"""An answer as server-sent events.

FastAPI frames them. Its generator routes are not used: they send nothing until the first event, and stop the work when
the client leaves.
"""

import asyncio
import json
import logging
import threading
from collections.abc import AsyncIterator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import takewhile

from fastapi.sse import EventSourceResponse, format_sse_event

from vidcite.api.problems import UNEXPECTED, status_of
from vidcite.domain.answers import AnswerEvent, CitationEvent, Step, StreamEvent, TextEvent
from vidcite.domain.conversations import ChatEvent, Reply
from vidcite.domain.errors import VidciteError

logger = logging.getLogger(__name__)

KEEP_ALIVE_SECONDS = 10.0  # Well within the 30 s after which CloudFront and most proxies drop a silent response.
_DONE = "[DONE]"
_COMMENT = format_sse_event(comment="waiting")

# A chat mostly waits on a model. With threads of their own, chats leave the server's 40 to the other routes, and go
# on when their client leaves. Past this many they queue.
_writers = ThreadPoolExecutor(max_workers=128, thread_name_prefix="chat")


def finish_answers() -> None:
    """Waits until the answers under way are stored. No more can be started."""
    _writers.shutdown(cancel_futures=True)


def stream_reply(reply: Reply) -> EventSourceResponse:
    ids = {"X-Conversation-Id": str(reply.conversation_id), "X-Message-Id": str(reply.message_id)}
    return _stream(reply.events, ids, threading.Event())


def stream_answer(events: Iterator[StreamEvent]) -> EventSourceResponse:
    """Nothing stores this answer, so its work ends when the client leaves."""
    left = threading.Event()
    return _stream(takewhile(lambda _: not left.is_set(), events), {}, left)


def _stream(
    events: Iterator[ChatEvent | StreamEvent], headers: Mapping[str, str], left: threading.Event
) -> EventSourceResponse:
    """Starts the work at once, even if the response is never read. `left` is set once it no longer is."""
    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[bytes | None] = asyncio.Queue()

    def send(text: bytes | None) -> None:
        with suppress(RuntimeError):  # The server is stopping, and its loop has closed.
            loop.call_soon_threadsafe(queue.put_nowait, text)

    def write() -> None:
        try:
            for event in events:
                send(b"".join(encode(event)))
        except VidciteError as error:  # The status has been sent, so an event carries the failure.
            send(_named("error", {"status": status_of(error), "detail": str(error)}))
        except Exception:
            logger.exception("An answer failed")
            send(_named("error", {"status": 500, "detail": UNEXPECTED}))
        finally:
            send(None)

    _writers.submit(write)
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no", **headers}
    return EventSourceResponse(_kept_alive(queue, left), headers=headers)


async def _kept_alive(queue: asyncio.Queue[bytes | None], left: threading.Event) -> AsyncIterator[bytes]:
    text: bytes | None = _COMMENT
    try:
        while text is not None:
            yield text
            try:
                async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                    text = await queue.get()
            except TimeoutError:
                text = _COMMENT
    finally:
        left.set()


def encode(event: ChatEvent | StreamEvent) -> Iterator[bytes]:
    if isinstance(event, TextEvent):
        # Split wherever it occurs: many clients look for it line by line, or after trimming.
        *heads, rest = event.text.split(_DONE)
        for head in heads:
            yield from (_data(head + _DONE[:1]), _data(_DONE[1:]))
        if rest:
            yield _data(rest)
    elif isinstance(event, Step):
        yield _named("step", event.model_dump(mode="json"))
    elif isinstance(event, CitationEvent):
        yield _named("citation", {"number": event.number, **event.citation.model_dump(mode="json")})
    elif isinstance(event, AnswerEvent):
        yield from (_data(_DONE), _named("answer", event.response.model_dump(mode="json")))
    else:
        yield from (_data(_DONE), _named("meta", event.model_dump(mode="json")))


def _data(text: str) -> bytes:
    return format_sse_event(data_str=text)


def _named(name: str, body: object) -> bytes:
    """In ASCII, since some clients also break lines at U+2028."""
    return format_sse_event(event=name, data_str=json.dumps(body, separators=(",", ":")))
