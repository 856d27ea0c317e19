"""What Whisper has heard of a recording so far. It is swept away when the job ends, however that is."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from pydantic import TypeAdapter, ValidationError

from vidcite.adapters.speech.whisper_decoding import HeardWindow
from vidcite.adapters.speech.whisper_windows import Window
from vidcite.domain.blob_keys import checkpoints_folder
from vidcite.domain.errors import NotFoundError
from vidcite.domain.sources import IngestJob
from vidcite.ports import Blobs

_HEARD = TypeAdapter(HeardWindow)


class Checkpoints:
    """A blob for each window, named by a hash of its sound and of the `settings` that bear on its words.

    The settings come as a function, since naming the model may download it, which sound without speech never needs.
    """

    def __init__(self, blobs: Blobs | None, job: IngestJob, settings: Callable[[], object]) -> None:
        self._blobs, self._job, self._settings = blobs, job, settings
        stored = blobs.list(checkpoints_folder(job.library, job.source_id)) if blobs else ()
        self._earlier = {blob.key for blob in stored}
        self._earlier = {key for key in self._earlier if key.startswith(self._folder)}
        self.caught_up = 0.0 if self._earlier else 1.0
        """The share of an earlier run's windows that has been passed; 1 from the first window that it lacks."""
        self._found = 0

    def get(self, window: Window) -> HeardWindow | None:
        heard = None
        if self._blobs and self._earlier:
            with suppress(NotFoundError, ValidationError):
                heard = _HEARD.validate_json(self._blobs.get(self._key(window)))
        self._found += 1
        self.caught_up = max(self.caught_up, min(self._found / len(self._earlier), 1)) if heard else 1
        return heard

    def put(self, window: Window, heard: HeardWindow) -> HeardWindow:
        if self._blobs:
            self._blobs.put(self._key(window), _HEARD.dump_json(heard))
        return heard

    @cached_property
    def _folder(self) -> str:
        ref = self._job.ref
        name = _digest(repr((ref.original_folder, self._settings())).encode())
        return f"{checkpoints_folder(ref.library, ref.source_id)}{name}/"

    def _key(self, window: Window) -> str:
        return f"{self._folder}{_digest(window.steps['index'].tobytes() + window.samples.tobytes())}.json"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
