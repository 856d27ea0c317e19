"""Tunes the weights in retrieval/moments.py on some recordings, and scores those that were left out.

    python -m benchmarks.moment_weights FOLDER... [--auto-captions]

First half of each set's recordings is left out, then the other half; then, if there are several, each whole set.
Each tuning starts from the same plain weights, not from the shipped ones, which have seen every recording.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from benchmarks.moment_sets import added
from vidcite.domain.evidence import ChunkModality
from vidcite.retrieval.matching import match
from vidcite.retrieval.moments import SpanWeights, best_spans
from vidcite.retrieval.query import parse_query

_START = SpanWeights(1, 0.5, 0.5, 1, 1, 1, 1, narrow=1, broad=2)
_STEPS = (1.5, 1.2)
_LEAST_GAIN = 0.3  # Points. Smaller gains are noise, and following them would fit the sets instead of the task.

Half = Callable[[SpanWeights], list[float]]
"""For each question of half of a set's recordings, the intersection over union under any weights."""


def halves(folder: Path, auto_captions: bool) -> tuple[Half, Half]:
    """Alternate recordings, by name. All the wordings of one question stay on one side."""
    with added(folder, auto_captions) as labelled:
        core, matches = labelled.core, defaultdict(list)
        for each in labelled.questions:
            track = core.analyses.load(labelled.sources[each.video_id].ref).tracks[ChunkModality.TRANSCRIPT]
            question = parse_query(each.question)
            cosines = track.vectors @ core.embedder.embed([question.subject], query=True)[0]
            matches[each.video_id].append((each, match(track, question, cosines)))
    if len(matches) < 2:
        raise SystemExit(f"{folder} needs questions on at least two recordings.")

    @cache
    def overlaps(side: int, weights: SpanWeights) -> list[float]:
        found = []
        for name in sorted(matches)[side::2]:
            for each, matched in matches[name]:
                first, stop = next(best_spans(matched, 1, weights))
                found.append(each.overlap((matched.track.starts[first], matched.track.ends[first:stop].max())))
        return found

    return partial(overlaps, 0), partial(overlaps, 1)


def score(parts: Sequence[Half], weights: SpanWeights) -> float:
    return 100 * fmean(overlap for half in parts for overlap in half(weights))


def tune(sets: Sequence[Sequence[Half]]) -> SpanWeights:
    """One weight at a time, in ever smaller steps, by the mean over the sets."""

    def quality(weights: SpanWeights) -> float:
        return fmean(score(parts, weights) for parts in sets)

    best = _START
    for step in _STEPS:
        for name in SpanWeights._fields:
            for factor in (step, 1 / step):
                tried = best._replace(**{name: round(getattr(best, name) * factor, 2)})
                if quality(tried) > quality(best) + _LEAST_GAIN:
                    best = tried
                    break
    return best


def report_by_recording(sets: Mapping[str, Sequence[Half]]) -> None:
    on_first, on_second = (tune([[parts[side]] for parts in sets.values()]) for side in (0, 1))
    print(f"tuned on the first halves:  {tuple(on_first)}\ntuned on the second halves: {tuple(on_second)}\n")
    print(f"{'mean IoU':12}{'shipped':>9}{'untuned':>9}{'first half left out':>21}{'second':>8}{'both':>6}")
    for name, parts in sets.items():
        first, second = parts[0](on_second), parts[1](on_first)
        print(f"{name:12}{score(parts, SpanWeights()):9.1f}{score(parts, _START):9.1f}", end="")
        print(f"{100 * fmean(first):21.1f}{100 * fmean(second):8.1f}{100 * fmean(first + second):6.1f}", flush=True)


def report_by_set(sets: Mapping[str, Sequence[Half]]) -> None:
    print(f"\n{'mean IoU':12}{'set left out':>14}  weights tuned on the others")
    for name, parts in sets.items():
        weights = tune([other for other in sets.values() if other is not parts])
        print(f"{name:12}{score(parts, weights):14.1f}  {tuple(weights)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--auto-captions", action="store_true", help="strip case, punctuation and speakers first")
    arguments = parser.parse_args()
    sets = {folder.name: halves(folder, arguments.auto_captions) for folder in arguments.folders}
    report_by_recording(sets)
    if len(sets) > 1:
        report_by_set(sets)


if __name__ == "__main__":
    main()
