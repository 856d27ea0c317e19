"""A chat as server-sent events."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from fastapi.responses import StreamingResponse

from vidcite.conversations.chat import ChatEvent, Reply
from vidcite.domain.answers import CitationEvent, TextEvent

KEEP_ALIVE_SECONDS = 10.0  # Well within the 30 s after which CloudFront and most proxies drop a silent response.
_DONE = "[DONE]"
_COMMENT = ": waiting\n\n"

# A chat mostly waits for Claude. With threads of their own, chats leave the server's 40 to the other routes, and go
# on when their client leaves. Past this many they queue.
_writers = ThreadPoolExecutor(max_workers=128, thread_name_prefix="chat")


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


def stream_reply(reply: Reply) -> EventStream:
    """Starts the work at once, so the answer is stored even if the response is never read."""
    loop = asyncio.get_running_loop()
    queue: asyncio.Queue[str | None] = asyncio.Queue()

    def send(text: str | None) -> None:
        with suppress(RuntimeError):  # The server is stopping, and its loop has closed.
            loop.call_soon_threadsafe(queue.put_nowait, text)

    def write() -> None:
        try:
            for event in reply.events:
                send("".join(encode(event)))
        finally:
            send(None)

    _writers.submit(write)
    headers = {
        "Cache-Control": "no-store",
        "X-Accel-Buffering": "no",
        "X-Conversation-Id": str(reply.conversation_id),
        "X-Message-Id": str(reply.message_id),
    }
    return EventStream(_kept_alive(queue), headers=headers)


async def _kept_alive(queue: asyncio.Queue[str | None]) -> AsyncIterator[str]:
    text: str | None = _COMMENT
    while text is not None:
        yield text
        try:
            async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                text = await queue.get()
        except TimeoutError:
            text = _COMMENT


def encode(event: ChatEvent) -> Iterator[str]:
    if isinstance(event, TextEvent):
        # Split wherever it occurs: many clients look for it line by line, or after trimming.
        *heads, rest = event.text.split(_DONE)
        for head in heads:
            yield from (_data(head + _DONE[:1]), _data(_DONE[1:]))
        if rest:
            yield _data(rest)
    elif isinstance(event, CitationEvent):
        yield _named("citation", {"number": event.number, **event.citation.model_dump(mode="json")})
    else:
        yield from (_data(_DONE), _named("meta", event.model_dump(mode="json")))


def _data(text: str) -> str:
    return "".join(f"data: {line}\n" for line in text.split("\n")) + "\n"


def _named(name: str, body: object) -> str:
    """In ASCII, since some clients also break lines at U+2028."""
    return f"event: {name}\ndata: {json.dumps(body, separators=(',', ':'))}\n\n"
