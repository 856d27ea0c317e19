"""Reranking: the cross-encoder scores each candidate, and its score joins those that nominated it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vidcite.domain.evidence import ChunkModality
from vidcite.domain.moments import Moment
from vidcite.index.boundaries import Floats
from vidcite.ports import Reranker
from vidcite.retrieval.candidates import Candidate, Ranking, Searched
from vidcite.retrieval.linear import Features, Weights, probability, weigh
from vidcite.retrieval.plan import Question

_LEAD_IN, _READ_ON = 40, 90  # Words on each side of a candidate. An answer tends to follow the naming of its subject.


def rerank(question: Question, ranking: Ranking, reranker: Reranker, weights: Weights) -> Ranking:
    scores = reranker.score(question.for_models, [each.text for each in ranking.candidates])
    features = {**ranking.features, "cross_encoder": np.array(scores)}
    return Ranking.of(ranking.candidates, features, weights.rerank, len(scores))


def relevance_features(ranking: Ranking) -> Features:
    return {**ranking.features, "bias": np.ones(len(ranking.scores))}


def relevances(ranking: Ranking, weights: Weights) -> Floats:
    """For each candidate, the chance that the sources answer the question if it is the best that they have."""
    return np.asarray(probability(weigh(weights.relevance, relevance_features(ranking))))


def passages(ranking: Ranking, weights: Weights, most_words: int) -> Iterator[Moment]:
    """The best candidates with their surroundings, joined where they meet, best first."""
    taken: dict[Searched, NDArray[np.bool_]] = {}
    chosen: list[tuple[Candidate, float]] = []
    spent = 0.0
    for each, relevance in zip(ranking.candidates, relevances(ranking, weights).tolist(), strict=True):
        track, windows = each.searched.track, each.searched.windows
        held = taken.setdefault(each.searched, np.zeros(len(track), bool))
        first, stop = each.first, each.stop
        if track.modality is not ChunkModality.FRAME:
            first, stop = windows.around(first, _LEAD_IN, 0)[0], windows.around(stop - 1, 0, _READ_ON)[1]
        spent += float(np.diff(windows.word_edges[first : stop + 1]) @ ~held[first:stop])
        if chosen and spent > most_words:
            break
        held[first:stop] = True
        chosen.append((each, relevance))

    for each, relevance in chosen:
        track, held = each.searched.track, taken[each.searched]
        if not held[each.first]:  # It is part of a better one's passage.
            continue
        first, stop = each.first, each.stop
        if track.modality is not ChunkModality.FRAME:
            gaps = np.flatnonzero(~np.concatenate([[False], held, [False]]))
            after = gaps.searchsorted(first + 1)
            first, stop = int(gaps[after - 1]), int(gaps[after]) - 1
        held[first:stop] = False
        yield each.searched.listed.moment(track, first, stop, _closest(each.first, each.stop, each.searched), relevance)


def _closest(first: int, stop: int, searched: Searched) -> list[int]:
    """The piece most like the question, and the next, where an answer to it may be."""
    best = first + int(searched.cosines[first:stop].argmax())
    return list(range(best, min(best + 2, stop)))
