"""The queue for processing, on a real catalog."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from functions.admit.concurrency_limit import ConcurrencyLimit
from vidcite.bootstrap import open_core
from vidcite.domain.sources import IngestJob, source_id_for


@pytest.fixture
def core(home):
    return open_core(home=home)


class Turns:
    """Jobs arrive in the order in which they first ask."""

    def __init__(self, core, limit):
        self._limit, self._arrivals = ConcurrencyLimit(core.catalog, core.sources, limit), {}

    def rounds(self, job):
        arrived = self._arrivals.setdefault(job.attempt, datetime.now(UTC) + timedelta(seconds=len(self._arrivals)))
        return self._limit.take(job, arrived, most=3)

    def take(self, job):
        return self.rounds(job) == 0


def begin(core, name, version="a-b"):
    job = IngestJob(library="default", source_id=source_id_for("default", name), version=version, file_name=name)
    core.versions.begin(job, name)
    return job


def test_of_100_uploads_at_once_only_the_limit_go_on_and_the_rest_follow(core):
    turns = Turns(core, limit=10)
    jobs = [begin(core, f"{number}.mp4") for number in range(100)]
    with ThreadPoolExecutor(8) as pool:
        admitted = [job for job, may in zip(jobs, pool.map(turns.take, jobs), strict=True) if may]
    assert len(admitted) == 10
    assert all(map(turns.take, admitted))

    for job in admitted:
        core.versions.fail(job, "It ended.")
    waiting = [job for job in jobs if job not in admitted]
    assert sum(map(turns.take, waiting)) == 10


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
    turns = Turns(core, limit=1)
    first, second = begin(core, "first.mp4"), begin(core, "second.mp4")
    assert (turns.take(first), turns.take(second)) == (True, False)
    end(core, first)
    assert turns.take(second)


def test_a_job_that_is_superseded_in_the_queue_leaves_it_without_a_turn(core):
    turns = Turns(core, limit=1)
    first, old = begin(core, "first.mp4"), begin(core, "second.mp4")
    new = begin(core, "second.mp4", version="c-d")
    assert [turns.take(job) for job in (first, old, new)] == [True, True, False]


def test_turns_go_in_order_of_arrival_whoever_asks_first_and_past_a_job_that_left(core):
    turns = Turns(core, limit=1)
    first, left, second, third, last = jobs = [begin(core, f"{number}.mp4") for number in range(5)]
    assert [turns.rounds(job) for job in jobs] == [0, 1, 2, 3, 3]
    core.versions.fail(first, "It ended.")
    core.versions.remove(left.library, left.source_id)
    assert [turns.rounds(job) for job in (last, third, second)] == [2, 1, 0]
