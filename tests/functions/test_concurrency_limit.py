"""The queue for processing, on a real catalog."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from functions.admit.concurrency_limit import ConcurrencyLimit
from vidcite.bootstrap import open_core
from vidcite.domain.sources import IngestJob, source_id_for


@pytest.fixture
def core(home):
    return open_core(home=home)


def begin(core, name, version="a-b"):
    job = IngestJob(library="default", source_id=source_id_for("default", name), version=version, file_name=name)
    core.versions.begin(job, name)
    return job


def test_of_500_uploads_at_once_only_the_limit_go_on_and_the_rest_follow(core):
    turns = ConcurrencyLimit(core.catalog, core.sources, limit=10)
    jobs = [begin(core, f"{number}.mp4") for number in range(500)]
    with ThreadPoolExecutor(8) as pool:
        admitted = [job for job, may in zip(jobs, pool.map(turns.take, jobs), strict=True) if may]
    assert len(admitted) == 10
    assert all(map(turns.take, admitted))

    for job in admitted:
        core.versions.fail(job, "It ended.")
    waiting = [job for job in jobs if job not in admitted]
    assert sum(map(turns.take, waiting[:30])) == 10


@pytest.mark.parametrize(
    "end",
    [
        lambda core, job: core.versions.publish(job, {}),
        lambda core, job: core.versions.fail(job, "It ended."),
        lambda core, job: core.versions.remove(job.library, job.source_id),
        lambda core, job: begin(core, job.file_name, version="c-d"),
    ],
    ids=["published", "failed", "removed", "replaced"],
)
def test_a_turn_lapses_however_its_job_ends(core, end):
    turns = ConcurrencyLimit(core.catalog, core.sources, limit=1)
    first, second = begin(core, "first.mp4"), begin(core, "second.mp4")
    assert (turns.take(first), turns.take(second)) == (True, False)
    end(core, first)
    assert turns.take(second)


def test_a_job_that_is_superseded_in_the_queue_leaves_it_without_a_turn(core):
    turns = ConcurrencyLimit(core.catalog, core.sources, limit=1)
    first, old = begin(core, "first.mp4"), begin(core, "second.mp4")
    new = begin(core, "second.mp4", version="c-d")
    assert [turns.take(job) for job in (first, old, new)] == [True, True, False]
