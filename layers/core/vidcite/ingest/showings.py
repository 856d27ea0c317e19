"""Dividing a video into showings of one picture each, and choosing among them when there are too many."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vidcite.media.glances import CELL, COLUMNS, ROWS, STEP_SECONDS, Cells, Glance, cell_sums

# Shares of the picture: what a cut changes, a new diagram on a slide, footage in one step, and a speaker in an inset.
_CUT, _FIGURE, _FOOTAGE, _SPEAKER = 0.45, 0.08, 0.1, 0.2
# Glances this close together show motion. Further apart, a difference may as well be the next slide.
_CLOSE_SECONDS = 1.75 * STEP_SECONDS
# A cell is restless if it moved this often within so many seconds either way. A fade or a wipe moves it fewer times.
_RESTLESS_MOVES, _RESTLESS_SECONDS = 4, 20
# A mouse pointer covers up to four cells, and leaves as many. So small a change counts only if it then stays.
_POINTER_CELLS, _POINTER_SECONDS = 8, 2.5
# Footage changes all the time. One picture in this long is enough to describe it.
_FOOTAGE_SECONDS = 15
# A picture has appeared once it has come this far from the one before, which in a fade is when it becomes legible.
_APPEARED = 0.6
# The black between two fades is no picture.
_DARK_LEVEL, _DARK_SECONDS = 40, 3
# Other words in a cell move its mean by this much, and a short line of text covers this many cells.
_UNLIKE_LEVELS, _LINE_CELLS = 4, 10


@dataclass(frozen=True)
class Showing:
    before: Glance | None
    """The last glance at the picture before."""
    first: Glance
    best: Glance
    """The picture once it has settled."""
    end_time: float
    changed: Cells
    restless: Cells
    """Where something keeps moving, such as the speaker's face."""

    @property
    def is_cut(self) -> bool:
        return bool(self.changed.mean() >= _CUT)

    @property
    def is_new_picture(self) -> bool:
        """Whether it deserves a keyframe even if it has no new text."""
        return self.is_cut or bool(self.changed.mean() >= _FIGURE and self.restless.mean() < _SPEAKER)

    def has_appeared(self, glance: Glance) -> bool:
        if self.before is None:
            return True
        whole_way = self.before.distance(self.best, self.changed)
        return glance.distance(self.best, self.changed) <= (1 - _APPEARED) * whole_way


def find_showings(glances: Sequence[Glance], end_time: float) -> list[Showing]:
    if not glances:
        return []
    nothing = np.zeros((ROWS, COLUMNS), bool)
    moves = np.array([*(one.changes(other) for one, other in pairwise(glances)), nothing])
    times = np.array([glance.time for glance in glances])
    close = np.append(np.diff(times) <= _CLOSE_SECONDS, False)
    restless = _restless(times, moves, close)
    showings: list[Showing] = []
    anchor, in_footage = 0, False
    for now, glance in enumerate(glances):
        moving = moves[now] & close[now]
        settled = np.count_nonzero(moving & ~restless[now]) <= _POINTER_CELLS
        waited = glance.time - glances[anchor].time >= _FOOTAGE_SECONDS
        if not (settled or waited):
            continue
        changed = glance.changes(showings[-1].best) if showings else ~nothing
        if changed.mean() >= _CUT:
            if in_footage and moving.mean() > _FOOTAGE and not waited:
                continue
        else:
            changed &= ~(restless[now] | moving)
            if np.count_nonzero(changed) <= _POINTER_CELLS:
                later = int(np.searchsorted(times, glance.time + _POINTER_SECONDS))
                changed &= ~moves[now:later].any(axis=0)
                if not changed.any() or restless[now].any():
                    continue
        # The first frame of a new picture is often coarse.
        best = glances[now + 1] if close[now] and not moving.any() else glance
        showing = Showing(showings[-1].best if showings else None, glance, best, end_time, changed, restless[now])
        since = now
        while since > anchor + bool(showings) and showing.has_appeared(glances[since - 1]):
            since -= 1
        showings.append(replace(showing, before=glances[since - 1] if showings else None, first=glances[since]))
        anchor, in_footage = now, moving.mean() > _FOOTAGE
    ends = [*(showing.first.time for showing in showings[1:]), end_time]
    timed = [replace(showing, end_time=end) for showing, end in zip(showings, ends, strict=True)]
    return [showing for showing in timed if not _is_blackout(showing)] or timed[:1]


def _restless(times: np.ndarray, moves: Cells, close: Cells) -> Cells:
    """For each glance, the cells that keep moving in its shot, and those around them."""
    nearby = _widened(moves & close[:, None, None], 1)
    # Twice in a row is motion. Once is a new slide.
    sustained = np.zeros_like(nearby)
    sustained[1:] = nearby[1:] & nearby[:-1]
    counts = np.cumsum(np.concatenate([np.zeros_like(sustained[:1]), sustained]), axis=0, dtype=np.int32)
    shots = np.concatenate([[0], np.cumsum(moves[:-1].mean(axis=(1, 2)) >= _CUT)])
    first = np.maximum(np.searchsorted(times, times - _RESTLESS_SECONDS), np.searchsorted(shots, shots))
    stop = np.minimum(np.searchsorted(times, times + _RESTLESS_SECONDS), np.searchsorted(shots, shots, "right"))
    return _widened(counts[stop] - counts[first] >= _RESTLESS_MOVES, 1)


def _widened(cells: Cells, by: int) -> Cells:
    padded = np.pad(cells, ((0, 0), (by, by), (by, by)))
    return np.asarray(sliding_window_view(padded, (2 * by + 1, 2 * by + 1), axis=(1, 2)).any(axis=(3, 4)))


def _is_blackout(showing: Showing) -> bool:
    return bool(showing.best.grey.max() < _DARK_LEVEL and showing.end_time - showing.first.time < _DARK_SECONDS)


def choose(showings: Sequence[Showing], count: int) -> list[Showing]:
    """One by one, the showing that adds most: still, detailed, long on screen, and unlike and far from those taken."""
    if len(showings) <= count:
        return list(showings)
    starts = np.array([showing.first.time for showing in showings])
    spacing = (showings[-1].end_time - starts[0]) / max(count, 1)
    looks = np.array([cell_sums(showing.best.grey).reshape(-1) / CELL**2 for showing in showings], np.float32)
    worth = np.array([_worth(showing) for showing in showings])
    unlike, far = np.ones(len(showings)), np.ones(len(showings))
    taken: list[int] = []
    for _ in range(count):
        taken.append(int(np.argmax(worth * unlike * far)))
        differing = (np.abs(looks - looks[taken[-1]]) > _UNLIKE_LEVELS).mean(axis=1)
        unlike = np.minimum(unlike, 0.02 + differing / _CUT)
        far = np.minimum(far, 0.3 + 0.7 * np.abs(starts - starts[taken[-1]]) / spacing)
        worth[taken[-1]] = 0
    return [showings[number] for number in sorted(taken)]


def _worth(showing: Showing) -> float:
    seconds = np.clip(showing.end_time - showing.first.time, STEP_SECONDS, _FOOTAGE_SECONDS)
    still_detail = np.count_nonzero(showing.best.detail & ~showing.restless)
    return float(np.sqrt(seconds) * (1 + min(still_detail / _LINE_CELLS, 3)) * (1 - showing.restless.mean() / 2))
