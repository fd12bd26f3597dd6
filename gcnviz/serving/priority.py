"""How viewers share the processor and the memory: which job takes the next step.

Each viewer has an account for each pace. The account that has had the least time lately goes next,
and a slower pace only makes a second count for more. So no job waits for another to end.
"""

import time
from collections.abc import Collection, Hashable, Iterable

from gcnviz.cache import MB
from gcnviz.serving.accounts import Ledger, Owner
from gcnviz.serving.jobs import Job
from gcnviz.serving.steps import Pace

PRICES = {None: 1, Pace.BACKGROUND: 3, Pace.SPARE: 60, Pace.AHEAD: 100}
CROWD = 4
"""So many viewers with unfinished jobs are a crowd."""
HEAD_START = 1.0
"""The seconds by which a job with no picture yet is let in front."""
YOUNG = 30.0
"""Work that nobody has asked for stands still for jobs that began less than so many seconds ago."""
SMALL_STEP, SMALL_HOLDING = 256 * MB, 64 * MB
"""Jobs below these sizes never wait for memory."""


class Shares:
    """Its user must hold a lock."""

    def __init__(self) -> None:
        self._ledger = Ledger()

    def charge(self, job: Job, pace: Pace | None, seconds: float) -> None:
        """Viewers who share a job share its cost."""
        payers = job.viewers or {None}
        for viewer in payers:
            self._ledger.charge((viewer, pace), seconds / len(payers))
        job.served += seconds

    def owner(self, job: Job, jobs: Iterable[Job]) -> Owner:
        viewers = {self._payer(each) for each in jobs if not each.ahead} - {None}
        return Owner(self._payer(job), job.token, PRICES[job.pace], len(viewers) >= CROWD)

    def _payer(self, job: Job) -> Hashable:
        """The viewer on whose turn a job runs."""
        return min(job.viewers, key=lambda who: self._ledger.used((who, job.pace)), default=None)

    def queue(self, jobs: Iterable[Job]) -> list[Job]:
        """Those that could take a step, the most deserving first."""
        now = time.monotonic()
        return sorted((job for job in jobs if not job.running and job.wakes <= now), key=self._rank)

    def _rank(self, job: Job) -> tuple[float, float]:
        viewer = self._payer(job)
        price = PRICES[Pace.SPARE if viewer is None else job.pace]
        used = self._ledger.used((viewer, job.pace)) * price
        return used - HEAD_START * job.is_opening, job.served

    def next(self, jobs: Collection[Job], memory: int, workers: int, is_calm: bool) -> Job | None:
        """The job for a free worker, if any. It is not `is_calm` while a page is loading."""
        running = [job for job in jobs if job.running]
        now = time.monotonic()
        is_idle = is_calm and all(job.ahead or now > job.born + YOUNG for job in jobs)
        # One worker is always kept from heavy jobs.
        takes_heavy = sum(job.heavy for job in running) < workers - 1 or not running
        large = sum(job.memory for job in running if job.memory > SMALL_STEP)
        is_large_waiting = False
        for job in self.queue(jobs):
            if (job.ahead and not is_idle) or (job.heavy and not takes_heavy):
                continue
            if not (job.started or has_room(job, jobs, memory)):
                continue
            if job.memory > SMALL_STEP:
                is_large_waiting |= bool(large) and large + job.memory > memory
                if is_large_waiting:
                    continue
            return job
        return None


def has_room(job: Job, jobs: Iterable[Job], memory: int) -> bool:
    """Whether a job may start. No viewer's large jobs hold over half of the memory together."""
    if job.held <= SMALL_HOLDING:
        return True
    others = [each for each in jobs if each.started and each.held > SMALL_HOLDING]
    own = [each for each in others if each.viewers & job.viewers]
    return all(
        not held or job.held + sum(each.held for each in held) <= limit
        for held, limit in ((others, memory), (own, memory / 2))
    )
