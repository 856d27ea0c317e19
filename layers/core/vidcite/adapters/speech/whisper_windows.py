"""Cutting sound into the windows that Whisper hears: voice only, ended in a pause, and mapped back to real time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidcite.ports import Samples

_RATE = 16_000
_STEP = 512  # Samples for each score of the voice detector.
_STEP_SECONDS = _STEP / _RATE
_STEPS = np.dtype([("samples", np.float32, _STEP), ("voice", np.float32), ("index", np.int64)])
# Silero's own thresholds: voice begins at the first, and goes on while above the second.
_VOICE, _FADING_VOICE = 0.5, 0.35


def _steps(seconds: float) -> int:
    return round(seconds / _STEP_SECONDS)


# Sound this near to voice is kept: the detector misses soft beginnings and ends. It is faster-whisper's padding.
_PADDING = _steps(0.4)
# Batches overlap by this much, as the detector's first scores are unreliable.
_MARGIN = _steps(0.6)
# The detector starts afresh this often. After half a minute of music it stays deaf to the speech that follows.
_BATCH = _steps(6)
# A fresh start on music can look like voice for a step or two.
_SYLLABLE = _steps(0.1)
# Whisper hears 30 s at once and costs the same for less, so a window ends in the best pause of its last few seconds.
_SHORTEST_WINDOW, _LONGEST_WINDOW = _steps(24), _steps(29.9)
# A window with no voice that lasts this long holds clicks or notes, for which Whisper might invent a phrase.
_WORD = _steps(0.22)
# Shorter gaps lie inside words, before a stop consonant.
_PAUSE = _steps(0.2)
# Whisper tells a language from two or three seconds of speech.
_SEGMENT = _steps(3)
# Twelve decibels above the background, and above the hiss of a 10-bit signal.
_ABOVE_BACKGROUND, _SILENT = 4, 1e-3


@dataclass(frozen=True)
class Window:
    steps: NDArray[Any]

    @property
    def samples(self) -> Samples:
        return self.steps["samples"].reshape(-1)

    @property
    def seconds(self) -> float:
        return len(self.steps) * _STEP_SECONDS

    @cached_property
    def phrases(self) -> list[tuple[float, float]]:
        """The stretches of unbroken voice, in the window's own seconds."""
        voiced = np.flatnonzero(self.steps["voice"] >= _FADING_VOICE)
        runs = np.split(voiced, np.flatnonzero(np.diff(self.steps["index"][voiced]) > _PAUSE) + 1)
        return [(self._onset(run[0]) * _STEP_SECONDS, float((run[-1] + 1) * _STEP_SECONDS)) for run in runs if len(run)]

    def _onset(self, voiced: int) -> int:
        """The detector wakes at the first vowel, so go back over a consonant that is well above the background."""
        loudness = np.abs(self.steps["samples"][max(0, voiced - _MARGIN) : voiced + 1]).mean(axis=1)
        audible = loudness[-2 : -1 - _PAUSE : -1] > max(_ABOVE_BACKGROUND * loudness.min(), _SILENT)
        return int(voiced - np.cumprod(audible).sum())

    def segments(self) -> list[tuple[float, float]]:
        """The phrases, with long ones cut at their quietest moments, so that a language can be told for each."""
        loudness = _smooth(np.abs(self.steps["samples"]).mean(axis=1), _SYLLABLE)
        found = []
        for start, end in self.phrases:
            while _steps(end - start) > 4 * _SEGMENT // 3:
                earliest = _steps(start) + _SEGMENT // 2
                cut = (earliest + int(np.argmin(loudness[earliest : _steps(start) + _SEGMENT]))) * _STEP_SECONDS
                found.append((start, cut))
                start = cut
            found.append((start, end))
        return found

    def voice_after(self, time: float) -> float:
        return sum(end - max(start, time) for start, end in self.phrases if end > time)

    def between(self, start: float, end: float) -> "Window":
        return Window(self.steps[_steps(start) : _steps(end)])

    def real_time(self, seconds: float) -> float:
        step = min(int(seconds / _STEP_SECONDS), len(self.steps) - 1)
        return float((self.steps["index"][step] - step) * _STEP_SECONDS + seconds)


