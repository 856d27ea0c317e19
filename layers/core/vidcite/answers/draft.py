"""An answer as it is written: checks each pointer, numbers the citations, and places the markers."""

import logging
import re
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from vidcite.answers.citing import cite, quote
from vidcite.answers.claim_check import Cited, ClaimChecker, Verdict, moves_of, runs_of
from vidcite.answers.sanitize import Sanitizer
from vidcite.domain.answers import EXTRACTIVE, NOT_IN_SOURCES, Claim, Highlight, Pointer, Verbatim, doubt_of, wording
from vidcite.domain.citations import OMISSION, Citation, SourceCitation, merge_citations
from vidcite.domain.errors import VidciteError
from vidcite.domain.moments import Moment
from vidcite.text.numbers import unsupported_numbers

logger = logging.getLogger(__name__)

# Uncited text with fewer letters only joins claims: ", and", "It also says that".
_SHORTEST_CLAIM = 15
_CLAIM_TEXT = re.compile(r"[^\s.,;:!?](?:.*\S)?", re.DOTALL)


class _Check(NamedTuple):
    """A claim that is being checked. `owners` has the moment of each of its runs."""

    claim: int
    text: str
    owners: Sequence[Moment]
    verdict: Future[Verdict]


class Draft:
    """Each method that adds to the answer returns exactly the text that it added. Nothing is ever taken back.

    Claims are checked in a thread while the text goes on. A citation that its check may move has its number at once,
    but is shared with no other claim, and is given out only when it is `settled`.
    """

    def __init__(self) -> None:
        self.text = ""
        self.model = EXTRACTIVE
        self.citations: list[Citation] = []
        self.claims: list[Claim] = []
        self.dropped_pointers = 0
        self.highlights: list[Highlight] = []
        self.unchecked: str | None = None
        self._declined = False
        self._baseless_claims = 0
        self._checking = ThreadPoolExecutor(1, "claims")
        self._checks: deque[_Check] = deque()
        self._movable: dict[int, int] = {}  # The claim of each such citation's number.
        self._given_out = 0
        self._sanitizer = Sanitizer()
        self._claim_start = 0

    @property
    def declines(self) -> bool:
        return not self.citations and (self._declined or _is_refusal(self.text))

    @property
    def confidence(self) -> float:
        """The relevance of the best evidence, less the share of claims that a check faulted."""
        cited = [claim for claim in self.claims if claim.citations]
        sound = sum(not doubt_of(claim.unsupported_numbers, claim.supported) for claim in cited)
        best = max((citation.relevance_score for citation in self.citations), default=0.0)
        return round(best * sound / (len(cited) + self._baseless_claims), 4) if sound else 0.0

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

    def support(
        self,
        pointers: Sequence[Pointer],
        moments: Sequence[Moment],
        checker: ClaimChecker | None = None,
        *,
        supported: bool | None = None,
    ) -> str:
        """Ends a claim, and adds the markers of its valid pointers. `supported` is for one that was checked before."""
        written = self.text + self._sanitizer.held
        if _is_refusal(written):
            pointers = ()
        (owners, cited), added = self._valid(pointers, moments), ""
        found = _CLAIM_TEXT.search(written, self._claim_start)
        if found and (pointers or _says_something(found[0])):
            text, citations = found[0], _citations(owners, cited)
            moves = moves_of(text, cited) if checker else []
            moves = [each for each in moves if len(_citations(owners, each)) == len(citations)]
            numbers = sorted({self._number(each, movable=bool(moves)) for each in citations})
            if checker and cited:
                verdict = self._checking.submit(checker.check, text, cited, moves)
                self._checks.append(_Check(len(self.claims), text, owners, verdict))
            self.claims.append(
                Claim(
                    start_index=found.start(),
                    end_index=found.end(),
                    citations=numbers,
                    unsupported_numbers=_lacking(text, owners, cited) if cited else [],
                    supported=supported,
                )
            )
            self._baseless_claims += bool(pointers and not cited)
            if numbers:
                added = self._add(self._sanitizer.flush()) + self._mark(numbers)
        self._claim_start = len(self.text) + len(self._sanitizer.held)
        return added

    def settled(self, *, wait: bool) -> list[Citation]:
        """Takes in the verdicts that are ready, or all. Gives the next citations that can no longer change."""
        while self._checks and (wait or self._checks[0].verdict.done()):
            self._apply(self._checks.popleft())
        waiting = {check.claim for check in self._checks}
        stop = min((n - 1 for n, claim in self._movable.items() if claim in waiting), default=len(self.citations))
        start, self._given_out = self._given_out, stop
        return self.citations[start:stop]

    def _apply(self, check: _Check) -> None:
        try:
            supported, cited = check.verdict.result()
        except VidciteError as error:
            self.unchecked = f"The claims were not checked against their citations. {error}"
            return
        claim = self.claims[check.claim]
        lacking = _lacking(check.text, check.owners, cited)
        self.claims[check.claim] = claim.model_copy(update={"supported": supported, "unsupported_numbers": lacking})
        if claim.citations[0] in self._movable:
            for number, citation in zip(claim.citations, _citations(check.owners, cited), strict=True):
                self.citations[number - 1] = citation

    def _mark(self, numbers: Sequence[int]) -> str:
        markers = "".join(f"[{number}]" for number in numbers)
        return self._add(self._sanitizer.insert(f"{markers} " if self.text.endswith(" ") else f" {markers}"))

    def _add(self, text: str) -> str:
        self.text += text
        return text

    def _valid(self, pointers: Sequence[Pointer], moments: Sequence[Moment]) -> tuple[list[Moment], Cited]:
        """The runs that the valid pointers name, after the moment of each."""
        named: dict[int, set[int]] = {}
        for each in pointers:
            if 0 <= each.moment < len(moments) and 0 <= each.first < each.stop <= len(moments[each.moment].pieces):
                named.setdefault(each.moment, set()).update(range(each.first, each.stop))
            else:
                self.dropped_pointers += 1
                logger.warning("Dropped a citation that points at nothing that was sent.")
        runs = [(moments[at], run) for at, positions in named.items() for run in runs_of(moments[at].pieces, positions)]
        return [moment for moment, _ in runs], tuple(run for _, run in runs)

    def _number(self, citation: Citation, movable: bool) -> int:
        """A citation that was streamed can't grow, so a later one is either inside it or gets its own number."""
        for number, known in enumerate(self.citations, 1):
            if not (movable or number in self._movable) and _holds(known, citation):
                return number
        self.citations.append(citation)
        if movable:
            self._movable[len(self.citations)] = len(self.claims)
        return len(self.citations)


