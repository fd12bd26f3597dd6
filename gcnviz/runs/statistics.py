"""A Cell: one experiment repeated over seeds, with its means and their intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from statistics import fmean, stdev
from typing import Any

from scipy.special import stdtrit

from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.experiment.settings import OPTIONS, SEEDS
from gcnviz.nn.metrics import show_score
from gcnviz.runs.limits import MAX_RUNS, check_size, price
from gcnviz.runs.result import Result
from gcnviz.runs.workers import POOL


@dataclass(frozen=True)
class Estimate:
    """A sample's mean and standard deviation. The 95% t-interval is mean ± margin.

    One value has no margin, and its `low` and `high` are the value itself.
    """

    mean: float
    std: float
    margin: float | None
    values: tuple[float, ...]

    @property
    def runs(self) -> int:
        return len(self.values)

    @property
    def has_interval(self) -> bool:
        """Whether it is worth printing. That of two values is 13 times as wide as their gap, and
        one that is wider than the whole scale says nothing."""
        return self.runs > 2 and self.high - self.low <= 1

    @property
    def bar(self) -> float:
        """Half the length of its error bar, which for two values runs from one to the other."""
        return abs(self.values[0] - self.mean) if self.runs == 2 else self.margin or 0

    @property
    def low(self) -> float:
        return self.mean - (self.margin or 0)

    @property
    def high(self) -> float:
        return self.mean + (self.margin or 0)


def estimate(values: Sequence[float]) -> Estimate | None:
    runs = len(values)
    if runs < 2:
        return Estimate(values[0], 0.0, None, (*values,)) if runs else None
    std = stdev(values)
    margin = float(stdtrit(runs - 1, 0.975)) * std / sqrt(runs)
    return Estimate(fmean(values), std, margin, (*values,))


def interval(score: Estimate | None, metric: str) -> str:
    """'81.5% ± 0.4', for ROC AUC '0.815 ± 0.004', or else '90.0% (seeds: 80.0, 100.0)'."""
    if score is None:
        return ""
    mean = show_score(score.mean, metric, 1)
    if score.margin is None:
        return mean
    parts = [score.margin] if score.has_interval else score.values
    numbers = ", ".join(show_score(part, metric, 1).rstrip("%") for part in parts)
    return f"{mean} ± {numbers}" if score.has_interval else f"{mean} (seeds: {numbers})"


def over_seeds(seeds: int) -> str:
    """What `interval` and the error bars show, for a caption."""
    few = {1: "one seed", 2: "mean of 2 seeds, and both seeds' own scores"}
    return few.get(seeds, f"mean and 95% interval over {seeds} seeds")


@dataclass(frozen=True)
class Cell:
    """An estimate is None until a run has finished with scores.

    A diverged run counts with the score that it reached: leaving it out would flatter the cell.
    One that overflowed before its first epoch reached none, so it is counted only in `diverged`.

    values       what sets this cell apart from the others
    experiment   the first seed's
    results      one for each seed, or None while it is to come
    """

    values: Mapping[str, Any]
    experiment: Experiment
    results: tuple[Result | None, ...]

    @property
    def model(self) -> str:
        """As its axis names it, since an experiment spells some names out as parts."""
        return self.values.get("model", self.experiment.model)

    @property
    def finished(self) -> dict[int, Result]:
        """The runs that ended without an error, by their place among the seeds."""
        return {n: result for n, result in enumerate(self.results) if result and not result.error}

    @property
    def scored(self) -> dict[int, Result]:
        """Those of them that have scores."""
        return {n: result for n, result in self.finished.items() if result.has_scores}

    @property
    def overflowed_at_once(self) -> int:
        return len(self.finished) - len(self.scored)

    @cached_property
    def train(self) -> Estimate | None:
        return estimate([result.train for result in self.scored.values()])

    @cached_property
    def validation(self) -> Estimate | None:
        return estimate([result.validation for result in self.scored.values()])

    @cached_property
    def test(self) -> Estimate | None:
        return estimate([result.test for result in self.scored.values()])

    @cached_property
    def accuracy(self) -> Estimate | None:
        return estimate([result.accuracy for result in self.scored.values()])

    @property
    def diverged(self) -> int:
        return sum(result.diverged for result in self.finished.values())

    @property
    def device(self) -> str | None:
        """Where its runs were computed. A cluster's workers may differ, as in "cpu+cuda"."""
        devices = {result.device for result in self.results if result}
        return "+".join(sorted(filter(None, devices))) or None

    @property
    def error(self) -> str:
        return next((result.error for result in self.results if result and result.error), "")

    @property
    def first_score(self) -> str:
        """The score that the playground shows for `experiment`, once that run has finished."""
        first = self.scored.get(0)
        return show_score(first.validation, self.experiment["metric"]) if first else ""

    @property
    def tooltip(self) -> str:
        """Its validation score, and that of the run which a click on it opens."""
        words = interval(self.validation, self.experiment["metric"])
        if len(self.results) == 1 or not self.first_score:
            return words
        return f"Mean {words}. A click opens the first seed: {self.first_score}"

    def gap_to(self, best: "Cell") -> Estimate | None:
        """How far validation falls short of `best`'s, from runs paired by split and seed."""
        own, other = self.scored, best.scored
        return estimate([other[n].validation - own[n].validation for n in own if n in other])


def check_repeats(typical: Experiment, cells: int, seeds: int) -> int:
    """The checked number of seeds. Too many runs are refused before they are listed."""
    seeds = SEEDS.parse("seeds", seeds)
    if cells * seeds > MAX_RUNS:
        check_size(cells * seeds, cells * seeds * price(typical).seconds, POOL.count)
    return seeds


def repeated(firsts: Sequence[Experiment], seeds: int) -> list[Experiment]:
    """Every experiment's first seed, then every second one, so that each cell fills early."""
    if any(first.seed + seeds - 1 > (OPTIONS["seed"].high or 0) for first in firsts):
        raise UserError(f"The last of {seeds} seeds must be {OPTIONS['seed'].allowed}.")
    return [first.change(seed=first.seed + n) for n in range(seeds) for first in firsts]


def gathered(results: Sequence[Result | None], cells: int) -> list[tuple[Result | None, ...]]:
    """Each cell's results, from results in the order of `repeated`."""
    snapshot = tuple(results)
    return [snapshot[place::cells] for place in range(cells)]
