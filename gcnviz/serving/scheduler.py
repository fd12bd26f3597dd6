"""The one scheduler, which shares the processor among everybody's work.

A job is a generator, and worker threads take its steps. The job that has had the least time goes
next, so a newcomer's first picture never waits for anyone's last. Equal requests share one job.
Watchers hold leases, and a job that loses its last watcher is dropped.
"""

import logging
import math
import os
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from gcnviz.cache import MB, Cache
from gcnviz.errors import UserError
from gcnviz.experiment.plugins import fault_in_plugin
from gcnviz.runs.steps import Steps

T = TypeVar("T")
LEASE = 10.0
SLICE = 0.03
HEAVY_STEP = 2.0
NAP = 0.05


class Pace(Enum):
    """What a job yields to change how it is run. None only marks a step; all else is output."""

    BACKGROUND = "The rest runs only when no live job wants the processor."
    AHEAD = "Nobody has asked for the rest, so it runs only when all other jobs have finished."
    WAIT = "Other processes are working for it, so there is nothing to do for a moment."


class Progress(NamedTuple):
    """What a job yields to say how far it has come. Its `share` runs from 0 to 1, if it knows."""

    text: str
    share: float | None = None


class Lease(NamedTuple):
    """`viewer` is who waits for the job. Work that is only prepared has none.

    A `lasting` lease does not run down while its viewer is connected.
    """

    ends: float
    seconds: float
    viewer: Hashable
    lasting: bool = False

    def renewed(self) -> "Lease":
        return self._replace(ends=time.monotonic() + self.seconds)


@dataclass(frozen=True)
class Need:
    """The bytes that a job takes while it runs, and whether a single step may take seconds."""

    memory: int = 0
    heavy: bool = False


class Job:
    """`token` is its unguessable name. `changed` completes at its next output or its end."""

    def __init__(self, key: Hashable, steps: Generator, need: Need, output: Any) -> None:
        self.key, self.steps, self.output = key, steps, output
        self.token = secrets.token_hex(16)
        self.memory, self.heavy = need.memory, need.heavy
        self.leases: dict[Hashable, Lease] = {}
        self.served = self.wakes = 0.0
        self.background = self.ahead = False
        self.running = self.started = self.done = self.dropped = False
        self.error = ""
        self.progress: Progress | None = None
        self.changed: Future = Future()

    @property
    def nbytes(self) -> int:
        return int(self.output.nbytes)

    @property
    def viewers(self) -> set[Hashable]:
        return {lease.viewer for lease in self.leases.values()} - {None}

    @property
    def is_live(self) -> bool:
        """Whether somebody is waiting for its pictures."""
        return not self.background and bool(self.viewers)

    def announce(self) -> None:
        changed, self.changed = self.changed, Future()
        changed.set_result(None)


