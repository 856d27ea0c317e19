"""Dividing a video into showings of one picture each, and choosing among them when there are too many."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidcite.media.frame_samples import CELL, COLUMNS, ROWS, STEP_SECONDS, Cells, Glance, cell_sums
from vidcite.media.motion import CUT_SHARE, Motion

# Shares of the picture: what a new diagram on a slide changes, and what a speaker in an inset keeps moving.
_FIGURE_SHARE, _INSET_SHARE = 0.08, 0.2
# A mouse pointer covers up to four cells, and leaves as many. So small a change counts only if it then stays.
_POINTER_CELLS, _POINTER_SECONDS = 8, 2.5
# Footage changes all the time. It gets a picture after each cut, but not too soon, and else one in so long.
_SHOT_SECONDS, _FOOTAGE_SECONDS = 3, 15
# A transition between slides is over within this many glances.
_TRANSITION_STEPS = 5
# A picture has appeared once it has come this far from the one before, which in a fade is when it becomes legible.
_APPEARED = 0.6
# The briefest title that anyone could read.
_LEGIBLE_SECONDS = 0.9
_EVERYWHERE = np.ones((ROWS, COLUMNS), bool)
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
        return bool(self.changed.mean() >= CUT_SHARE)

    @property
    def is_new_picture(self) -> bool:
        """Whether it deserves a keyframe even if it has no new text."""
        return self.is_cut or bool(self.changed.mean() >= _FIGURE_SHARE and self.restless.mean() < _INSET_SHARE)

    def has_appeared(self, glance: Glance) -> bool:
        if self.before is None:
            return True
        whole_way = self.before.distance(self.best, self.changed)
        return glance.distance(self.best, self.changed) <= (1 - _APPEARED) * whole_way


def find_showings(glances: Sequence[Glance], end_time: float) -> list[Showing]:
    """In order, and none of them a blackout unless the video is nothing else."""
    if not glances:
        return []
    motion = Motion(glances)
    showings: list[Showing] = []
    last = -1
    for now in range(len(glances)):
        if now <= last or motion.is_settling(now):
            continue
        changed = _news(glances, motion, last, now) if showings else _EVERYWHERE
        if not changed.any():
            continue
        # The first frame of a new picture is often coarse.
        best = glances[now + 1] if motion.close[now] and not motion.moving[now].any() else glances[now]
        showing = Showing(glances[last] if showings else None, best, best, end_time, changed, motion.restless[now])
        since = now
        while since > last + 1 and showing.has_appeared(glances[since - 1]):
            since -= 1
        showings.append(replace(showing, before=glances[since - 1] if since else None, first=glances[since]))
        last = now
    ends = [*(showing.first.time for showing in showings[1:]), end_time]
    timed = [replace(showing, end_time=end) for showing, end in zip(showings, ends, strict=True)]
    return [showing for showing in timed if not _is_blackout(showing)] or timed[:1]


def _news(glances: Sequence[Glance], motion: Motion, last: int, now: int) -> Cells:
    """The cells in which a glance differs from the last showing, if that makes it a new one."""
    changed = glances[now].changes(glances[last])
    moving, restless = motion.moving[now], motion.restless[now]
    if changed.mean() >= CUT_SHARE:
        if not motion.in_footage[now]:
            return changed & bool(moving.mean() < CUT_SHARE)
        wait = _SHOT_SECONDS if motion.cuts[last:now].any() else _FOOTAGE_SECONDS
        lasting = motion.cuts[last:now].any() or motion.in_footage[max(0, now - _TRANSITION_STEPS) : now].all()
        if lasting and motion.times[now] - motion.times[last] >= wait:
            return changed
    # Print that comes to rest counts even where things keep moving: a title that flew in, a page that scrolled.
    printed = changed & restless & motion.stays(now, _LEGIBLE_SECONDS) & glances[now].strokes
    if np.count_nonzero(printed) >= _LINE_CELLS:
        return changed
    changed &= ~restless & (not motion.in_footage[now] or restless.any())
    if np.count_nonzero(changed & ~moving) > _POINTER_CELLS:
        return changed & (np.count_nonzero(moving & ~restless) <= _POINTER_CELLS)
    return changed & motion.stays(now, _POINTER_SECONDS) & (not restless.any())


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
        unlike = np.minimum(unlike, 0.02 + differing / CUT_SHARE)
        far = np.minimum(far, 0.3 + 0.7 * np.abs(starts - starts[taken[-1]]) / spacing)
        worth[taken[-1]] = 0
    return [showings[number] for number in sorted(taken)]


def _worth(showing: Showing) -> float:
    seconds = np.clip(showing.end_time - showing.first.time, STEP_SECONDS, _FOOTAGE_SECONDS)
    still_detail = np.count_nonzero(showing.best.detail & ~showing.restless)
    return float(np.sqrt(seconds) * (1 + min(still_detail / _LINE_CELLS, 3)) * (1 - showing.restless.mean() / 2))
