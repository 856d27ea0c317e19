"""The connection to a server that speaks OpenAI's chat protocol. Every failure leaves here as UnavailableError."""

import re
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from vidcite.domain.errors import PromptTooLongError, UnavailableError, VidciteError

if TYPE_CHECKING:
    from openai import OpenAI, Stream
    from openai.types.chat import ChatCompletionChunk, ChatCompletionMessageParam

BYTES_PER_TOKEN = 3  # English takes about 4, less among numbers and names. An ideograph is 3 bytes and about a token.
_TEMPERATURE = 0.2  # Servers default to about 0.8, at which a small model strays. At 0, it repeats itself.
_LISTING_SECONDS = 10
_REFUSED = "The model refused to reply."
_UNFINISHED = {
    **dict.fromkeys((None, "abort", "error"), "The model's reply was cut off."),
    "content_filter": _REFUSED,
    "length": "The model's reply reached its length limit.",
}


class OpenAiServer:
    """`context` is in tokens, for a prompt and its reply together. The SDK is imported on first use."""

    def __init__(self, url: str | None, key: str | None, model: str | None, context: int, timeout: float) -> None:
        self.model = model or ""
        self.context_bytes = context * BYTES_PER_TOKEN
        self.timeout = timeout
        self._url = url or ""
        self._key = key
        self._client: OpenAI | None = None
        self._lock = threading.Lock()

    @property
    def address(self) -> str:
        """Without a user, a password or a query."""
        return re.sub(r"[^/]*@|\?.*", "", self._url)

    def models(self) -> dict[str, int | None]:
        """Each with its context in tokens, where the server tells it as vLLM or llama.cpp does."""
        with self._calling() as client:
            listed: list[dict[str, Any]] = client.models.with_raw_response.list(
                timeout=_LISTING_SECONDS
            ).http_response.json()["data"]
            return {
                str(each["id"]): each.get("max_model_len") or (each.get("meta") or {}).get("n_ctx")
                for each in listed or ()
            }

    def write(
        self, messages: "Sequence[ChatCompletionMessageParam]", patience: float = 1, **options: Any
    ) -> Generator[str, None, None]:
        """The reply's text as it comes. Thinking that the server sets apart, as in `reasoning_content`, is not in it.

        No limit on tokens is sent: servers disagree on its name, and thinking would count towards it.
        """
        from vidcite.adapters.language_models.deadline import Deadline
        from vidcite.adapters.language_models.openai_failures import TIMED_OUT, TOO_LONG

        if not self.model:
            raise UnavailableError("No model is named. Set VIDCITE_OPENAI_MODEL.")
        deadline, usage = Deadline(self.timeout * patience, TIMED_OUT), None
        ending: str | None = None
        with self._calling() as client, self._open(client, messages, self.timeout * patience, options) as chunks:
            deadline.watch(chunks.response)
            for chunk in chunks:
                usage = chunk.usage or usage
                for choice in chunk.choices or ():
                    ending = choice.finish_reason or ending
                    if choice.delta and choice.delta.refusal:
                        raise UnavailableError(_REFUSED)
                    if choice.delta and choice.delta.content:
                        yield choice.delta.content
            if ending == "length" and usage and usage.completion_tokens < usage.prompt_tokens:
                raise PromptTooLongError(TOO_LONG)  # The prompt fitted, but took most of the room.
        if ending in _UNFINISHED:
            raise UnavailableError(_UNFINISHED[ending])

    def _open(
        self,
        client: "OpenAI",
        messages: "Sequence[ChatCompletionMessageParam]",
        seconds: float,
        options: dict[str, Any],
    ) -> "Stream[ChatCompletionChunk]":
        """A server that rejects an option is asked again with none."""
        from openai import APIStatusError

        from vidcite.adapters.language_models.openai_failures import is_too_long

        def create(**options: Any) -> "Stream[ChatCompletionChunk]":
            chunks: Stream[ChatCompletionChunk] = client.chat.completions.create(
                model=self.model, messages=messages, stream=True, timeout=seconds, **options
            )
            return chunks

        try:
            return create(temperature=_TEMPERATURE, stream_options={"include_usage": True}, **options)
        except APIStatusError as error:
            if error.status_code not in (400, 422) or is_too_long(error):
                raise
            return create()

    @contextmanager
    def _calling(self) -> "Iterator[OpenAI]":
        from vidcite.adapters.language_models.openai_failures import as_unavailable

        try:
            yield self._connect()
        except VidciteError:
            raise
        except Exception as error:  # Beside its own errors, the SDK lets through those of httpx and of json.
            raise as_unavailable(error, self.model) from error

    def _connect(self) -> "OpenAI":
        from openai import OpenAI

        # The SDK would default to OpenAI's own service, and send it what was meant to stay at home.
        if not self._url.lower().startswith(("http://", "https://")):
            raise UnavailableError("Set OPENAI_BASE_URL to the model server's address, from http to /v1.")
        with self._lock:
            if self._client is None:  # The SDK insists on a key. A retry would only double the wait for a slow model.
                key = self._key or "none"
                self._client = OpenAI(base_url=self._url, api_key=key, timeout=self.timeout, max_retries=0)
            return self._client


def chat(instructions: str, *turns: str) -> "list[ChatCompletionMessageParam]":
    """The user's and the model's turns alternate. Servers read `<|im_end|>` and its like in them as control tokens."""
    messages: list[ChatCompletionMessageParam] = [{"role": "system", "content": instructions}]
    for at, turn in enumerate(turns):
        text = turn.replace("<|", "< |")
        messages.append({"role": "assistant", "content": text} if at % 2 else {"role": "user", "content": text})
    return messages
