"""A BERT encoder in numpy, for the many embedding models that are published as safetensors and not as ONNX."""

import json
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from vidcite.domain.errors import UnavailableError

_WORDS = "embeddings.word_embeddings.weight"
Tensor = NDArray[np.floating[Any]]


class Bert:
    def __init__(self, weights: Path, config: Path) -> None:
        self._config = json.loads(config.read_bytes())
        self._file = cast(Any, safe_open(weights, "np"))  # Its methods have no annotations.
        names = self._file.keys()
        if (self._config.get("model_type"), self._config.get("hidden_act")) != ("bert", "gelu") or _WORDS not in names:
            raise UnavailableError(f"The model in {weights.parent} is not a BERT encoder. Use its ONNX export instead.")
        # The word table is most of a multilingual model, so its rows are read from the file as they are needed.
        self._weights = {name: self._file.get_tensor(name).astype(np.float32) for name in names if name != _WORDS}

    def __call__(self, ids: NDArray[np.int64]) -> Tensor:
        """A vector for each token of texts that are all of one length."""
        table = self._file.get_slice(_WORDS)
        states = np.array([[table[token : token + 1][0] for token in text] for text in ids.tolist()], np.float32)
        states += self._weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
        states = self._norm(states + self._weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._linear(self._attention(states, layer), f"{layer}.attention.output.dense")
            states = self._norm(states + attended, f"{layer}.attention.output")
            widened = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._norm(states + self._linear(widened, f"{layer}.output.dense"), f"{layer}.output")
        return states

    def _attention(self, states: Tensor, layer: str) -> Tensor:
        by_head = (*states.shape[:2], self._config["num_attention_heads"], -1)
        query, key, value = (
            self._linear(states, f"{layer}.attention.self.{role}").reshape(by_head).swapaxes(1, 2)
            for role in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return np.asarray(shares / shares.sum(axis=-1, keepdims=True) @ value).swapaxes(1, 2).reshape(states.shape)

    def _linear(self, states: Tensor, name: str) -> Tensor:
        flat = states.reshape(-1, states.shape[-1]) @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return np.asarray(flat).reshape(*states.shape[:2], -1)

    def _norm(self, states: Tensor, name: str) -> Tensor:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        return np.asarray(scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"])


def _gelu(values: Tensor) -> Tensor:
    """By the usual approximation, since numpy has no error function."""
    return np.asarray(0.5 * values * (1 + np.tanh(0.7978845608 * values * (1 + 0.044715 * values * values))))
