"""What other depths and the controls show of one network, whoever trained them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic

from gcnviz.diagnosis.depth_curve import DepthCurve, T
from gcnviz.diagnosis.outcome import BEST_OF_MANY


@dataclass(frozen=True)
class DepthEvidence(ABC, Generic[T]):
    """Whatever has not been measured is missing from its table.

    guess       the score of a constant answer
    depths      the same network at other depths, by their names in controls.py
    controls    the other controls, likewise
    not_run     by their names, the runs that a user's code could not make, with the reasons
    words       what a reader is told for each name
    """

    run: T
    guess: float
    depths: Mapping[str, T] = field(default_factory=dict)
    controls: Mapping[str, T] = field(default_factory=dict)
    not_run: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def trials(self) -> dict[str, T]:
        """All but the run itself, by the names under which a sentence cites them."""
        return {**self.depths, **self.controls}

    @property
    @abstractmethod
    def cure(self) -> str:
        """The name of another training that gains over half of what any other run here gains."""

    @property
    def bottleneck(self) -> str:
        """The name of a run with short cuts, if it shows that no depth is enough."""
        return ""

    @property
    def is_own_module(self) -> bool:
        return True

    def beats(self, one: str, other: str = "run") -> bool:
        """Whether both were measured, and the first is clearly better."""
        trials = {"run": self.run, **self.trials}
        return one in trials and other in trials and trials[one].beats(trials[other])

    def lead(self, one: str, other: str) -> float:
        """How much more the first control scores. It is 0 unless both were measured."""
        pair = [self.controls[name].score for name in (one, other) if name in self.controls]
        return pair[0] - pair[1] if len(pair) == 2 else 0.0

    @cached_property
    def curve(self) -> DepthCurve[T]:
        return DepthCurve(self.run, self.depths.values(), self.guess)

    @property
    def better_depth(self) -> T | None:
        """Another depth whose lead is too large to be the luck of the best among many."""
        rival = self.curve.rival
        return rival if rival.beats(self.run, BEST_OF_MANY) or self.is_lead_repeated else None

    @property
    def has_doubtful_lead(self) -> bool:
        """Whether another depth leads by enough to matter, and yet luck could explain that."""
        return not self.better_depth and self.curve.rival.score - self.run.score >= self.run.gap

    @property
    def is_lead_repeated(self) -> bool:
        """Whether the rival depth also leads with two other seeds, which did not choose it."""
        leads = [self.lead(f"rival-{seed}", f"own-{seed}") for seed in "bc"]
        return min(leads) > 0 and sum(leads) / 2 >= self.run.gap

    @property
    def is_too_deep(self) -> bool:
        return bool(self.better_depth and self.better_depth.depth < self.run.depth)

    @property
    def is_too_shallow(self) -> bool:
        return bool(self.better_depth) and not self.is_too_deep

    @property
    def needs_cause(self) -> bool:
        """Whether it has enough layers for the controls of depth to take some hops away."""
        return self.is_too_deep and self.run.depth > 2

    def wins_back(self, name: str) -> bool:
        """Whether this control regains over half of what the run has lost to a better depth."""
        return name in self.controls and self.controls[name].wins_back(self.run, self.curve.rival)

    @property
    def depth_adds_only_hops(self) -> bool:
        """Whether a user's module uses its weights equally often at every depth, as SGC does."""
        uses = {trial.weighted for trial in self.curve.trials}
        return self.is_own_module and bool(self.depths) and len(uses) == 1
