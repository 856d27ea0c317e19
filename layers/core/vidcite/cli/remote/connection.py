"""Requests to a vidcite server: with the key, patient with a rate limit, and failing with our own errors."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from vidcite.cli.terminal import err
from vidcite.domain import errors

if TYPE_CHECKING:
    from vidcite.adapters.aws.account import Account

M = TypeVar("M", bound=BaseModel)

_TIMEOUT = httpx2.Timeout(120, connect=10)  # A cold function and a sleeping index may both have to wake.
_PAUSES = (0.5, 1, 2, 4)  # In seconds, where the server names none.
_LONGEST_PAUSE = 120  # A key's limit is by the minute, so a longer wait is not ours to sit out.
_FUNCTION_URL = re.compile(r"https://\w+\.lambda-url\.(?P<region>[a-z0-9-]+)\.on\.aws/")
_PASSING = frozenset({500, 502, 503, 504})
_ERRORS: dict[int, type[errors.VidciteError]] = {
    400: errors.InvalidInputError,
    401: errors.UnauthenticatedError,
    403: errors.AccessDeniedError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.LimitExceededError,
    422: errors.InvalidInputError,
    503: errors.TransientError,
    507: errors.StorageError,
}


class Connection:
    """Paths start in the library. The key goes with those only, and no redirect is followed."""

    def __init__(self, url: str, key: str | None, library: str) -> None:
        self.root = _root(url)
        key = (key or "").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise errors.InvalidInputError("The key holds characters that no key has. Copy it again.")
        self._key = {"X-Api-Key": key} if key else {}
        self._base = f"{self.root}v1/libraries/{library}/"
        self._client = httpx2.Client(timeout=_TIMEOUT)
        self._account: Account | None = None

    def close(self) -> None:
        self._client.close()

    def call(self, method: str, path: str, reply: type[M], **request: Any) -> M:
        return self.parse(reply, self.text(method, path, **request))

    def text(self, method: str, path: str, **request: Any) -> str:
        with self.stream(method, path, **request) as response:
            return response.read().decode(errors="replace")

    @contextmanager
    def stream(self, method: str, path: str, **request: Any) -> Iterator[httpx2.Response]:
        def build() -> httpx2.Request:
            built = self._client.build_request(method, self._base + path, headers=self._key, **request)
            if self._account:
                built.headers.update(self._account.sign_for_function_url(method, str(built.url), built.content))
            return built

        with _reaching(self.root):
            response = self._send(build, repeatable=method == "GET")
            if _is_turned_away(response) and not self._account and (function := _FUNCTION_URL.match(self.root)):
                response.close()
                self._account = _aws_account(function["region"])
                response = self._send(build, repeatable=method == "GET")
            with closing(response):
                if not response.is_success:
                    raise self._refusal(response)
                yield response

    def put_part(self, link: str, size: int, content: Callable[[], Iterator[bytes]]) -> None:
        """The link is its own authority, and may lead to S3."""

        def build() -> httpx2.Request:
            return self._client.build_request("PUT", link, content=content(), headers={"Content-Length": str(size)})

        with _reaching(httpx2.URL(link).host), closing(self._send(build, repeatable=True)) as response:
            response.read()
            if not response.is_success:
                raise errors.UnavailableError(f"The upload was refused ({response.status_code}). Add the file again.")

    def parse(self, reply: type[M], text: str) -> M:
        try:
            return reply.model_validate_json(text)
        except ValidationError:
            raise self._stranger("its answer is not vidcite's") from None

    def _send(self, build: Callable[[], httpx2.Request], *, repeatable: bool) -> httpx2.Response:
        """A request that was turned away as one too many did nothing, so any may be sent again."""
        for usual in _PAUSES:
            try:
                response = self._client.send(build(), stream=True)
            except httpx2.TransportError:
                if not repeatable:
                    raise
                time.sleep(usual)
                continue
            pause = _retry_after(response) or usual
            again = response.status_code == 429 or (repeatable and response.status_code in _PASSING)
            if not again or pause > _LONGEST_PAUSE:
                return response
            response.close()
            if pause > max(_PAUSES):
                err.print(f"The server asks for a pause of {pause} s.", style="dim")
            time.sleep(pause)
        return self._client.send(build(), stream=True)

    def _refusal(self, response: httpx2.Response) -> errors.VidciteError:
        status, detail = response.status_code, None
        if _is_problem(response):
            with suppress(ValidationError):
                detail = _Problem.model_validate_json(response.read()).detail
        if status == 429:
            return errors.RateLimitedError(detail or "The server is busy. Try again shortly.", _retry_after(response))
        if status == 401 and not self._key:
            return errors.UnauthenticatedError("This server needs a key. Give one with --key or VIDCITE_KEY.")
        if detail:
            return _ERRORS.get(status, errors.UnavailableError)(detail)
        if status in _PASSING:
            return errors.TransientError(f"The server is not working now ({status}). Try again shortly.")
        if self._account and _is_turned_away(response):
            return errors.AccessDeniedError(
                "AWS turned the request away. Your AWS user or role needs lambda:InvokeFunctionUrl and "
                "lambda:InvokeFunction on the query function."
            )
        return self._stranger(f"it answers {status} {response.reason_phrase}")

    def _stranger(self, sign: str) -> errors.VidciteError:
        return errors.UnavailableError(f"No vidcite server was found at {self.root}: {sign}. Check --url.")


class _Problem(BaseModel):
    detail: str


def _root(url: str) -> str:
    """Takes the address as the browser shows it too, with the web app's query."""
    with suppress(httpx2.InvalidURL, UnicodeError):
        address = httpx2.URL(url.strip())
        if address.scheme in {"http", "https"} and address.host and not address.userinfo:
            return f"{str(address.copy_with(query=None, fragment=None)).rstrip('/')}/"
    raise errors.InvalidInputError("--url is not a server's address. Give one such as https://vidcite.example.com/.")


def _is_problem(response: httpx2.Response) -> bool:
    return bool(response.headers.get("Content-Type", "").startswith("application/problem+json"))


def _is_turned_away(response: httpx2.Response) -> bool:
    """Refused before it reached vidcite, as a function URL with IAM auth refuses an unsigned request."""
    return response.status_code == 403 and not _is_problem(response)


def _aws_account(region: str) -> "Account":
    if find_spec("boto3") is None:
        raise errors.UnavailableError("This deployment uses IAM auth, which needs the `aws` extra. Install it.")
    from vidcite.adapters.aws.account import Account

    return Account(region)


def _retry_after(response: httpx2.Response) -> int:
    seconds = response.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 0


@contextmanager
def _reaching(server: str) -> Iterator[None]:
    try:
        yield
    except httpx2.RequestError as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise errors.TransientError(
            f"The connection to {server} failed ({cause}). Check --url and the network."
        ) from error
