"""The Evidence: a run and all that was trained beside it. Findings are a function of it alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from gcnviz.diagnosis.controls import depth_name, gently
from gcnviz.diagnosis.depth_evidence import DepthEvidence
from gcnviz.diagnosis.outcome import BEST_OF_MANY
from gcnviz.diagnosis.remedies import Remedy
from gcnviz.diagnosis.trials import BUDGET_SECONDS, Trial


class Stage(IntEnum):
    """What a diagnosis is trying now."""

    DEPTHS = 0
    CAUSES = 1
    REMEDIES = 2
    COMPLETE = 3


@dataclass(frozen=True)
class Evidence(DepthEvidence[Trial]):
    """That of a run which gcnviz trained. Its guess is the commonest class.

    shortcuts   the same network with short cuts, at a few depths, by their names in controls.py
    training    the same network trained in other ways, by their names in remedies.py
    networks    other networks of the same depth and hops, likewise
    probe       the score of a linear probe after the run's hops alone
    reason      from reasons.py, why it lacks hops; and `flaw`, what is wrong with its features
    left_out    the names of the runs that did not fit the `budget`, in seconds
    remark      the model's own, on how it was run
    """

    shortcuts: Mapping[str, Trial] = field(default_factory=dict)
    training: Mapping[str, Trial] = field(default_factory=dict)
    networks: Mapping[str, Trial] = field(default_factory=dict)
    probe: float | None = None
    reason: str = ""
    flaw: str = ""
    left_out: tuple[str, ...] = ()
    stage: Stage = Stage.DEPTHS
    budget: int = BUDGET_SECONDS
    remark: str = ""

    @property
    def is_complete(self) -> bool:
        return self.stage is Stage.COMPLETE

    @cached_property
    def trials(self) -> dict[str, Trial]:
        return {**self.depths, **self.shortcuts, **self.controls, **self.training, **self.networks}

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

    @property
    def is_own_module(self) -> bool:
        return self.run.experiment.architecture.is_opaque


def _ranked(trials: Mapping[str, Trial]) -> dict[str, Trial]:
    return dict(sorted(trials.items(), key=lambda pair: -pair[1].score))
