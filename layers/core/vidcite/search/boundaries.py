"""A recording's or document's own structure: how strongly a new topic starts at each piece."""

from collections.abc import Sequence

import numpy as np

from vidcite.domain.evidence import Keyframe, Passage, Sentence
from vidcite.ports import Vectors


def boundary_strengths(
    pieces: Sequence[Sentence] | Sequence[Passage], vectors: Vectors, keyframes: Sequence[Keyframe] = ()
) -> Vectors:
    shift = 1 - (vectors * np.roll(vectors, 1, axis=0)).sum(axis=1)
    return np.asarray((shift - shift.mean()) / (shift.std() + 1e-6), np.float32)
