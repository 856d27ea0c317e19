"""Where Whisper runs: on an NVIDIA GPU that has passed a trial, and else on the CPU."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from typing import Literal

from vidcite.adapters.speech.whisper_model import MELS, save_miniature
from vidcite.domain.errors import UnavailableError

Choice = Literal["auto", "cpu", "cuda"]

_SETTING = "VIDCITE_WHISPER_DEVICE"
_NEEDS = "It needs NVIDIA's driver, cuBLAS for CUDA 12, cuDNN 9, and free memory for the model."
_TRIAL_SECONDS = 120  # The driver compiles the kernels on first use, if the card is newer than they are.


@dataclass(frozen=True)
class Device:
    name: str
    compute_type: str
    default_model: str
    gpu_fault: str | None = None
    """Why a GPU that is there is not used."""

    def model(self, chosen: str) -> str:
        return self.default_model if chosen == "auto" else chosen

    def __str__(self) -> str:
        where = f"Whisper runs on the {'CPU' if self.name == CPU.name else 'NVIDIA GPU'}"
        return f"{where}, as the GPU doesn't work ({self.gpu_fault}). {_NEEDS}" if self.gpu_fault else f"{where}."


# `base` mishears technical terms in clean speech. `turbo` has the largest encoder, which is too slow for a CPU.
CPU, GPU = Device("cpu", "int8", "small"), Device("cuda", "auto", "turbo")


def choose_device(choice: Choice) -> Device:
    if choice == "cpu":
        return CPU
    import ctranslate2

    if not ctranslate2.get_cuda_device_count():
        return CPU if choice == "auto" else without_gpu(choice, "none was found")
    return without_gpu(choice, fault) if (fault := trial(GPU)) else GPU


def without_gpu(choice: Choice, fault: str) -> Device:
    """The CPU, unless the user has asked for the GPU."""
    fault = " ".join(fault.split()).rstrip(".")
    if choice == "cuda":
        raise UnavailableError(f"Whisper can't use an NVIDIA GPU ({fault}). {_NEEDS} Or unset {_SETTING}.")
    return replace(CPU, gpu_fault=fault)


def trial(device: Device) -> str | None:
    """What goes wrong when a miniature Whisper runs on the device, if anything does.

    CTranslate2 loads cuBLAS and cuDNN at their first use, and a missing part of cuDNN aborts the process. So the trial
    has a process of its own.
    """
    with tempfile.TemporaryDirectory() as folder:
        save_miniature(folder)
        command = [sys.executable, "-P", "-c", _TRIAL, folder, device.name, device.compute_type]
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TRIAL_SECONDS, check=False
            )
        except subprocess.TimeoutExpired:
            return f"no answer in {_TRIAL_SECONDS} s"
    said = (done.stdout + done.stderr).decode(errors="replace").strip().splitlines()
    return (said[-1] if said else f"exit status {done.returncode}") if done.returncode else None


_TRIAL = f"""
import sys, ctranslate2, numpy
model = ctranslate2.models.Whisper(sys.argv[1], sys.argv[2], compute_type=sys.argv[3])
model.encode(ctranslate2.StorageView.from_array(numpy.zeros((1, {MELS}, 3000), numpy.float32)), to_cpu=True)
"""
