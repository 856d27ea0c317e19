"""When to give up on a request to Claude, and how to say why. Importing this loads the SDK."""

import logging
from typing import Any

import httpx2
from anthropic import APIConnectionError, APIRequest, APIResponse, APIStatusError, APITimeoutError, CallNext

from vidcite.adapters.language_models.deadline import Deadline

logger = logging.getLogger(__name__)

_LONGEST_RETRY_WAIT = 2.0  # Seconds. Past this, whoever asked is better served by the extractive answer.
_TIMED_OUT = "Claude timed out."


class RetryLimits:
    """SDK middleware. Left alone, the SDK obeys any Retry-After, retries a time-out and waits while pings come."""

    def __init__(self, seconds: float) -> None:
        self._deadline = Deadline(seconds, _TIMED_OUT)

    def __call__(self, request: APIRequest, call_next: CallNext) -> APIResponse[Any]:
        self._deadline.check()
        response = call_next(request)
        raw = response.http_response
        self._deadline.watch(raw)
        if raw.is_error and not _asks_for_a_short_wait(raw.headers):
            raw.headers["x-should-retry"] = "false"
        return response


def _asks_for_a_short_wait(headers: httpx2.Headers) -> bool:
    try:
        seconds = float(headers.get("retry-after-ms", 0)) / 1000 or float(headers.get("retry-after", 0))
        return seconds <= _LONGEST_RETRY_WAIT
    except ValueError:  # A date.
        return False


def describe_failure(error: Exception, model: str, provider: str) -> str:
    """One line for whoever asked. The service's own words can name an account, so only the log gets them."""
    logger.warning("Claude failed: %r", error)
    if isinstance(error, APITimeoutError):
        return _TIMED_OUT
    if isinstance(error, APIConnectionError):
        return "The connection to Claude failed or was cut off."
    if not isinstance(error, APIStatusError):
        return f"Claude couldn't be used ({type(error).__name__}). Check its address, region and credentials."
    # An error in the middle of a stream has status 200, and on Bedrock an AWS code for its type.
    kind, status = str(error.type).lower(), error.status_code
    if status in (503, 529) or kind in ("overloaded_error", "serviceunavailableexception"):
        return "Claude is overloaded."
    if status == 429 or kind in ("rate_limit_error", "throttlingexception"):
        return "Claude's rate limit was reached."
    if provider == "bedrock" and (step := _missing_step(status, str(error.body).lower())):
        return f"{step} `vidcite doctor --aws` gives the remedy."
    if status in (401, 403):
        return "Claude didn't accept the credentials. Check the API key, or the account's access to the model."
    if status == 404:
        return f"Claude has no model {model!r}. Check its name, or VIDCITE_CLAUDE_MODEL."
    return f"Claude failed with status {status}." if status >= 400 else "Claude failed in the middle of its reply."


def _missing_step(status: int, reply: str) -> str | None:
    """What a new account has yet to do. Bedrock tells these from other refusals only by their wording."""
    if status == 403 and "marketplace" in reply:
        return "This AWS account hasn't subscribed to Claude in the AWS Marketplace."
    if status == 404 and "use case" in reply:
        return "This AWS account hasn't sent Anthropic's use-case form, which Bedrock asks for once."
    return None
