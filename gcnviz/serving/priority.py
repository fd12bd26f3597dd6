"""How viewers share the processor: which job takes the next step.

Each viewer has an account for each pace. The account that has had the least time lately goes next,
and a slower pace only makes a second count for more. So no job waits for another to end.
"""

import time
from collections.abc import Collection, Hashable, Iterable

from gcnviz.serving.accounts import Ledger, Owner
from gcnviz.serving.jobs import Job
from gcnviz.serving.memory import Memory
from gcnviz.serving.steps import Pace

PRICES = {None: 1, Pace.BACKGROUND: 3, Pace.SPARE: 60, Pace.AHEAD: 100}
CROWD = 4
"""So many viewers with unfinished jobs are a crowd."""
HEAD_START = 1.0
"""The seconds by which a job with no picture yet is let in front."""
YOUNG = 30.0
"""Work that nobody has asked for stands still for jobs that began less than so many seconds ago."""


class Priority:
    """Its user must hold a lock."""

    def __init__(self) -> None:
        self._ledger = Ledger()

    def charge(self, job: Job, pace: Pace | None, seconds: float) -> None:
        """Viewers who share a job share its cost."""
        payers = job.viewers or {None}
        for viewer in payers:
            self._ledger.charge((viewer, pace), seconds / len(payers))
        job.served += seconds

    def owner(self, job: Job) -> Owner:
        return Owner(self._payer(job), job.token, PRICES[job.pace])

    def is_crowded(self, jobs: Iterable[Job]) -> bool:
        return len({self._payer(job) for job in jobs if not job.ahead} - {None}) >= CROWD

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

    def next(
        self, jobs: Collection[Job], memory: Memory, workers: int, is_calm: bool
    ) -> Job | None:
        """The job for a free worker, if any. It is not `is_calm` while a page is loading."""
        running = [job for job in jobs if job.running]
        now = time.monotonic()
        is_idle = is_calm and all(job.ahead or now > job.born + YOUNG for job in jobs)
        # One worker is always kept from heavy jobs.
        takes_heavy = sum(job.heavy for job in running) < workers - 1 or not running
        for job in self.queue(jobs):
            is_due = (is_idle or not job.ahead) and (takes_heavy or not job.heavy)
            if is_due and memory.begin_step(job):
                return job
        return None
