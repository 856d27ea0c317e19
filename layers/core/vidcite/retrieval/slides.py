"""Keyframes as moments: each stands alone, and copies of one slide don't crowd the results. Also their lines."""

from collections.abc import Iterator, Sequence

import numpy as np

from vidcite.retrieval.matching import Match
from vidcite.retrieval.moments import Span
from vidcite.text.terms import terms

_SAME_SLIDE = 0.93  # The cosine between two readings of a slide that differ by a slip of the text reader.
_SHOWINGS = 2  # A lecturer comes back to a slide; a logo or an agenda returns all the time.
_SAME_SHOWING = 2.0  # Seconds between two keyframes.
_FEW_LINES = 8  # A slide or a list of this many is read at a glance.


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


def key_lines(lines: Sequence[str], question: str) -> list[int]:
    """Of a long slide: its title, and the lines with most of the question's words, each with its neighbours.

    All of them if the question is about the title, or shares no word with the slide. The first few for no question.
    """
    if not question:
        return list(range(min(len(lines), _FEW_LINES)))
    asked = set(terms(question))
    held = [len(asked.intersection(terms(line))) for line in lines]
    if len(lines) <= _FEW_LINES or held[0] == (most := max(held)):
        return list(range(len(lines)))
    kept = {0}
    for at in (at for at, count in enumerate(held) if count == most):
        heads_a_list = lines[at].endswith(":") or asked.issuperset(terms(lines[at]))
        kept.update(range(at - 1, min(at + 1 + (_FEW_LINES if heads_a_list else 1), len(lines))))
    return sorted(kept)
