"""Telling motion from change: a speaker or footage keeps moving, where a slide changes once and then stays."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from vidcite.media.frame_samples import COLUMNS, ROWS, STEP_SECONDS, Cells, Glance

# Shares of the picture: what a cut changes, and what moves in footage from one glance to the next.
CUT_SHARE, _FOOTAGE_SHARE = 0.45, 0.1
# Glances this close together show motion. Further apart, a difference may as well be the next slide.
_CLOSE_SECONDS = 1.75 * STEP_SECONDS
# A cell is restless if it moved this often within so many seconds either way. A fade or a wipe moves it fewer times.
_RESTLESS_MOVES, _RESTLESS_SECONDS = 4, 20
# Close glances come at least this often, so footage seen there is taken to go on in between.
_FOOTAGE_REACH_SECONDS = 4


class Motion:
    """Each array has an entry for each glance, on what happens between that glance and the next."""

    def __init__(self, glances: Sequence[Glance]) -> None:
        self.times = np.array([glance.time for glance in glances])
        self.close = np.append(np.diff(self.times) <= _CLOSE_SECONDS, False)
        nothing = np.zeros((1, ROWS, COLUMNS), bool)
        self._changes = np.array([*(one.changes(other) for one, other in pairwise(glances)), nothing[0]])
        shares = self._changes.mean(axis=(1, 2))
        self.moving = self._changes & self.close[:, None, None]

        # Twice in a row is motion. Once is a new slide.
        nearby = _widened(self.moving)
        sustained = nearby & np.concatenate([nothing, nearby[:-1]])
        self.restless = self._restless(sustained, shares >= CUT_SHARE)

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
        return np.asarray(~_widened(self._changes[now:later]).any(axis=0))

    def is_settling(self, now: int) -> bool:
        """Whether the next glance is much calmer, as at the end of a wipe or a fade."""
        return bool(self.close[now] and self.moving[now + 1].sum() * 2 < self.moving[now].sum())

    def _restless(self, sustained: Cells, shot_ends: Cells) -> Cells:
        """The cells that keep moving within the glance's shot, and those around them."""
        counts = np.cumsum(np.concatenate([np.zeros_like(sustained[:1]), sustained]), axis=0, dtype=np.int32)
        shots = np.append(0, np.cumsum(shot_ends[:-1]))
        first = np.maximum(self.times.searchsorted(self.times - _RESTLESS_SECONDS), shots.searchsorted(shots))
        stop = np.minimum(self.times.searchsorted(self.times + _RESTLESS_SECONDS), shots.searchsorted(shots, "right"))
        return _widened(counts[stop] - counts[first] >= _RESTLESS_MOVES)


def _widened(cells: Cells) -> Cells:
    padded = np.pad(cells, ((0, 0), (1, 1), (1, 1)))
    tall = padded[:, :-2] | padded[:, 1:-1] | padded[:, 2:]
    return np.asarray(tall[:, :, :-2] | tall[:, :, 1:-1] | tall[:, :, 2:])
