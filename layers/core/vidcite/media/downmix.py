"""Mixing channels and tracks without losing speech. Each function takes a block of a few seconds."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vidcite.ports import Samples

# Independent channels, such as a microphone on each, correlate near 0, and a miswired cable gives -1.
_OUT_OF_PHASE = -0.5
# Two encodings of one signal correlate above this. A copy with a voice added at -14 dB or more does not.
_DUPLICATE = 0.98
# 32 ms at 16 kHz, and a second of such frames. Levels are the RMS of a frame, where full scale is 1.
_FRAME, _SECOND = 512, 31
# Vowels at a normal recording level are above this (-26 dB), so such speech is left as it is.
_TARGET_LEVEL = 0.05
_MAX_GAIN = 100
# No gain lifts the noise floor above this (-40 dB).
_MAX_NOISE_FLOOR = 0.01
# Syllables rise at least 10 dB above the pauses between them. Hiss and hum don't.
_MODULATION = 3


def is_out_of_phase(channels: Samples) -> bool:
    """Whether the two channels would cancel in mono."""
    return len(channels) == 2 and _correlation(channels[0], channels[1]) < _OUT_OF_PHASE


def in_phase(channels: Samples) -> Samples:
    """If the channels would cancel, the louder one alone. Inverting one would cancel whatever is in phase."""
    return channels[[np.argmax(np.abs(channels).sum(axis=1))]] if is_out_of_phase(channels) else channels


def distinct(tracks: Sequence[Samples]) -> list[int]:
    """The places of the tracks that have sound and repeat no earlier one, as a screen recorder's often do."""
    mono = [track.mean(axis=0) for track in tracks]
    kept: list[int] = []
    for place, track in enumerate(mono):
        if track.any() and all(abs(_correlation(track, mono[other])) < _DUPLICATE for other in kept):
            kept.append(place)
    return kept


def speech_gain(samples: Samples, *, duck: bool) -> Samples:
    """Automatic gain control: a gain for each sample that brings quiet speech up to a normal level.

    With `duck`, steady loud sound is turned down too, so that music or a game doesn't mask another track's voice.
    """
    levels = frame_levels(samples)
    floor = float(np.percentile(levels, 10))
    peaks = sliding_window_view(np.pad(levels, _SECOND, mode="edge"), 2 * _SECOND + 1).max(axis=1)
    gains = np.where(peaks > _MODULATION * floor, np.clip(_TARGET_LEVEL / peaks, 1, _MAX_GAIN), 1)
    gains = np.minimum(gains, _MAX_NOISE_FLOOR / floor)
    gains = gains if duck else np.maximum(gains, 1)
    return np.asarray(np.interp(np.arange(len(samples)) / _FRAME, np.arange(len(gains)), gains), np.float32)


def frame_levels(samples: Samples) -> Samples:
    frames = np.pad(samples, (0, -len(samples) % _FRAME)).reshape(-1, _FRAME)
    return np.asarray(np.sqrt(np.square(frames).mean(axis=1)) + 1e-9, np.float32)


def _correlation(one: Samples, other: Samples) -> float:
    return float(one @ other) / (float(np.linalg.norm(one)) * float(np.linalg.norm(other)) or 1)
