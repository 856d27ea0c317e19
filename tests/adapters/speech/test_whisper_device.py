"""No GPU is needed: one is claimed, and then fails in each of the ways that a real one can."""

import os

import ctranslate2
import faster_whisper
import pytest

from tests.adapters.speech.test_whisper import CANADA, hear, plain
from tests.support.media import speech
from vidcite.adapters.speech import whisper_device
from vidcite.adapters.speech.whisper import WhisperSpeech
from vidcite.adapters.speech.whisper_device import CPU, choose_device, trial
from vidcite.domain.errors import UnavailableError


@pytest.fixture
def seen(monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


def test_the_trial_passes_on_a_device_that_works():
    assert trial(CPU) is None


def test_a_gpu_that_is_seen_but_fails_its_trial_is_passed_over_with_the_reason(seen):
    assert str(choose_device("auto")).startswith("Whisper runs on the CPU, as the GPU doesn't work (")
    assert str(choose_device("cpu")) == "Whisper runs on the CPU."
    with pytest.raises(UnavailableError, match=r"CUDA.*VIDCITE_WHISPER_DEVICE"):
        choose_device("cuda")


def test_the_default_model_suits_the_device_that_works(seen, monkeypatch):
    assert choose_device("auto").model("auto") == "small"
    monkeypatch.setattr(whisper_device, "trial", lambda _: None)
    assert [choose_device("auto").model(name) for name in ("auto", "base")] == ["turbo", "base"]


def test_a_library_that_ends_the_process_ends_only_the_trial(seen, tmp_path, monkeypatch):
    (tmp_path / "ctranslate2.py").write_text("import os; os.write(2, b'Unable to load libcudnn_ops'); os._exit(134)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert choose_device("auto").gpu_fault == "Unable to load libcudnn_ops"


@pytest.mark.parametrize("failing", ["__init__", "encode", "find_alignment"])
def test_a_gpu_that_runs_out_of_memory_hands_over_to_the_cpu_unless_it_was_asked_for(
    seen, monkeypatch, caplog, failing
):
    class OnGpu(faster_whisper.WhisperModel):
        def __init__(self, folder, device, **options):
            if device == "cuda":
                setattr(self, failing, run_out)
                if failing == "__init__":
                    run_out()
            super().__init__(folder, "cpu", **options)

    def run_out(*_):
        raise RuntimeError("CUDA failed with error out of memory")

    monkeypatch.setattr(whisper_device, "trial", lambda _: None)
    monkeypatch.setattr(faster_whisper, "WhisperModel", OnGpu)
    captions = hear(speech(*CANADA), model=WhisperSpeech("tiny", None))
    assert plain(captions.cues[0].text)[-1] == "canada"
    assert "on the CPU, as the GPU doesn't work (CUDA failed with error out of memory)" in caplog.text
    with pytest.raises(UnavailableError, match="out of memory"):
        hear(speech(*CANADA), model=WhisperSpeech("tiny", None, "cuda"))
