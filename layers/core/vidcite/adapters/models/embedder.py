"""Sentence embeddings: the mean of an encoder's token vectors. Both homes use this one adapter."""

from __future__ import annotations

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vidcite.adapters.models.hub import model_folder
from vidcite.domain.errors import UnavailableError, VidciteError
from vidcite.ports import Vectors

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from tokenizers import Tokenizer

    Encoder = Callable[[NDArray[Any]], NDArray[Any]]

MODEL_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_SAFETENSORS_FILES = ("model.safetensors", "tokenizer.json", "config.json")
_SETTING = "VIDCITE_EMBEDDING_MODEL"
_MAX_TOKENS = 256  # The length that MiniLM was trained to.
_BATCH_TOKENS = 256  # The int8 model scales a batch as a whole, so a larger one would blur each text's vector.
_MULTILINGUAL_VOCABULARY = 100_000  # English models know about 30,000 tokens, and multilingual ones 120,000 or more.


class OnnxEmbedder:
    """`locate` gives the model's folder where that is not simply its name."""

    def __init__(self, name: str, locate: Callable[[], Path] | None = None) -> None:
        self.name = name
        self._locate = locate or (lambda: model_folder(name, MODEL_FILES, _SETTING, _SAFETENSORS_FILES))
        self._wants_roles = bool(re.search(r"\be5\b", Path(name).name))  # E5 was trained with a prefix on each text.
        self._loaded: tuple[Tokenizer, Encoder] | None = None
        self._lock = threading.Lock()

    @cached_property
    def multilingual(self) -> bool:
        return bool(self._load()[0].get_vocab_size(with_added_tokens=False) > _MULTILINGUAL_VOCABULARY)

    @cached_property
    def dimensions(self) -> int:
        import numpy as np

        return int(self._load()[1](np.zeros((1, 1), np.int64)).shape[-1])

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        import numpy as np

        tokenizer, encode = self._load()
        prefix = ("query: " if query else "passage: ") * self._wants_roles
        ids = [tokenizer.encode(prefix + text).ids for text in texts]
        # Texts of one length run together, so nothing is spent on padding.
        by_length = defaultdict(list)
        for row, each in enumerate(ids):
            by_length[len(each)].append(row)
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for length, rows in by_length.items():
            size = _BATCH_TOKENS // length
            for at in range(0, len(rows), size):
                batch = rows[at : at + size]
                vectors[batch] = encode(np.array([ids[row] for row in batch], np.int64)).mean(axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _load(self) -> tuple[Tokenizer, Encoder]:
        with self._lock:
            if self._loaded is None:
                folder = self._locate()
                try:
                    self._loaded = _read_model(folder)
                except VidciteError:
                    raise
                except Exception as error:  # These libraries raise bare Exceptions for a file that they can't parse.
                    raise UnavailableError(
                        f"The embedding model in {folder} can't be read ({type(error).__name__}). "
                        "Delete the folder and download the model again."
                    ) from error
            return self._loaded


def _read_model(folder: Path) -> tuple[Tokenizer, Encoder]:
    from tokenizers import Tokenizer

    if all((folder / name).is_file() for name in MODEL_FILES):
        encoder = _onnx_encoder(folder / MODEL_FILES[0])
    elif all((folder / name).is_file() for name in _SAFETENSORS_FILES):
        from vidcite.adapters.models.bert import Bert

        encoder = Bert(folder / "model.safetensors", folder / "config.json")
    else:
        raise UnavailableError(
            f"{folder} holds no embedding model. Set {_SETTING} to one with {' and '.join(MODEL_FILES)}, "
            f"or with {', '.join(_SAFETENSORS_FILES)}."
        )
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    return tokenizer, encoder


def _onnx_encoder(model: Path) -> Encoder:
    import numpy as np
    from onnxruntime import InferenceSession, SessionOptions

    options = SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = InferenceSession(model, options, providers=["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]

    def encode(ids: NDArray[Any]) -> NDArray[Any]:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(session.run(None, {name: inputs[name] for name in wanted})[0])

    return encode
