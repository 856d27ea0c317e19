"""Finding words that were heard in the captions. Each match ties a caption's time to a time in the recording."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import median

from vidcite.domain.evidence import Cue
from vidcite.ingest.sentences.timing import speaking_time, time_words
from vidcite.text.terms import words

MIN_WORDS = 6  # In their order, and half of an excerpt's. Unrelated speech shares "and this is the", but no more.
_SLACK = 6  # Words that a captioner may have added or left out.
_TRIED, _KEPT = 12, 3  # Places, for each excerpt.
_SPREAD, _SPREAD_PER_SECOND = 0.4, 0.07  # The error of a word's time grows with the cue that it is guessed from.


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    time: float
    spread: float


@dataclass(frozen=True)
class Anchor:
    """Words that the captions have at `written`, give or take `spread`, and the recording at `heard`."""

    written: float
    heard: float
    spread: float
    places: int
    """How often the captions have those words."""


def tokens_of(cues: Iterable[Cue]) -> Iterator[Token]:
    for cue in cues:
        end = min(cue.end_time, cue.start_time + 1.6 * speaking_time(cue.text))  # It may stay on show for longer.
        spread = _SPREAD + (0 if cue.words else _SPREAD_PER_SECOND * (end - cue.start_time))
        yield from (Token(text, word.start, spread) for word in time_words(cue, end) for text in words(word.text))


class CaptionWords:
    def __init__(self, cues: Iterable[Cue]) -> None:
        self._tokens = list(tokens_of(cues))
        self._texts = [token.text for token in self._tokens]
        self._pairs: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place, pair in enumerate(pairwise(self._texts)):
            self._pairs[pair].append(place)

    def __len__(self) -> int:
        return len(self._tokens)

    def anchors(self, heard: Sequence[Token]) -> list[Anchor]:
        """Where the captions have most of an excerpt's words. Pairs of words nominate the places."""
        texts, votes = [token.text for token in heard], Counter[int]()
        for at, pair in enumerate(pairwise(texts)):
            places = self._pairs.get(pair, ())
            votes.update({(place - at) // _SLACK: 1 / len(places) for place in places})
        likely = sorted(votes, key=lambda at: (-votes[at], abs(self._tokens[max(0, at * _SLACK)].time - heard[0].time)))
        found = {match[len(match) // 2][0]: match for at in likely[:_TRIED] if (match := self._match(heard, at))}
        best = max(map(len, found.values()), default=0)
        if best < max(min(MIN_WORDS, 0.8 * len(self)), min(len(heard), len(self)) / 2):
            return []
        matches = [match for match in found.values() if len(match) == best][:_KEPT]
        return [_anchor(match, len(matches)) for match in matches]

    def _match(self, heard: Sequence[Token], nominee: int) -> list[tuple[Token, Token]]:
        start, end = max(0, (nominee - 1) * _SLACK), max(0, (nominee + 2) * _SLACK + len(heard))
        matcher = SequenceMatcher(None, self._texts[start:end], [token.text for token in heard], autojunk=False)
        blocks = matcher.get_matching_blocks()
        return [(self._tokens[start + a + n], heard[b + n]) for a, b, size in blocks for n in range(size)]


def _anchor(match: Sequence[tuple[Token, Token]], places: int) -> Anchor:
    middle = match[len(match) // 2][0]
    offset = median(heard.time - written.time for written, heard in match)
    return Anchor(middle.time, middle.time + offset, middle.spread, places)
