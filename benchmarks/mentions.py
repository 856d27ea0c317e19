"""The time to list a term's mentions in 100 hours, against release 0.1.0's search of the same library.

    git worktree add /tmp/release d4249fe
    python -m benchmarks.mentions /tmp/release

The release builds a library of random words with its own benchmark, and searches it in a process. Both give five signed
citations; mentions also count all the rest. The terms are drawn from the text, so most are said hundreds of times.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from vidcite.backends import open_backend
from vidcite.domain.mentions import MentionPage
from vidcite.domain.sources import Scope
from vidcite.text.terms import terms

_RESULTS = 5
_IN_THE_RELEASE = """
import json, sys, time
from pathlib import Path
from benchmarks.search_speed import LIBRARY, Filler, LocalCore, Scope, add_hours, grow, read_settings

core, filler = LocalCore(read_settings(home=Path(sys.argv[1]))), Filler()
add_hours(core, LIBRARY, [filler.hour() for _ in range(5)])
grow(core, list(core.sources.all(LIBRARY)), 100)
questions, times = [filler.question() for _ in range(150)], []
for question in questions:
    start = time.process_time()
    core.asker.search(LIBRARY, question, Scope(), 5, "/")
    times.append(time.process_time() - start)
print(json.dumps([questions[50:], times[50:]]))
"""


def timed(work: Callable[[], MentionPage]) -> tuple[float, int]:
    start = time.process_time()
    total = work().total
    return time.process_time() - start, total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("release", type=Path, help="A checkout of release 0.1.0.")
    release = parser.parse_args().release.resolve()
    with TemporaryDirectory() as scratch:
        home, variables = Path(scratch, "home"), os.environ | {"PYTHONPATH": str(release / "layers/core")}
        command = [sys.executable, "-c", _IN_THE_RELEASE, str(home)]
        questions, times = json.loads(subprocess.check_output(command, cwd=release, env=variables))
        search, chance = median(times), random.Random(0)
        print(f"release 0.1.0's search: median {1000 * search:.1f} ms of CPU (the target for mentions is 2 times)")
        find = partial(open_backend("default", home=home).mentions.find, scope=Scope(), limit=_RESULTS)
        said = [[word for word in question.rstrip("?").split() if terms(word)] for question in questions]
        kinds = {
            "the first, with nothing cached": ["zeppelin"],
            "a word that is said": [chance.choice(words) for words in said],
            "a phrase": [" ".join(words[:2]) for words in said],
            "a word that is never said": ["lighthouse"] * 20,
            "the word 'the'": ["the"] * 20,
        }
        for kind, wanted in kinds.items():
            seconds, totals = map(median, zip(*(timed(partial(find, term)) for term in wanted), strict=True))
            print(f"  {kind:32}{totals:8,.0f} mentions {1000 * seconds:7.1f} ms {seconds / search:6.1f} times")


if __name__ == "__main__":
    main()
