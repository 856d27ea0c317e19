"""What citations cost an answer: the time to build and sign them, and whether they delay its first token.

    python -m benchmarks.citations

Each question is asked of the sample video twice, in turn: as usual, and with no links made. The last row makes
links stall, which shows whether the first token waits for them at all.
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import TypeVar, cast

from vidcite import Library
from vidcite.answers.asker import Asker
from vidcite.answers.citing import cite_moment
from vidcite.bootstrap import Core, open_core
from vidcite.domain.answers import Inquiry, TextEvent
from vidcite.domain.citations import Citation
from vidcite.domain.limits import MAX_RESULTS
from vidcite.domain.sources import Scope
from vidcite.playback.links import Linker
from vidcite.tools.base import Archive

C = TypeVar("C", bound=Citation)

SAMPLES = Path(__file__).parent.parent / "samples"
QUESTIONS = (
    "What causes the tides?",
    "When do spring tides happen?",
    "Where are the highest tides in the world?",
    "How long is a lunar day?",
)
URL = "http://127.0.0.1:8000/"
ROUNDS = 25
STALL_SECONDS = 1.0
TARGET_MS = 500


def add_sample(home: str) -> None:
    Library(home=home).add(SAMPLES / "tides.mp4", captions=SAMPLES / "tides-script.vtt")


@dataclass(frozen=True)
class NoLinks(Linker):
    stall: float = 0

    def attach(self, library: str, citations: Sequence[C], base_url: str) -> list[C]:
        time.sleep(self.stall)
        return list(citations)


def without_links(core: Core, stall: float = 0) -> Asker:
    return replace(core.asker, linker=NoLinks(core.sources, core.blobs, core.signer, 1, stall=stall))


def stream_times(asker: Asker, question: str) -> tuple[float, float]:
    """Milliseconds to the first token, and to the end."""
    start, archive = time.perf_counter(), cast(Archive, None)  # Only a language model reads it.
    stream = asker.stream(Inquiry("default", question, Scope(), None), archive, URL)
    events = [(time.perf_counter() - start, event) for event in stream]
    return next(at for at, event in events if isinstance(event, TextEvent)) * 1000, events[-1][0] * 1000


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        add_sample(home)
        core = open_core(home=home, cache_seconds=0, answerer="extractive")
        askers = {"no links": without_links(core), "signed links": core.asker}
        stream_times(core.asker, QUESTIONS[0])  # Loads the model.
        times: dict[str, list[tuple[float, float]]] = {name: [] for name in askers}
        for question in QUESTIONS * ROUNDS:
            for name, asker in askers.items():
                times[name].append(stream_times(asker, question))
        stalling = without_links(core, STALL_SECONDS)
        times[f"links stall {STALL_SECONDS:.0f} s"] = [stream_times(stalling, question) for question in QUESTIONS * 2]

        print(f"{'median':<18}{'first token':>14}{'ratio':>8}{'whole answer':>15}")
        bare = median(first for first, _ in times["no links"])
        for name, pairs in times.items():
            first, whole = map(median, zip(*pairs, strict=True))
            print(f"{name:<18}{first:>11.1f} ms{first / bare:>8.2f}{whole:>12.1f} ms")

        moments = (core.retriever.search("default", QUESTIONS[0], None, MAX_RESULTS) * MAX_RESULTS)[:MAX_RESULTS]
        print(f"\nBuilding and signing (target: under {TARGET_MS} ms)")
        for count in (1, 5, 20, MAX_RESULTS):

            def build_and_sign(count: int = count) -> None:
                core.linker.attach("default", [cite_moment(moment) for moment in moments[:count]], URL)

            runs = [milliseconds(build_and_sign) for _ in range(ROUNDS)]
            print(f"{count:>3} citations: median {median(runs):.1f} ms, slowest {max(runs):.1f} ms")


if __name__ == "__main__":
    main()
