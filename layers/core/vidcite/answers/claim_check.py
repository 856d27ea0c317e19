"""Whether the pieces that a claim cites say what it says, and where its pointers belong if they are a sentence off."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from vidcite.domain.answers import wording
from vidcite.domain.evidence import Piece
from vidcite.ports import Entailment, Reranker
from vidcite.text.languages import reads_as_english
from vidcite.text.numbers import unsupported_numbers
from vidcite.text.segmentation import sentence_ends
from vidcite.text.terms import terms

_WINDOW_WORDS = 160  # With a claim, this fits the models' 384 tokens.
_WINDOWS_READ = 2  # Of longer evidence, those that the reranker puts first.
_MOVES_TRIED = 3
_FEWEST_TERMS = 2  # A sentence with fewer, such as "No.", says nothing apart from the others of its claim.
_CONTEXT = 3  # Pieces on each side of the cited ones, which help to tell their language.


class Run(NamedTuple):
    """The pieces at these positions."""

    pieces: Sequence[Piece]
    positions: range


Cited = tuple[Run, ...]


class Verdict(NamedTuple):
    supported: bool | None
    """None if the claim or its evidence is not in English."""
    cited: Cited
    """As it was given, or one of its `moves`."""


class SupportWeights(NamedTuple):
    """A linear model over `ClaimChecker.features`, fitted by `benchmarks.claims`."""

    entailment: float = 0.42
    contradiction: float = -0.32
    relevance: float = 0.17
    bias: float = 0.78

    def passes(self, features: Sequence[float]) -> bool:
        return sum(weight * value for weight, value in zip(self, features, strict=True)) > 0


@dataclass(frozen=True)
class ClaimChecker:
    """Entailment alone doubts a claim that names what the speaker only calls "it". Relevance makes up for that."""

    entailment: Entailment
    reranker: Reranker
    weights: SupportWeights = SupportWeights()  # noqa: RUF009 - it is immutable

    @property
    def name(self) -> str:
        """All that a verdict depends on, for the keys of what is stored."""
        return f"{self.entailment.name} {tuple(self.weights)}"

    def check(self, claim: str, cited: Cited, moves: Sequence[Cited]) -> Verdict:
        """Pointers that hold are never moved. Raises UnavailableError if a model can't be had."""
        around = (pieces[max(at.start - _CONTEXT, 0) : at.stop + _CONTEXT] for pieces, at in cited)
        if not (reads_as_english(claim) and all(reads_as_english(" ".join(p.text for p in each)) for each in around)):
            return Verdict(None, cited)
        supported = self._supports(cited, claim)
        if not supported or unsupported_numbers(claim, _evidence(cited)):
            for move in moves:
                if self._supports(move, claim):
                    return Verdict(True, move)
        return Verdict(supported, cited)

    def features(self, claim: str, cited: Cited) -> Iterator[tuple[float, ...]]:
        """For each window of the evidence that is read, the log odds that `SupportWeights` weighs, and 1."""
        words, step = _evidence(cited).split(), _WINDOW_WORDS // 2
        windows = [" ".join(words[at : at + _WINDOW_WORDS]) for at in range(0, max(len(words) - step, 1), step)]
        ranked = sorted(zip(self.reranker.score(claim, windows), windows, strict=True), reverse=True)
        for relevance, window in ranked[:_WINDOWS_READ]:
            yield *self.entailment.infer(window, claim), relevance, 1

    def _supports(self, cited: Cited, claim: str) -> bool:
        """Sentence by sentence, since a true one would carry an invented one."""
        return all(any(map(self.weights.passes, self.features(each, cited))) for each in _sentences(claim))


def moves_of(claim: str, cited: Cited) -> list[Cited]:
    """The citation with one run shifted by a piece, wherever it then holds more of the claim's terms and numbers.

    It takes no model, so a stream can tell at once whether a citation may yet move.
    """
    wanted = set(terms(claim))

    def held(runs: Cited) -> int:
        evidence = _evidence(runs)
        return len(wanted.intersection(terms(evidence))) - len(unsupported_numbers(claim, evidence))

    shifted = (
        (*cited[:index], Run(pieces, range(at.start + step, at.stop + step)), *cited[index + 1 :])
        for index, (pieces, at) in enumerate(cited)
        for step in (-1, 1)
        if at.start + step >= 0 and at.stop + step <= len(pieces)
    )
    least = held(cited)
    return sorted((each for each in shifted if held(each) > least), key=held, reverse=True)[:_MOVES_TRIED]


def runs_of(pieces: Sequence[Piece], positions: Sequence[int] | set[int]) -> Cited:
    """A run for each stretch of consecutive positions."""
    starts = sorted(at for at in positions if at - 1 not in positions)
    stops = sorted(at + 1 for at in positions if at + 1 not in positions)
    return tuple(Run(pieces, range(start, stop)) for start, stop in zip(starts, stops, strict=True))


def _sentences(claim: str) -> list[str]:
    words = claim.split()
    sentences = (" ".join(words[start:stop]) for start, stop in pairwise([0, *sentence_ends(words), len(words)]))
    return [each for each in sentences if len(terms(each)) >= _FEWEST_TERMS] or [claim]


def _evidence(cited: Cited) -> str:
    """A speaker is named when the voice changes."""
    said, last = [], None
    for piece in (pieces[position] for pieces, at in cited for position in at):
        speaker = getattr(piece, "speaker", None)
        said.append(piece.text if speaker and speaker == last else wording(piece))
        last = speaker
    return " ".join(said)