def _is_refusal(text: str) -> bool:
    """A model is told to open with this fixed sentence in any language. Any other reply is an answer, cited or not."""
    return text.lstrip().replace("’", "'").startswith(NOT_IN_SOURCES)


def _says_something(text: str) -> bool:
    if text.endswith(":"):
        return False
    return any(map(str.isdigit, text)) or sum(map(str.isalpha, text)) >= _SHORTEST_CLAIM or text[-1] in ".!?。"


def _citations(owners: Sequence[Moment], cited: Cited) -> list[Citation]:
    return merge_citations(cite(moment, run.positions) for moment, run in zip(owners, cited, strict=True))


def _lacking(claim: str, owners: Sequence[Moment], cited: Cited) -> list[str]:
    """Piece by piece and also joined, since a number in words can run from one caption into the next."""
    pieces = [wording(run.pieces[position]) for run in cited for position in run.positions]
    joined = (" ".join(quote(moment, run.positions).split()) for moment, run in zip(owners, cited, strict=True))
    return unsupported_numbers(claim, "\n".join([*pieces, *joined]))


def _holds(known: Citation, new: Citation) -> bool:
    if not (isinstance(known, SourceCitation) and isinstance(new, SourceCitation)):
        return known.id == new.id
    outer, inner = known.timestamp_range, new.timestamp_range
    return (
        (known.source_id, known.modality) == (new.source_id, new.modality)
        and outer.start_time <= inner.start_time <= inner.end_time <= outer.end_time
        and all(part in known.quote for part in new.quote.split(OMISSION))
    )
