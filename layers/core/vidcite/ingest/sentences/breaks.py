"""Where to cut speech that punctuation doesn't cut: at the likeliest sentence ends, to ordinary lengths."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import median

from vidcite.ingest.sentences.timing import Spoken, beats, spread

MAX_SECONDS = 30.0
MAX_WORDS = 90

# Terms of the log odds of a cut, set for the best F1 in benchmarks/sentences.py.
_CUT_REWARD = 0.3
_PAUSE_WEIGHT = 2.8
_USUAL_WORDS = 15
_HOPELESS = -2.0
_HIDDEN_PAUSE = 0.15  # Seconds by which a cue must outlast its words.
_PAUSE_ODDS = -2.7  # A hidden pause is moved only to a gap that is at least this likely.

_CAPITAL = 2.5  # For a cue that opens with a capital letter.
_BETWEEN_IDEOGRAPHS = -4.0


def find_hidden_pauses(cues: Sequence[list[Spoken]]) -> None:
    """A cue that is slower than its speaker hides a pause. Puts it at the likeliest gap."""
    lengths = [sum(beats(word.text) for word in cue) for cue in cues]
    pace = median((cue[-1].end - cue[0].start) / length for cue, length in zip(cues, lengths, strict=True))
    for cue, following, length in zip(cues, cues[1:], lengths, strict=False):
        start, end = cue[0].start, cue[-1].end
        spare = end - start - pace * length
        if spare < _HIDDEN_PAUSE:
            continue
        words = [*cue, following[0]]
        gap = max(range(1, len(words)), key=lambda at: (words[at].odds, at))
        words[gap].pause += spare
        if words[gap].odds > _PAUSE_ODDS and gap < len(cue):
            stop = start + pace * sum(beats(word.text) for word in cue[:gap])
            spread(cue[:gap], start, stop)
            spread(cue[gap:], stop + spare, end)


def best_cuts(words: Sequence[Spoken], cue_odds: float, eagerness: float) -> list[int]:
    """The position after each sentence, by dynamic programming over the log odds of cuts and of lengths.

    `cue_odds` favours the ends of cues; `eagerness` favours any cut.
    """
    odds = [0.0, *(_gap_odds(word, cue_odds) + eagerness for word in words[1:]), 0.0]
    # Most gaps are hopeless. The best of every few is enough to keep the sentences within their limits.
    fallback = {max(range(at, min(at + 6, len(odds))), key=odds.__getitem__) for at in range(0, len(odds), 6)}
    places = [
        at
        for at, value in enumerate(odds)
        if value > _HOPELESS or at in fallback or words[at].end - words[at - 1].start > MAX_SECONDS / 12
    ]
    best = [(0.0, 0)]
    for index, end in enumerate(places[1:], 1):
        options: list[tuple[float, int]] = []
        for earlier in range(index - 1, -1, -1):
            start = places[earlier]
            if options and (end - start > MAX_WORDS or words[end - 1].end - words[start].start > MAX_SECONDS):
                break
            options.append((best[earlier][0] + odds[end] + _length_odds(end - start), earlier))
        best.append(max(options))
    cuts, index = [], len(places) - 1
    while index:
        cuts.append(places[index])
        index = best[index][1]
    return cuts[::-1]


@cache
def _length_odds(count: int) -> float:
    """Log-normal, and steeper for long sentences, so that speech is cut also where the wording says nothing."""
    return -(math.log(count / _USUAL_WORDS) ** 2) - min(max(0, count - 2 * _USUAL_WORDS) / 3, 10)


def _gap_odds(after: Spoken, cue_odds: float) -> float:
    odds = _CUT_REWARD + after.odds + _PAUSE_WEIGHT * math.log1p(4 * after.pause)
    if after.opens_cue:
        return odds + cue_odds + (_CAPITAL if after.text.istitle() and after.text != "I" else 0)
    return odds if after.spaced else odds + _BETWEEN_IDEOGRAPHS
