"""How loud a recording is from moment to moment, and when somebody is probably speaking."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vidcite.ports import Samples

FRAME_SECONDS = 0.02
SILENT_DECIBELS = -80
_FRAME = 320  # Samples at 16 kHz.
_SPEECH_BAND = slice(8, 137)  # 200 to 3,400 Hz, which leaves out hum, bass and what a codec may cut off.


def loudness(blocks: Iterable[Samples]) -> Samples:
    """The level of the speech band in each frame, in decibels below full scale."""
    return np.concatenate([np.empty(0, np.float32), *_levels(blocks)])


def _levels(blocks: Iterable[Samples]) -> Iterator[Samples]:
    window, held = np.hanning(2 * _FRAME).astype(np.float32) / _FRAME, np.zeros(_FRAME // 2, np.float32)
    for block in blocks:
        held = np.concatenate([held, block])
        if len(held) >= len(window):
            frames = sliding_window_view(held, len(window))[::_FRAME]
            power = np.square(np.abs(np.fft.rfft(frames * window)[:, _SPEECH_BAND])).sum(axis=1)
            yield np.asarray(10 * np.log10(power + 10 ** (SILENT_DECIBELS / 10)), np.float32)
            held = held[len(frames) * _FRAME :]
