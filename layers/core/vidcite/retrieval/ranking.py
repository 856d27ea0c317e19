"""One ranking of the moments of several sources, worked out only as far as it is read."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from vidcite.domain.evidence import ChunkModality
from vidcite.domain.moments import Moment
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


@dataclass(frozen=True)
class Contender:
    """One track of a source."""

    listed: Listed
    match: Match

    @property
    def handicap(self) -> float:
        return _LOW_IN_INDEX * (1 - self.listed.source_score)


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
