"""Topic segmentation: how strongly a new topic starts at each piece.

As in TextTiling, it compares the text on both sides of each gap. Pauses, slides, speakers and headings add to that.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vidcite.domain.evidence import Keyframe, Passage, Sentence
from vidcite.ports import Vectors
from vidcite.text.signposts import signpost_strength
from vidcite.text.terms import terms

Floats: TypeAlias = NDArray[np.floating[Any]]

_SCALES = (400, 1200, 2700)  # Characters on each side: about half a minute, a minute and a half, and three minutes.
_WINDOWS = 5  # A window spans at most one such part of a source. Wider, it sees the same on both sides everywhere.
_SAME_SUBJECT = 0.55  # Cosine distance. Within a lecture 19 places in 20 are below it; between two, it is about 0.8.
_NEW_SUBJECT = 12.0  # The weight of the distance beyond that, set on lectures spliced together.
_TERM_BUCKETS = 512  # Terms are hashed into this many columns, so that the work is linear in any vocabulary.
_BLOCK = 2048  # Pieces at a time, so that running sums stay exact and a long book needs little memory.
_SPEAKERS = 32  # The most frequent.
_LONGEST_PAUSE = 8  # Seconds. A longer one says no more.
_HIDDEN_SHARE = 0.3  # Of the time that a slow sentence has to spare, the share taken as silence at each of its ends.
_PARAGRAPH_BREAK = 2  # Characters between two passages.

# Each sign's weight beside one standard deviation of topic shift. The first two come from a logistic regression on
# the chapter starts of 17 lectures. The others are judgement: no labelled set had slides, speakers or headings.
_PAUSE = 0.7
_SIGNPOST = 1.7
_SLIDE = 3.0
_SPEAKER = 0.5
_PARAGRAPH = 1.5
_HEADING = 6.0


def boundary_strengths(
    pieces: Sequence[Sentence] | Sequence[Passage], vectors: Vectors, keyframes: Sequence[Keyframe] = ()
) -> Vectors:
    """One for each piece, on about the scale of log odds. The first means nothing."""
    texts = [piece.text for piece in pieces]
    edges = np.cumsum([0, *(len(text) + 1 for text in texts)])
    strengths = _topic_shifts(texts, vectors, edges) + _SIGNPOST * np.array([signpost_strength(each) for each in texts])
    if sentences := [piece for piece in pieces if isinstance(piece, Sentence)]:
        strengths += _PAUSE * _pauses(sentences)
        strengths += _SLIDE * _slide_changes(sentences, keyframes) + _SPEAKER * _speaker_changes(sentences, edges)
    else:
        strengths += _layout([piece for piece in pieces if isinstance(piece, Passage)])
    return np.asarray(strengths, np.float32)


def _topic_shifts(texts: Sequence[str], vectors: Vectors, edges: NDArray[np.int64]) -> Floats:
    """In meaning and in wording. Vectors are centred, since all of one source's have its subject in common."""
    weights = np.sqrt(np.diff(edges), dtype=np.float32)
    meanings = _unit(vectors - np.average(vectors, axis=0, weights=weights)) * weights[:, None]
    scales = [min(scale, int(edges[-1]) // _WINDOWS + 1) for scale in _SCALES]
    from_an_end = np.minimum(edges[:-1], edges[-1] - edges[:-1])
    inner = from_an_end > min(_SCALES[0], edges[-1] / 8)  # Nearer an end, one side is too little to be like anything.
    shifts = [_shift(rows, edges, scale) for rows in (meanings, _term_rows(texts)) for scale in scales]
    relative = _standard(np.mean([_standard(np.where(inner, shift, np.median(shift))) for shift in shifts], axis=0))
    # Standard scores can't tell a source that changes its whole subject from one that merely moves along.
    distance = _shift(vectors * weights[:, None], edges, scales[1]) * (from_an_end > 0.7 * scales[1])
    return np.asarray(relative + _NEW_SUBJECT * (distance - _SAME_SUBJECT).clip(0))


def _shift(rows: Floats, edges: NDArray[np.int64], scale: int) -> Floats:
    """One less the cosine between the sums of the rows within `scale` characters before and after each piece."""
    firsts = (edges.searchsorted(edges[:-1] - scale, "right") - 1).clip(0)
    stops = edges.searchsorted(edges[:-1] + scale).clip(max=len(rows))
    shifts = np.empty(len(rows))
    for start in range(0, len(rows), _BLOCK):
        here = np.arange(start, min(start + _BLOCK, len(rows)))
        low, high = firsts[here[0]], stops[here[-1]]
        sums = np.concatenate([np.zeros_like(rows[:1]), rows[low:high].cumsum(axis=0)])
        before, after = sums[here - low] - sums[firsts[here] - low], sums[stops[here] - low] - sums[here - low]
        shifts[here] = 1 - np.einsum("ij,ij->i", _unit(before), _unit(after))
    return shifts


def _term_rows(texts: Sequence[str]) -> Floats:
    said = [dict.fromkeys(terms(text)) for text in texts]
    holders = Counter(term for each in said for term in each)
    rarity = {term: np.log(len(texts) / count) for term, count in holders.items() if count > 1}
    rows = np.zeros((len(texts), _TERM_BUCKETS), np.float32)
    for row, each in enumerate(said):
        for term in filter(rarity.__contains__, each):
            sign, bucket = divmod(zlib.crc32(term.encode()) % (2 * _TERM_BUCKETS), _TERM_BUCKETS)
            rows[row, bucket] += (2 * sign - 1) * rarity[term]
    return rows


def _pauses(sentences: Sequence[Sentence]) -> Floats:
    """Captions often run on through a silence, which then shows only as slow speech on either side."""
    starts, ends, sizes = np.array([(each.start_time, each.end_time, len(each.text) + 1) for each in sentences]).T
    spare = (ends - starts - sizes * np.median((ends - starts) / sizes)).clip(0)
    gaps = (starts[1:] - np.maximum.accumulate(ends)[:-1]).clip(0) + _HIDDEN_SHARE * (spare[:-1] + spare[1:])
    pauses = np.log(np.append(0, gaps).clip(max=_LONGEST_PAUSE) + 0.3)
    return _standard(pauses, least_spread=0.3)


def _slide_changes(sentences: Sequence[Sentence], keyframes: Sequence[Keyframe]) -> Floats:
    """The share of a slide's terms that are new, at the nearest sentence. A cut between cameras brings none."""
    changes = np.zeros(len(sentences))
    starts = np.array([sentence.start_time for sentence in sentences])
    halfway = (starts[:-1] + starts[1:]) / 2
    slides = [(frame, shown) for frame in keyframes if (shown := set(terms(frame.text)))]
    for (_, before), (frame, shown) in pairwise(slides):
        nearest = halfway.searchsorted(frame.start_time)
        novelty = 1 - len(shown & before) / min(len(shown), len(before))
        # A lone line may be one more bullet on the same slide.
        changes[nearest] = max(changes[nearest], novelty if "\n" in frame.text else novelty / 2)
    return changes


def _speaker_changes(sentences: Sequence[Sentence], edges: NDArray[np.int64]) -> Floats:
    """How far other people do the talking from here on. A single turn in a dialogue counts for little."""
    speakers = [name for name, _ in Counter(sentence.speaker for sentence in sentences).most_common(_SPEAKERS)]
    rows = np.array([[each.speaker == name for name in speakers] for each in sentences]) * np.diff(edges)[:, None]
    turns = [False, *(before.speaker != after.speaker for before, after in pairwise(sentences))]
    return np.asarray(_shift(rows.astype(np.float64), edges, _SCALES[1]) * turns)


def _layout(passages: Sequence[Passage]) -> Floats:
    signs = [0.0]
    for before, after in pairwise(passages):
        if before.heading_level:
            signs.append(-_HEADING)  # A heading belongs with what follows it.
        elif after.heading_level:
            signs.append(_HEADING)
        else:
            apart = after.page != before.page or after.start_index - before.end_index >= _PARAGRAPH_BREAK
            signs.append(_PARAGRAPH * apart)
    return np.array(signs)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6))


def _standard(values: Floats, least_spread: float = 1e-3) -> Floats:
    """Standard scores. Values that hardly differ stay small, where dividing would blow rounding up into signs."""
    return np.asarray((values - values.mean()) / max(values.std(), least_spread))
