"""Comparing two voices with pyannote's segmentation model, on ONNX Runtime."""

import threading
from functools import cached_property
from typing import Any

import numpy as np

from vidcite.adapters.hub import model_folder
from vidcite.domain.errors import UnavailableError
from vidcite.ports import Samples

SETTING = "VIDCITE_SPEAKER_MODEL"
MODEL_FILE = "onnx/model.onnx"
_GAP = np.zeros(4000, np.float32)  # A quarter of a second, as between two turns.
_LOUDNESS = 0.05
# Its classes are a powerset: nobody, each of three speakers, and each pair of them.
_SPEAKERS_BY_CLASS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)


class SegmentationVoices:
    """The model tells who speaks when within ten seconds, so it hears the two clips one after the other."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()

    def likeness(self, first: Samples, second: Samples) -> float:
        joined = np.concatenate([_levelled(first), _GAP, _levelled(second)])
        with self._lock:
            session = self._session
        (scores,) = session.run(None, {session.get_inputs()[0].name: joined[None, None]})[0]
        activity, frames = np.exp(scores) @ _SPEAKERS_BY_CLASS, len(scores) / len(joined)
        before, after = activity[: int(len(first) * frames)].sum(0), activity[-int(len(second) * frames) :].sum(0)
        return float(before @ after / (before.sum() * after.sum() + 1e-6))

    @cached_property
    def _session(self) -> Any:
        from onnxruntime import InferenceSession, SessionOptions

        file, options = model_folder(self._name, [MODEL_FILE], SETTING) / MODEL_FILE, SessionOptions()
        options.intra_op_num_threads = 1  # Its LSTM runs frame by frame, and gains little from more.
        remedy = f"Set {SETTING} to a folder with pyannote's segmentation-3.0 as {MODEL_FILE}, or unset it."
        try:
            session = InferenceSession(file, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise UnavailableError(f"The speaker model {file} can't be read. {remedy}") from error
        if session.get_outputs()[0].shape[-1] != len(_SPEAKERS_BY_CLASS):
            raise UnavailableError(f"{file} is another kind of model. {remedy}")
        return session


def _levelled(clip: Samples) -> Samples:
    """Or the model would take a change of loudness for a change of speaker."""
    return np.asarray(clip * (_LOUDNESS / (np.sqrt(np.mean(clip**2)) + 1e-6)), np.float32)
