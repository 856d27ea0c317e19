"""Long work on the laptop: in this process, behind file locks."""

import logging
import queue
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from uuid import UUID

from filelock import FileLock

from vidcite.adapters.local.database import storage_errors
from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.sources import IngestJob
from vidcite.ports import DrawMap

logger = logging.getLogger(__name__)


def source_lock(folder: Path, source_id: UUID) -> AbstractContextManager[object]:
    """Held while a source is worked on. The system releases it when its process dies."""
    with storage_errors(folder):
        return FileLock(folder / f"{source_id}.lock", thread_local=False).acquire()


class Worker:
    """Runs tasks in turn on a thread that doesn't keep the process alive: they resume after a restart."""

    def __init__(self) -> None:
        self._tasks: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._starting = threading.Lock()

    def submit(self, task: Callable[[], object]) -> None:
        self._tasks.put(task)
        with self._starting:
            if not self._thread.is_alive():
                self._thread.start()

    def _work(self) -> None:
        while True:
            try:
                self._tasks.get()()
            except Exception:
                logger.exception("Background work failed")


class ThreadRunner:
    def __init__(self, ingest: Callable[[IngestJob], object]) -> None:
        self._ingest = ingest
        self._ingesting, self._drawing = Worker(), Worker()

    def ingest(self, job: IngestJob) -> None:
        self._ingesting.submit(partial(self._ingest, job))

    def draw_map(self, draw: DrawMap, ref: VersionRef, depth: int, max_branches: int) -> None:
        self._drawing.submit(partial(draw, ref, depth, max_branches))
