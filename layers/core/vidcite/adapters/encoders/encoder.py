"""A text model in ONNX Runtime: finding or converting its files, loading it on first use, and running it."""

from __future__ import annotations

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vidcite.adapters.hub import converted, model_folder
from vidcite.domain.errors import UnavailableError, VidciteError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from tokenizers import Tokenizer

MODEL_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_SAFETENSORS_FILES = ("model.safetensors", "tokenizer.json", "config.json")
_MODELS_KEPT = 6  # A library uses four, and another may have its own embedder.
_RETRY_SECONDS = 60  # After a failed download, so that being offline doesn't make every question wait.


def onnx_folder(name: str, setting: str) -> Path:
    """A folder with `MODEL_FILES`, for a hub name or a folder. One that comes as safetensors is converted once."""
    folder = model_folder(name, MODEL_FILES, setting, _SAFETENSORS_FILES)
    if all((folder / file).is_file() for file in MODEL_FILES):
        return folder
    if not all((folder / file).is_file() for file in _SAFETENSORS_FILES):
        raise UnavailableError(
            f"{folder} holds no model. Set {setting} to one with {' and '.join(MODEL_FILES)}, "
            f"or with {', '.join(_SAFETENSORS_FILES)}."
        )

    def convert(target: Path) -> None:
        from vidcite.adapters.encoders.onnx_export import export

        model, tokenizer = MODEL_FILES
        (target / model).parent.mkdir(exist_ok=True)
        shutil.copyfile(folder / tokenizer, target / tokenizer)
        with _parsing(folder):
            export(folder, target / model)

    return converted(folder / _SAFETENSORS_FILES[0], "onnx", convert)


class Encoder:
    """`threads` is for each call, and 0 means every core. A pair of texts is cut to `max_tokens` from the longer."""

    def __init__(self, locate: Callable[[], Path], max_tokens: int, threads: int = 0) -> None:
        self._locate = locate
        self._max_tokens = max_tokens
        self._threads = threads
        self._loaded: tuple[Tokenizer, Any] | None = None
        self._failure: tuple[float, UnavailableError] | None = None
        self._lock = threading.Lock()

    @property
    def tokenizer(self) -> Tokenizer:
        return self.load()[0]

    def run(self, ids: ArrayLike, type_ids: ArrayLike = 0) -> NDArray[Any]:
        """The model's first output, for rows of token ids that are all of one length."""
        import numpy as np

        session, rows = self.load()[1], np.asarray(ids, np.int64)
        types = np.zeros_like(rows) + np.asarray(type_ids, np.int64)
        inputs = {"input_ids": rows, "attention_mask": np.ones_like(rows), "token_type_ids": types}
        return np.asarray(session.run(None, {each.name: inputs[each.name] for each in session.get_inputs()})[0])

    def load(self) -> tuple[Tokenizer, Any]:
        """The tokenizer and the session. Raises UnavailableError if the model can't be had."""
        with self._lock:
            if self._loaded is None:
                if self._failure and time.monotonic() < self._failure[0]:
                    raise self._failure[1]
                try:
                    folder = self._locate()
                except UnavailableError as error:
                    self._failure = time.monotonic() + _RETRY_SECONDS, error
                    raise
                changed = ((folder / file).stat().st_mtime_ns for file in MODEL_FILES)
                with _parsing(folder):  # A session's threads don't outlive a fork.
                    self._loaded = _read(folder, self._max_tokens, self._threads, os.getpid(), *changed)
            return self._loaded


@lru_cache(_MODELS_KEPT)
def _read(folder: Path, max_tokens: int, threads: int, *_identity: int) -> tuple[Tokenizer, Any]:
    """Shared, so that a program with many libraries open holds each model once."""
    from onnxruntime import InferenceSession, SessionOptions
    from tokenizers import Tokenizer

    options = SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # On a CPU the fused operator is slower than the two that it replaces.
    unfused = ["SkipLayerNormFusion"]
    model, vocabulary = (folder / file for file in MODEL_FILES)
    session = InferenceSession(model, options, ["CPUExecutionProvider"], disabled_optimizers=unfused)
    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer, session


@contextmanager
def _parsing(folder: Path) -> Iterator[None]:
    try:
        yield
    except (VidciteError, OSError):
        raise
    except Exception as error:  # These libraries raise bare Exceptions for a file that they can't parse.
        raise UnavailableError(
            f"The model in {folder} can't be read ({type(error).__name__}). Delete the folder and download it again."
        ) from error
