"""Tunes the weights in search/spans.py on all sets but one, and scores the set that was left out.

    python -m benchmarks.moment_weights FOLDER FOLDER...

Each search starts from the same plain weights, not from the shipped ones, which have seen every set.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from statistics import mean

from benchmarks.moment_sets import added
from vidcite.domain.evidence import ChunkModality
from vidcite.search.matching import match
from vidcite.search.questions import read_question
from vidcite.search.spans import Weights, best_spans

_START = Weights(1, 0.5, 0.5, 1, 1, 1, 1, narrow=1, broad=2)
_STEPS = (1.5, 1.2)
_LEAST_GAIN = 0.003  # Smaller gains are noise, and following them would fit the sets instead of the task.

Scorer = Callable[[Weights], float]


def scorer(folder: Path) -> Scorer:
    """Gives the set's mean intersection over union under any weights."""
    with added(folder, auto_captions=False) as labelled:
        core, matches = labelled.core, []
        for each in labelled.questions:
            track = core.analyses.load(labelled.sources[each.video_id].ref).tracks[ChunkModality.TRANSCRIPT]
            question = read_question(each.question)
            cosines = track.vectors @ core.embedder.embed([question.subject], query=True)[0]
            matches.append((each, match(track, question, cosines)))

    @cache
    def score(weights: Weights) -> float:
        overlaps = []
        for each, matched in matches:
            first, stop = next(best_spans(matched, 1, weights))
            overlaps.append(each.overlap((matched.track.starts[first], matched.track.ends[first:stop].max())))
        return float(mean(overlaps))

    return score


def tune(scorers: Sequence[Scorer]) -> Weights:
    """One weight at a time, in ever smaller steps, by the mean over the sets."""

    def quality(weights: Weights) -> float:
        return mean(score(weights) for score in scorers)

    best = _START
    for step in _STEPS:
        for name in Weights._fields:
            for factor in (step, 1 / step):
                tried = best._replace(**{name: round(getattr(best, name) * factor, 2)})
                if quality(tried) > quality(best) + _LEAST_GAIN:
                    best = tried
                    break
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    scorers = {folder.name: scorer(folder) for folder in parser.parse_args().folders}
    if len(scorers) < 2:
        parser.error("give at least two sets")
    print(f"{'mean IoU':12}{'shipped':>9}{'untuned':>9}{'left out':>10}  weights tuned on the others")
    for name, score in scorers.items():
        weights = tune([other for other in scorers.values() if other is not score])
        shipped, untuned, left_out = (100 * score(each) for each in (Weights(), _START, weights))
        print(f"{name:12}{shipped:9.1f}{untuned:9.1f}{left_out:10.1f}  {tuple(weights)}", flush=True)


if __name__ == "__main__":
    main()
