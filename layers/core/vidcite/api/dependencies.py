"""What routes ask for: who is calling, and the service for that caller and library."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import cache
from typing import Annotated

from fastapi import Depends, Header, Path, Request, Security
from fastapi.security import APIKeyHeader

from vidcite.api.guards import is_from_this_computer
from vidcite.domain.access import LOCAL_USER, Caller, Role, Visit
from vidcite.domain.blob_keys import LIBRARY_PATTERN
from vidcite.domain.errors import InvalidInputError, UnauthenticatedError
from vidcite.domain.origins import origin_of
from vidcite.service import Installation, Service

LIBRARY_PREFIX = "/v1/libraries/{library}"
KEY_HEADER, VISITOR_HEADER = "X-Api-Key", "X-Visitor"
_SHORTEST_TOKEN = 32
_FROM_A_PROXY = "forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"


async def _installation(request: Request) -> Installation:
    installation: Installation = request.app.state.installation
    return installation


TheInstallation = Annotated[Installation, Depends(_installation)]


_SentKey = Annotated[str | None, Security(APIKeyHeader(name=KEY_HEADER, auto_error=False))]


def _key_holder(request: Request, installation: TheInstallation, key: _SentKey) -> Caller | None:
    """None is the laptop's own user, while no key exists. A widget's key is refused."""
    if key:
        return installation.admit(key)
    if is_from_this_computer(request.scope) and not installation.requires_keys():
        return None
    raise UnauthenticatedError("This server needs a key. Send one in X-Api-Key; `vidcite keys create` makes one.")


def _key_holder_or_visitor(
    request: Request,
    installation: TheInstallation,
    key: _SentKey,
    visitor: Annotated[
        str | None,
        Header(
            alias=VISITOR_HEADER,
            description="With a widget's key: a random secret. Only the same one reaches the conversation again.",
        ),
    ] = None,
) -> Caller | None:
    if not key:
        return _key_holder(request, installation, key)
    if visitor is not None and len(visitor) < _SHORTEST_TOKEN:
        raise InvalidInputError(
            f"{VISITOR_HEADER} could be guessed. Send at least {_SHORTEST_TOKEN} random characters."
        )
    # Where a proxy serves the page and the API from one origin, a GET has no Origin.
    page = request.headers.get("origin") or request.headers.get("referer", "")
    return installation.admit(key, Visit(origin_of(page), visitor))


KeyHolder = Annotated[Caller | None, Depends(_key_holder)]


@cache
def service_for(role: Role) -> Callable[..., Awaitable[Service]]:
    admit = _key_holder_or_visitor if role is Role.WIDGET else _key_holder

    async def service(
        request: Request,
        installation: TheInstallation,
        library: Annotated[str, Path(pattern=LIBRARY_PATTERN)],
        holder: Annotated[Caller | None, Depends(admit)],
    ) -> Service:
        caller = holder or Caller(library, Role.ADMIN, LOCAL_USER)
        caller.require(library, role)
        remote = not is_from_this_computer(request.scope) or any(each in request.headers for each in _FROM_A_PROXY)
        return installation.for_request(replace(caller, remote=remote), str(request.base_url))

    return service


MayChat = Annotated[Service, Depends(service_for(Role.WIDGET))]
"""Open to anybody on a widget's site. The use case must keep to what service/visitors.py allows."""
MayAsk = Annotated[Service, Depends(service_for(Role.ASK))]
