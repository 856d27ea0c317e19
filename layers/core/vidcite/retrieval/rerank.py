"""Reranking: the cross-encoder scores each candidate, and its score joins those that nominated it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vidcite.domain.evidence import ChunkModality
from vidcite.domain.moments import Moment
from vidcite.ports import Reranker
from vidcite.retrieval.candidates import CandidateWindow, Ranking, ScoredTrack
from vidcite.retrieval.linear import StageWeights, probability, weigh
from vidcite.retrieval.query import Query

ON_TOPIC = 0.07  # The relevance below which nothing is read. No answerable question fell under it.
_LEAD_IN, _READ_ON = 30, 60  # Words on each side of a candidate. An answer tends to follow the naming of its subject.


def rerank(query: Query, ranking: Ranking, reranker: Reranker, weights: StageWeights) -> Ranking:
    """A candidate's "relevance" is the chance that the sources answer the question, if it is their best."""
    scores = np.array(reranker.score(query.for_models, [each.text for each in ranking.candidates]))
    features = {**ranking.features, "cross_encoder": scores, "bias": np.ones(len(scores))}
    features["relevance"] = probability(weigh(weights.relevance, features))
    return Ranking.of(ranking.candidates, features, weights.rerank)


def passages(ranking: Ranking, most_words: int) -> Iterator[Moment]:
    """The best candidates with their surroundings, joined where they meet, best first."""
    taken: dict[ScoredTrack, NDArray[np.bool_]] = {}
    chosen: list[tuple[CandidateWindow, float]] = []
    spent = 0.0
    for each, relevance in zip(ranking.candidates, ranking.features["relevance"].tolist(), strict=True):
        track, windows = each.scored.track, each.scored.windows
        held = taken.setdefault(each.scored, np.zeros(len(track), bool))
        first, stop = each.first, each.stop
        if track.modality is not ChunkModality.FRAME:
            first, stop = windows.around(first, _LEAD_IN, 0)[0], windows.around(stop - 1, 0, _READ_ON)[1]
        spent += float(np.diff(windows.word_edges[first : stop + 1]) @ ~held[first:stop])
        if chosen and spent > most_words:
            break
        held[first:stop] = True
        chosen.append((each, relevance))

    for each, relevance in chosen:
        track, held = each.scored.track, taken[each.scored]
        if not held[each.first]:  # It is part of a better one's passage.
            continue
        first, stop = each.first, each.stop
        if track.modality is not ChunkModality.FRAME:
            gaps = np.flatnonzero(~np.concatenate([[False], held, [False]]))
            after = gaps.searchsorted(first + 1)
            first, stop = int(gaps[after - 1]), int(gaps[after]) - 1
        held[first:stop] = False
        yield each.scored.loaded.moment(track, first, stop, _closest(each.first, each.stop, each.scored), relevance)


def _closest(first: int, stop: int, scored: ScoredTrack) -> list[int]:
    """The piece most like the query, and the next, where an answer to it may be."""
    best = first + int(scored.cosines[first:stop].argmax())
    return list(range(best, min(best + 2, stop)))
