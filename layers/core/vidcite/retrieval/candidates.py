"""Candidates: the windows of some sources that match a question best, by BM25 and by vector.

This stage is cheap and is there for recall. A window also gains from the talk around it, since speakers name a subject
once and then say "it".
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vidcite.index.boundaries import Floats
from vidcite.index.tracks import Positions, Track
from vidcite.ports import Vectors
from vidcite.retrieval.corpus import LoadedSource
from vidcite.retrieval.linear import weigh
from vidcite.retrieval.query import Query
from vidcite.retrieval.speakers import spoken_by
from vidcite.retrieval.windows import Windows, readable, windows_of
from vidcite.text.english import is_question
from vidcite.text.terms import terms

# BM25's k1 for a window, its context and its whole source. The longer the text, the more repeats it takes to convince.
_SATURATION = {"keywords": 0.6, "context_keywords": 1.0, "source_keywords": 2.0}
_FULL_WORDS = np.array([[1], [360], [2000]])  # In the same order: the lengths from which each k1 holds in full.
_RESERVED = 1  # Places that no one track may fill while others have windows.
_LENGTH_NORM = 0.75  # BM25's b. A handout has no room to repeat a term, and would lose to any long talk.


@dataclass(frozen=True, eq=False)
class ScoredTrack:
    """One track, and where a question's terms are in it."""

    loaded: LoadedSource
    track: Track
    windows: Windows
    uses: Mapping[str, Positions]
    """For each term, the pieces that use it or whose speaker it names."""
    cosines: Floats
    allowed: NDArray[np.bool_]
    """The pieces that may be quoted: those of the speaker who is asked about, or all."""
    filtered: bool = False
    """The models read no other pieces but questions, so that another's answer lends these no confidence."""

    def has_terms(self, wanted: Collection[str], first: int, stop: int) -> bool:
        """Whether these pieces together have them all."""
        return bool(wanted) and all(np.ptp(self.uses[term].searchsorted([first, stop])) for term in wanted)


@dataclass(frozen=True, eq=False)
class CandidateWindow:
    scored: ScoredTrack
    first: int
    stop: int

    @cached_property
    def parts(self) -> list[str]:
        pieces, allowed = self.scored.track.pieces(self.first, self.stop), self.scored.allowed[self.first :]
        return [
            "…" if self.scored.filtered and not own and not is_question(piece.text) else part
            for piece, part, own in zip(pieces, readable(pieces), allowed, strict=False)
        ]

    @property
    def text(self) -> str:
        return " ".join(self.parts)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Candidates, best first, with the features that ranked them and the score that each got."""

    candidates: Sequence[CandidateWindow]
    features: Mapping[str, Floats]
    scores: Floats

    @classmethod
    def of(
        cls, candidates: Sequence[CandidateWindow], features: Mapping[str, Floats], weights: Mapping[str, float]
    ) -> "Ranking":
        scores = weigh(weights, features)
        order = np.argsort(-scores, kind="stable")
        return cls([candidates[at] for at in order], {n: each[order] for n, each in features.items()}, scores[order])

    def best(self, count: int) -> "Ranking":
        return Ranking(
            self.candidates[:count], {n: each[:count] for n, each in self.features.items()}, self.scores[:count]
        )


def find_candidates(
    query: Query, vector: Vectors, sources: Sequence[LoadedSource], weights: Mapping[str, float], count: int
) -> Ranking | None:
    """None if there is nothing to read, as when the speaker who is asked about never speaks."""
    tracks = _of_the_speaker(query, [_scored(query, vector, each, t) for each in sources for t in _worded(each)])
    candidates = [
        CandidateWindow(each, first, stop)
        for each in tracks
        for first, stop in zip(each.windows.firsts.tolist(), each.windows.stops.tolist(), strict=True)
    ]
    if not any(each.allowed.any() for each in tracks):
        return None
    open_to_quote = np.concatenate([_counts(np.flatnonzero(each.allowed), each)[0] for each in tracks]) > 0
    cosines = np.concatenate([_cosines(each) for each in tracks], axis=1)
    features = dict(zip(("cosine", "context_cosine", "best_cosine"), cosines, strict=True)) | _keyword_scores(tracks)
    scores = np.where(open_to_quote, weigh(weights, features), -np.inf)
    # A long talk that keeps repeating the words must leave room for a handout that has them once.
    edges = np.cumsum([0, *(len(each.windows.firsts) for each in tracks)])
    crowding = np.concatenate([(-scores[a:b]).argsort().argsort() for a, b in pairwise(edges)]) >= count - _RESERVED
    kept = np.lexsort((-scores, crowding, ~open_to_quote))[: min(count, int(open_to_quote.sum()))]
    return Ranking.of([candidates[at] for at in kept], {name: each[kept] for name, each in features.items()}, weights)


def _worded(loaded: LoadedSource) -> list[Track]:
    return [track for track in loaded.analysis.tracks.values() if len(windows_of(track).firsts)]


def _scored(query: Query, vector: Vectors, loaded: LoadedSource, track: Track) -> ScoredTrack:
    uses = {}
    for term in (*query.terms, *query.attributed):
        uses[term] = track.uses(term)
        if len(spoken := np.flatnonzero(_spoken_by(track, [term]))):
            uses[term] = np.union1d(uses[term], spoken)
    return ScoredTrack(loaded, track, windows_of(track), uses, track.vectors @ vector, np.ones(len(track), bool))


def _spoken_by(track: Track, name: Sequence[str]) -> NDArray[np.bool_]:
    return np.array([each.issuperset(name) for each in windows_of(track).speaker_terms])[track.speakers]


def _of_the_speaker(query: Query, tracks: Sequence[ScoredTrack]) -> Sequence[ScoredTrack]:
    """What the named person says. If no speaker has the name, what is said where it comes up: "What did Newton say"."""
    if query.speakers is not None:
        return [_filtered(each, spoken_by(each.track, query.speakers)) for each in tracks]
    if not (name := query.attributed):
        return tracks
    spoken = [_filtered(each, _spoken_by(each.track, name)) for each in tracks]
    if any(each.allowed.any() for each in spoken):
        return spoken
    return [replace(each, allowed=_near_the_name(each, name)) for each in tracks] if query.names_a_speaker else tracks


def _filtered(scored: ScoredTrack, theirs: NDArray[np.bool_]) -> ScoredTrack:
    uses = {term: pieces[theirs[pieces]] for term, pieces in scored.uses.items()}
    return replace(scored, uses=uses, cosines=scored.cosines * theirs, allowed=theirs, filtered=True)


def _near_the_name(scored: ScoredTrack, name: Sequence[str]) -> NDArray[np.bool_]:
    """Captions that name no speakers may be that person's all through, if the name is in them or in the title."""
    track, windows = scored.track, scored.windows
    named = np.concatenate([scored.uses[term] for term in name])
    if not any(track.speaker_names):
        return np.full(len(track), len(named) > 0 or not set(name).isdisjoint(terms(scored.loaded.source.title)))
    near = np.zeros(len(track), bool)
    for at in np.flatnonzero(_counts(np.sort(named), scored)[0]):
        near[windows.firsts[at] : windows.stops[at]] = True
    return near


