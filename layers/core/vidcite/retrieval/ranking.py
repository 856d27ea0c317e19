"""One ranking of the moments of several sources, worked out only as far as it is read."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

import numpy as np

from vidcite.domain.evidence import ChunkModality
from vidcite.domain.moments import Moment
from vidcite.retrieval.candidates import Ranking
from vidcite.retrieval.key_sentences import key_pieces
from vidcite.retrieval.linear import probability
from vidcite.retrieval.matching import Match
from vidcite.retrieval.moments import Span, best_spans
from vidcite.retrieval.relevance import answer_odds
from vidcite.retrieval.shortlist import Listed
from vidcite.retrieval.slides import best_frames

# Log odds, which a moment loses for
_LOW_IN_INDEX = 4.0  # a source that the index ranks last, not first (tuned with benchmarks/moments.py),
_EACH_BEFORE = 0.7  # and for each better moment of its own track, so that other sources get their turn.

_FAVOUR = 2.0  # In the standard deviations of Match.scores: as much as having all the question's terms.
_FAVOUR_RANGE = 6.0  # A window this far below its track's best, by the cross-encoder, gains nothing.
_PLATEAU = 0.6  # Of the highest favour.


@dataclass(frozen=True)
class Contender:
    """One track of a source."""

    listed: Listed
    match: Match

    @property
    def handicap(self) -> float:
        return _LOW_IN_INDEX * (1 - self.listed.source_score)


def reranked(contender: Contender, ranking: Ranking) -> Contender:
    """The cross-encoder raises the pieces that it favours, and ranks the sources in place of the index.

    An explanation lasts as long as it goes on favouring them, so a long run of them asks for a longer moment.
    """
    match, track = contender.match, contender.match.track
    own = [at for at, each in enumerate(ranking.candidates) if each.searched.track is track]
    behind = ranking.scores[0] - ranking.scores[own[0] if own else -1]
    listed = replace(contender.listed, source_score=max(0, 1 - float(behind) / _LOW_IN_INDEX))
    if not own:
        return Contender(listed, match)
    scores, favour = ranking.features["cross_encoder"][own], np.zeros(len(track))
    for at, share in zip(own, np.maximum(1 + (scores - scores.max()) / _FAVOUR_RANGE, 0), strict=True):
        favour[ranking.candidates[at].first : ranking.candidates[at].stop] += share / 2  # Two windows hold each piece.
    gaps = np.flatnonzero(np.concatenate([[0], favour, [0]]) < _PLATEAU * favour.max())
    after = gaps.searchsorted(favour.argmax() + 1)
    seconds = float(track.ends[gaps[after] - 2] - track.starts[gaps[after - 1]])
    return Contender(listed, replace(match, scores=match.scores + _FAVOUR * favour, explained_seconds=seconds))


class _Offer(NamedTuple):
    odds: float
    contender: Contender
    span: Span | None
    """None for an upper bound: the contender's next moment will have these odds at most."""


def best_moments(contenders: Iterable[Contender], limit: int) -> Iterator[Moment]:
    offers = heapq.merge(*(_offers(contender, limit) for contender in contenders), key=lambda offer: -offer.odds)
    leading, ceiling = None, inf
    for odds, contender, span in offers:
        if span:
            # The source's score orders the results, but must not lower the first one's relevance.
            leading = leading or contender
            ceiling = min(ceiling, odds + min(leading.handicap, contender.handicap))
            track = contender.match.track
            key = key_pieces(contender.match, span, track.pieces(*span))
            yield contender.listed.moment(track, *span, key, float(probability(ceiling)))


def _offers(contender: Contender, limit: int) -> Iterator[_Offer]:
    """An upper bound precedes each moment, which is never worked out if better ones fill the results."""
    match, handicap = contender.match, contender.handicap
    ceiling = answer_odds(match, Span(0, len(match.track)))
    yield _Offer(ceiling - handicap, contender, None)
    for span in best_frames(match) if match.track.modality is ChunkModality.FRAME else best_spans(match, limit):
        ceiling = min(ceiling, answer_odds(match, span))  # The track's own order stands.
        yield _Offer(ceiling - handicap, contender, span)
        handicap += _EACH_BEFORE
        yield _Offer(ceiling - handicap, contender, None)
