import subprocess
import sys

from tests.support.captions import BEES, write_vtt

PROGRAM = """
import multiprocessing, sys
from vidcite import Library

library = Library()
library.add(sys.argv[1])

def linked(question):
    return bool(library.ask(question).citations[0].source_urls)

assert linked("How do honey bees dance?")
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply(linked, ["How do the honey bees dance?"])
assert linked("How does a honey bee dance?")
"""


def test_a_library_works_on_both_sides_of_a_fork(tmp_path):
    bees = write_vtt(tmp_path / "bees.vtt", *BEES)
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, bees], capture_output=True, text=True, timeout=200, check=False
    )
    assert done.returncode == 0, done.stderr
