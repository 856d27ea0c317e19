"""Sentence embeddings: the mean of an encoder's token vectors. The laptop and AWS both use this adapter."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from vidcite.adapters.encoders.encoder import Encoder, onnx_folder
from vidcite.ports import Vectors

_MAX_TOKENS = 256  # The length that MiniLM was trained to.
_BATCH_TOKENS = 256  # The int8 model scales a batch as a whole, so a larger one would blur each text's vector.
_MULTILINGUAL_VOCABULARY = 100_000  # English models know about 30,000 tokens, and multilingual ones 120,000 or more.


class OnnxEmbedder:
    """`locate` gives the model's folder where that is not simply its name."""

    def __init__(self, name: str, locate: Callable[[], Path] | None = None) -> None:
        self.name = name
        self._encoder = Encoder(locate or (lambda: onnx_folder(name, "VIDCITE_EMBEDDING_MODEL")), _MAX_TOKENS)
        self._wants_roles = bool(re.search(r"\be5\b", Path(name).name))  # E5 was trained with a prefix on each text.

    @cached_property
    def multilingual(self) -> bool:
        return bool(self._encoder.tokenizer.get_vocab_size(with_added_tokens=False) > _MULTILINGUAL_VOCABULARY)

    @cached_property
    def dimensions(self) -> int:
        return int(self._encoder.run([[0]]).shape[-1])

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        import numpy as np

        tokenizer = self._encoder.tokenizer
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
                vectors[batch] = self._encoder.run([ids[row] for row in batch]).mean(axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
