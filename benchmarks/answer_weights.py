"""Fits the weights that combine the models' scores, and tests them on libraries that they were not fitted on.

    python -m benchmarks.answer_weights DATA [--home FOLDER] [--write]

It runs the product's own stages, about half an hour on two cores. `--write` replaces retrieval/weights.json.
"""

import argparse
import json
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypeVar

import numpy as np

from benchmarks.answer_sets import FITTED, NEVER_FITTED, Labelled, Stretch, add_libraries
from vidcite.bootstrap import open_core
from vidcite.domain.answers import band
from vidcite.domain.moments import LONGEST_QUICK_SPAN
from vidcite.index.boundaries import Floats
from vidcite.ports import Reader, Reading, Reranker
from vidcite.retrieval.candidates import Ranking, ScoredTrack
from vidcite.retrieval.corpus import LoadedSource
from vidcite.retrieval.extraction import CONFIDENT_ENOUGH, Extraction, Extractor
from vidcite.retrieval.linear import WEIGHTS_FILE, Features, StageWeights, softmax
from vidcite.retrieval.query import Query, parse_query
from vidcite.retrieval.rerank import ON_TOPIC, passages, rerank
from vidcite.retrieval.retriever import FEWER_CANDIDATES, PASSAGE_WORDS, SOURCES, Retriever
from vidcite.retrieval.spelling import respelled
from vidcite.text.terms import terms

T = TypeVar("T")
Choice = tuple[Features, Floats]
"""The features of some options, and which of them are right."""

_PENALTY = 3.0  # L2, on standardised features.
_NARROWED = 0.2  # The share of questions that are also asked of one source, as small libraries are.
_OFF_THE_SUBJECT = 0.15  # The share that are also asked of another library.
_AS_KEYWORDS = 0.15  # The share that are also asked without their stop words.
_NEGATIVES = 400  # Candidates of each question that the first stage is fitted against.


@dataclass(frozen=True)
class Case:
    labelled: Labelled
    query: Query
    sources: Sequence[LoadedSource]
    variant: bool = False
    """It is made from another case, for fitting only."""

    def heard(self, spans: Iterable[tuple[ScoredTrack, int, int]]) -> float:
        left, played = LONGEST_QUICK_SPAN, []
        for scored, first, stop in spans:
            start = float(scored.track.starts[first])
            end = min(float(scored.track.ends[first:stop].max()), start + left)
            played.append(Stretch(scored.loaded.source.title, start, end))
            left -= end - start
        return self.labelled.share_heard(played)

    def holders(self, ranking: Ranking) -> Floats:
        return np.array([self.heard([(each.scored, each.first, each.stop)]) >= 1 for each in ranking.candidates], float)

    def answering(self, extraction: Extraction) -> Floats:
        """The sentences that hold the answer, or lie half within it."""
        right = []
        for each in extraction.read.sentences:
            seconds = each.scored.track.ends[each.position] - each.scored.track.starts[each.position]
            right.append(self.heard([(each.scored, each.position, each.position + 1)]) > min(0.9, seconds / 10))
        return np.array(right, float)

    def is_right(self, extraction: Extraction) -> bool:
        return self.heard((quote.scored, quote.first, quote.stop) for quote in extraction.quotes) >= 1


class _Remembering(Generic[T]):
    """Each fit asks the models almost the same things as the last."""

    def __init__(self, run: Callable[[str, Sequence[str]], Sequence[T]]) -> None:
        self._run = run
        self._known: dict[tuple[str, str], T] = {}

    def __call__(self, question: str, texts: Sequence[str]) -> list[T]:
        new = [text for text in texts if (question, text) not in self._known]
        self._known.update(zip(((question, text) for text in new), self._run(question, new), strict=True))
        return [self._known[question, text] for text in texts]


class _Models:
    def __init__(self, reranker: Reranker, reader: Reader) -> None:
        self.score, self.knows = _Remembering(reranker.score), reranker.knows
        self.read: Callable[..., list[Reading]] = _Remembering(reader.read)


