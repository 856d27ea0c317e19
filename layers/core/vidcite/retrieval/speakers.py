"""Speakers: whom a name means, when each speaks, and their part of a moment."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from vidcite.domain.evidence import Sentence
from vidcite.domain.mentions import Speaker
from vidcite.domain.moments import Moment
from vidcite.domain.time import TimestampRange
from vidcite.index.tracks import Track
from vidcite.text.terms import fold, words

_LONGEST_PAUSE = 5.0  # Seconds. A longer one ends a turn.


def speakers_called(name: str, known: Iterable[str]) -> frozenset[str]:
    """Those with just this name, whatever its case and accents; or else all who have its words in theirs."""
    known, wanted = set(known), words(name)
    exact = {each for each in known if fold(each) == fold(name) or (wanted and words(each) == wanted)}
    return frozenset(exact or {each for each in known if wanted and set(wanted) <= set(words(each))})


def spoken_by(track: Track, speakers: frozenset[str]) -> NDArray[np.bool_]:
    """Piece by piece, since a track's own list cuts long names short."""
    return np.array([isinstance(piece, Sentence) and piece.speaker in speakers for piece in track.pieces()])


def turns_in(moment: Moment, speakers: frozenset[str], *, keyed: bool) -> Iterator[Moment]:
    """Each stretch of the moment in which only they speak. `keyed` leaves out those with none of its key pieces."""

    def theirs(position: int) -> bool:
        piece = moment.pieces[position]
        return isinstance(piece, Sentence) and piece.speaker in speakers

    for kept, run in groupby(range(len(moment.pieces)), theirs):
        positions = list(run)
        first, stop = positions[0], positions[-1] + 1
        key = tuple(at - first for at in moment.key if first <= at < stop)
        if kept and (key or not keyed):
            marked = {at - first: each for at, each in moment.marked.items() if first <= at < stop}
            pieces, chunk_ids = moment.pieces[first:stop], moment.chunk_ids[first:stop]
            longest = max(range(len(pieces)), key=lambda at: len(pieces[at].text))
            yield replace(moment, pieces=pieces, chunk_ids=chunk_ids, key=key or (longest,), marked=marked)


def only_theirs(moments: Iterable[Moment], speakers: frozenset[str] | None) -> Iterable[Moment]:
    return moments if speakers is None else (turn for each in moments for turn in turns_in(each, speakers, keyed=True))


def who_speaks_when(sentences: Sequence[Sentence]) -> list[Speaker]:
    """In the order in which they first speak."""
    turns: dict[str, list[list[float]]] = {}
    before = None
    for sentence in sentences:
        if sentence.speaker:
            own = turns.setdefault(sentence.speaker, [])
            if own and sentence.start_time - own[-1][1] <= (_LONGEST_PAUSE if sentence.speaker == before else 0):
                own[-1][1] = max(own[-1][1], sentence.end_time)
            else:
                own.append([sentence.start_time, sentence.end_time])
        before = sentence.speaker
    return [
        Speaker(
            name=name,
            seconds=round(sum(end - start for start, end in own), 1),
            turns=[TimestampRange(start_time=start, end_time=end) for start, end in own],
        )
        for name, own in turns.items()
    ]
