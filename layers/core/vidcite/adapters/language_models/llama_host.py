"""The process that runs a GGUF model with llama.cpp, for as long as another holds a lease on it.

As a process of its own it can be shared, its end frees all its memory, and its crash takes nothing along.
With no arguments it prints this computer's memory in bytes, which also shows that llama.cpp runs here.
"""

import json
import os
import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from vidcite.adapters.local.private_file import write_privately

ADDRESS, ALIVE, TURNSTILE, LEASES = "address.json", "alive.lock", "turnstile.lock", "leases"
_POLL_SECONDS = 0.5
_ROOMY_BYTES = 15e9  # 16,384 tokens of Qwen3-4B's context take 2.4 GB.


def is_held(lock: Path) -> bool:
    """The system releases a lock however its process ends."""
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True


def _memory() -> int:
    import xllamacpp

    return max(int(device["memory_total"]) for device in xllamacpp.get_device_info())


def _serve(model: str, folder: Path) -> None:
    import xllamacpp

    (folder / ADDRESS).unlink(missing_ok=True)
    alive = FileLock(folder / ALIVE)
    alive.acquire()
    key, params = secrets.token_hex(24), xllamacpp.CommonParams()  # By default, what fits goes on a GPU.
    params.model.path = model
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = params.endpoint_slots = params.warmup = False
    params.n_ctx = 16384 if _memory() >= _ROOMY_BYTES else 8192
    params.n_predict = 4096
    params.cache_ram_mib = 0  # Else up to 8 GB of earlier prompts are kept.
    params.enable_reasoning, params.default_template_kwargs = 0, {"enable_thinking": "false"}
    params.verbosity = 1  # Errors.
    server = xllamacpp.Server(params)
    write_privately(folder / ADDRESS, json.dumps([f"{server.listening_address}/v1", key]))
    try:
        _wait_until_unused(folder, alive)
    finally:
        os._exit(0)  # llama.cpp's threads would hold up Python's shutdown.


def _wait_until_unused(folder: Path, alive: BaseFileLock) -> None:
    while folder.exists():
        time.sleep(_POLL_SECONDS)
        with suppress(Timeout), FileLock(folder / TURNSTILE, blocking=False):  # No lease is taken meanwhile.
            if not any(map(is_held, leases := list((folder / LEASES).glob("*")))):
                for path in (folder / ADDRESS, *leases):
                    path.unlink(missing_ok=True)
                alive.release()
                return


if __name__ == "__main__":
    _serve(sys.argv[1], Path(sys.argv[2])) if sys.argv[1:] else print(_memory())
