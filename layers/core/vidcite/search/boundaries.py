"""A recording's or document's own structure: how strongly a new topic starts at each piece."""

import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vidcite.domain.evidence import Keyframe, Passage, Sentence
from vidcite.ports import Vectors
from vidcite.search.signposts import signpost_strength
from vidcite.search.terms import terms

Floats: TypeAlias = NDArray[np.floating[Any]]

_SCALES = (400, 1200, 2700)  # Characters on each side: about half a minute, a minute and a half, and three minutes.
_TERM_BUCKETS = 512  # Terms are hashed into this many columns, so that the work is linear in any vocabulary.

# Each sign's weight, in standard deviations of topic shift.
_PAUSE = 0.7
_SIGNPOST = 1.2
_SLIDE = 2.0
_SPEAKER = 1.0
_HEADING = 6.0
_PARAGRAPH = 1.0


def boundary_strengths(
    pieces: Sequence[Sentence] | Sequence[Passage], vectors: Vectors, keyframes: Sequence[Keyframe] = ()
) -> Vectors:
    """One for each piece, on about the scale of standard scores. The first means nothing."""
    texts = [piece.text for piece in pieces]
    strengths = _topic_shifts(texts, vectors) + _SIGNPOST * np.array([signpost_strength(text) for text in texts])
    if sentences := [piece for piece in pieces if isinstance(piece, Sentence)]:
        strengths += _PAUSE * _pauses(sentences) + _SLIDE * _slide_changes(sentences, keyframes)
    return strengths.astype(np.float32)


def _topic_shifts(texts: Sequence[str], vectors: Vectors) -> Floats:
    edges = np.cumsum([0, *map(len, texts)])
    weights = np.sqrt(np.diff(edges, prepend=0)[1:, None] + 1).astype(np.float32)
    shifts = []
    for rows in (vectors * weights, _term_rows(texts)):
        sums = np.concatenate([np.zeros_like(rows[:1]), rows.cumsum(axis=0)])
        for scale in _SCALES:
            before = sums[:-1] - sums[edges.searchsorted(edges[:-1] - scale)]
            after = sums[edges.searchsorted(edges[:-1] + scale).clip(max=len(texts))] - sums[:-1]
            shifts.append(_standard(-(_unit(before) * _unit(after)).sum(axis=1)))
    return _standard(np.mean(shifts, axis=0))


def _term_rows(texts: Sequence[str]) -> Vectors:
    said = [set(terms(text)) for text in texts]
    holders = Counter(term for each in said for term in each)
    rows = np.zeros((len(texts), _TERM_BUCKETS), np.float32)
    for row, each in enumerate(said):
        for term in each:
            if holders[term] > 1:
                sign, bucket = divmod(zlib.crc32(term.encode()) % (2 * _TERM_BUCKETS), _TERM_BUCKETS)
                rows[row, bucket] += (2 * sign - 1) * np.log(len(texts) / holders[term])
    return rows


def _pauses(sentences: Sequence[Sentence]) -> Floats:
    gaps = np.array([0, *(after.start_time - before.end_time for before, after in pairwise(sentences))])
    return _standard(np.log(gaps.clip(0, 8) + 0.3))


def _slide_changes(sentences: Sequence[Sentence], keyframes: Sequence[Keyframe]) -> Floats:
    changes = np.zeros(len(sentences))
    starts = np.array([sentence.start_time for sentence in sentences])
    for frame in keyframes[1:]:
        changes[np.abs(starts - frame.start_time).argmin()] = 1
    return changes


def _unit(rows: Floats) -> Floats:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)


def _standard(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() + 1e-9)
