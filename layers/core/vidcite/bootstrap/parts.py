"""A cached property that is built once, also when threads race for it, and knows the parts that it was built from."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

__all__ = ["drop_parts", "part"]

_building = threading.RLock()
_user: ContextVar[str | None] = ContextVar("the part being built", default=None)
_users: dict[str, set[str]] = {}

if TYPE_CHECKING:
    from functools import cached_property as part
else:

    class part:  # noqa: N801 - used as a decorator
        def __init__(self, build: Callable[[Any], Any]) -> None:
            self._build, self._name = build, build.__name__

        def __get__(self, core: Any, owner: type | None = None) -> Any:
            if core is None:
                return self
            if user := _user.get():
                _users.setdefault(self._name, set()).add(user)
            if (built := vars(core).get(self._name)) is not None:
                return built
            with _building:
                if self._name not in vars(core):
                    outer = _user.set(self._name)
                    try:
                        vars(core)[self._name] = self._build(core)
                    finally:
                        _user.reset(outer)
                return vars(core)[self._name]

        def __set__(self, core: Any, value: Any) -> None:
            vars(core)[self._name] = value


def drop_parts(core: object, *names: str) -> None:
    """These parts and all that hold them, or else every part. Each is built anew on its next use."""
    with _building:
        for name in names or [name for name in vars(core) if isinstance(getattr(type(core), name, None), part)]:
            if vars(core).pop(name, None) is not None and (users := _users.get(name)):
                drop_parts(core, *users)
