"""A real llama.cpp server with a small chat model, which is converted from its publisher's weights.

`python -m tests.support.llama [HUB_NAME]` downloads and converts a SmolLM2 model, and prints its file.
"""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

PREFIX = Path(__file__).parents[2] / ".tools" / "llama"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_REVISIONS = {MODEL: "12fd25f77366fa6b3b4b768ec3050bf629380bac"}
_START_SECONDS = 120


def model_file(name=MODEL):
    return PREFIX / f"{name.partition('/')[2]}.gguf"


@contextmanager
def llama_server(log, context):
    """Gives its base URL."""
    if not model_file().exists():
        pytest.skip("llama.cpp is not installed. Run scripts/install-llama.sh.")
    options = f"--host 127.0.0.1 --port 0 --ctx-size {context} --parallel 1 --threads 1 --seed 1 --no-warmup --offline"
    command = [PREFIX / "bin" / "llama-server", "--model", model_file(), "--alias", "small", *options.split()]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            end = time.monotonic() + _START_SECONDS
            while not (listening := re.search(r"is listening on (http://[\d.:]+)\n", log.read_text(errors="replace"))):
                assert process.poll() is None, log.read_text(errors="replace")
                assert time.monotonic() < end, "llama.cpp didn't start."
                time.sleep(0.1)
            yield f"{listening[1]}/v1"
        finally:
            process.kill()


def convert(name):
    """To 8-bit GGUF. llama.cpp's own converter isn't in its package, and needs PyTorch."""
    import gguf
    import numpy as np
    import safetensors
    from huggingface_hub import hf_hub_download

    def read(file):
        return Path(hf_hub_download(name, file, revision=_REVISIONS.get(name))).read_bytes()

    config, tokenizer, chat = (json.loads(read(f"{each}.json")) for each in ("config", "tokenizer", "tokenizer_config"))
    unfinished = model_file(name).with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "llama")
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["attn_q"])
    writer.add_head_count_kv(heads["attn_k"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary, special = tokenizer["model"]["vocab"], {each["content"] for each in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for key, tensor in safetensors.deserialize(read("model.safetensors")):
        renamed = names.get_name(key, try_suffixes=[".weight"])
        bits = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16  # bfloat16 is half a float32.
        weights = bits.view(np.float32).reshape(tensor["shape"])
        if count := heads.get(renamed.split(".")[-2]):  # llama.cpp rotates neighbouring pairs, not a head's halves.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(renamed, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.rename(model_file(name))


if __name__ == "__main__":
    wanted = sys.argv[1] if sys.argv[1:] else MODEL
    if not model_file(wanted).exists():
        convert(wanted)
    print(model_file(wanted))
