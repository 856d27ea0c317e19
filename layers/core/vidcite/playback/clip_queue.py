"""A bounded queue for cutting clips. Requests for one file share its work, which stops when the last has left."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from vidcite.domain.errors import TransientError


@dataclass
class _Work:
    done: Future[object]
    abandoned: threading.Event
    waiting: int = 0


class ClipQueue:
    def __init__(self, workers: int, capacity: int) -> None:
        self._pool = ThreadPoolExecutor(workers, "clips")
        self._capacity = capacity
        self._work: dict[str, _Work] = {}
        self._lock = threading.Lock()

    @contextmanager
    def waiting_for(self, key: str, make: Callable[[threading.Event], object]) -> Iterator[Future[object]]:
        """Never blocks. `make` should give up once its event is set. TransientError if the queue is full."""
        with self._lock:
            if key not in self._work:
                if len(self._work) >= self._capacity:
                    raise TransientError("Too many clips are being cut. Try again in a moment.")
                abandoned = threading.Event()
                self._work[key] = _Work(self._pool.submit(make, abandoned), abandoned)
            work = self._work[key]
            work.waiting += 1
        try:
            yield work.done
        finally:
            with self._lock:
                work.waiting -= 1
                if not work.waiting:
                    del self._work[key]
                    work.abandoned.set()
                    work.done.cancel()
