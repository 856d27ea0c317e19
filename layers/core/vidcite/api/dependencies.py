"""What routes ask for: who is calling, and the service for that caller and library."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, Path, Request, Security
from fastapi.security import APIKeyHeader

from vidcite.api.guards import is_from_this_computer
from vidcite.domain.access import LOCAL_USER, Caller, Role
from vidcite.domain.blob_keys import LIBRARY_PATTERN
from vidcite.domain.errors import UnauthenticatedError
from vidcite.service import Installation, Service

LIBRARY_PREFIX = "/v1/libraries/{library}"


async def _installation(request: Request) -> Installation:
    installation: Installation = request.app.state.installation
    return installation


TheInstallation = Annotated[Installation, Depends(_installation)]


def _key_holder(
    request: Request,
    installation: TheInstallation,
    key: Annotated[str | None, Security(APIKeyHeader(name="X-Api-Key", auto_error=False))],
) -> Caller | None:
    """None is the laptop's own user, while no key exists."""
    if key:
        return installation.admit(key)
    if is_from_this_computer(request.scope) and not installation.requires_keys():
        return None
    raise UnauthenticatedError("This server needs a key. Send one in X-Api-Key; `vidcite keys create` makes one.")


KeyHolder = Annotated[Caller | None, Depends(_key_holder)]


def _service_for(role: Role) -> Callable[..., Awaitable[Service]]:
    async def service(
        request: Request,
        installation: TheInstallation,
        library: Annotated[str, Path(pattern=LIBRARY_PATTERN)],
        holder: KeyHolder,
    ) -> Service:
        caller = holder or Caller(library, Role.ADMIN, LOCAL_USER)
        caller.require(library, role)
        return installation.for_request(caller, str(request.base_url))

    return service


MayAsk = Annotated[Service, Depends(_service_for(Role.ASK))]
MayWrite = Annotated[Service, Depends(_service_for(Role.WRITE))]
MayAdminister = Annotated[Service, Depends(_service_for(Role.ADMIN))]