class Scheduler:
    """`memory` bounds the jobs under way together, and `kept` the finished ones, in bytes."""

    def __init__(self, memory: int, kept: int = 192 * MB, workers: int | None = None) -> None:
        self.memory = memory
        self.workers = workers or min(max(os.cpu_count() or 2, 2), 4)
        self._jobs: dict[Hashable, Job] = {}
        self._finished = Cache(kept)
        self._tokens: WeakValueDictionary[str, Job] = WeakValueDictionary()
        self._lock = threading.Condition()
        self._expects_until = 0.0
        self._connections: Counter[Hashable] = Counter()
        for _ in range(self.workers):
            threading.Thread(target=self._work, name="gcnviz-worker", daemon=True).start()

    def watch(
        self,
        watcher: Hashable,
        key: Hashable,
        make: Callable[[], tuple[Generator, Need, Any]],
        lease: float = LEASE,
        reuse: bool = True,
        viewer: Hashable = "",
        lasting: bool = False,
    ) -> Job:
        """The job under `key`, which replaces the one that `watcher` had.

        If there is none, `make` gives its steps, its need, and an output with `add` and `nbytes`.
        Without `reuse`, a job that has finished is done again. A `viewer` may have many watchers,
        and by default has this one. With None, the job is only prepared, in the background.
        """
        with self._lock:
            self.release(watcher, keep=key)
            job = self._jobs.get(key) or (self._finished.get(key) if reuse else None)
            if job is None or job.error:
                job = self._jobs[key] = Job(key, *make())
                self._tokens[job.token] = job
            if not job.done:
                owner = watcher if viewer == "" else viewer
                job.leases[watcher] = Lease(time.monotonic() + lease, lease, owner, lasting)
            self._lock.notify_all()
            return job

    def result(self, key: Hashable, steps: Steps[T], need: Need, viewer: Hashable = "") -> T:
        """Run `steps` in turn with the other jobs, and wait for what they return."""
        answer: list[T] = []

        def work() -> Generator:
            answer.append((yield from steps))

        output = SimpleNamespace(nbytes=0)
        job = self.watch(key, key, lambda: (work(), need, output), math.inf, viewer=viewer)
        while not (changed := job.changed, job.done)[1]:
            changed.result()
        if job.error:
            raise UserError(job.error)
        return answer.pop()

    def find(self, token: str, watcher: Hashable = None) -> Job | None:
        """The job with this token, if it still exists. Asking renews the watcher's lease."""
        with self._lock:
            job = self._tokens.get(token)
            if job and watcher in job.leases:
                job.leases[watcher] = job.leases[watcher].renewed()
            return job

    def release(self, watcher: Hashable, keep: Hashable = None) -> None:
        """Stop watching. The job goes on if somebody else watches it."""
        with self._lock:
            for job in self._jobs.values():
                if job.key != keep:
                    job.leases.pop(watcher, None)
            self._lock.notify_all()

    @contextmanager
    def connected(self, viewer: Hashable) -> Iterator[None]:
        """For as long as one of the viewer's tabs is open."""
        with self._lock:
            self._connections[viewer] += 1
        try:
            yield
        finally:
            with self._lock:
                self._connections -= Counter([viewer])

    def expect(self, seconds: float) -> None:
        """A page is being loaded or redrawn. That is no job, but work ahead waits for it too."""
        self._expects_until = time.monotonic() + seconds

    def place(self, job: Job) -> int:
        """1 for the job that is next in the queue, and 0 for one that waits for no other viewer."""
        with self._lock:
            jobs, own = self._jobs.values(), job.viewers
            others = {each for each in jobs if each.is_live and not each.viewers & own}
            waiting = [each for each in self._queue() if each is job or each in others]
            return waiting.index(job) + 1 if others and job.is_live and job in waiting else 0

    @property
    def load(self) -> int:
        """How many jobs are unfinished."""
        return len(self._jobs)

    def _queue(self) -> list[Job]:
        now = time.monotonic()
        ready = [job for job in self._jobs.values() if not job.running and job.wakes <= now]
        return sorted(ready, key=lambda job: (not job.is_live, job.served))

    def _next(self) -> Job | None:
        now = time.monotonic()
        for job in list(self._jobs.values()):
            for who, lease in job.leases.items():
                if lease.lasting and lease.viewer in self._connections:
                    job.leases[who] = lease.renewed()
            job.leases = {who: lease for who, lease in job.leases.items() if lease.ends > now}
            if not job.leases and not job.running:
                del self._jobs[job.key]
                job.dropped = True
                job.steps.close()
                job.announce()
        jobs = self._jobs.values()
        # Work ahead stands still for the others, so they must never wait for its memory.
        asked = [job for job in jobs if not job.ahead]
        is_idle = not asked and now >= self._expects_until
        taken = sum(job.memory for job in asked if job.started)
        heavy = sum(job.heavy for job in jobs if job.running)
        # Background work also waits for itself: small steps on two threads fight over the GIL.
        busy = any(job.running and not job.heavy for job in jobs)
        for job in self._queue():
            # Small jobs always fit, and one worker is always kept from heavy ones.
            fits = job.started or job.memory < 64 * MB or taken + job.memory <= self.memory
            alone = not any(other.started and other.memory >= 64 * MB for other in asked)
            blocked = (job.heavy and heavy >= self.workers - 1) or (busy and not job.is_live)
            if (fits or alone) and not blocked and (is_idle or not job.ahead):
                return job
        return None

    def _work(self) -> None:
        while True:
            with self._lock:
                while (job := self._next()) is None:
                    self._lock.wait(NAP if self._jobs else None)
                job.running = job.started = True
            start = time.monotonic()
            self._advance(job, start + SLICE)
            with self._lock:
                spent = time.monotonic() - start
                job.served, job.running = job.served + spent, False
                job.heavy = job.heavy or spent > HEAVY_STEP
                if job.done:
                    del self._jobs[job.key]
                    self._finished.put(job.key, job)
                    job.announce()
                self._lock.notify_all()
            del job

    @staticmethod
    def _advance(job: Job, until: float) -> None:
        try:
            for item in job.steps:
                if item is Pace.WAIT:
                    job.wakes = time.monotonic() + NAP
                elif isinstance(item, Pace):
                    job.background, job.ahead = True, item is Pace.AHEAD
                elif isinstance(item, Progress):
                    job.progress = item
                elif item is not None:
                    job.output.add(item)
                    job.announce()
                if isinstance(item, Pace) or time.monotonic() > until:
                    return
        except UserError as error:
            job.error = str(error)
        except MemoryError:
            job.error = "The server ran out of memory. Choose a smaller graph, width or depth."
        except Exception as error:
            logging.getLogger("gcnviz").exception("A job crashed")
            crash = f"This view crashed ({type(error).__name__}). The server's log has details."
            job.error = fault_in_plugin(error) or crash
        job.done = True
