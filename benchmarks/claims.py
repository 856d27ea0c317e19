"""How often the check flags claims that are true, miscited or contradicted, and puts a pointer right.

    python -m benchmarks.claims DATA [--home FOLDER] [--auto-captions] [--fit]

The claims in `questions/claims.jsonl` are model-labelled. The weights are fitted on every other recording, and the
rest are held out. Set VIDCITE_ENTAILMENT_MODEL to measure another model.
"""

import argparse
import json
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.answer_sets import FITTED, add_libraries
from benchmarks.answer_weights import conditional_logit, yes_or_no
from vidcite import Library
from vidcite.answers.claim_check import ClaimChecker, Context, Pointers, SupportWeights, evidence_at, joined
from vidcite.bootstrap import open_core
from vidcite.domain.answers import Pointer
from vidcite.domain.evidence import Sentence
from vidcite.text.terms import terms

_CLAIMS = Path(__file__).with_name("questions") / "claims.jsonl"
_FALSE_ALARMS = 0.05  # The share of true claims that the threshold flags in fitting: half of what the target allows.
_APART, _NEARBY = 3, 12  # Sentences between the true passage and another: the fewest, and the most for a near one.
_FEWEST_TERMS = 5  # "Yeah." is no passage.
_FITTED_KINDS = "true", "swapped", "swapped, nearby", "contradicted"


class Case(NamedTuple):
    kind: str
    held_out: bool
    claim: str
    cited: Pointers
    truth: Pointers
    source: Context


class _Remembering:
    """Both models, run once for each pair of texts."""

    def __init__(self, checker: ClaimChecker) -> None:
        self.name, self.knows = checker.entailment.name, checker.reranker.knows
        self._infer, self._score = cache(checker.entailment.infer), cache(checker.reranker.score)

    def infer(self, premise: str, hypothesis: str) -> tuple[float, float]:
        return self._infer(premise, hypothesis)

    def score(self, question: str, passages: Sequence[str]) -> Sequence[float]:
        return self._score(question, tuple(passages))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path, help="keep the libraries here between runs")
    parser.add_argument("--auto-captions", action="store_true", help="without case, punctuation or speakers")
    parser.add_argument("--fit", action="store_true", help="fit the weights again")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        home = arguments.home or Path(scratch)
        names = {each.library_name for each in add_libraries(arguments.data, home, FITTED, arguments.auto_captions)}
        libraries = [Library(name, home=home) for name in names]
        cases = list(make_cases({s.title: each.transcript(s.id) for each in libraries for s in each.sources()}))
        shipped = open_core(home=home).claim_checker
    models = _Remembering(shipped)
    checker, fitting = ClaimChecker(models, models), [case for case in cases if not case.held_out]

    held_out, started = [case for case in cases if case.held_out], time.process_time()
    report("Held out, as shipped", checker, held_out)
    print(f"{(time.process_time() - started) / len(held_out) * 1000:.0f} ms of CPU a claim")
    if arguments.fit:
        weights = fit(checker, fitting, SupportWeights._fields)
        report(f"Held out, with {weights}", replace(checker, weights=weights), held_out)


def make_cases(transcripts: dict[str, list[Sentence]]) -> Iterator[Case]:
    rows = [json.loads(line) for line in _CLAIMS.read_text(encoding="utf-8").splitlines()]
    held_out, choose = sorted({row["video_id"] for row in rows})[1::2], random.Random(0).choice
    said = {name: [set(terms(each.text)) for each in sentences] for name, sentences in transcripts.items()}
    contexts = {name: Context(sentences) for name, sentences in transcripts.items()}
    earlier: dict[str, tuple[str, range]] = {}
    for row in rows:
        sentences, claim = transcripts[row["video_id"]], row["claim"]
        shared = [min(each.end_time, row["end"]) - max(each.start_time, row["start"]) for each in sentences]
        inside = [
            at
            for at, each in enumerate(sentences)
            if shared[at] > min(each.end_time - each.start_time, row["end"] - row["start"]) / 2
        ]
        true = range(inside[0], inside[-1] + 1)
        spans = (range(at, at + len(true)) for at in range(len(sentences) - len(true) + 1))
        held = {span: set().union(*said[row["video_id"]][span.start : span.stop]) for span in spans}
        apart = {span: abs(span.start - true.start) - len(true) + 1 for span in held}
        others = [span for span in held if apart[span] >= _APART and len(held[span]) >= _FEWEST_TERMS]
        wanted = set(terms(claim))
        variants: dict[str, tuple[str | None, range | set[int]]] = {
            "true": (claim, true),
            "swapped": (claim, choose(others)),
            "swapped, nearby": (claim, choose([span for span in others if apart[span] <= _NEARBY] or others)),
            "swapped, most alike": (claim, max(others, key=lambda span: len(held[span] & wanted))),
            "contradicted": (row["contradiction"], true),
            "a sentence off": (claim, choose([span for span in held if abs(span.start - true.start) == 1])),
        }
        if row["video_id"] in earlier and claim.endswith("."):
            before, there = earlier[row["video_id"]]
            variants["two, both cited"] = f"{before} {claim}", {*there, *true}
            variants["two, one cited"] = f"{before} {claim}", there
        if claim.endswith("."):
            earlier[row["video_id"]] = claim, true
        for kind, (text, span) in variants.items():
            if text:
                cited, truth = (joined([Pointer(0, at, at + 1) for at in each]) for each in (span, true))
                yield Case(kind, row["video_id"] in held_out, text, cited, truth, contexts[row["video_id"]])


def fit(checker: ClaimChecker, cases: Sequence[Case], names: Sequence[str]) -> SupportWeights:
    """Logistic regression, with its bias then set by the share of true claims that it may flag."""
    rows = [
        (
            dict(
                zip(
                    SupportWeights._fields,
                    next(checker.features(case.claim, evidence_at(case.cited, [case.source]))),
                    strict=True,
                )
            ),
            case.kind,
        )
        for case in cases
        if case.kind in _FITTED_KINDS
    ]
    weights = dict(conditional_logit(names, (yes_or_no(features, kind == "true") for features, kind in rows)))
    scores = [sum(weights[name] * features[name] for name in names) for features, kind in rows if kind == "true"]
    weights["bias"] -= float(np.quantile(scores, _FALSE_ALARMS))
    return SupportWeights(*(round(weights.get(name, 0), 2) for name in SupportWeights._fields))


def report(title: str, checker: ClaimChecker, cases: Sequence[Case]) -> None:
    """A claim that passes is cited at the labelled sentences, or elsewhere, which may say it too."""
    print(f"\n{title}\n{'':20} claims flagged unchecked labelled elsewhere")
    for kind in dict.fromkeys(case.kind for case in cases):
        found = [(case, checker.check(case.claim, case.cited, [case.source])) for case in cases if case.kind == kind]
        verdicts = [verdict.supported for _, verdict in found]
        right = [_overlap(verdict.pointers, case.truth) for case, verdict in found if verdict.supported]
        counts = f"{len(found):6} {verdicts.count(False):7} {verdicts.count(None):9}"
        print(f"{kind:20} {counts} {right.count(True):8} {right.count(False):9}", flush=True)


def _overlap(some: Pointers, others: Pointers) -> bool:
    return any(one.first < other.stop and other.first < one.stop for one in some for other in others)


if __name__ == "__main__":
    main()
