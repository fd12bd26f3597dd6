import threading
import time
from itertools import count

import pytest

from gcnviz.cache import MB
from gcnviz.errors import UserError
from gcnviz.serving.scheduler import Need, Pace, Progress, Scheduler


class Output(list):
    add = list.append
    nbytes = 1000


def watch(scheduler, watcher, key, steps, need=None, **options):
    return scheduler.watch(watcher, key, lambda: (steps, need or Need(), Output()), **options)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def endless(*first):
    yield from first
    for number in count():
        time.sleep(0.002)
        yield number


def few(*items):
    yield from items


@pytest.fixture
def scheduler():
    yield (scheduler := Scheduler(1000 * MB, workers=2))
    for watcher in "abc":
        scheduler.release(watcher)


def test_a_lasting_lease_runs_down_only_once_its_viewers_last_tab_has_closed(scheduler):
    with scheduler.connected("ann"):
        with scheduler.connected("ann"):
            lasting = watch(scheduler, "a", 1, endless(), lease=0.5, viewer="ann", lasting=True)
        plain = watch(scheduler, "b", 2, endless(), lease=0.5, viewer="ann")
        until(lambda: plain.dropped)
        assert not lasting.dropped
    until(lambda: lasting.dropped)


def test_equal_requests_share_a_job_until_the_last_watcher_leaves(scheduler):
    job = watch(scheduler, "a", "same", endless())
    assert watch(scheduler, "b", "same", endless()) is job
    scheduler.release("a")
    seen = len(job.output)
    until(lambda: len(job.output) > seen + 50)
    scheduler.release("b")
    until(lambda: job.dropped)
    assert scheduler.load == 0


def test_a_change_cancels_the_job_that_it_replaces(scheduler):
    old, other = watch(scheduler, "a", 1, endless()), watch(scheduler, "b", 2, endless())
    new = watch(scheduler, "a", 3, few("done"))
    until(lambda: old.dropped and new.done)
    assert new.output == ["done"]
    assert not other.dropped


def test_a_job_that_nobody_polls_is_dropped(scheduler):
    job = watch(scheduler, "a", 1, endless(), lease=0.05)
    until(lambda: job.dropped)
    assert watch(scheduler, "a", 1, few()) is not job


def test_a_newcomer_finishes_beside_endless_jobs_and_a_stuck_one(scheduler):
    stuck = threading.Event()
    watch(scheduler, "a", 1, (stuck.wait(60) for _ in "x"), Need(heavy=True), lease=60)
    second = watch(scheduler, "b", 2, (stuck.wait(60) for _ in "x"), Need(heavy=True), lease=60)
    watch(scheduler, "c", 3, endless())
    assert scheduler.result(4, answering(7), Need()) == 7
    assert not second.started
    assert scheduler.place(second) == 1
    stuck.set()
    until(lambda: second.done)


def answering(answer):
    yield None
    return answer


def test_background_work_waits_for_live_work():
    scheduler = Scheduler(MB, workers=1)
    background = watch(scheduler, "a", 1, endless(Pace.BACKGROUND))
    until(lambda: background.output)
    live = watch(scheduler, "b", 2, endless())
    until(lambda: live.output)
    seen = len(background.output)
    until(lambda: len(live.output) > 100)
    assert len(background.output) == seen
    scheduler.release("b")
    until(lambda: len(background.output) > seen)
    scheduler.release("a")


def test_jobs_that_do_not_fit_together_take_turns(scheduler):
    first = watch(scheduler, "a", 1, endless(), Need(700 * MB))
    until(lambda: first.output)
    second = watch(scheduler, "b", 2, few("done"), Need(700 * MB))
    until(lambda: len(first.output) > 50)
    assert not second.started
    scheduler.release("a")
    until(lambda: second.done)


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (UserError("Too deep."), "Too deep."),
        (KeyError("secret"), "crashed"),
        (MemoryError(), "memory"),
    ],
)
def test_a_crash_reaches_its_own_watchers_alone_and_is_tried_again(scheduler, error, words):
    def crashing():
        yield None
        raise error

    bad, good = watch(scheduler, "a", 1, crashing()), watch(scheduler, "b", 2, few(1))
    until(lambda: bad.done and good.done)
    assert words in bad.error
    assert "secret" not in bad.error
    assert not good.error
    assert watch(scheduler, "a", 1, few()) is not bad


def test_finished_jobs_are_kept_up_to_a_size():
    scheduler = Scheduler(MB, kept=10 * Output.nbytes)
    jobs = []
    for key in range(30):
        jobs.append(watch(scheduler, "a", key, few(key)))
        until(lambda: scheduler.load == 0)
    assert watch(scheduler, "a", 29, few()) is jobs[29]
    assert watch(scheduler, "a", 0, few()) is not jobs[0]


def test_work_ahead_stands_still_while_any_other_job_is_unfinished(scheduler):
    ahead = watch(scheduler, "a", 1, endless(Pace.AHEAD), Need(900 * MB))
    until(lambda: len(ahead.output) > 5)
    asked = watch(scheduler, "b", 2, endless(Pace.BACKGROUND), Need(900 * MB))
    until(lambda: asked.output and not ahead.running)
    before, seen = len(ahead.output), len(asked.output)
    until(lambda: len(asked.output) > seen + 100)
    assert len(ahead.output) == before
    scheduler.release("b")
    until(lambda: len(ahead.output) > before)


def test_work_ahead_also_waits_for_a_page_that_is_loading(scheduler):
    scheduler.expect(600)
    ahead = watch(scheduler, "a", 1, few(Pace.AHEAD, "late"))
    asked = watch(scheduler, "b", 2, few("soon"))
    until(lambda: asked.done and ahead.ahead)
    time.sleep(0.2)
    assert (asked.output, ahead.output) == (["soon"], [])
    scheduler.expect(0)
    until(lambda: ahead.output == ["late"])


def test_a_viewer_queues_behind_other_viewers_alone(scheduler):
    stuck = threading.Event()

    def heavy(watcher, viewer):
        steps = (stuck.wait(60) for _ in "x")
        return watch(scheduler, watcher, watcher, steps, Need(heavy=True), lease=60, viewer=viewer)

    running = heavy("first", "ada")
    until(lambda: running.started)
    prepared, second, third = heavy("next", None), heavy("second", "ada"), heavy("third", "ada")
    assert [*map(scheduler.place, (prepared, second, third))] == [0, 0, 0]
    assert scheduler.place(heavy("other", "bob")) == 3
    assert scheduler.place(heavy("fourth", "ada")) == 2
    stuck.set()
    until(lambda: prepared.done)


def test_progress_is_kept_apart_from_the_output(scheduler):
    job = watch(scheduler, "a", 1, few(Progress("Half", 0.5), "picture"))
    until(lambda: job.done)
    assert (job.progress, job.output) == (("Half", 0.5), ["picture"])
