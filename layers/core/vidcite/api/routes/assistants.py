"""MCP over streamable HTTP, for the library of the caller's key."""

from importlib import import_module
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vidcite.api.dependencies import KeyHolder, TheInstallation
from vidcite.domain.access import LOCAL_USER, Caller, Role
from vidcite.domain.blob_keys import LIBRARY_PATTERN

router = APIRouter(include_in_schema=False)


class _Delegated(Response):
    """Lets another app answer a request whose body has been read, and so has passed the guard's limit."""

    def __init__(self, app: ASGIApp, body: bytes) -> None:
        super().__init__()
        self._app = app
        self._unread: list[Message] = [{"type": "http.request", "body": body}]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def again() -> Message:
            return self._unread.pop() if self._unread else await receive()

        await self._app(scope, again, send)


@router.post("/mcp")
async def mcp(
    request: Request,
    installation: TheInstallation,
    holder: KeyHolder,
    library: Annotated[str | None, Query(pattern=LIBRARY_PATTERN)] = None,
) -> Response:
    caller = holder or Caller(library or "default", Role.ADMIN, LOCAL_USER)
    caller.require(library or caller.library, Role.ASK)
    await run_in_threadpool(import_module, "vidcite.mcp.server")  # The SDK loads slowly: no other request waits.
    from vidcite.mcp.server import http_app

    return _Delegated(http_app(installation.for_request(caller, str(request.base_url))), await request.body())