def windows(blocks: Iterable[Samples], heard: Callable[[float], None]) -> Iterator[Window]:
    """`heard` is told the time before which no further window will start. Under a minute of sound is held."""
    held = np.empty(0, _STEPS)

    def ready(steps: NDArray[Any]) -> Iterator[Window]:
        if len(steps) and _unbroken_voice(steps, _WORD).any():
            yield Window(steps.copy())

    for kept, seconds in _near_voice(blocks):
        held = np.concatenate([held, kept])
        while len(held) > _LONGEST_WINDOW:
            cut = _best_pause(held[:_LONGEST_WINDOW])
            yield from ready(held[:cut])
            held = held[cut:]
        heard(float(held["index"][0] * _STEP_SECONDS) if len(held) else seconds)
    yield from ready(held)


def _near_voice(blocks: Iterable[Samples]) -> Iterator[tuple[NDArray[Any], float]]:
    from faster_whisper.vad import get_vad_model

    before = np.empty((0, _STEP), np.float32)
    for steps, own in _batches(blocks):
        if steps["samples"].any():
            steps["voice"] = get_vad_model()(steps["samples"].flatten()).reshape(-1)
        # A fresh start can miss shouted or echoing words, so a doubtful batch is scored again after a warm-up.
        if _has_loud_gap(steps):
            warmed = get_vad_model()(np.concatenate([before, steps["samples"]]).flatten()).reshape(-1)
            steps["voice"] = np.maximum(steps["voice"], warmed[len(before) :])
        before = steps["samples"][: _BATCH - _MARGIN]
        near = _smooth(_unbroken_voice(steps, _SYLLABLE), 2 * _PADDING + 1) > 0
        yield steps[own][near[own]], float(steps["index"][own][-1] * _STEP_SECONDS)


def _has_loud_gap(steps: NDArray[Any]) -> bool:
    """Whether something as long as a word and as loud as the voice around it was not taken for voice."""
    loudness, voiced = np.abs(steps["samples"]).mean(axis=1), steps["voice"] >= _VOICE
    if not voiced.any():
        return False
    return bool((_smooth(voiced | (loudness < np.median(loudness[voiced]) / 2), _WORD) == 0).any())


def _batches(blocks: Iterable[Samples]) -> Iterator[tuple[NDArray[Any], slice]]:
    """Numbered steps that overlap their neighbours by a margin, and the slice of them that is this batch's own."""
    held = np.empty(0, np.float32)
    first = lead = 0

    def numbered(samples: Samples) -> NDArray[Any]:
        steps = np.zeros(-(-len(samples) // _STEP), _STEPS)
        steps["samples"] = np.pad(np.nan_to_num(samples), (0, -len(samples) % _STEP)).reshape(-1, _STEP)
        steps["index"] = first + np.arange(len(steps))
        return steps

    for block in blocks:
        held = np.concatenate([held, block])
        while len(held) >= (_BATCH + _MARGIN) * _STEP:
            yield numbered(held[: (_BATCH + _MARGIN) * _STEP]), slice(lead, _BATCH)
            held, first, lead = held[(_BATCH - _MARGIN) * _STEP :], first + _BATCH - _MARGIN, _MARGIN
    if len(held):
        yield numbered(held), slice(lead, None)


def _best_pause(steps: NDArray[Any]) -> int:
    """The middle of the longest pause. If the voice never stops, the quietest moment, which lies between words."""
    loudness = np.abs(steps["samples"]).mean(axis=1)
    cost = _smooth(steps["voice"], _steps(0.6)) + _smooth(loudness / (loudness.max() or 1), _steps(0.1))
    return _SHORTEST_WINDOW + int(np.argmin(cost[_SHORTEST_WINDOW:-_PAUSE]))


def _unbroken_voice(steps: NDArray[Any], length: int) -> NDArray[np.bool_]:
    return np.asarray(_smooth(steps["voice"] < _VOICE, length) == 0)


def _smooth(values: NDArray[Any], width: int) -> NDArray[Any]:
    padded = np.pad(values, (width // 2, (width - 1) // 2), mode="edge")
    return np.convolve(padded, np.full(width, 1 / width), mode="valid")
