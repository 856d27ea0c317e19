"""Converting a BERT, RoBERTa or DeBERTa-v3 model from safetensors to int8 ONNX, without torch.

The usual exporters trace the model in torch, which is larger than all of vidcite. These encoders share one short
graph, so it is written out here. It has no attention mask: texts that run together must be of one length.
"""

import json
import re
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from vidcite.domain.errors import UnavailableError

_FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2}
_DEBERTA_V3 = {"model_type": "deberta-v2", "share_att_key": True, "position_biased_input": False, "conv_act": None}
_RUNTIME = "com.microsoft"  # The domain of ONNX Runtime's fused operators.
_WEIGHT_STEPS = 63  # Seven bits: with eight, processors without VNNI overflow in the middle of a product.
_TABLE_STEPS = 127
_TABLE_ROWS = 8192  # Quantised at a time, since a multilingual word table is 400 MB in floats.


def export(folder: Path, target: Path) -> None:
    """The graph gives a reader's start and end logits, a cross-encoder's logits, or else each token's vector."""
    config = json.loads((folder / "config.json").read_bytes())
    deberta = all(config.get(name) == value for name, value in _DEBERTA_V3.items())
    if not (deberta or config.get("model_type") in _FIRST_POSITION) or config.get("hidden_act") != "gelu":
        raise UnavailableError(
            f"The model in {folder} is not a BERT, RoBERTa or DeBERTa-v3 encoder. Use its ONNX export instead."
        )
    graph = (_DebertaGraph if deberta else _Graph)(folder / "model.safetensors", config)
    states = graph.embeddings()
    for number in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{number}")
    target.write_bytes(graph.serialised(graph.head(states)))


def _quantised(rows: NDArray[np.float32], steps: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Symmetric, with a scale for each row."""
    scales = np.abs(rows).max(axis=1) / steps + np.float32(1e-12)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class _Graph:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self, weights: Path, config: dict[str, Any]) -> None:
        self._config = config
        self._file = cast(Any, safe_open(weights, "np"))  # Its methods have no annotations.
        stored = self._file.keys()
        self._names = {re.sub(r"^(bert|roberta|deberta)\.", "", name): name for name in stored}
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def embeddings(self) -> str:
        types = self._node("Gather", self._tensor("embeddings.token_type_embeddings.weight"), "token_type_ids")
        places = self._tensor("embeddings.position_embeddings.weight")[_FIRST_POSITION[self._config["model_type"]] :]
        positions = self._node("Slice", places, [0], self._node("Shape", "input_ids", start=1))
        return self._add_and_norm(self._node("Add", self._words(), types), positions, "embeddings")

    def layer(self, states: str, name: str) -> str:
        attended = self._linear(self._attention(states, f"{name}.attention.self"), f"{name}.attention.output.dense")
        states = self._add_and_norm(attended, states, f"{name}.attention.output")
        widened = self._node("Gelu", self._linear(states, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._add_and_norm(self._linear(widened, f"{name}.output.dense"), states, f"{name}.output")

    def head(self, states: str) -> str:
        if "qa_outputs.weight" in self._names:
            return self._exact_linear(states, "qa_outputs")
        for dense, last in ("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj"):
            if f"{last}.weight" in self._names:
                pooled = self._exact_linear(self._node("Gather", states, 0, axis=1), dense)
                return self._exact_linear(self._pooler_activation(pooled), last)
        return states

    def serialised(self, result: str) -> bytes:
        shape = "texts", "tokens"
        inputs = [helper.make_tensor_value_info(n, TensorProto.INT64, shape) for n in ("input_ids", "token_type_ids")]
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", inputs, [output], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, ir_version=9, opset_imports=opsets).SerializeToString())

    def _words(self) -> str:
        table = self._file.get_slice(self._names["embeddings.word_embeddings.weight"])
        size = table.get_shape()[0]
        slices = (table[at : min(at + _TABLE_ROWS, size)].astype(np.float32) for at in range(0, size, _TABLE_ROWS))
        rows, scales = map(np.concatenate, zip(*(_quantised(each, _TABLE_STEPS) for each in slices), strict=True))
        words = self._node("Cast", self._node("Gather", rows, "input_ids"), to=TensorProto.FLOAT)
        return self._node("Mul", words, self._node("Gather", scales[:, None], "input_ids"))

    def _attention(self, states: str, name: str) -> str:
        roles = [self._linear(states, f"{name}.{role}") for role in ("query", "key", "value")]
        return self._node("MultiHeadAttention", *roles, domain=_RUNTIME, num_heads=self._config["num_attention_heads"])

    def _pooler_activation(self, pooled: str) -> str:
        return self._node("Tanh", pooled)

    def _linear(self, states: str, name: str) -> str:
        weights, scales = _quantised(self._tensor(f"{name}.weight"), _WEIGHT_STEPS)
        bias = self._tensor(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", states, weights.T, scales, "", bias, domain=_RUNTIME)

    def _exact_linear(self, states: str, name: str) -> str:
        product = self._node("MatMul", states, self._tensor(f"{name}.weight").T)
        return self._node("Add", product, self._tensor(f"{name}.bias"))

    def _add_and_norm(self, states: str, residual: str, name: str) -> str:
        return self._norm(self._node("Add", states, residual), name)

    def _norm(self, states: ArrayLike, name: str) -> str:
        scale, bias = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._node("LayerNormalization", states, scale, bias, epsilon=self._config["layer_norm_eps"])

    def _tensor(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)

    def _node(self, operator: str, *inputs: ArrayLike, domain: str = "", **attributes: Any) -> str:
        """A string names an earlier result, and anything else is a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result

    def _constant(self, values: ArrayLike) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(values), f"constant_{len(self._constants)}"))
        return str(self._constants[-1].name)