@dataclass(frozen=True)
class Stages:
    """The product's stages, with other weights."""

    retriever: Retriever
    models: _Models
    weights: StageWeights

    @classmethod
    def remembering(cls, retriever: Retriever, reader: Reader) -> "Stages":
        return cls(retriever, _Models(retriever.reranker, reader), retriever.weights)

    def candidates(self, case: Case, count: int) -> Ranking | None:
        return replace(self.retriever, weights=self.weights).candidates(case.query, case.sources, count)

    def extract(self, case: Case, ranking: Ranking) -> Extraction | None:
        return Extractor(self.models, self.models.knows, self.weights).extract(case.query, ranking)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path, help="keep the libraries here between runs")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        home = arguments.home or Path(scratch)
        core = open_core(home=home)
        names = [*FITTED, *NEVER_FITTED]
        labelled = [each for auto in (False, True) for each in add_libraries(arguments.data, home, names, auto)]
        cases = list(make_cases(core.retriever, labelled))
        stages = Stages.remembering(core.retriever, core.reader)

        fitted = fit(stages, [case for case in cases if case.labelled.library in FITTED])
        if arguments.write:
            models = {setting: getattr(core.settings, setting) for setting in fitted.weights.models}
            WEIGHTS_FILE.write_text(json.dumps(fitted.weights._replace(models=models)._asdict(), indent=2) + "\n")
        report("Fitted on", [(case, fitted) for case in cases if case.labelled.library in FITTED])
        report("Other kinds", [(case, fitted) for case in cases if case.labelled.library in NEVER_FITTED])
        without = {n: fit(fitted, [c for c in cases if c.labelled.library in set(FITTED) - {n}]) for n in FITTED}
        report(
            "Each left out",
            [(case, without[case.labelled.library]) for case in cases if case.labelled.library in FITTED],
        )


def make_cases(retriever: Retriever, labelled: Sequence[Labelled]) -> Iterator[Case]:
    """Some questions are asked again of their own source alone, of one that doesn't answer, or elsewhere."""
    corpus, knows = retriever.corpus, retriever.reranker.knows
    for each in labelled:
        chance = random.Random(each.question)
        question = parse_query(each.question)
        sources = corpus.best_sources(each.library_name, question, None, SOURCES)
        yield Case(each, respelled(question, sources, knows), sources)
        if (
            each.library in FITTED
            and not each.auto_captions
            and chance.random() < _NARROWED * (1 + (question.form != "fact"))
        ):
            everything = corpus.load_all(corpus.ready(each.library_name, None))
            everything.sort(key=lambda loaded: loaded.source.title)
            holding = {stretch.video_id for stretch in each.evidence}
            own = next((loaded for loaded in everything if loaded.source.title in holding), sources[0])
            other = chance.choice([loaded for loaded in everything if loaded.source.title not in holding])
            yield Case(each, respelled(question, [own], knows), [own], variant=True)
            if holding:
                yield Case(replace(each, evidence=()), question, [other], variant=True)
        if each.library in FITTED and not each.auto_captions and chance.random() < _AS_KEYWORDS:
            bare = parse_query(" ".join(word for word in each.question.rstrip("?").split() if terms(word)))
            yield Case(each, respelled(bare, sources, knows), sources, variant=True)
        if each.library in FITTED and not each.auto_captions and chance.random() < _OFF_THE_SUBJECT:
            elsewhere = FITTED[FITTED.index(each.library) - 1]
            yield Case(
                replace(each, evidence=()), question, corpus.best_sources(elsewhere, question, None, SOURCES), True
            )


def fit(stages: Stages, cases: Sequence[Case]) -> Stages:
    """Stage by stage, since each works on what the one before it chose."""

    def refitted(stage: str, choices: Iterable[Choice]) -> Stages:
        names = list(getattr(stages.weights, stage))
        weights: dict[str, Any] = stages.weights._asdict() | {stage: conditional_logit(names, choices)}
        return replace(stages, weights=StageWeights(**weights))

    answerable = [case for case in cases if case.labelled.evidence]
    wide = ((case, stages.candidates(case, _NEGATIVES)) for case in answerable)
    stages = refitted("candidates", ((ranking.features, case.holders(ranking)) for case, ranking in wide if ranking))

    stages = refitted("rerank", ((each.features, case.holders(each)) for case, each in _ranked(stages, answerable)))
    ranked = list(_ranked(stages, cases))
    best = ((ranking.best(1).features, bool(case.labelled.evidence)) for case, ranking in ranked)
    stages = refitted("relevance", (yes_or_no(*each) for each in best))

    found = ((case, stages.extract(case, ranking)) for case, ranking in ranked if case.labelled.evidence)
    stages = refitted("sentences", ((each.read.features, case.answering(each)) for case, each in found if each))
    # A question's best candidate alone stands for a library so small that the subject comes up once.
    ranked += [(case, ranking.best(1)) for case, ranking in ranked[::2]]
    found = ((case, stages.extract(case, ranking)) for case, ranking in ranked)
    return refitted("confidence", (yes_or_no(each.features, case.is_right(each)) for case, each in found if each))


