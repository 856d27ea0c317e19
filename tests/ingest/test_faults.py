"""Killed, out of room, or run twice at once: what was ready stays whole, and the next run finishes the work."""

import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.captions import BEES, BREAD, write_vtt
from tests.support.media import SAMPLE, SAMPLE_SCRIPT
from tests.support.server import serving, vidcite
from vidcite import Library

KILLED_AT = """
import os, pkgutil, signal, sys
from vidcite import Library
owner, _, method = sys.argv[1].rpartition(".")
owner, calls = pkgutil.resolve_name(owner), [None] * int(sys.argv[3])
real = getattr(owner, method)
setattr(owner, method, lambda *args: (calls.pop() or real(*args)) if calls else os.kill(os.getpid(), signal.SIGKILL))
Library().add(sys.argv[2])
"""


def add_until(step, path, passed=0):
    """Adds in a process that dies as it comes to `step`, after it has passed it so many times."""
    done = subprocess.run([sys.executable, "-c", KILLED_AT, step, path, str(passed)], capture_output=True, check=False)
    assert done.returncode == -9, done.stderr


def quotes(library):
    return " ".join(found.quote for found in library.search("bees or yeast"))


@pytest.mark.parametrize(
    "step",
    [
        "os.fsync",
        "vidcite.ingest.steps:Steps.probe",
        "vidcite.ingest.steps:Steps.transcribe",
        "vidcite.ingest.steps:Steps.assemble",
        "vidcite.ingest.steps:Steps.index",
        "vidcite.ingest.steps:Steps.publish",
    ],
)
def test_a_killed_replacement_leaves_the_old_version_until_the_next_run(tmp_path, home, step):
    library, path = Library(), write_vtt(tmp_path / "notes.vtt", *BEES)
    (old,) = library.add(path)
    add_until(step, write_vtt(path, *BEES, BREAD[0]))
    assert [(source.status, source.version) for source in library.sources()] == [("ready", old.version)]
    assert "bees" in quotes(library)
    assert "yeast" not in quotes(library)
    library.add(path)
    assert "yeast" in quotes(library)
    assert not list(home.rglob(".unfinished-*"))
    assert [each.version for each in library.trash()] == [old.version]


def test_a_kill_after_the_switch_shows_the_new_version_whole(tmp_path, home):
    library, path = Library(), write_vtt(tmp_path / "notes.vtt", *BEES)
    (old,) = library.add(path)
    assert "two thousand" in library.ask("How many eggs does a queen lay?").answer
    corrected = write_vtt(path, BEES[0], BEES[1].replace("two", "three"))
    add_until("vidcite.records.sources:SourceRecords.touch", corrected, passed=1)
    assert "three thousand" in library.ask("How many eggs does a queen lay?").answer
    library.add(path)
    assert ([each.version for each in library.trash()], library.check().problems) == ([old.version], [])


def test_a_killed_first_add_shows_nothing_and_retry_finishes_it(tmp_path):
    add_until("vidcite.ingest.steps:Steps.publish", write_vtt(tmp_path / "bees.vtt", *BEES))
    library = Library()
    assert (library.sources(), library.search("bees")) == ([], [])
    assert "Added bees" in vidcite("retry").stdout
    assert "bees" in quotes(library)


def test_running_out_of_room_is_one_line_and_loses_nothing(tmp_path):
    library = Library()
    library.add(write_vtt(tmp_path / "bees.vtt", *BEES))
    done = subprocess.run(
        [sys.executable, "-m", "vidcite", "add", SAMPLE, "--captions", SAMPLE_SCRIPT],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "free space" in done.stderr
    assert [source.title for source in library.sources()] == ["bees"]
    assert "bees" in quotes(library)


def test_two_adds_at_once_beside_a_server_make_each_source_once(tmp_path, home):
    for number in range(4):
        write_vtt(tmp_path / f"talks/{number}.vtt", f"This is talk number {number}.", *BEES)
    with serving(home) as client, ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: vidcite("add", tmp_path / "talks"), range(2)))
        assert [run.returncode for run in runs] == [0, 0], [run.stderr for run in runs]
        assert sum(run.stdout.count("Added") for run in runs) == len(Library().sources()) == 4
        assert len(client.post("search", json={"query": "bees", "limit": 10}).json()["citations"]) >= 4


def test_a_model_that_cannot_be_had_is_one_line_and_changes_nothing(home):
    done = vidcite("add", SAMPLE, VIDCITE_WHISPER_MODEL="nobody/no-such-model", VIDCITE_MAX_KEYFRAMES=1)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "VIDCITE_WHISPER_MODEL" in done.stderr
    assert Library().sources() == []
    assert not [path for path in (home / "blobs").rglob("*") if path.is_file()]