def _counts(pieces: Positions, scored: ScoredTrack) -> list[Positions]:
    """How many of the pieces lie in each window, in its context and in the whole track."""
    windows = scored.windows
    spans = (windows.firsts, windows.stops), (windows.context_firsts, windows.context_stops)
    inside = [pieces.searchsorted(stops) - pieces.searchsorted(firsts) for firsts, stops in spans]
    return [*inside, np.full(len(windows.firsts), len(pieces))]


def _keyword_scores(tracks: Sequence[ScoredTrack]) -> dict[str, Floats]:
    """BM25, as a share of what all the terms that occur could score."""
    words = np.concatenate([np.full(len(each.windows.firsts), each.windows.word_edges[-1]) for each in tracks])
    shortness = 1 - np.minimum(words / _FULL_WORDS, 1)
    saturation = np.array([*_SATURATION.values()])[:, None] * (1 - _LENGTH_NORM * shortness)
    size = len(words)
    scores, most = np.zeros((len(_SATURATION), size)), 1e-6
    for term in tracks[0].uses:
        counts = np.concatenate([_counts(each.uses[term], each) for each in tracks], axis=1)
        if holders := np.count_nonzero(counts[0]):
            rarity = np.log1p((size - holders + 0.5) / (holders + 0.5))
            scores += rarity * counts / (counts + saturation)
            most += rarity
    return dict(zip(_SATURATION, scores / most, strict=True))


def _cosines(scored: ScoredTrack) -> Floats:
    """Of each window, of its context, and of its closest piece."""
    windows, cosines = scored.windows, scored.cosines
    sums = np.append(0, (cosines * scored.track.weights).cumsum())
    bounds = np.stack([windows.firsts, windows.stops], axis=1).ravel()
    return np.array(
        [
            (sums[windows.stops] - sums[windows.firsts]) / windows.norms,
            (sums[windows.context_stops] - sums[windows.context_firsts]) / windows.context_norms,
            np.maximum.reduceat(np.append(cosines, 0), bounds)[::2],
        ]
    )
