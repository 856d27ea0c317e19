"""Motion detection by frame differencing on a grid, to tell a speaker or footage from a change of slide."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vidcite.media.frame_samples import COLUMNS, ROWS, STEP_SECONDS, Cells, FrameSample

# Shares of the picture: what a cut changes, and what moves in footage from one sample to the next.
CUT_SHARE, _FOOTAGE_SHARE = 0.45, 0.1
# Samples this close together show motion. Further apart, a difference may as well be the next slide.
_CLOSE_SECONDS = 1.75 * STEP_SECONDS
# A cell is active if it changes this often within this many seconds of a sample. A fade or a wipe changes it less.
_ACTIVE_MOVES, _ACTIVE_SECONDS = 4, 20
# The interval between bursts of samples. Footage found in a burst is assumed to last until the next.
_FOOTAGE_REACH_SECONDS = 4


class Motion:
    """Each array has an entry for each sample, on what happens between that sample and the next."""

    def __init__(self, samples: Sequence[FrameSample]) -> None:
        self.times = np.array([sample.time for sample in samples])
        self.close = np.append(np.diff(self.times) <= _CLOSE_SECONDS, False)
        nothing = np.zeros((1, ROWS, COLUMNS), bool)
        self._changes = np.array([*(one.changes(other) for one, other in pairwise(samples)), nothing[0]])
        shares = self._changes.mean(axis=(1, 2))
        self.moving = self._changes & self.close[:, None, None]

        # A region that changes in two consecutive samples is moving. A new slide changes it only once.
        nearby = _dilate(self.moving)
        sustained = nearby & np.concatenate([nothing, nearby[:-1]])
        self.active = self._active(sustained, shares >= CUT_SHARE)

        seen = self.times[(sustained & self.moving).mean(axis=(1, 2)) > _FOOTAGE_SHARE]
        reach = _FOOTAGE_REACH_SECONDS
        near_footage = seen.searchsorted(self.times + reach) > seen.searchsorted(self.times - reach)
        shares[-1] = shares[-2:][0]
        self.in_footage = near_footage & (shares > _FOOTAGE_SHARE)
        around = np.maximum(np.append(shares[1:], 0), np.append(0, shares[:-1]))
        self.cuts = (shares >= CUT_SHARE) & (shares > 1.5 * around)

    def stays(self, now: int, seconds: float) -> Cells:
        """The cells in and around which nothing changes for this long."""
        later = int(self.times.searchsorted(self.times[now] + seconds, "right")) - 1
        return np.asarray(~_dilate(self._changes[now:later]).any(axis=0))

    def is_settling(self, now: int) -> bool:
        """Whether the next sample has much less motion, as at the end of a wipe or a fade."""
        return bool(self.close[now] and self.moving[now + 1].sum() * 2 < self.moving[now].sum())

    def _active(self, sustained: Cells, shot_ends: Cells) -> Cells:
        """The cells that keep moving within the sample's shot, and those around them."""
        counts = np.cumsum(np.concatenate([np.zeros_like(sustained[:1]), sustained]), axis=0, dtype=np.int32)
        shots = np.append(0, np.cumsum(shot_ends[:-1]))
        first = np.maximum(self.times.searchsorted(self.times - _ACTIVE_SECONDS), shots.searchsorted(shots))
        stop = np.minimum(self.times.searchsorted(self.times + _ACTIVE_SECONDS), shots.searchsorted(shots, "right"))
        return _dilate(counts[stop] - counts[first] >= _ACTIVE_MOVES)


def _dilate(cells: Cells) -> Cells:
    padded = np.pad(cells, ((0, 0), (1, 1), (1, 1)))
    tall = padded[:, :-2] | padded[:, 1:-1] | padded[:, 2:]
    return np.asarray(tall[:, :, :-2] | tall[:, :, 1:-1] | tall[:, :, 2:])
