"""What a server says of its model. OpenAI's protocol has no word for a context's size, so each has its own way."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from openai import OpenAI

LISTING_SECONDS = 10
_LEAST_CONTEXT = 4096  # What Ollama and LM Studio give a model by default, on a small machine.

Entry = dict[str, Any]


@dataclass(frozen=True)
class Traits:
    context: int | None = None
    """In tokens."""
    kind: Literal["ollama", "lm-studio"] | None = None
    """Both drop what doesn't fit without an error, and set the context anew each time that they load a model."""


def ask_traits(client: "OpenAI", model: str, load_seconds: float) -> Traits:
    """Sends no text. Raises the SDK's error if the server can't be reached."""
    root = str(client.base_url).rstrip("/").removesuffix("/v1")
    listed = _entry(_entries(client, "/models", "data"), "id", model)
    if context := listed.get("max_model_len") or (listed.get("meta") or {}).get("n_ctx"):  # vLLM, llama.cpp
        return Traits(int(context))
    if _entries(client, f"{root}/api/ps", "models") is not None:
        # Without a prompt this only loads the model, as a chat would. Another program may have had a larger context.
        _fetch(client, f"{root}/api/generate", load_seconds, {"model": model, "stream": False})
        loaded = _entry(_entries(client, f"{root}/api/ps", "models"), "name", model)
        return Traits(int(loaded.get("context_length") or _LEAST_CONTEXT), "ollama")
    if listed := _entry(_entries(client, f"{root}/api/v0/models", "data"), "id", model):
        return Traits(int(listed.get("loaded_context_length") or _LEAST_CONTEXT), "lm-studio")
    return Traits()


def _entry(entries: list[Entry] | None, key: str, model: str) -> Entry:
    """A server with one model may answer to any name."""
    named = [each for each in entries or () if each.get(key) in (model, f"{model}:latest")] or entries or []
    return named[0] if len(named) == 1 else {}


def _entries(client: "OpenAI", url: str, key: str) -> list[Entry] | None:
    reply = _fetch(client, url, LISTING_SECONDS)
    return reply[key] or [] if isinstance(reply, dict) and key in reply else None


def _fetch(client: "OpenAI", url: str, seconds: float, body: Entry | None = None) -> object:
    """None where the server has no such route."""
    from openai import APIStatusError

    try:
        if body:
            return client.post(url, cast_to=object, body=body, options={"timeout": seconds})
        return client.get(url, cast_to=object, options={"timeout": seconds})
    except APIStatusError:
        return None
