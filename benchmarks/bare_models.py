"""Loads models and runs them on texts, with nothing of vidcite: the baseline of `ask_command`.

Reads from standard input a JSON list of models, each as its folder and its inputs (a text, or a pair of texts).
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import Tokenizer


def run(folder: str, inputs: list[list[str]]) -> None:
    options = SessionOptions()
    options.intra_op_num_threads = 1
    session = InferenceSession(
        f"{folder}/onnx/model_quantized.onnx", options, disabled_optimizers=["SkipLayerNormFusion"]
    )
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.no_padding()

    def call(texts: list[str]) -> None:
        tokens = tokenizer.encode(texts[0], texts[1] if texts[1:] else None)
        rows = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        session.run(None, {each.name: np.array([rows[each.name]]) for each in session.get_inputs()})

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(call, inputs))


if __name__ == "__main__":
    for model in json.load(sys.stdin):
        run(*model)