def _ranked(stages: Stages, cases: Iterable[Case]) -> Iterator[tuple[Case, Ranking]]:
    for case in cases:
        if candidates := stages.candidates(case, FEWER_CANDIDATES):
            yield case, rerank(case.query, candidates, stages.models, stages.weights)


def yes_or_no(features: Features, yes: bool) -> Choice:
    """Logistic regression is a choice between the features and a row of zeros."""
    return {name: np.append(value, 0) for name, value in features.items()}, np.array([yes, not yes], float)


def conditional_logit(names: Sequence[str], choices: Iterable[Choice]) -> Mapping[str, float]:
    """Maximises the chance that a softmax gives to the right options together, by damped Newton steps."""
    tables = [
        (np.stack([np.asarray(f[n], float) for n in names], axis=1), right) for f, right in choices if right.any()
    ]
    penalty = (
        _PENALTY * np.concatenate([table for table, _ in tables]).var(axis=0) * [n != "bias" for n in names] + 1e-6
    )
    weights = np.zeros(len(names))
    for _ in range(40):
        gradient, curvature = -penalty * weights, np.diag(penalty)
        for table, right in tables:
            chances = softmax(table @ weights)
            centred = table - chances @ table
            gradient += (chances * right) @ centred / (chances @ right + 1e-300)
            curvature += centred.T @ (centred * chances[:, None])
        step = np.linalg.solve(curvature, gradient)
        weights += step / max(1, np.sqrt(step @ gradient / len(tables)))
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def report(title: str, tests: Sequence[tuple[Case, Stages]]) -> None:
    print(f"\n{title:34}questions handled  right declined     high  given  words")
    for auto in (False, True):
        for published in (True, False):
            chosen = [
                (case, stages)
                for case, stages in tests
                if not case.variant and (case.labelled.auto_captions, case.labelled.published) == (auto, published)
            ]
            if chosen:
                _print_row(("published" if published else "our own") + ", machine captions" * auto, chosen)


def _print_row(name: str, tests: Sequence[tuple[Case, Stages]]) -> None:
    right, declined, sure, given, words = [], [], [], [], []
    for case, stages in tests:
        ranking = next((each for _, each in _ranked(stages, [case])), None)
        if ranking and ranking.features["relevance"].max() < ON_TOPIC:
            ranking = None
        extraction = stages.extract(case, ranking) if ranking else None
        answer = extraction if extraction and extraction.confidence >= CONFIDENT_ENOUGH else None
        if answer:
            words.append(sum(quote.words for quote in answer.quotes))
            sure += [case.is_right(answer)] * (band(answer.confidence) == "high")
        if not case.labelled.evidence:
            declined.append(answer is None)
            continue
        right.append(answer is not None and case.is_right(answer))
        moments = passages(ranking, PASSAGE_WORDS) if ranking else ()
        sent = [Stretch(m.source.title, m.pieces[0].start_time, m.pieces[-1].end_time) for m in moments]  # type: ignore[union-attr]
        given.append(case.labelled.share_heard(sent) >= 1)
    counts = " ".join(f"{sum(each)}/{len(each)}".rjust(8) for each in (right, declined, sure))
    handled = 100 * np.mean(right + declined)
    print(f"{name:34}{len(tests):9}{handled:7.1f}{counts}{100 * np.mean(given):7.1f}{np.mean(words):7.0f}", flush=True)


if __name__ == "__main__":
    main()
