"""Sentence embeddings with ONNX Runtime. Both homes use this one adapter."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vidcite.adapters.models.hub import model_folder
from vidcite.domain.errors import UnavailableError
from vidcite.ports import Vectors

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

MODEL_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MAX_TOKENS = 256  # The length that MiniLM was trained to.


class OnnxEmbedder:
    """`locate` gives the model's folder where that is not simply its name."""

    def __init__(self, name: str, locate: Callable[[], Path] | None = None) -> None:
        self.name = name
        self.multilingual = "multilingual" in name.lower()
        self._locate = locate or (lambda: model_folder(name, MODEL_FILES, "VIDCITE_EMBEDDING_MODEL"))
        self._loaded: tuple[Tokenizer, InferenceSession] | None = None
        self._lock = threading.Lock()

    @property
    def dimensions(self) -> int:
        return int(self._load()[1].get_outputs()[0].shape[-1])

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        import numpy as np

        tokenizer, session = self._load()
        wanted = {each.name for each in session.get_inputs()}
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        # One text a run: the int8 model scales a batch as a whole, so a vector would depend on its neighbours.
        for row, text in enumerate(texts):
            ids = np.array([tokenizer.encode(text).ids], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[row] = session.run(None, {name: inputs[name] for name in wanted})[0][0].mean(axis=0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _load(self) -> "tuple[Tokenizer, InferenceSession]":
        with self._lock:
            if self._loaded is None:
                from onnxruntime import InferenceSession, SessionOptions
                from tokenizers import Tokenizer

                model, vocabulary = (self._locate() / name for name in MODEL_FILES)
                if not (model.is_file() and vocabulary.is_file()):
                    raise UnavailableError(f"The embedding model {self.name!r} needs {' and '.join(MODEL_FILES)}.")
                tokenizer = Tokenizer.from_file(str(vocabulary))
                tokenizer.no_padding()
                tokenizer.enable_truncation(_MAX_TOKENS)
                options = SessionOptions()
                options.add_session_config_entry("session.intra_op.allow_spinning", "0")
                self._loaded = tokenizer, InferenceSession(model, options, providers=["CPUExecutionProvider"])
            return self._loaded
