"""How loud a recording is from moment to moment, and when somebody is probably speaking.

This needs no model, so it is the same in both homes. Silero's voice detector placed real captions no better.
"""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vidcite.ports import Samples

FRAME_SECONDS = 0.04  # Syllables still show, and a shift of half a frame changes little.
_HOP = 320  # Half a frame at 16 kHz.
_SPEECH_BAND = slice(8, 137)  # 200 to 3,400 Hz, which leaves out hum, bass and what a codec may cut off.
_SILENCE = 1e-8  # -80 dB.
_SECOND = round(1 / FRAME_SECONDS)
_CONTEXT = 3 * _SECOND  # On either side, for the level of the background and of the voice.
# In decibels: syllables rise this far above the background at least, and breaths stay this far below the voice.
_ABOVE_BACKGROUND, _BELOW_VOICE = 5, 22
_SOFT_EDGE = 6
_WITHIN_WORD = 3  # Frames of the silence before a stop consonant.


def loudness(blocks: Iterable[Samples]) -> bytes:
    """The level of the speech band, as a byte for each frame, in half decibels below full scale."""
    window, held = np.hanning(2 * _HOP).astype(np.float32) / _HOP, np.zeros(_HOP // 2, np.float32)
    track = bytearray()
    for block in blocks:
        held = np.concatenate([held, block])
        if (frames := (len(held) - _HOP) // (2 * _HOP)) > 0:
            halves = sliding_window_view(held, len(window))[::_HOP][: 2 * frames]
            power = np.square(np.abs(np.fft.rfft(halves * window)[:, _SPEECH_BAND])).sum(axis=1)
            decibels = 10 * np.log10(power + _SILENCE).reshape(-1, 2).mean(axis=1)
            track += np.clip(np.round(-2 * decibels), 0, 255).astype(np.uint8).tobytes()
            held = held[2 * frames * _HOP :]
    return bytes(track)


def levels_of(track: bytes) -> Samples:
    """In decibels."""
    return np.frombuffer(track, np.uint8).astype(np.float32) / np.float32(-2)


def voice_activity(track: bytes) -> Samples:
    """For each frame, from 0 to 1, how clearly it stands out as speech does. Steady sound, however loud, gives 0."""
    if not track:
        return np.empty(0, np.float32)
    levels = levels_of(track)
    around = _windows(levels, _CONTEXT)[::_SECOND]
    background, voice = np.percentile(around, [5, 95], axis=1)
    voice = _windows(voice, 2).max(axis=1)  # Or the middle of a long pause would count its own rustling as voice.
    each_second = np.maximum(background + _ABOVE_BACKGROUND, voice - _BELOW_VOICE)
    threshold = np.interp(np.arange(len(levels)) / _SECOND, np.arange(len(each_second)), each_second)
    above = np.clip((levels - threshold) / _SOFT_EDGE, 0, 1).astype(np.float32)
    reach = _WITHIN_WORD // 2 + 1
    return np.asarray(_windows(_windows(above, reach).max(axis=1), reach).min(axis=1))


def _windows(values: Samples, reach: int) -> Samples:
    """Each value with `reach` neighbours on either side."""
    return sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1)
