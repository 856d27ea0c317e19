"""How well search finds labelled moments, beside fixed windows, and how well it declines.

    python -m benchmarks.moments FOLDER [--auto-captions]

FOLDER holds `captions/<video_id>.vtt` and `questions.jsonl`, whose lines look like
`{"video_id": "tides", "question": "What causes tides?", "spans": [[8.6, 23.0]]}`.
"""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean

from benchmarks.fixed_windows import FixedWindows
from benchmarks.moment_sets import LIBRARY, Interval, Labelled, MomentSet, added
from vidcite.answers.draft import Draft
from vidcite.domain.answers import Inquiry
from vidcite.domain.evidence import Sentence
from vidcite.domain.moments import Moment
from vidcite.domain.sources import Scope

_WINDOWS = (30, 60, 120)
_RIGHT = 0.3  # The intersection over union from which a result counts as right.
_NEAR_SECONDS = 10

Result = tuple[str, Interval]
"""A recording's name and a stretch of it."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--auto-captions", action="store_true", help="strip case, punctuation and speakers first")
    arguments = parser.parse_args()
    with added(arguments.folder, arguments.auto_captions) as labelled:
        print(f"{labelled.name}: {len(labelled.sources)} recordings, {len(labelled.questions)} questions\n")
        print(f"{'first result':18}{'mean IoU':>10}{'IoU >= 0.5':>12}{'start within 10 s':>19}{'in the library':>16}")
        report_baselines(labelled)
        report_search(labelled)


def report_baselines(labelled: MomentSet) -> None:
    core, questions = labelled.core, labelled.questions
    recordings = {name: core.analyses.load(source.ref).evidence.sentences for name, source in labelled.sources.items()}
    texts = [each.question for each in questions]
    methods = {"BM25": texts, "vectors": list(core.embedder.embed(texts, query=True))}
    for seconds in _WINDOWS:
        windows = FixedWindows(recordings, seconds, core.embedder)
        for method, queries in methods.items():
            own = [windows.best(query, each.video_id) for query, each in zip(queries, questions, strict=True)]
            _print_row(f"{seconds} s, {method}", questions, own, [windows.best(query, None) for query in queries])


def report_search(labelled: MomentSet) -> None:
    questions, names = labelled.questions, sorted(labelled.sources)

    def first(each: Labelled, name: str | None) -> Moment | None:
        within = [labelled.sources[name]] if name else None
        return next(iter(labelled.core.retriever.search(LIBRARY, each.question, within, 1)), None)

    def answers(each: Labelled, name: str) -> bool:
        inquiry = Inquiry(LIBRARY, each.question, Scope(), [labelled.sources[name]])
        return bool(labelled.core.quoter.answer(inquiry, Draft()).citations)

    own = [first(each, each.video_id) for each in questions]
    _print_row("vidcite", questions, list(map(_result, own)), [_result(first(each, None)) for each in questions])

    if len(names) > 1:
        other = dict(zip(names, names[len(names) // 2 :] + names, strict=False))
        answered = _percent(answers(each, each.video_id) for each in questions)
        declined = _percent(not answers(each, other[each.video_id]) for each in questions)
        print(f"\nanswers {answered:.1f}% of a recording's own questions, and declines {declined:.1f}% of another's")


def _result(moment: Moment | None) -> Result:
    if moment is None:
        return "", (0, 0)
    sentences = [piece for piece in moment.pieces if isinstance(piece, Sentence)]
    return moment.source.title, (sentences[0].start_time, max(each.end_time for each in sentences))


def _print_row(name: str, questions: Sequence[Labelled], own: Sequence[Result], anywhere: Sequence[Result]) -> None:
    found = list(zip(questions, (span for _, span in own), strict=True))
    overlaps = [each.overlap(span) for each, span in found]
    near = _percent(any(abs(span[0] - start) <= _NEAR_SECONDS for start, _ in each.spans) for each, span in found)
    right = _percent(
        title == each.video_id and each.overlap(span) >= _RIGHT
        for each, (title, span) in zip(questions, anywhere, strict=True)
    )
    half_right = _percent(each >= 0.5 for each in overlaps)
    print(f"{name:18}{_percent(overlaps):10.1f}{half_right:12.1f}{near:19.1f}{right:16.1f}")


def _percent(values: Iterable[float]) -> float:
    return 100 * mean(values)


if __name__ == "__main__":
    main()
