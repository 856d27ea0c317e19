"""The cost of adding captions, against one embedding pass over their text.

    python -m benchmarks.caption_adding

The captions are synthetic: hours of random English words, with a new set of topic words every two minutes.
"""

import random
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from pydoc_data.topics import topics as english_prose
from tempfile import TemporaryDirectory

from vidcite.bootstrap import LocalCore
from vidcite.bootstrap.settings import read_settings
from vidcite.domain.evidence import Sentence
from vidcite.ingest.sources.requests import AddRequest
from vidcite.ingest.transcripts import write_transcript

LIBRARY = "default"
_REAL_HOURS = 10
_WORDS_PER_SECOND = 2.5
_TOPIC_SECONDS = 120


class Filler:
    """Words are drawn as often as Python's own manual uses them."""

    def __init__(self) -> None:
        counts = Counter(re.findall(r"\b[a-z]{2,12}\b", " ".join(english_prose.values())))
        self._words, self._odds = list(counts), list(accumulate(counts.values()))
        self._random = random.Random(0)
        self._topics: list[list[str]] = []

    def hour(self) -> list[Sentence]:
        sentences: list[Sentence] = []
        clock = topic_ends = 0.0
        while clock < 3600:
            if clock >= topic_ends:
                self._topics.append(self._random.sample(self._words, 12))
                topic_ends = clock + _TOPIC_SECONDS
            said = self._draw(self._topics[-1], self._random.randint(4, 20))
            sentences.append(Sentence(f"{said.capitalize()}.", clock, clock + len(said.split()) / _WORDS_PER_SECOND))
            clock = sentences[-1].end_time + 0.2
        return sentences

    def _draw(self, topic: list[str], common: int) -> str:
        said = self._random.choices(self._words, cum_weights=self._odds, k=common) + self._random.sample(topic, 3)
        return " ".join(self._random.sample(said, len(said)))


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def add_hours(core: LocalCore, library: str, hours: Sequence[list[Sentence]]) -> float:
    files = [core.home.parent / f"{library}-{number}.srt" for number in range(len(hours))]
    for file, sentences in zip(files, hours, strict=True):
        # Our own WebVTT would be spared the cutting into sentences.
        file.write_text(write_transcript(sentences, "srt"), encoding="utf-8")
    return seconds(list, core.local_importer.add(library, AddRequest(files)))


def report_adding(core: LocalCore, filler: Filler) -> None:
    add_hours(core, "warm-up", [filler.hour()[:20]])
    hours = [filler.hour() for _ in range(_REAL_HOURS)]
    words = " ".join(sentence.text for sentence in hours[0]).split()
    passages = [" ".join(words[at : at + 100]) for at in range(0, len(words), 100)]
    floor, one, all_ten = (
        seconds(core.embedder.embed, passages),
        add_hours(core, "one", hours[:1]),
        add_hours(core, LIBRARY, hours),
    )
    print(f"adding an hour: {one:.2f} s, {one / floor:.1f} times one embedding pass over it (target 3)")
    print(f"adding {_REAL_HOURS} hours: {all_ten / one:.1f} times one hour (target 12)")


def main() -> None:
    with TemporaryDirectory() as scratch:
        report_adding(LocalCore(read_settings(home=Path(scratch, "home"))), Filler())


if __name__ == "__main__":
    main()
