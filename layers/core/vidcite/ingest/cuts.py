"""Where to cut speech that punctuation doesn't cut: at the likeliest sentence ends, to ordinary lengths."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from vidcite.ingest.timing import Spoken, beats, spread

MAX_SECONDS = 30.0
MAX_WORDS = 90

# Odds are natural logarithms. They were set against the true sentence ends of lectures, meetings and tutorials,
# with case and punctuation taken out.
_BASE_ODDS = -3.0
_OPENS = {
    2.8: "so now okay ok alright next let's here's however anyway finally",
    2.0: "but well yeah i'll we'll i'm there's that's notice remember also first yes oh hello hi welcome thanks",
    1.3: "and then if i it's we're you'll i've once instead maybe after although um let please again",
    0.6: "this we you there here when what why how they for in because no",
    -2.0: "of than to is are was were be been into from with that which by at on up out about it them not have has "
    "will would can or me us",
}
_CLOSES = {
    -6.0: "the a an of my your our their its to and or but if because than very i we they he she i'm i'll we'll "
    "we're you're you'll it's that's there's let's into from",
    -2.5: "is are was were be in on at for with by as so then when which what how can will would should could "
    "have has not just some any each every going also um uh now where don't like",
    -1.0: "you that this these those about do get see say think know",
    0.9: "it them here there too again well right okay yeah out up one today",
}
_OPENING = {word: odds for odds, words in _OPENS.items() for word in words.split()}
_CLOSING = {word: odds for odds, words in _CLOSES.items() for word in words.split()}
_USUAL_WORDS = 15
_LENGTH_WEIGHT = 1.0
_CUT_REWARD = 1.6
_HIDDEN_PAUSE = 0.3


def wording_odds(before: str, after: str) -> float:
    """How the two words at a gap bear on its being a sentence end."""
    if before[-1] in ",;:，、；：،؛—–":
        return _OPENING.get(after.lower(), 0) + 2.5
    return _CLOSING.get(before.lower(), 0) + _OPENING.get(after.lower(), 0)


def find_hidden_pauses(cues: Sequence[list[Spoken]]) -> None:
    """A cue that is slower than its speaker hides a pause. Puts it at the likeliest gap."""
    pace = median((cue[-1].end - cue[0].start) / sum(beats(word.text) for word in cue) for cue in cues)
    for cue, following in pairwise(cues):
        start, end = cue[0].start, cue[-1].end
        spare = end - start - pace * sum(beats(word.text) for word in cue)
        if spare < _HIDDEN_PAUSE:
            continue
        words = [*cue, following[0]]
        odds, gap = max((wording_odds(words[at - 1].text, words[at].text), at) for at in range(1, len(words)))
        words[gap].pause += min(spare, 1) if odds <= 0 else spare
        if odds > 0 and gap < len(cue):
            stop = start + pace * sum(beats(word.text) for word in cue[:gap])
            spread(cue[:gap], start, stop)
            spread(cue[gap:], stop + spare, end)


def best_cuts(words: Sequence[Spoken], cue_odds: float, eagerness: float) -> list[int]:
    """The position after each sentence. `cue_odds` favours the ends of cues; `eagerness` favours any cut."""
    odds = [0.0, *(_gap_odds(before, after, cue_odds) + eagerness for before, after in pairwise(words)), 0.0]
    # Most gaps are hopeless. The best of every few is enough to keep the sentences within their limits.
    fallback = {max(range(at, min(at + 6, len(odds))), key=odds.__getitem__) for at in range(0, len(odds), 6)}
    places = [at for at, value in enumerate(odds) if value > -1 or at in fallback]
    best = [(0.0, 0)]
    for index, end in enumerate(places[1:], 1):
        options = []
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


def _gap_odds(before: Spoken, after: Spoken, cue_odds: float) -> float:
    odds = _BASE_ODDS + _CUT_REWARD + wording_odds(before.text, after.text) + 2.2 * math.log1p(4 * after.pause)
    if after.opens_cue:
        odds += cue_odds + (1.5 if after.text.istitle() and after.text != "I" else 0)
    elif not after.spaced:
        odds -= 4
    return odds


def _length_odds(count: int) -> float:
    return -_LENGTH_WEIGHT * math.log(count / _USUAL_WORDS) ** 2