class _DebertaGraph(_Graph):
    """Disentangled attention: no position is added to a word. Each layer scores the distance between two tokens."""

    def embeddings(self) -> str:
        longest, middle = self._config["max_position_embeddings"], self._config["position_buckets"] // 2
        distances = np.arange(1 - longest, longest)
        logarithmic = np.log(np.maximum(abs(distances), middle) / middle) / np.log((longest - 1) / middle)
        buckets = np.sign(distances) * (np.minimum(abs(distances), middle) + np.ceil(logarithmic * (middle - 1)))
        table = self._tensor("encoder.rel_embeddings.weight")[buckets.astype(int) + 2 * middle]

        # Only the 2n - 1 distances that occur among n tokens are projected.
        count = self._node("Shape", "input_ids", start=1)
        first, stop = self._node("Sub", [longest], count), self._node("Add", [longest - 1], count)
        self._distances = self._norm(self._node("Slice", table[None], first, stop, [1]), "encoder")
        places = self._node("Range", 0, self._node("Squeeze", count), 1)
        apart = self._node("Sub", self._node("Unsqueeze", places, [1]), places)
        rows = self._node("Add", apart, self._node("Sub", count, [1]))
        texts = self._node("Shape", "input_ids", end=1)
        shape = self._node("Concat", texts, [self._config["num_attention_heads"]], count, count, axis=0)
        self._rows = self._node("Expand", rows, shape)
        return self._norm(self._words(), "embeddings")

    def _attention(self, states: str, name: str) -> str:
        heads = self._config["num_attention_heads"]
        scale = float(3 * self._config["hidden_size"] // heads) ** -0.5
        query, key, value = (self._linear(states, f"{name}.{role}_proj") for role in ("query", "key", "value"))

        def by_head(vectors: str, *order: int) -> str:
            return self._node("Transpose", self._node("Reshape", vectors, [0, 0, heads, -1]), perm=order)

        far_key, far_query = (self._linear(self._distances, f"{name}.{role}_proj") for role in ("key", "query"))
        to_position = self._node("MatMul", by_head(query, 0, 2, 1, 3), by_head(far_key, 0, 2, 3, 1))
        to_content = self._node("MatMul", by_head(far_query, 0, 2, 1, 3), by_head(key, 0, 2, 3, 1))
        bias = self._node(
            "Add",
            self._node("GatherElements", to_position, self._rows, axis=3),
            self._node("GatherElements", to_content, self._rows, axis=2),
        )
        inputs = query, key, value, "", "", self._node("Mul", bias, np.float32(scale))
        return self._node("MultiHeadAttention", *inputs, domain=_RUNTIME, num_heads=heads, scale=scale)

    def _pooler_activation(self, pooled: str) -> str:
        return self._node("Gelu", pooled, domain=_RUNTIME)
