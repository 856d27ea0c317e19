"""How a command finds the server that is running over the same folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def announced(home: Path, url: str) -> Iterator[None]:
    """The lock says that the address is live: the system releases it however the server ends."""
    lock = FileLock(home / "locks" / "server.lock")
    with suppress(OSError):  # Another server has announced itself, or the disk is full. Serving still works.
        lock.acquire(timeout=0.5)
        (home / "locks" / "server.url").write_text(url)
    try:
        yield
    finally:
        lock.release()


def served_at(home: Path) -> str | None:
    with suppress(OSError):
        url = (home / "locks" / "server.url").read_text()
        try:
            FileLock(home / "locks" / "server.lock").acquire(blocking=False).lock.release()
        except Timeout:
            return url
    return None
