"""The order in which workers serve their tasks."""

import multiprocessing
import os
import threading
import time
from concurrent.futures import wait
from itertools import count

from gcnviz.cache import MB
from gcnviz.runs.task_queue import Task, TaskQueue
from gcnviz.runs.worker_process import Process, Worker
from gcnviz.serving.accounts import Owner
from gcnviz.serving.memory import Memory, Need


def queue(workers=1):
    return TaskQueue([Worker() for _ in range(workers)], Memory(lambda: 2000 * MB))


def short(answer):
    yield
    return answer


def endless(begun, ended):
    try:
        for _ in count():
            begun.set()
            time.sleep(0.002)
            yield
    finally:
        ended.set()


def under_way(pool, **facts):
    begun, ended = threading.Event(), threading.Event()
    future = pool.add(Task(endless, (begun, ended), owner=Owner("ann", "sweep"), **facts))
    assert begun.wait(60)
    return future, ended


def test_neither_another_viewer_nor_another_job_waits_for_an_endless_run():
    pool = queue()
    future, ended = under_way(pool)
    for owner in (Owner("bob", "chart"), Owner("ann", "chart")):
        assert pool.add(Task(short, (7,), owner=owner)).result(60) == 7
    assert not ended.is_set() and future.cancel()
    assert ended.wait(60)


def test_a_run_that_takes_all_the_memory_stops_large_runs_alone():
    pool = queue(2)
    future, _ = under_way(pool, need=Need(held=2000 * MB))
    large = pool.add(Task(short, ("large",), Need(held=500 * MB), owner=Owner("bob", 1)))
    assert (
        pool.add(Task(short, ("small",), Need(held=60 * MB), owner=Owner("cy", 1))).result(60)
        == "small"
    )
    assert not large.done()
    future.cancel()
    assert large.result(60) == "large"


def test_a_newcomers_remedy_goes_after_a_newcomers_verdict():
    pool, order, gate = queue(), [], threading.Event()
    pool.add(Task(lambda: (gate.wait(60) for _ in "x"), (), owner=Owner("first", price=0)))
    futures = [
        pool.add(
            Task(lambda who: (order.append(who) for _ in "x"), (who,), owner=Owner(who, 1, price))
        )
        for who, price in (("remedy", 60), ("verdict", 3))
    ]
    gate.set()
    wait(futures, 60)
    assert order == ["verdict", "remedy"]


def test_runs_on_a_gpu_all_go_to_the_first_worker():
    pool = queue(4)
    tasks = [Task(short, (n,), needs_gpu=True) for n in range(20)]
    assert [future.result(60) for future in list(map(pool.add, tasks))] == list(range(20))
    assert {task.worker for task in tasks} == {pool.workers[0]}


def test_an_error_fails_its_own_task_alone():
    pool = queue()
    bad, good = pool.add(Task(short, ())), pool.add(Task(short, (7,)))
    assert isinstance(bad.exception(60), TypeError) and good.result(60) == 7


def test_a_worker_starts_while_another_library_has_taken_lokys_name(monkeypatch):
    monkeypatch.setitem(multiprocessing.context._concrete_contexts, "loky", None)
    worker = Process(see_gpu=False)
    try:
        assert worker.call(os.getppid) == os.getpid()
    finally:
        worker.stop()
