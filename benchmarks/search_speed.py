"""The cost of adding captions, and of search at 100 and 1,000 hours, as ratios to what no search could avoid.

    python -m benchmarks.search_speed [HOURS...]

The filler is synthetic: hour-long recordings of random English words, with a new set of topic words every two minutes.
Ten of them are really added. Embedding a thousand would take half an hour, so the rest are copies of those under ids
of their own. Copies tie in the index, which flatters the cache, so search is also timed with nothing cached.
"""

import argparse
import os
import random
import re
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from pydoc_data.topics import topics as english_prose
from tempfile import TemporaryDirectory
from uuid import uuid4

import httpx2
import numpy as np
import psutil

from vidcite.bootstrap import LocalCore
from vidcite.bootstrap.settings import read_settings
from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.evidence import ChunkModality, Sentence
from vidcite.domain.sources import Scope, SourceRecord
from vidcite.index.analysis import Analyses, Analysis
from vidcite.ingest.sources.requests import AddRequest
from vidcite.ingest.transcripts import write_transcript
from vidcite.retrieval.shortlist import Shortlist
from vidcite.text.terms import terms

LIBRARY = "default"
_REAL_HOURS = 10
_WORDS_PER_SECOND = 2.5
_TOPIC_SECONDS = 120
_QUESTIONS = 250
_WARM_UP = 100  # Of those, asked before the timing starts.
_RESULTS = 5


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

    def question(self) -> str:
        return f"What is {self._draw(self._random.choice(self._topics), 4)}?"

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
    return seconds(list, core.adding.add(library, AddRequest(files)))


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
    print(f"adding {_REAL_HOURS} hours: {all_ten / one:.1f} times one hour (target 12)\n")


def grow(core: LocalCore, originals: Sequence[SourceRecord], hours: int) -> None:
    missing = hours - sum(1 for _ in core.sources.all(LIBRARY))
    for number, original in enumerate(originals):
        analysis = core.analyses.load(original.ref)
        said = [terms(chunk.text) for chunk in analysis.chunks()]
        vectors = analysis.tracks[ChunkModality.TRANSCRIPT].chunk_vectors()
        for _ in range(number, missing, len(originals)):
            copy = original.model_copy(update={"id": uuid4()})
            core.blobs.copy(original.ref.analysis_key, copy.ref.analysis_key)
            core.index.add(copy.ref, [uuid4() for _ in said], said, vectors)
            core.sources.change(LIBRARY, copy.id, lambda _, copy=copy: copy)  # type: ignore[misc]


def report_search(core: LocalCore, originals: Sequence[SourceRecord], hours: int, questions: Sequence[str]) -> None:
    tracks = [core.analyses.load(source.ref).tracks[ChunkModality.TRANSCRIPT] for source in originals]
    matrix = np.tile(np.concatenate([track.chunk_vectors() for track in tracks]), (hours // len(originals), 1))

    class Uncached(Analyses):
        def load(self, ref: VersionRef) -> Analysis:
            return Analyses(core.blobs, core.embedder).load(ref)

    uncached = Shortlist(Uncached(core.blobs, core.embedder), core.sources, core.index, core.embedder)
    cold = replace(core.retriever, shortlist=uncached)
    ways: dict[str, Callable[[str], object]] = {
        "floor": lambda question: (matrix @ core.embedder.embed([question], query=True)[0]).argmax(),
        "search": lambda question: core.retriever.search(LIBRARY, question, None, _RESULTS),
        "with signed citations": lambda question: core.asker.search(LIBRARY, question, Scope(), _RESULTS, "/"),
        "with nothing cached": lambda question: cold.search(LIBRARY, question, None, _RESULTS),
        "within one recording": lambda question: core.retriever.search(LIBRARY, question, originals[:1], _RESULTS),
    }
    questions, warm_up = questions[_WARM_UP:], questions[:_WARM_UP]
    for question in warm_up:
        ways["search"](question)
    # In turns, so that whatever else the computer does falls on all alike.
    times = np.array([[seconds(way, question) for way in ways.values()] for question in questions])
    p95 = np.percentile(times, 95, axis=0)
    print(f"{hours} hours, {len(matrix)} chunks; the floor is one embedding and one exact scan (target 4 times)")
    for name, middle, high in zip(ways, np.median(times, axis=0), p95, strict=True):
        print(f"  {name:26}median {1000 * middle:5.1f} ms, p95 {1000 * high:5.1f} ms, {high / p95[0]:.1f} times")


def report_memory(core: LocalCore, questions: Sequence[str]) -> None:
    """Of a real server, after it has searched the library and more recordings than its cache holds."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [str(Path(sys.executable).with_name("vidcite")), "serve", "--port", str(port)]
    quiet, variables = subprocess.DEVNULL, os.environ | {"VIDCITE_HOME": str(core.home)}
    scopes = [[str(source.id)] for source in core.sources.all(LIBRARY)][:300] + [None] * 20
    with subprocess.Popen(command, env=variables, stdout=quiet, stderr=quiet) as server:
        try:
            with httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
                while server.poll() is None:
                    with suppress(httpx2.ConnectError):
                        client.get("/healthz")
                        break
                    time.sleep(0.2)
                for scope in scopes:
                    body = {"query": random.choice(questions), "source_ids": scope}
                    client.post(f"/v1/libraries/{LIBRARY}/search", json=body).raise_for_status()
            print(f"  the server holds {psutil.Process(server.pid).memory_info().rss / 2**20:.0f} MB (target 1024)")
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("hours", type=int, nargs="*", default=[100, 1000])
    sizes = sorted(parser.parse_args().hours)
    with TemporaryDirectory() as scratch:
        core, filler = LocalCore(read_settings(home=Path(scratch, "home"))), Filler()
        report_adding(core, filler)
        originals, questions = list(core.sources.all(LIBRARY)), [filler.question() for _ in range(_QUESTIONS)]
        for hours in sizes:
            grow(core, originals, hours)
            report_search(core, originals, hours, questions)
        report_memory(core, questions)


if __name__ == "__main__":
    main()
