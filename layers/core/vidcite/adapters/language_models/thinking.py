"""Takes a model's thinking out of its reply, for servers that leave it between tags in the text."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

_NAMES = "think", "thinking", "thought", "reasoning"
_OPENING = {*(f"<{name}>" for name in _NAMES), "[THINK]"}
_CLOSING = {*(f"</{name}>" for name in _NAMES), "[/THINK]"}
_TAG = re.compile(f"({'|'.join(map(re.escape, _OPENING | _CLOSING))})")
_TAG_BEGUN = re.compile(
    rf"(?:{'|'.join(re.escape(tag[:at]) for tag in _OPENING | _CLOSING for at in range(1, len(tag)))})\Z"
)


def without_thinking(chunks: Iterable[str]) -> Iterator[str | None]:
    """None means that all before it was thinking: some chat templates open the tag in the prompt."""
    held, thinking = "", False
    for chunk in chain(chunks, [None]):
        text = held + (chunk or "")
        begun = None if chunk is None else _TAG_BEGUN.search(text)
        text, held = (text[: begun.start()], begun[0]) if begun else (text, "")
        for part in _TAG.split(text):
            if part in _CLOSING and not thinking:
                yield None
            elif part in _OPENING or part in _CLOSING:
                thinking = part in _OPENING
            elif part and not thinking:
                yield part


def whole_reply(chunks: Iterable[str]) -> str:
    parts: list[str] = []
    for part in without_thinking(chunks):
        if part is None:
            parts.clear()
        else:
            parts.append(part)
    return "".join(parts).strip()
