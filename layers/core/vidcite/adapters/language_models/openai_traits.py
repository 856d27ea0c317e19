"""What a server says of its model. OpenAI's protocol has no word for a context's size, so each has its own way."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from openai import OpenAI

LISTING_SECONDS = 10
_LARGE_CONTEXT = 128_000  # A server that rejects a prompt is asked again with half.
_LEAST_CONTEXT = 4096  # What Ollama and LM Studio give a model by default, on a small machine.

Entry = dict[str, Any]


@dataclass(frozen=True)
class Traits:
    context: int | None = None
    """In tokens."""
    kind: Literal["ollama", "lm-studio"] | None = None
    """Both drop what doesn't fit without an error, and set the context anew each time that they load a model."""

    def within(self, limit: int | None) -> int:
        """The tokens to use, under the user's own limit."""
        return min(filter(None, (limit, self.context)), default=_LEAST_CONTEXT if self.kind else _LARGE_CONTEXT)


def ask_traits(client: "OpenAI", model: str, load_seconds: float) -> Traits:
    """Sends no text. Raises the SDK's error if the server can't be reached."""
    root = str(client.base_url).rstrip("/").removesuffix("/v1")
    models = _entries(client, "/models", "data") or []
    listed = models[0] if len(models) == 1 else _entry(models, "id", model)  # One model may answer to any name.
    if context := listed.get("max_model_len") or (listed.get("meta") or {}).get("n_ctx"):  # vLLM, llama.cpp
        return Traits(int(context))
    if _entries(client, f"{root}/api/ps", "models") is not None:
        # Without a prompt this only loads the model, as a chat would. Another program may have had a larger context.
        _fetch(client, f"{root}/api/generate", load_seconds, {"model": model, "stream": False})
        loaded = _entry(_entries(client, f"{root}/api/ps", "models"), "name", model)
        return Traits(loaded.get("context_length"), "ollama")
    if listed := _entry(_entries(client, f"{root}/api/v0/models", "data"), "id", model):
        return Traits(listed.get("loaded_context_length"), "lm-studio")
    return Traits()


def _entry(entries: list[Entry] | None, key: str, model: str) -> Entry:
    return next((each for each in entries or () if each.get(key) in (model, f"{model}:latest")), {})


def _entries(client: "OpenAI", url: str, key: str) -> list[Entry] | None:
    reply = _fetch(client, url, LISTING_SECONDS)
    return reply[key] if isinstance(reply, dict) and isinstance(reply.get(key), list) else None


def _fetch(client: "OpenAI", url: str, seconds: float, body: Entry | None = None) -> object:
    """None where the server has no such route, however it says so."""
    from httpx2 import ConnectError, ConnectTimeout
    from openai import APIError

    try:
        if body:
            return client.post(url, cast_to=object, body=body, options={"timeout": seconds})
        return client.get(url, cast_to=object, options={"timeout": seconds})
    except (APIError, ValueError) as error:
        if isinstance(error.__cause__, ConnectError | ConnectTimeout):
            raise
        return None
