"""Chapter starts against those that the recordings' makers chose: F1 within 15 s, with captions as given and as bare
as a machine's.

    python -m benchmarks.chapters FOLDER

FOLDER holds captions/<video_id>.vtt, and chapters.jsonl with a `video_id` and its `chapters` (`start_s`) on each line.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

import numpy as np

from benchmarks.machine_captions import as_machine_captions
from vidcite.adapters.encoders.embedder import OnnxEmbedder
from vidcite.bootstrap.settings import read_settings
from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.evidence import Evidence
from vidcite.index.analysis import analyse
from vidcite.ingest.captions import read_captions
from vidcite.ingest.sentences import make_sentences
from vidcite.outline.chapters import chapters

TOLERANCE_SECONDS = 15
RESAMPLES = 2000


def tally(found: Sequence[float], wanted: Sequence[float]) -> tuple[int, int]:
    """F1's numerator and denominator. Each wanted start is matched at most once."""
    unmatched = list(wanted)
    for start in found:
        nearest = min(unmatched, key=lambda each: abs(each - start), default=None)
        if nearest is not None and abs(nearest - start) <= TOLERANCE_SECONDS:
            unmatched.remove(nearest)
    return 2 * (len(wanted) - len(unmatched)), len(found) + len(wanted)


def report(name: str, tallies: Sequence[tuple[int, int]]) -> None:
    counts = np.array(tallies)
    resampled = counts[np.random.default_rng(0).integers(len(counts), size=(RESAMPLES, len(counts)))].sum(axis=1)
    low, high = np.percentile(100 * resampled[:, 0] / resampled[:, 1], [5, 95])
    print(f"{name:<18}F1 {100 * counts[:, 0].sum() / counts[:, 1].sum():.1f}  (90% interval {low:.0f} to {high:.0f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    embedder = OnnxEmbedder(read_settings().embedding_model)
    tallies: dict[str, list[tuple[int, int]]] = {"captions": [], "machine captions": [], "even spacing": []}
    for line in (folder / "chapters.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        wanted = [chapter["start_s"] for chapter in row["chapters"][1:]]
        given = read_captions((folder / "captions" / f"{row['video_id']}.vtt").read_bytes()).cues
        for name, cues in (("captions", given), ("machine captions", as_machine_captions(given))):
            evidence = Evidence(sentences=tuple(make_sentences(cues, None)))
            found = chapters(analyse(VersionRef("default", uuid4(), "1"), evidence, embedder), embedder, "")
            tallies[name].append(tally([chapter.start_time for chapter in found[1:]], wanted))
        even = np.linspace(0, found[-1].end_time, len(found) + 1)[1:-1]
        tallies["even spacing"].append(tally(even.tolist(), wanted))
    for name, counts in tallies.items():
        report(name, counts)


if __name__ == "__main__":
    main()
