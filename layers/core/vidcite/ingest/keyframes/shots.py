"""Shot detection: dividing a video into stretches that show one picture, and selecting some if there are too many."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidcite.media.frame_samples import CELL, COLUMNS, ROWS, STEP_SECONDS, Cells, FrameSample, cell_sums
from vidcite.media.motion import CUT_SHARE, Motion

# Shares of the picture: what a new diagram on a slide changes, and what a speaker in an inset keeps moving.
_FIGURE_SHARE, _INSET_SHARE = 0.08, 0.2
# A mouse pointer covers up to four cells, and leaves as many. So small a change counts only if it then stays.
_POINTER_CELLS, _POINTER_SECONDS = 8, 2.5
# The least time between shots in footage, which changes all the time: after a cut, and without one.
_AFTER_CUT_SECONDS, _FOOTAGE_SECONDS = 3, 15
# A transition between slides is over within this many samples.
_TRANSITION_STEPS = 5
# A shot starts when this share of the transition is done. In a fade, that is when its text becomes legible.
_APPEARED = 0.6
# The briefest title that anyone could read.
_LEGIBLE_SECONDS = 0.9
_EVERYWHERE = np.ones((ROWS, COLUMNS), bool)
# The black between two fades is no picture.
_DARK_LEVEL, _DARK_SECONDS = 40, 3
# Other words in a cell move its mean by this much, and a short line of text covers this many cells.
_DIFFERENT_LEVELS, _LINE_CELLS = 4, 10


@dataclass(frozen=True)
class Shot:
    before: FrameSample | None
    """The last sample of the previous shot."""
    first: FrameSample
    best: FrameSample
    """The picture once it has settled."""
    end_time: float
    changed: Cells
    active: Cells
    """Where something keeps moving, such as the speaker's face."""

    @property
    def is_cut(self) -> bool:
        return bool(self.changed.mean() >= CUT_SHARE)

    @property
    def is_new_picture(self) -> bool:
        """Whether it deserves a keyframe even if it has no new text."""
        return self.is_cut or bool(self.changed.mean() >= _FIGURE_SHARE and self.active.mean() < _INSET_SHARE)

    def has_appeared(self, sample: FrameSample) -> bool:
        if self.before is None:
            return True
        total = self.before.distance(self.best, self.changed)
        return sample.distance(self.best, self.changed) <= (1 - _APPEARED) * total


def find_shots(samples: Sequence[FrameSample], end_time: float) -> list[Shot]:
    """In order, and none of them a blackout unless the video is nothing else."""
    if not samples:
        return []
    motion = Motion(samples)
    shots: list[Shot] = []
    last = -1
    for now in range(len(samples)):
        if now <= last or motion.is_settling(now):
            continue
        changed = _new_content(samples, motion, last, now) if shots else _EVERYWHERE
        if not changed.any():
            continue
        # The first frame of a new picture is often coarse.
        best = samples[now + 1] if motion.close[now] and not motion.moving[now].any() else samples[now]
        shot = Shot(samples[last] if shots else None, best, best, end_time, changed, motion.active[now])
        since = now
        while since > last + 1 and shot.has_appeared(samples[since - 1]):
            since -= 1
        shots.append(replace(shot, before=samples[since - 1] if since else None, first=samples[since]))
        last = now
    ends = [*(shot.first.time for shot in shots[1:]), end_time]
    timed = [replace(shot, end_time=end) for shot, end in zip(shots, ends, strict=True)]
    return [shot for shot in timed if not _is_blackout(shot)] or timed[:1]


def _new_content(samples: Sequence[FrameSample], motion: Motion, last: int, now: int) -> Cells:
    """The cells in which a sample differs from the last shot, if that makes it a new one."""
    changed = samples[now].changes(samples[last])
    moving, active = motion.moving[now], motion.active[now]
    if changed.mean() >= CUT_SHARE:
        if not motion.in_footage[now]:
            return changed & bool(moving.mean() < CUT_SHARE)
        wait = _AFTER_CUT_SECONDS if motion.cuts[last:now].any() else _FOOTAGE_SECONDS
        lasting = motion.cuts[last:now].any() or motion.in_footage[max(0, now - _TRANSITION_STEPS) : now].all()
        if lasting and motion.times[now] - motion.times[last] >= wait:
            return changed
    # Print that comes to rest counts even where things keep moving: a title that flew in, a page that scrolled.
    printed = changed & active & motion.stays(now, _LEGIBLE_SECONDS) & samples[now].strokes
    if np.count_nonzero(printed) >= _LINE_CELLS:
        return changed
    if motion.in_footage[now] and np.count_nonzero(overlay := _overlay(samples, motion, last, now)) >= _LINE_CELLS:
        return overlay
    changed &= ~active & (not motion.in_footage[now] or active.any())
    if np.count_nonzero(changed & ~moving) > _POINTER_CELLS:
        return changed & (np.count_nonzero(moving & ~active) <= _POINTER_CELLS)
    return changed & motion.stays(now, _POINTER_SECONDS) & (not active.any())


def _overlay(samples: Sequence[FrameSample], motion: Motion, last: int, now: int) -> Cells:
    """The cells with new edges that keep their very pixels while the footage moves behind them, as a subtitle's do."""
    later = int(motion.times.searchsorted(motion.times[now] + _LEGIBLE_SECONDS, "right")) - 1
    edges = samples[now].sharp_edges() & samples[later].sharp_edges() & (later > now)
    return cell_sums(edges & ~samples[last].sharp_edges() & ~samples[max(last, now - 2)].sharp_edges()) >= CELL


def _is_blackout(shot: Shot) -> bool:
    return bool(shot.best.grey.max() < _DARK_LEVEL and shot.end_time - shot.first.time < _DARK_SECONDS)


def select_shots(shots: Sequence[Shot], count: int) -> list[Shot]:
    """Maximal marginal relevance: takes the best score, discounted by likeness and nearness to the shots taken."""
    if len(shots) <= count:
        return list(shots)
    starts = np.array([shot.first.time for shot in shots])
    spacing = (shots[-1].end_time - starts[0]) / max(count, 1)
    signatures = np.array([cell_sums(shot.best.grey).reshape(-1) / CELL**2 for shot in shots], np.float32)
    scores = np.array([_score(shot) for shot in shots])
    novelty, spread = np.ones(len(shots)), np.ones(len(shots))
    taken: list[int] = []
    for _ in range(count):
        taken.append(int(np.argmax(scores * novelty * spread)))
        differing = (np.abs(signatures - signatures[taken[-1]]) > _DIFFERENT_LEVELS).mean(axis=1)
        novelty = np.minimum(novelty, 0.02 + differing / CUT_SHARE)
        spread = np.minimum(spread, 0.3 + 0.7 * np.abs(starts - starts[taken[-1]]) / spacing)
        scores[taken[-1]] = 0
    return [shots[number] for number in sorted(taken)]


def _score(shot: Shot) -> float:
    """High for a shot that is still, detailed and long on screen."""
    seconds = np.clip(shot.end_time - shot.first.time, STEP_SECONDS, _FOOTAGE_SECONDS)
    still_detail = np.count_nonzero(shot.best.detail & ~shot.active)
    return float(np.sqrt(seconds) * (1 + min(still_detail / _LINE_CELLS, 3)) * (1 - shot.active.mean() / 2))
