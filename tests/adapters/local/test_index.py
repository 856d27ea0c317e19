"""The laptop's index: the contract, and what files on a shared, fallible disk add to it."""

import multiprocessing
import os
import resource
import signal
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from tests.contracts.index import DIMENSIONS, IndexContract, add, by_keyword, by_vector, direction, ids_of, new_ref
from vidcite.adapters.local import postings
from vidcite.adapters.local.index import FORMAT, LocalIndex
from vidcite.domain.errors import ConflictError, InvalidInputError, StorageError


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def index(folder):
    index = LocalIndex(folder)
    index.ensure("main", "model-a", DIMENSIONS)
    return index


class TestContract(IndexContract):
    pass


def start(function, *arguments):
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    return process


def exit_code(process):
    process.join()
    return process.exitcode


def stored_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def churn(folder, name):
    index = LocalIndex(folder)
    for turn in range(8):
        add(index, passing := new_ref("main"), ["passing"] * 3, [direction(0, 1)] * 3)
        add(index, new_ref("main"), [f"kept {name}{turn}"])
        index.remove("main", passing.source_id)


def die_in(folder, step, ref):
    original = getattr(postings, step)

    def dying(*arguments):
        original(*arguments)
        os.kill(os.getpid(), signal.SIGKILL)

    setattr(postings, step, dying)
    add(LocalIndex(folder), ref, ["secret"], [direction(1, 2, 3)])
    LocalIndex(folder).remove("main", ref.source_id)


def add_to_a_full_disk(folder, words):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (80_000, 80_000))
    with pytest.raises(StorageError, match="free space"):
        add(LocalIndex(folder), new_ref("main"), [f"word{n}" for n in range(words)])


def test_searches_stay_right_while_other_processes_add_and_remove(index, folder):
    writers = [start(churn, folder, name) for name in "ab"]
    while any(writer.is_alive() for writer in writers):
        keyword, vector = index.search("main", ["kept"], direction(1), None, 100)
        assert {hit.chunk_id for hit in vector if hit.score > 0.5} == set(ids_of(keyword))
        writers[0].join(0.005)
    assert [exit_code(writer) for writer in writers] == [0, 0]
    assert len(by_keyword(index, "main", "kept passing", limit=100)) == len(by_vector(index, "main", limit=100)) == 16


@pytest.mark.parametrize(("step", "survivors"), [("insert", 0), ("delete", 1), ("erase_deleted", 0)])
def test_a_killed_writer_leaves_a_source_whole_or_absent(index, folder, step, survivors):
    ref = new_ref("main")
    add(index, new_ref("main"), ["tide"])
    assert exit_code(start(die_in, folder, step, ref)) == -signal.SIGKILL
    assert len(by_keyword(index, "main", "secret")) == len(by_vector(index, "main")) - 1 == survivors
    index.remove("main", ref.source_id)
    assert direction(1, 2, 3).tobytes() not in stored_bytes(folder)
    assert len(by_keyword(index, "main", "tide secret")) == 1


@pytest.mark.parametrize("words", [2000, 4000], ids=["database", "vectors"])
def test_a_full_disk_is_reported_and_loses_nothing(index, folder, words):
    ids = add(index, new_ref("main"), ["tide"])
    assert exit_code(start(add_to_a_full_disk, folder, words)) == 0
    assert ids_of(by_keyword(index, "main", "tide word1")) == ids_of(by_vector(index, "main")) == ids


def test_removal_erases_a_source_from_the_files(index, folder):
    ref = new_ref("main")
    (chunk_id,) = add(index, ref, ["secret"], [direction(1, 2, 3)])
    add(index, new_ref("main"), ["tide"])
    token = postings.entries([["secret"]])[0][1]
    traces = [chunk_id.bytes, str(ref.source_id).encode(), direction(1, 2, 3).tobytes(), token[4:-1].encode()]
    assert all(trace in stored_bytes(folder) for trace in traces)
    index.remove("main", ref.source_id)
    assert not any(trace in stored_bytes(folder) for trace in traces)


def test_replacing_sources_does_not_grow_the_files(index, folder):
    empty = len(stored_bytes(folder))
    texts, refs, sizes = [f"word{n} tide" for n in range(500)], [], []
    for _ in range(8):
        refs.append(new_ref("main"))
        add(index, refs[-1], texts)
        if len(refs) > 2:
            index.remove("main", refs.pop(0).source_id)
        sizes.append(len(stored_bytes(folder)))
    assert max(sizes[4:]) <= 1.05 * max(sizes[:4])
    for ref in refs:
        index.remove("main", ref.source_id)
    assert len(stored_bytes(folder)) == empty


def test_removed_chunks_no_longer_count_in_scores(index):
    add(index, new_ref("main"), ["tide", "moon and sun"])
    before = by_keyword(index, "main", "tide")
    add(index, passing := new_ref("main"), ["tide tide"] * 20)
    index.remove("main", passing.source_id)
    assert by_keyword(index, "main", "tide") == before


def test_very_common_terms_yield_to_rare_ones_but_are_found_alone(index, monkeypatch):
    monkeypatch.setattr(postings, "_MAX_POSTINGS", 10)
    ids = add(index, new_ref("main"), ["sea"] * 30 + ["sea neap"])
    assert ids_of(by_keyword(index, "main", "sea neap")) == ids[-1:]
    assert len(by_keyword(index, "main", "sea")) == 10


def test_a_newer_format_is_refused(index, folder):
    with closing(sqlite3.connect(folder / "main.sqlite")) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(StorageError, match="Upgrade"):
        by_vector(index, "main")


@pytest.mark.parametrize("name", ["main.sqlite", "main.vectors"])
def test_a_damaged_file_is_reported_and_reset_repairs_it(index, folder, name):
    add(index, new_ref("main"), ["tide"])
    (folder / name).write_bytes(b"not an index")
    with pytest.raises(StorageError, match="reindex"):
        by_vector(index, "main")
    index.reset("main", "model-a", DIMENSIONS)
    ids = add(index, new_ref("main"), ["tide"])
    assert ids_of(by_vector(index, "main")) == ids


def test_a_vector_of_another_model_is_refused(index):
    add(index, new_ref("main"), ["tide"])
    with pytest.raises(ConflictError, match="reindex"):
        index.search("main", [], np.ones(3, np.float32), None, 5)


def test_a_library_name_is_never_a_path(index):
    with pytest.raises(InvalidInputError):
        index.ensure("../outside", "model-a", DIMENSIONS)
