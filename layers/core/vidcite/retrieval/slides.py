"""Keyframes as moments: each stands alone, and copies of one slide don't crowd the results."""

from collections.abc import Iterator

import numpy as np

from vidcite.retrieval.matching import Match
from vidcite.retrieval.moments import Span

_SAME_SLIDE = 0.93  # The cosine between two readings of a slide that differ by a slip of the text reader.
_SHOWINGS = 2  # A lecturer comes back to a slide; a logo or an agenda returns all the time.
_SAME_SHOWING = 2.0  # Seconds between two keyframes.


def best_frames(match: Match) -> Iterator[Span]:
    """Best first, and of two that are as good, the earlier."""
    track = match.track
    taken: list[int] = []
    for at in np.argsort(-match.scores.round(2), kind="stable").tolist():
        if not track.sizes[at]:
            continue
        copies = np.array(taken, int)[track.vectors[taken] @ track.vectors[at] >= _SAME_SLIDE]
        gaps = np.maximum(track.starts[copies] - track.ends[at], track.starts[at] - track.ends[copies])
        if len(copies) < _SHOWINGS and not (gaps < _SAME_SHOWING).any():
            taken.append(at)
            yield Span(at, at + 1)
