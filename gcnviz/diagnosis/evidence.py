"""The Evidence: a run and all that was trained beside it. Findings are a function of it alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from gcnviz.diagnosis.controls import depth_name, gently
from gcnviz.diagnosis.depth_curve import DepthCurve
from gcnviz.diagnosis.remedies import Remedy
from gcnviz.diagnosis.trials import BEST_OF_MANY, BUDGET_SECONDS, Trial


class Stage(IntEnum):
    """What a diagnosis is trying now."""

    DEPTHS = 0
    CAUSES = 1
    REMEDIES = 2
    COMPLETE = 3


@dataclass(frozen=True)
class Evidence:
    """Whatever has not been measured is missing from its table, or None.

    guess       the score of always answering the commonest class
    depths      the same network at other depths, by their names in controls.py
    shortcuts   the same network with short cuts, at a few depths, likewise
    controls    the other controls, likewise
    training    the same network trained in other ways, by their names in remedies.py
    networks    other networks of the same depth and hops, likewise
    probe       the score of a linear probe after the run's hops alone
    reason      from reasons.py, why it lacks hops; and `flaw`, what is wrong with its features
    left_out    the names of the runs that did not fit the `budget`, in seconds
    not_run     by their names, the runs that a user's code could not make, with the reasons
    remark      the model's own, on how it was run
    words       what a reader is told for each name
    """

    run: Trial
    guess: float
    depths: Mapping[str, Trial] = field(default_factory=dict)
    shortcuts: Mapping[str, Trial] = field(default_factory=dict)
    controls: Mapping[str, Trial] = field(default_factory=dict)
    training: Mapping[str, Trial] = field(default_factory=dict)
    networks: Mapping[str, Trial] = field(default_factory=dict)
    probe: float | None = None
    reason: str = ""
    flaw: str = ""
    left_out: tuple[str, ...] = ()
    stage: Stage = Stage.DEPTHS
    not_run: Mapping[str, str] = field(default_factory=dict)
    budget: int = BUDGET_SECONDS
    remark: str = ""
    words: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_complete(self) -> bool:
        return self.stage is Stage.COMPLETE

    @cached_property
    def trials(self) -> dict[str, Trial]:
        """All but the run itself, by the names under which a sentence cites them."""
        return {**self.depths, **self.shortcuts, **self.controls, **self.training, **self.networks}

    def beats(self, one: str, other: str = "run") -> bool:
        """Whether both were measured, and the first is clearly better."""
        trials = {"run": self.run, **self.trials}
        return one in trials and other in trials and trials[one].beats(trials[other])

    def lead(self, one: str, other: str) -> float:
        """How much more the first control scores. It is 0 unless both were measured."""
        pair = [self.controls[name].score for name in (one, other) if name in self.controls]
        return pair[0] - pair[1] if len(pair) == 2 else 0.0

    @cached_property
    def curve(self) -> DepthCurve:
        return DepthCurve(self.run, self.depths.values(), self.guess)

    @property
    def better_depth(self) -> Trial | None:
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

    @property
    def deeper(self) -> str:
        """The name of the depth to go to, if it is too shallow."""
        return depth_name(self.curve.rival.depth) if self.is_too_shallow else ""

    @property
    def best_shortcuts(self) -> str:
        """The name of the best run with short cuts, if it clearly beats the best depth."""
        name = next(iter(_ranked(self.shortcuts)), "")
        is_clear = name and self.shortcuts[name].beats(self.curve.best, BEST_OF_MANY)
        return name if is_clear and not self.shortcuts[name].is_near(self.guess) else ""

    @property
    def bottleneck(self) -> str:
        """The same, unless another training does most of that without them."""
        if not (name := self.best_shortcuts) or "uncut-gentle" not in self.controls:
            return ""
        cut = self.shortcuts[name]
        if self.controls["uncut-gentle"].wins_back(self.curve.best, cut):
            return ""
        return name if all(map(cut.beats, self.training.values())) else ""

    @property
    def simple_networks(self) -> list[Trial]:
        """The default GCN and the MLP, if they were measured."""
        return [self.controls[name] for name in ("gcn", "mlp") if name in self.controls]

    @property
    def cure(self) -> str:
        """The name of another training that gains over half of what any other run here gains."""
        if self.bottleneck:
            return ""
        others = self.curve.best, *self.simple_networks, *self.shortcuts.values()
        top = max(others, key=lambda trial: trial.score)
        helping = (pair for pair in _ranked(self.training).items() if self._helps(pair[1]))
        return next((name for name, trial in helping if trial.wins_back(self.run, top)), "")

    @property
    def survives_gentle_training(self) -> bool:
        own = self.run.experiment
        return not self.cure and ("gentle" in self.training or gently(own).digest == own.digest)

    @property
    def changes(self) -> dict[str, Trial]:
        """The would-be remedies that keep its depth and its graph, the best by validation first."""
        return _ranked({**self.training, **self.networks})

    @cached_property
    def helpful(self) -> dict[str, Trial]:
        """The remedies. That of the verdict comes first, and then the others by their scores.

        Beside a deeper network or short cuts, nothing that scores less is worth offering.
        """
        first = self.cure or self.bottleneck or self.deeper
        leading = {first: self.trials[first]} if first else {}
        floor = self.trials[first].score if first and not self.cure else 0.0
        more = {n: t for n, t in self.trials.items() if n in (self.best_shortcuts, "uncut-gentle")}
        tried = _ranked(self.changes | more)
        others = {n: t for n, t in tried.items() if self._helps(t) and t.score >= floor}
        return {name: t for name, t in (leading | others).items() if t.overflow is None}

    def _helps(self, trial: Trial) -> bool:
        """Whether it is clearly better than the run, though many are tried, and beats a guess."""
        is_better = trial.beats(self.run, BEST_OF_MANY) and trial.score > self.guess
        return is_better and trial.overflow is None

    @property
    def remedies(self) -> list[Remedy]:
        return [Remedy(self.advice(n), t.experiment, t.score) for n, t in self.helpful.items()]

    def advice(self, name: str) -> str:
        """The words for a run, as something to do."""
        return f"Go to {self.words[name]}" if name in self.depths else self.words[name]

    @property
    def easy_control_works(self) -> bool:
        """Whether, easy to train and with few hops, it wins back most of what depth has cost.

        If it does not, something else is wrong, and its differences show no cause.
        """
        return self.wins_back("easy-few")

    def wins_back(self, name: str) -> bool:
        """Whether this control regains over half of what the run has lost to a better depth."""
        return name in self.controls and self.controls[name].wins_back(self.run, self.curve.rival)

    @property
    def is_own_module(self) -> bool:
        return self.run.experiment.architecture.is_opaque

    @property
    def depth_adds_only_hops(self) -> bool:
        """Whether a user's module uses its weights equally often at every depth, as SGC does."""
        uses = {trial.weighted for trial in self.curve.trials}
        return self.is_own_module and bool(self.depths) and len(uses) == 1


def _ranked(trials: Mapping[str, Trial]) -> dict[str, Trial]:
    return dict(sorted(trials.items(), key=lambda pair: -pair[1].score))
