"""An answer as it is written: checks each pointer, numbers the citations, and places the markers."""

import logging
import re
from collections.abc import Iterable, Sequence

from vidcite.answers.citing import cite, quote
from vidcite.answers.sanitize import Sanitizer
from vidcite.domain.answers import EXTRACTIVE, NOT_IN_SOURCES, Claim, Highlight, Pointer, Verbatim, wording
from vidcite.domain.citations import OMISSION, Citation, SourceCitation, merge_citations
from vidcite.domain.moments import Moment
from vidcite.text.numbers import unsupported_numbers

logger = logging.getLogger(__name__)

_Run = tuple[Moment, list[int]]
"""Consecutive positions in a moment."""

# Uncited text with fewer letters only joins claims: ", and", "It also says that".
_SHORTEST_CLAIM = 15
_CLAIM_TEXT = re.compile(r"[^\s.,;:!?](?:.*\S)?", re.DOTALL)


class Draft:
    """Each method that adds to the answer returns exactly the text that it added. Nothing is ever taken back."""

    def __init__(self) -> None:
        self.text = ""
        self.model = EXTRACTIVE
        self.citations: list[Citation] = []
        self.claims: list[Claim] = []
        self.dropped_pointers = 0
        self.highlights: list[Highlight] = []
        self._declined = False
        self._faulty_claims = 0
        self._sanitizer = Sanitizer()
        self._claim_start = 0

    @property
    def declines(self) -> bool:
        return not self.citations and (self._declined or _is_refusal(self.text))

    @property
    def confidence(self) -> float:
        """The relevance of the best evidence, less the share of claims that a check faulted."""
        sound = sum(1 for claim in self.claims if claim.citations and not claim.unsupported_numbers)
        best = max((citation.relevance_score for citation in self.citations), default=0.0)
        return round(best * sound / (sound + self._faulty_claims), 4) if sound else 0.0

    def write(self, text: str) -> str:
        """Adds text from a model."""
        return self._add(self._sanitizer.feed(text))

    def quote(self, words: Verbatim) -> str:
        added = self._add(self._sanitizer.flush())
        start = len(self.text)
        added += self._add(self._sanitizer.quote(words.text))
        if words.answers:
            self.highlights.append(Highlight(start_index=start, end_index=len(self.text)))
        return added

    def decline(self, advice: str | None) -> str:
        self._declined = True
        return self.remark(f"{NOT_IN_SOURCES} {advice or ''}".strip())

    def remark(self, text: str) -> str:
        """Adds a paragraph of our own, which is no claim."""
        added = self.finish()
        self._sanitizer = Sanitizer()
        added += self._add(("\n\n" if self.text else "") + text)
        self._claim_start = len(self.text)
        return added

    def finish(self) -> str:
        """Adds what was held back. Text that no pointers followed is an uncited claim."""
        return self._add(self._sanitizer.flush()) + self.support((), ())

    def support(self, pointers: Sequence[Pointer], moments: Sequence[Moment]) -> str:
        """Ends a claim, and adds the markers of its valid pointers."""
        written = self.text + self._sanitizer.held
        if _is_refusal(written):
            pointers = ()
        cited, added = self._checked(pointers, moments), ""
        found = _CLAIM_TEXT.search(written, self._claim_start)
        if found and (pointers or _says_something(found[0])):
            numbers = self._numbered(cite(moment, run) for moment, run in cited)
            doubted = unsupported_numbers(found[0], _evidence(cited)) if cited else []
            start, end = found.span()
            self.claims.append(Claim(start_index=start, end_index=end, citations=numbers, unsupported_numbers=doubted))
            self._faulty_claims += bool(doubted or (pointers and not cited))
            if numbers:
                added = self._add(self._sanitizer.flush()) + self._mark(numbers)
        self._claim_start = len(self.text) + len(self._sanitizer.held)
        return added

    def _mark(self, numbers: Sequence[int]) -> str:
        markers = "".join(f"[{number}]" for number in numbers)
        return self._add(self._sanitizer.insert(f"{markers} " if self.text.endswith(" ") else f" {markers}"))

    def _add(self, text: str) -> str:
        self.text += text
        return text

    def _checked(self, pointers: Sequence[Pointer], moments: Sequence[Moment]) -> list[_Run]:
        cited: dict[int, set[int]] = {}
        for each in pointers:
            if 0 <= each.moment < len(moments) and 0 <= each.first < each.stop <= len(moments[each.moment].pieces):
                cited.setdefault(each.moment, set()).update(range(each.first, each.stop))
            else:
                self.dropped_pointers += 1
                logger.warning("Dropped a citation that points at nothing that was sent: %s", each)
        return [(moments[index], run) for index, positions in cited.items() for run in _runs(positions)]

    def _numbered(self, citations: Iterable[Citation]) -> list[int]:
        """A citation that was streamed can't grow, so a later one is either inside it or gets its own number."""
        numbers = []
        for citation in merge_citations(citations):
            number = next((n for n, known in enumerate(self.citations, 1) if _holds(known, citation)), None)
            if number is None:
                self.citations.append(citation)
            numbers.append(number or len(self.citations))
        return sorted(set(numbers))


def _is_refusal(text: str) -> bool:
    """A model is told to open with this fixed sentence in any language. Any other reply is an answer, cited or not."""
    return text.lstrip().replace("’", "'").startswith(NOT_IN_SOURCES)


def _says_something(text: str) -> bool:
    if text.endswith(":"):
        return False
    return any(map(str.isdigit, text)) or sum(map(str.isalpha, text)) >= _SHORTEST_CLAIM or text[-1] in ".!?。"


def _evidence(cited: Sequence[_Run]) -> str:
    """Piece by piece and also joined, since a number in words can run from one caption into the next."""
    pieces = [wording(moment.pieces[position]) for moment, run in cited for position in run]
    return "\n".join([*pieces, *(" ".join(quote(moment, run).split()) for moment, run in cited)])


def _runs(positions: set[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for position in sorted(positions):
        if position - 1 not in positions:
            runs.append([])
        runs[-1].append(position)
    return runs


def _holds(known: Citation, new: Citation) -> bool:
    if not (isinstance(known, SourceCitation) and isinstance(new, SourceCitation)):
        return known.id == new.id
    outer, inner = known.timestamp_range, new.timestamp_range
    return (
        (known.source_id, known.modality) == (new.source_id, new.modality)
        and outer.start_time <= inner.start_time <= inner.end_time <= outer.end_time
        and all(part in known.quote for part in new.quote.split(OMISSION))
    )
