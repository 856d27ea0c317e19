"""Priors for a source's moments, from its structure alone: their usual length, and where they may start and end."""

import re
from collections.abc import Sequence

import numpy as np

from vidcite.domain.evidence import ChunkModality
from vidcite.index.boundaries import Floats
from vidcite.ports import Vectors
from vidcite.text.signposts import signpost_strength

# Tuned with benchmarks/moments.py, like the weights in retrieval/moments.py.
_SHARE = 0.12  # Of a short recording, the share that one moment usually takes.
_LONGEST_USUAL = 220.0  # Seconds. What that length tends to as recordings grow.
_NEAR_SCALE = 0.2  # Of the usual length: the text on each side of a cut that shows a change of step.
_NEAR_SHIFT = 0.7
_SIGNPOST = 0.3
_CONTRAST = 0.6  # How much of its neighbours' strength a cut loses.

_SHORTEST_USUAL = 12.0  # Two or three sentences.
_PARAGRAPH_SECONDS = 35.0  # Of reading. A longer document has more paragraphs, not longer ones.
_ASIDE = re.compile(
    r"\b(?:(?:this|next) (?:video|tutorial|lesson|lecture|episode)|next time|(?:you|we)(?:'ve| have) learned|"
    r"thanks? (?:you )?for (?:watching|listening|joining)|subscribe|stay tuned|later)\b",
    re.IGNORECASE,
)


def usual_seconds(modality: ChunkModality, starts: Floats, ends: Floats) -> float:
    """A moment's usual length: half a minute in a five-minute tutorial, two minutes in a long meeting."""
    if modality is ChunkModality.DOCUMENT:
        return _PARAGRAPH_SECONDS
    share = _SHARE * float(ends[-1] - starts[0])
    return max(_SHORTEST_USUAL, share / (1 + share / _LONGEST_USUAL))


def is_aside(text: str) -> bool:
    return bool(_ASIDE.search(text))


def edge_strengths(texts: Sequence[str], vectors: Vectors, starts: Floats, boundaries: Floats, usual: float) -> Floats:
    """Topic boundaries, with the changes of step inside a topic, each set against the other cuts near it."""
    signposts = np.array([signpost_strength(text) for text in texts])
    shifts = _near_shifts(texts, vectors, starts, _NEAR_SCALE * usual)
    strengths = _standard(_standard(boundaries) + _NEAR_SHIFT * _standard(shifts) + _SIGNPOST * signposts)
    first, stop = starts.searchsorted(starts - usual / 2), starts.searchsorted(starts + usual / 2, "right")
    odds = np.append(0, np.exp(strengths.clip(max=5)).cumsum())
    nearby = np.log((odds[stop] - odds[first]) / (stop - first) + 1e-3)
    return np.asarray(strengths - _CONTRAST * nearby, np.float32)


def _near_shifts(texts: Sequence[str], vectors: Vectors, starts: Floats, seconds: float) -> Floats:
    weights = np.sqrt([len(text) + 1 for text in texts], dtype=np.float32)
    rows = (vectors - weights @ vectors / weights.sum()) * weights[:, None]
    sums = np.concatenate([np.zeros_like(rows[:1]), rows.cumsum(axis=0)])
    at = np.arange(len(texts))
    before = sums[at] - sums[np.minimum(starts.searchsorted(starts - seconds), at - 1).clip(0)]
    after = sums[np.maximum(starts.searchsorted(starts + seconds), at + 1)] - sums[at]
    lengths = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    return np.asarray(-np.einsum("ij,ij->i", before, after) / (lengths + 1e-6))


def _standard(values: Floats) -> Floats:
    """Standard scores. The first piece follows nothing, so its value is left out and becomes 0."""
    rest = values[1:]
    return np.append(0, (rest - rest.mean()) / (rest.std() + 1e-3) if len(rest) else rest)
