"""The time of a first extractive map against adding the recording's captions, up to three hours.

The speech is generated: every four minutes has its own nouns, so no sentence and few phrases are embedded twice.
"""

import os
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from vidcite import Library
from vidcite.domain.mindmap import MAX_BRANCHES, MAX_DEPTH

MINUTES = (45, 90, 180)
SENTENCE_SECONDS, TOPIC_SECONDS = 6, 240
NOUNS = (
    "tide moon ocean harbour orbit channel season marsh basin chart engine piston valve circuit battery magnet crystal "
    "protein enzyme neuron market tariff contract treaty empire harvest glacier canyon forest melody rhythm canvas "
    "pigment matrix vector theorem network packet compiler kernel lens prism comet planet fossil mineral vaccine"
)
FRAMES = (
    "The {} is what connects the {} to the {}, as we saw a moment ago.",
    "If you look at the {}, you can see that the {} depends on the {}.",
    "So a change in the {} means that the {} has to follow the {}.",
    "People often think of the {} as a kind of {}, but it is closer to a {}.",
)


def write_captions(path: Path, minutes: int) -> Path:
    chance, cues = random.Random(minutes), []
    for start in range(0, minutes * 60, SENTENCE_SECONDS):
        if start % TOPIC_SECONDS == 0:
            nouns = chance.sample(NOUNS.split(), 10)
        text = chance.choice(FRAMES).format(*(" ".join(chance.sample(nouns, chance.randint(1, 2))) for _ in range(3)))
        first, last = (time.strftime("%H:%M:%S.000", time.gmtime(at)) for at in (start, start + SENTENCE_SECONDS - 1))
        cues.append(f"{first} --> {last}\n{text}\n")
    path.write_text("WEBVTT\n\n" + "\n".join(cues), encoding="utf-8")
    return path


def seconds_for(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main() -> None:
    os.environ["VIDCITE_ANSWERER"] = "extractive"
    with tempfile.TemporaryDirectory() as folder:
        library = Library(home=Path(folder, "home"))
        library.mindmap(library.add(write_captions(Path(folder, "warm-up.vtt"), 5))[0])
        print("minutes   add s   map s   map/add   map s per hour   deepest map/add   stored map s")
        for minutes in MINUTES:
            name = f"talk-{minutes}"
            add = seconds_for(partial(library.add, write_captions(Path(folder, f"{name}.vtt"), minutes)))
            first, stored = (seconds_for(partial(library.mindmap, name)) for _ in range(2))
            deepest = seconds_for(partial(library.mindmap, name, depth=MAX_DEPTH, max_branches=MAX_BRANCHES))
            print(
                f"{minutes:7}{add:8.2f}{first:8.2f}{first / add:10.2f}{first / minutes * 60:17.2f}"
                f"{deepest / add:18.2f}{stored:15.2f}"
            )
    print("Targets: map/add under 1 at 180 minutes, and seconds per hour that do not grow.")


if __name__ == "__main__":
    main()
