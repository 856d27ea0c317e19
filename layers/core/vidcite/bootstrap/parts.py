"""A cached property that is built once, also when threads race for it."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

__all__ = ["drop_parts", "part"]

if TYPE_CHECKING:
    from functools import cached_property as part
else:
    _building = threading.RLock()

    class part:  # noqa: N801 - used as a decorator
        def __init__(self, build: Callable[[Any], Any]) -> None:
            self._build = build

        def __get__(self, core: Any, owner: type | None = None) -> Any:
            if core is None:
                return self
            with _building:
                if self._build.__name__ not in vars(core):
                    vars(core)[self._build.__name__] = self._build(core)
            return vars(core)[self._build.__name__]


def drop_parts(core: object) -> None:
    """Each is built anew on its next use."""
    for name in [name for name in vars(core) if isinstance(getattr(type(core), name, None), part)]:
        del vars(core)[name]
