"""Finds a model's quote in the stored pieces, so that the words and the place come from there."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz import fuzz

from vidcite.domain.evidence import Passage, Piece, Sentence
from vidcite.domain.mindmap import MAX_QUOTE_CHARS
from vidcite.outline.mindmap.branches import shortened_quote

_NOT_A_LETTER = re.compile(r"[\W_]+")
_COPIED_MARK = re.compile(r"\[(?:Page \d+|[\d:]+)\]")
_FEWEST_BYTES = 10  # Two English words or four Chinese characters. A shorter quote must be a whole piece.
_FEWEST_BYTES_WITH_SLIPS = 24
_LIKENESS = 92  # Percent. Passes a typo or a dropped "um" in a dozen words, and fails a paraphrase.
_LONGEST_WORD = 20


def _letters(text: str) -> str:
    """Normalises for fuzzy matching: drops case, accents, spacing and punctuation, which models often miscopy."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", text).casefold())


@dataclass(frozen=True, slots=True)
class Quote:
    """Stored words, from the pieces `first` to `stop`."""

    text: str
    first: int
    stop: int


class QuoteFinder:
    def __init__(self, pieces: Sequence[Piece], first: int, stop: int) -> None:
        """Looks only in the pieces `first` to `stop`."""
        self._offset = first
        self._pieces = pieces[first:stop]
        letters = [_letters(piece.text) for piece in self._pieces]
        self._whole_pieces = set(letters)
        self._letters = "".join(letters)
        self._edges = [0, *accumulate(map(len, letters))]

    def find(self, quote: str, near: float) -> Quote | None:
        """Of several repeats, the one nearest to `near`, in seconds or pages."""
        wanted = _letters(_COPIED_MARK.sub("", quote))[: 2 * MAX_QUOTE_CHARS]
        size = len(wanted.encode())
        if not wanted or (size < _FEWEST_BYTES and wanted not in self._whole_pieces):
            return None
        if wanted not in self._letters:
            # Given a longer quote, the matcher would look for the source inside it.
            if size < _FEWEST_BYTES_WITH_SLIPS or len(wanted) * _LIKENESS > len(self._letters) * 100:
                return None
            if not (match := fuzz.partial_ratio_alignment(wanted, self._letters, score_cutoff=_LIKENESS)):
                return None
            wanted = self._letters[match.dest_start : match.dest_end]
        repeats = [found.start() for found in re.finditer(re.escape(wanted), self._letters)]
        if size < _FEWEST_BYTES:
            repeats = [at for at in repeats if at == self._edges[self._piece_at(at)]] or repeats
        start = min(repeats, key=lambda at: abs(_place(self._pieces[self._piece_at(at)]) - near))
        return self._quote(start, start + len(wanted))

    def _piece_at(self, letter: int) -> int:
        return bisect_right(self._edges, letter) - 1

    def _quote(self, start: int, end: int) -> Quote:
        first, last = self._piece_at(start), self._piece_at(end - 1)
        # A fuzzy match can spill a few letters into the next or last piece, which would give the node the wrong time.
        if first < last and start > self._edges[first] and self._edges[first + 1] - start < _FEWEST_BYTES // 2:
            first = self._piece_at(start := self._edges[first + 1])
        if first < last and end < self._edges[last + 1] and end - self._edges[last] < _FEWEST_BYTES // 2:
            last = self._piece_at((end := self._edges[last]) - 1)
        while not _reads_on(self._pieces[first], self._pieces[last]):
            last -= 1
        text = " ".join(piece.text for piece in self._pieces[first : last + 1])
        counts = list(accumulate(len(_letters(character)) for character in text))
        opening = bisect_right(counts, start - self._edges[first])
        closing = bisect_left(counts, end - self._edges[first]) + 1
        words = shortened_quote(_whole_words(text, opening, closing))
        last = min(last, self._piece_at(min(start + max(len(_letters(words)), 1), end) - 1))
        return Quote(words, self._offset + first, self._offset + last + 1)


def _place(piece: Piece) -> float:
    return piece.page if isinstance(piece, Passage) else piece.start_time


def _reads_on(first: Piece, last: Piece) -> bool:
    """A quote may run from sentence to sentence, but not onto another page or slide."""
    if isinstance(first, Passage) and isinstance(last, Passage):
        return first.page == last.page
    return first is last or isinstance(first, Sentence)


def _whole_words(text: str, opening: int, closing: int) -> str:
    """Widened to the nearest spaces, with their punctuation, in a script that has spaces."""
    before = re.search(rf"(?<!\S)\S{{0,{_LONGEST_WORD}}}\Z", text[:opening])
    after = re.match(rf"\S{{0,{_LONGEST_WORD}}}(?!\S)", text[closing:])
    return text[before.start() if before else opening : closing + (after.end() if after else 0)]
