"""A Search: the rounds, trained as batches within a time limit."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from math import inf
from statistics import median

from gcnviz.experiment import Experiment
from gcnviz.graph import counted
from gcnviz.runs.batch import Batch, Recall
from gcnviz.runs.limits import duration, price
from gcnviz.runs.workers import POOL, Workers
from gcnviz.serving.accounts import Owner
from gcnviz.sweeps.advice.designs import Design
from gcnviz.sweeps.advice.rounds import BASELINES, Round, contenders, repeats, rounds
from gcnviz.sweeps.advice.standings import SEEDS, Run, Standings

# The controls that explain the choice take about half as long again as the leaders' repeats.
_WITH_CONTROLS = 1.5
_COST_MODEL_ERROR = 3


class Search:
    """Like a Batch, it has no thread: call `advance` often, until it is `done`.

    A run starts only if it is expected to end in time, and whatever is still under way at the
    `deadline` is cancelled. Runs that finished before take no time, so a search whose deadline
    has passed still finds those.
    """

    def __init__(
        self,
        base: Experiment,
        deadline: float,
        workers: Workers = POOL,
        *,
        recall: Recall | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.standings = Standings(base)
        self.done = False
        self.recalled = 0
        self._workers, self._recall, self._clock = workers, recall, clock
        self._deadline, self._seconds = deadline, max(deadline - clock(), 0.0)
        self._owner = Owner()
        self._prices: dict[Design, float] = {}
        self._started: dict[Run, float] = {}
        # A run's wait for its result, over its price. The workers' start-up slows the first few,
        # so the cost model's own answer outvotes those.
        self._at_once = workers.count + 1
        usual = [self._at_once / workers.count] * (self._at_once + 1)
        self._slowdowns = deque(usual, maxlen=2 * len(usual) + 1)
        self._rounds = self._passes()
        self._begin(next(self._rounds))

    @property
    def status(self) -> str:
        """What it is doing, for a progress bar."""
        left = f"at most {duration(self.seconds_left)} left"
        return f"{self._round.title} · {counted(self.finished, 'run')} so far · {left}"

    @property
    def finished(self) -> int:
        return len(self.standings.results)

    @property
    def is_recalling(self) -> bool:
        return not self.done and self._batch.is_recalling

    @property
    def seconds_left(self) -> float:
        """At most. A search that has nothing more to try ends sooner."""
        return max(self._deadline - self._clock(), 0.0)

    @property
    def share(self) -> float:
        """Of its time, how much is used."""
        return 1.0 if self.done or not self._seconds else 1 - self.seconds_left / self._seconds

    def charge_to(self, owner: Owner) -> None:
        self._owner = owner

    def advance(self) -> None:
        """Collect what has finished and start what comes next. It never waits for a run."""
        if self.done:
            return
        self._batch.charge_to(self._owner)
        self._batch.advance()
        if not self._batch.is_recalling and self._is_overdue():
            self._batch.cancel()
        self._collect()
        if self._batch.done:
            self._end_round()

    def cancel(self) -> None:
        self._batch.cancel()

    def _passes(self) -> Iterator[Round]:
        """Times are hard to foresee, so any that is left over goes to what was left out."""
        while True:
            before, self.standings.left_out = self.finished, set()
            yield from rounds(self.standings, self._has_time_for)
            if not (self.standings.left_out and self.seconds_left and self.finished > before):
                return

    def _begin(self, round: Round) -> None:
        s = self.standings
        self._round = round
        self._runs = [run for run in dict.fromkeys(round.runs) if run not in s.results]
        experiments = [each.on(s.base).change(seed=s.base.seed + n) for each, n in self._runs]
        self._batch = Batch(
            experiments, self._workers, inf, recall=self._recall, may_start=self._may_start
        )

    def _collect(self) -> None:
        for run, result in zip(self._runs, self._batch.results, strict=True):
            if result and run not in self.standings.results:
                self.standings.results[run] = result
                if run in self._started and not result.error:
                    waited = self._clock() - self._started[run]
                    self._slowdowns.append(waited / self._price(run.design))

    def _end_round(self) -> None:
        s = self.standings
        s.left_out = (s.left_out | set(self._runs)) - s.results.keys()
        self.recalled += self._batch.recalled
        if following := next(self._rounds, None):
            self._begin(following)
        else:
            self.done = True

    def _may_start(self, place: int) -> bool:
        run = self._runs[place]
        if self._is_baseline(run):  # There is no advice without it, so it gets every chance.
            needed = self._price(run.design) / _COST_MODEL_ERROR
        else:
            needed = self._price(run.design) * median(self._slowdowns) + self._reserve()
        if is_in_time := needed < self.seconds_left:
            self._started[run] = self._clock()
        return is_in_time

    def _is_overdue(self) -> bool:
        """A run that takes longer than expected may use half of what is kept for the repeats."""
        awaited = (run for run in self._runs if run not in self.standings.results)
        kept = 0.0 if any(map(self._is_baseline, awaited)) else self._reserve() / 2
        return self.seconds_left <= kept

    def _is_baseline(self, run: Run) -> bool:
        return run.design in BASELINES and not run.repeat

    def _reserve(self) -> float:
        """The time that is kept for the final rounds, up to half of all."""
        if self._round.is_final:
            return 0.0
        final = repeats(contenders(self.standings) or BASELINES, SEEDS)
        return min(_WITH_CONTROLS * self._duration(final), self._seconds / 2)

    def _has_time_for(self, runs: Sequence[Run]) -> bool:
        """After the deadline, the finalists stay as they are, in case their runs are on disk."""
        return not self.seconds_left or self._duration(runs) < self.seconds_left

    def _duration(self, runs: Sequence[Run]) -> float:
        work = sum(self._price(run.design) for run in runs if run not in self.standings.results)
        return work * median(self._slowdowns) / self._at_once

    def _price(self, design: Design) -> float:
        if design not in self._prices:
            self._prices[design] = price(design.on(self.standings.base)).seconds
        return self._prices[design]
