"""A labelled set of moments: `captions/<video_id>.vtt` and `questions.jsonl` (`video_id`, `question`, `spans`)."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.machine_captions import as_machine_captions
from vidcite import Library
from vidcite.bootstrap import LocalCore
from vidcite.bootstrap.settings import read_settings
from vidcite.domain.evidence import Sentence
from vidcite.domain.sources import SourceRecord
from vidcite.ingest.captions import read_captions
from vidcite.ingest.transcripts import write_transcript

LIBRARY = "default"
Interval = tuple[float, float]


@dataclass(frozen=True)
class Labelled:
    video_id: str
    question: str
    spans: tuple[Interval, ...]

    def overlap(self, found: Interval) -> float:
        """Intersection over union with the labelled span that fits best."""
        start, end = found
        return max(
            max(0, min(end, last) - max(start, first)) / (max(end, last) - min(start, first))
            for first, last in self.spans
        )


@dataclass(frozen=True)
class MomentSet:
    name: str
    core: LocalCore
    sources: dict[str, SourceRecord]
    questions: list[Labelled]


@contextmanager
def added(folder: Path, auto_captions: bool) -> Iterator[MomentSet]:
    """The set's recordings, added to a new library as any others would be."""
    with TemporaryDirectory() as scratch:
        files = sorted((folder / "captions").glob("*.vtt"))
        if auto_captions:
            files = [as_auto_captions(file, Path(scratch)) for file in files]
        home = Path(scratch, "home")
        Library(LIBRARY, home=home).add(*files)
        core = LocalCore(read_settings(home=home))
        sources = {source.title: source for source in core.sources.all(LIBRARY)}
        yield MomentSet(folder.name, core, sources, read_questions(folder))


def read_questions(folder: Path) -> list[Labelled]:
    rows = map(json.loads, filter(None, (folder / "questions.jsonl").read_text(encoding="utf-8").split("\n")))
    return [Labelled(row["video_id"], row["question"], tuple(map(tuple, row["spans"]))) for row in rows]


def as_auto_captions(file: Path, folder: Path) -> Path:
    machine = as_machine_captions(read_captions(file.read_bytes()).cues)
    cues = [Sentence(cue.text, cue.start_time, cue.end_time) for cue in machine]
    # Not WebVTT: ours notes that its cues are whole sentences, and they would not be cut again.
    stripped = folder / f"{file.stem}.srt"
    stripped.write_text(write_transcript(cues, "srt"), encoding="utf-8")
    return stripped
