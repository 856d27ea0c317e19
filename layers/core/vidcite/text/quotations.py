"""Finding a quotation: the same words in the same order, whatever their case, accents, punctuation and spacing."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from vidcite.domain.errors import InvalidInputError
from vidcite.text.terms import NO_LETTER, SPACED_LETTER, fold

_SIGNS = "%‰+=<>#&$€£¥₹"  # They are read out as words.
_NO_LETTERS = re.compile(f"{NO_LETTER}+")
_UNSAID = re.compile(r"(?<=[^\W\d])['‘`´ʼ](?=\w)|(?<=\d),(?=\d{3}\b)")  # Apostrophes, and commas in thousands.
_GAP = re.compile(f"(?:(?![{_SIGNS}]){NO_LETTER})+")
_IS_LETTER = re.compile(SPACED_LETTER)
_IS_JOINT = re.compile(r"[-‐‑]\s*\n\s*|[-‐‑.]")
_IS_MINUS = re.compile(r"[\s(\"“][-−]\Z")
_POINT, _MINUS, _JOINT = ".", "−", "-"


class Quotation:
    """A space parts two words, so "now here" is not "nowhere". A hyphen or an initial's dot may part or join them."""

    def __init__(self, typed: str) -> None:
        folded = fold(typed)
        self._letters = _NO_LETTERS.sub("", folded)
        if not self._letters:
            raise InvalidInputError("The quote has no words. Give the words as the source has them.")
        plain = _plain(folded)
        between = {" ": f"[ {_JOINT}]", _JOINT: f"[ {_JOINT}]?", "": f"{_JOINT}?"}
        steps = re.findall(f"([ {_JOINT}]?)(.)", plain[1:])
        pattern = re.escape(plain[0]) + "".join(between[gap] + re.escape(letter) for gap, letter in steps)
        opens = f"(?<!{SPACED_LETTER}|[{_POINT}{_MINUS}])" if _IS_LETTER.match(plain[0]) else ""
        closes = f"(?!{SPACED_LETTER}|[{_POINT}])" if _IS_LETTER.match(plain[-1]) else ""
        self._whole = re.compile(f"{opens}(?={pattern}{closes})")
        longest = max(_NO_LETTERS.split(folded), key=len)
        self._sign = re.compile(f"{NO_LETTER}*+".join(map(re.escape, longest[:12])))

    def may_be_in(self, folded: str) -> bool:
        """A quick test, by its longest word."""
        return self._sign.search(folded) is not None

    def runs(self, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The first, and the one after the last, of each run of these folded texts that holds it."""
        bare = [_NO_LETTERS.sub("", text) for text in texts]
        letters, ends = "".join(bare), list(accumulate(map(len, bare)))
        at, tried = -1, None
        while (at := letters.find(self._letters, at + 1)) >= 0:
            run = bisect_right(ends, at), bisect_right(ends, at + len(self._letters) - 1) + 1
            if run != tried and self._needs_all(texts[run[0] : run[1]], bare[run[0] : run[1]]):
                yield run
            tried = run

    def _needs_all(self, texts: Sequence[str], bare: Sequence[str]) -> bool:
        """Whether it starts in the first of these and ends in the last."""
        plain, before_last = _plain(" ".join(texts)), sum(map(len, bare[:-1]))
        starts = (len(_NO_LETTERS.sub("", plain[: found.start()])) for found in self._whole.finditer(plain))
        return any(before_last - len(self._letters) < start < len(bare[0]) for start in starts)


def _plain(folded: str) -> str:
    """Letters and signs, with a space or a joint between words. A number keeps its point and its minus."""
    text = _UNSAID.sub("", folded)

    def replaced(gap: re.Match[str]) -> str:
        before, marks, after = text[max(gap.start() - 1, 0) : gap.start()], gap[0], text[gap.end() : gap.end() + 1]
        space = " " if _IS_LETTER.match(before) and _IS_LETTER.match(after) else ""
        if after.isdigit() and _IS_MINUS.search(marks if before else f" {marks}"):
            return space + _MINUS
        if before.isdigit() and after.isdigit():
            return _POINT if marks in (".", ",", ":") else " "
        return _JOINT if space and _IS_JOINT.fullmatch(marks) else space

    return _GAP.sub(replaced, text)
