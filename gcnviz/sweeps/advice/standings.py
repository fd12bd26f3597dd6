"""The scores of a search so far, and the choice that follows from them.

Everything here reads validation scores alone. Networks are only compared over the same seeds.
"""

from itertools import takewhile
from math import hypot, sqrt
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from gcnviz.diagnosis.baselines import guessing_score
from gcnviz.experiment import Experiment
from gcnviz.runs.result import Result
from gcnviz.runs.statistics import Cell, repeated
from gcnviz.sweeps.advice.designs import Design

SEEDS = 5
# Scores are compared as they are printed, so that a reader can check the choice.
_DECIMALS = 3


class Run(NamedTuple):
    """`repeat` counts the seeds from 0."""

    design: Design
    repeat: int = 0


class Decision(NamedTuple):
    """`chosen` is the simplest network within `margin` of the `best`, over so many `seeds`.

    `rivals` are all that were trained with those seeds, with the best first.
    """

    chosen: Design
    rivals: list[Design]
    seeds: int
    margin: float

    @property
    def best(self) -> Design:
        return self.rivals[0]


class Standings:
    """What a search has found. It raises UserError for a graph that cannot be trained on.

    results     the finished runs, in the order in which they were asked for
    left_out    the runs for which there was no time
    grid        the networks to which every norm and skip was added
    """

    def __init__(self, base: Experiment) -> None:
        self.base = base
        self.results: dict[Run, Result] = {}
        self.left_out: set[Run] = set()
        self.grid: list[Design] = []
        self._seeds_compared = 1
        repeats = repeated([base], SEEDS)
        parts = [each.load_split().validation for each in repeats]
        self.validation_nodes = len(parts[0])
        # Where the seed draws the split, more seeds also mean more nodes.
        self._nodes = [len(np.unique(np.concatenate(parts[: n + 1]))) for n in range(SEEDS)]
        self._guesses = [guessing_score(each, "validation") for each in repeats]

    @property
    def tried(self) -> list[Design]:
        """Those whose first run has ended, perhaps with an error."""
        return [run.design for run in self.results if not run.repeat]

    @property
    def untried(self) -> list[Design]:
        """Those for whose first run there was no time."""
        return sorted(run.design for run in self.left_out if not run.repeat)

    @property
    def errors(self) -> dict[Design, str]:
        return {run.design: why for run, r in self.results.items() if (why := r.why_no_scores)}

    def seeds(self, *designs: Design) -> int:
        """How many seeds, from the first on, have given all of them a score."""
        return min(len(self._scores(design)) for design in designs)

    def mean(self, design: Design, seeds: int = 1) -> float:
        return round(fmean(self._scores(design)[:seeds]), _DECIMALS)

    def guess(self, seeds: int = 1) -> float:
        """The score of always naming the commonest class."""
        return round(fmean(self._guesses[:seeds]), _DECIMALS)

    def standard_error(self, design: Design, seeds: int = 1) -> float:
        """Of its mean: from the seeds, and from scoring only so many nodes.

        The second is the binomial √(p(1 − p)/n), which is a rough guide for scores other than
        accuracy. One right and one wrong node are added, so that a perfect score has an error too.
        """
        scores, nodes = self._scores(design)[:seeds], self._nodes[seeds - 1]
        p = (fmean(scores) * nodes + 1) / (nodes + 2)
        of_seeds = stdev(scores) / sqrt(seeds) if seeds > 1 else 0.0
        return round(hypot(of_seeds, sqrt(p * (1 - p) / nodes)), _DECIMALS)

    def lead(self, design: Design, other: Design, seeds: int = 1) -> float:
        return round(self.mean(design, seeds) - self.mean(other, seeds), _DECIMALS)

    def ranked(self, seeds: int = 1) -> list[Design]:
        """Those that have so many seeds and never failed: the best first, then the simplest."""
        failed = self.errors
        scored = [d for d in self.tried if d not in failed and self.seeds(d) >= seeds]
        return sorted(scored, key=lambda d: (-self.mean(d, seeds), d.complexity, d))

    def simplest(self, margin: float, seeds: int = 1) -> list[Design]:
        """Those within `margin` of the best. The simplest come first, and of equals the best."""
        ranked = self.ranked(seeds)
        close = [each for each in ranked if self.lead(ranked[0], each, seeds) <= margin]
        return sorted(close, key=lambda each: each.complexity)

    def compare_over_more_seeds(self) -> None:
        """Decide by one more seed for as long as the leader has it, and so has some rival."""
        seeds = self._seeds_compared
        while len(further := self.ranked(seeds + 1)) > 1 and self.ranked(seeds)[0] in further:
            seeds += 1
        self._seeds_compared = seeds

    def decision(self) -> Decision | None:
        """The one-standard-error rule. None until a network that uses the edges has a score."""
        seeds = self._seeds_compared
        rivals = self.ranked(seeds)
        if not (rivals and any(each.edges for each in self.ranked())):
            return None
        margin = self.standard_error(rivals[0], seeds)
        return Decision(self.simplest(margin, seeds)[0], rivals, seeds, margin)

    def cell(self, design: Design, seeds: int = 1) -> Cell:
        results = tuple(self.results.get(Run(design, n)) for n in range(seeds))
        return Cell({}, design.on(self.base), results)

    def _scores(self, design: Design) -> list[float]:
        results = (self.results.get(Run(design, n)) for n in range(SEEDS))
        scored = takewhile(lambda result: result and result.has_scores, results)
        return [result.validation for result in scored if result]
