"""How well unpunctuated speech is cut into sentences, and the fitting of the weights that cut it.

    python -m benchmarks.sentences FOLDER... [--fit FOLDER]

Each folder holds punctuated English captions, which are stripped to what machine captions give and then cut.
`--fit` first rewrites the product's weights, so give it only data whose licence allows that.
"""

import argparse
import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vidcite.domain.evidence import Cue, Sentence
from vidcite.ingest.captions import read_captions
from vidcite.ingest.sentences import make_sentences, wording

Recording = list[Sentence]

WORDS_PER_CUE = 7
TOLERANCE = 1.0  # Seconds between a true and a found sentence start that count as the same.
MIN_RECORDINGS = 5  # A feature in fewer recordings is about their subject, not about English.
MIN_WORDS = 5  # Meetings are full of "Yeah" and "Okay", and machine captions leave out fillers.
FILLERS = {"um", "uh", "mm", "hmm", "huh", "eh", "ah"}
PENALTY = 2.0
MIN_WEIGHT = 0.15


def bare(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower())


def stripped(recording: Recording) -> list[Cue]:
    """Lower case, no punctuation, no speakers and no word times."""
    said = sorted((w.start_time, w.end_time, text) for s in recording for w in s.words for text in bare(w.text))
    groups = (said[at : at + WORDS_PER_CUE] for at in range(0, len(said), WORDS_PER_CUE))
    return [Cue(" ".join(text for *_, text in group), group[0][0], group[-1][1]) for group in groups]


def fit(recordings: Sequence[Recording]) -> dict[str, float]:
    gaps: list[tuple[str, ...]] = []
    starts: list[bool] = []
    seen: Counter[str] = Counter()
    for recording in recordings:
        by_speaker = sorted(recording, key=lambda sentence: sentence.speaker or "")
        said = ([word for word in bare(sentence.text) if word not in FILLERS] for sentence in by_speaker)
        sentences = [words for words in said if len(words) >= MIN_WORDS]
        found = list(wording.features([word for words in sentences for word in words]))
        seen.update({name for names in found for name in names})
        gaps += found
        starts += [at == 0 for words in sentences for at in range(len(words))]
    names = sorted(name for name, count in seen.items() if count >= MIN_RECORDINGS)
    places = {name: place for place, name in enumerate(names, 1)}  # Place 0 stands for every rarer feature.
    columns = np.array([[places.get(name, 0) for name in gap] for gap in gaps]).T
    truth = np.array(starts)

    weights = np.zeros(len(names) + 1)
    weights[places["|"]] = np.log(truth.mean())
    for _ in range(30):
        for column in columns:  # A Newton step for one kind of feature, of which each gap has just one.
            chance = 1 / (1 + np.exp(-weights[columns].sum(axis=0)))
            slope = np.bincount(column, truth - chance, len(weights))
            curve = np.bincount(column, chance * (1 - chance), len(weights))
            weights += np.where(curve > 0, np.clip((slope - PENALTY * weights) / (curve + PENALTY), -1, 1), 0)
            weights[0] = 0
    return {
        name: round(float(weights[place]), 1) for name, place in places.items() if abs(weights[place]) >= MIN_WEIGHT
    }


def f1(recordings: Sequence[Recording], found: Sequence[Sequence[float]]) -> float:
    matched = total = 0
    for recording, starts in zip(recordings, found, strict=True):
        wanted = [sentence.start_time for sentence in recording]
        total += len(wanted) + len(starts)
        for start in starts:
            at = bisect_left(wanted, start - TOLERANCE)
            if at < len(wanted) and wanted[at] <= start + TOLERANCE:
                del wanted[at]
                matched += 1
    return 200 * matched / total


def read(folder: Path) -> list[Recording]:
    return [make_sentences(read_captions(path.read_bytes()).cues, None) for path in sorted(folder.rglob("*.vtt"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--fit", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.fit:
        wording.WEIGHTS.write_text(json.dumps(fit(read(arguments.fit))) + "\n", encoding="utf-8")
        wording.fitted_weights.cache_clear()
    for folder in arguments.folders:
        recordings = read(folder)
        machine = [stripped(recording) for recording in recordings]
        ours = f1(recordings, [[sentence.start_time for sentence in make_sentences(cues, None)] for cues in machine])
        even = f1(recordings, [[cue.start_time for cue in cues[::2]] for cues in machine])
        print(f"{folder.name}: F1 of sentence starts {ours:.1f}; cutting after every second cue {even:.1f}")


if __name__ == "__main__":
    main()
