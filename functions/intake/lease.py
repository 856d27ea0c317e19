"""One call of the function at a time takes in a library's files, so that each sees the sources that the last made."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from vidcite.domain.errors import TransientError
from vidcite.ports import Catalog

_KEY = "intake"
_SECONDS = 900  # The longest that a call can take.
_POLL_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 300  # Leaves ten of the function's fifteen minutes for its own file.


@contextmanager
def lease(catalog: Catalog, library: str) -> Iterator[None]:
    """It lapses when a holder that was killed can no longer be running."""
    partition, start = f"{library}/leases", time.time()
    while True:
        held = catalog.get(partition, _KEY)
        is_free = held is None or float(held.body) < time.time()
        if is_free and catalog.swap(partition, _KEY, str(start + _SECONDS), held.revision if held else None):
            break
        if time.time() > start + _LONGEST_WAIT_SECONDS:
            raise TransientError("Another file of the library is still being taken in.")
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        catalog.delete(partition, [_KEY])
