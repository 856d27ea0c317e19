"""Topic segmentation: picks the strongest boundaries in a stretch, preferring segments of similar length."""

import math

import numpy as np

from vidcite.index.boundaries import Floats

# Cuts grow with length by a power law: about 2 in 4 minutes, 5 in 20 (as in the lectures measured), and 14 in 120.
_CUTS, _IN_SECONDS, _GROWTH = 4.7, 1200, 0.6
_CLOSEST = 0.2  # The least distance between cuts, as a share of the mean segment's length.
_CLOSEST_EXTRA = 0.4  # The same for a cut beyond the usual number. A nearer one is the same change of topic again.
_BALANCE = 0.5  # The weight of the log distance to the nearest cut, beside the boundary's strength.
_EDGE_ALLOWANCE = 1.5  # An introduction or a farewell may be this much shorter than other parts.
_UNMISTAKABLE = 4.5  # A boundary this strong is cut at even when there are enough cuts.
# That threshold falls with the log of the number of candidates, as the chance maximum does. Set on 38 short tutorials.
_BY_CHANCE, _FEW_PLACES = 1.7, 20


def usual_cuts(seconds: float) -> int:
    return round(_CUTS * math.pow(seconds / _IN_SECONDS, _GROWTH))


def best_cuts(times: Floats, strengths: Floats, end: float, usual: int, most: int, shortest: float) -> list[int]:
    """Greedily picks positions in `times`: `usual` of them if there is room, and up to `most` if they are strong."""
    start = times[0]
    mean = max(end - start, 1.0) / (usual + 1)
    room = np.minimum(times - start, end - times)
    allowed = (room >= shortest) & np.isfinite(strengths)
    room = room * _EDGE_ALLOWANCE
    unmistakable = np.clip(_BY_CHANCE * math.log(len(times) / _FEW_PLACES), _UNMISTAKABLE / 3, _UNMISTAKABLE)
    cuts: list[int] = []
    while len(cuts) < most:
        extra = len(cuts) >= usual
        allowed &= room >= max((_CLOSEST_EXTRA if extra else _CLOSEST) * mean, shortest)
        scores = np.where(allowed, strengths + _BALANCE * np.log((room / mean).clip(1e-6)), -np.inf)
        best = int(scores.argmax())
        if not allowed[best] or (extra and scores[best] < unmistakable):
            break
        cuts.append(best)
        room = np.minimum(room, np.abs(times - times[best]))
    return sorted(cuts)


def group_starts(places: Floats, strengths: Floats, count: int) -> list[int]:
    """Thins boundaries (at `places` from 0 to 1) to `count`: the strongest near each of that many even divisions."""
    ranks = np.linspace(0, 1, len(places) + 2)[1:-1]
    places = (places + ranks) / 2 * (count + 1)  # Balances the groups by both duration and number of parts.
    chosen = [-1]
    for division in range(1, count + 1):
        free = np.arange(chosen[-1] + 1, len(places) - count + division)
        chosen.append(int(free[(strengths[free] - _UNMISTAKABLE * (places[free] - division) ** 2).argmax()]))
    return chosen[1:]
