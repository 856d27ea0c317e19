"""What every request passes before its route: where it comes from and how large it is. Also the security headers."""

import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vidcite.api.problems import problem
from vidcite.domain.blob_keys import PARTS_PATH
from vidcite.domain.limits import MAX_REQUEST_BYTES
from vidcite.service import Installation

_TOO_LARGE = f"A request's body is at most {MAX_REQUEST_BYTES >> 20} MiB. Send a file through `POST sources`."
_FOREIGN = (
    "Without keys, this server answers only this computer and its own pages. "
    "Make a key with `vidcite keys create` to allow others."
)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_from_this_computer(scope: Scope) -> bool:
    """A foreign Host is DNS rebinding, and a foreign Origin is another site's page in the user's browser."""
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    try:
        named = urlsplit(f"//{host}").hostname
    except ValueError:
        return False
    own = f"{scope['scheme']}://{host}"
    return is_loopback((scope.get("client") or [None])[0]) and is_loopback(named) and headers.get("origin", own) == own


def _security_headers(origins: Sequence[str]) -> dict[str, str]:
    own = " ".join(["'self'", *origins])
    policy = (
        f"default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; connect-src {own}; "
        f"img-src {own} https://i.ytimg.com; media-src {own}; frame-src {own} https://www.youtube-nocookie.com; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
    return {
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "strict-origin-when-cross-origin",
    }


class Guard:
    def __init__(self, app: ASGIApp, installation: Installation) -> None:
        self._app = app
        self._installation = installation
        self._headers = _security_headers(installation.link_origins())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # An upload's part is limited by the size in its signed link.
        limit = float("inf") if scope["path"].startswith(PARTS_PATH) else MAX_REQUEST_BYTES
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
                headers.setdefault("Cache-Control", "no-store" if scope["path"].startswith("/v1/") else "no-cache")
            await send(message)

        app = self._app
        is_remote = self._installation.is_local and not is_from_this_computer(scope)
        if is_remote and not await run_in_threadpool(self._installation.requires_keys):
            app = problem(403, _FOREIGN)
        elif int(Headers(scope=scope).get("content-length", 0)) > limit:
            app = problem(413, _TOO_LARGE)
        return await app(scope, counted, secured)
