"""One policy for the scheduler's jobs and the pool's tasks."""

from types import SimpleNamespace

import pytest

from gcnviz.cache import MB
from gcnviz.runs.task_queue import Task
from gcnviz.serving.accounts import Owner
from gcnviz.serving.jobs import Job, Lease
from gcnviz.serving.memory import PLACE_KEPT, Memory, Need


def job(viewer, step=0, held=0):
    made = Job(viewer, None, Need(step * MB, held=held * MB), None)
    made.leases = {viewer: Lease(0, 0, viewer)}
    return made


def task(viewer, step=0, held=0):
    return Task(None, (), Need(step * MB, held=held * MB), Owner(viewer))


either_way = pytest.mark.parametrize(("one", "other"), [(job, task), (task, job)])


@pytest.fixture
def memory():
    return Memory(lambda: 2000 * MB)


@either_way
def test_a_job_and_a_task_count_against_the_same_half(memory, one, other):
    first, second = one("ann", held=600), other("bob", held=600)
    assert memory.begin_step(first) and not memory.begin_step(second)
    assert memory.begin_step(other("cy", held=400)) and memory.begin_step(other("dan", held=60))
    memory.release(first)
    assert memory.begin_step(second)


@either_way
def test_one_viewers_large_work_leaves_half_of_that_to_the_others(memory, one, other):
    assert memory.hold(one("ann", held=300))
    assert [memory.hold(other(who, held=300)) for who in ("ann", "bob")] == [False, True]


@either_way
def test_large_steps_that_do_not_fit_together_take_turns(memory, one, other):
    running, waiting = one("ann", step=700), other("bob", step=700)
    assert memory.begin_step(running)
    for _ in range(4):
        assert not memory.begin_step(waiting) and memory.begin_step(one("cy", step=200))
        memory.end_step(running)
        assert not memory.begin_step(running) and memory.begin_step(waiting)
        running, waiting = waiting, running


def test_a_step_that_has_stopped_asking_loses_its_place(memory, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr("gcnviz.serving.memory.time", clock)
    running = job("ann", step=700)
    assert memory.begin_step(running)
    assert not memory.begin_step(task("bob", step=700))
    memory.end_step(running)
    clock.monotonic = lambda: PLACE_KEPT
    assert memory.begin_step(running)
