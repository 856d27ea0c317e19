"""What routes ask for: the core, who is calling, the source in the path, and the address that links start with."""

from collections.abc import Awaitable, Callable
from typing import Annotated
from uuid import UUID

from fastapi import Depends, Path, Request, Security
from fastapi.security import APIKeyHeader

from vidcite.api.guards import is_from_this_computer
from vidcite.bootstrap import Core, LocalCore
from vidcite.domain.access import Caller, Role
from vidcite.domain.blob_keys import LIBRARY_PATTERN
from vidcite.domain.errors import AccessDeniedError, UnauthenticatedError
from vidcite.domain.sources import SourceRecord

LIBRARY_PREFIX = "/v1/libraries/{library}"


async def _core(request: Request) -> Core:
    core: Core = request.app.state.core
    return core


TheCore = Annotated[Core, Depends(_core)]


async def _base_url(request: Request, core: TheCore) -> str:
    if core.settings.public_url:
        return core.settings.public_url.rstrip("/") + "/"
    return str(request.base_url)


def _key_holder(
    request: Request,
    core: TheCore,
    key: Annotated[str | None, Security(APIKeyHeader(name="X-Api-Key", auto_error=False))],
) -> Caller | None:
    """None is the laptop's own user, while no key exists."""
    if key:
        return core.keys.admit(key)
    if isinstance(core, LocalCore) and is_from_this_computer(request.scope) and not core.keys.exist():
        return None
    raise UnauthenticatedError("This server needs a key. Send one in X-Api-Key; `vidcite keys create` makes one.")


BaseUrl = Annotated[str, Depends(_base_url)]
KeyHolder = Annotated[Caller | None, Depends(_key_holder)]


def _caller_with(role: Role) -> Callable[..., Awaitable[Caller]]:
    async def caller(library: Annotated[str, Path(pattern=LIBRARY_PATTERN)], holder: KeyHolder) -> Caller:
        if holder is None:
            return Caller(library, Role.ADMIN, "local")
        if holder.library != library:
            raise AccessDeniedError(f"This key is for the library {holder.library!r}. Use a key made for this one.")
        if not holder.role.includes(role):
            raise AccessDeniedError(f"This needs a key with the role {role}, and this key has {holder.role}.")
        return holder

    return caller


MayAsk = Annotated[Caller, Depends(_caller_with(Role.ASK))]
MayWrite = Annotated[Caller, Depends(_caller_with(Role.WRITE))]
MayAdminister = Annotated[Caller, Depends(_caller_with(Role.ADMIN))]


def _ready_source(core: TheCore, caller: MayAsk, source_id: UUID) -> SourceRecord:
    return core.sources.ready(caller.library, source_id)


ReadySource = Annotated[SourceRecord, Depends(_ready_source)]
