"""Reads a chat's stream as the HTML standard says a client must."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any


def parse(body: str) -> Iterator[tuple[str | None, str]]:
    """Each event's name (None if it has none) and data."""
    name, data = None, []
    for line in re.split(r"\r\n|\r|\n", body):
        field, _, value = line.partition(":")
        if field == "event":
            name = value.removeprefix(" ")
        elif field == "data":
            data.append(value.removeprefix(" "))
        elif not line:
            if data:
                yield name, "\n".join(data)
            name, data = None, []


@dataclass
class Streamed:
    text: str
    citations: list[dict[str, Any]]
    meta: dict[str, Any]
    steps: list[dict[str, Any]]


def read(body: str) -> Streamed:
    *events, done, (last, meta) = parse(body)
    assert (done, last) == ((None, "[DONE]"), "meta")
    assert all(name in (None, "citation", "step") and data != "[DONE]" for name, data in events)
    text = "".join(data for name, data in events if name is None)
    citations, steps = ([json.loads(data) for name, data in events if name == each] for each in ("citation", "step"))
    return Streamed(text, citations, json.loads(meta), steps)


def chat(client: Any, question: str, after: Streamed | None = None) -> Streamed:
    """`after` is an earlier reply, whose conversation this continues."""
    body = {"question": question, "conversation_id": after and after.meta["conversation_id"]}
    return read(client.post("chat", json=body).raise_for_status().text)
