"""The Evidence: a run and all that was trained beside it. Findings are a function of it alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gcnviz.diagnosis.controls import CONTROLS
from gcnviz.diagnosis.remedies import Remedy
from gcnviz.diagnosis.trials import BUDGET_SECONDS, Trial


@dataclass(frozen=True)
class Evidence:
    """Whatever has not been measured is missing from its table, or None.

    guess       the score of always answering the commonest class
    controls    by their names in controls.py
    training    the same network trained in other ways, by their names in remedies.py
    networks    other networks of the same depth and hops, likewise
    probe       the score of a linear probe after the run's hops alone
    left_out    the names of the runs that did not fit the `budget`, in seconds
    not_run     by their names, the runs that a user's code could not make, with the reasons
    remark      the model's own, on how it was run
    words       what a reader is told for each name
    """

    run: Trial
    guess: float
    controls: Mapping[str, Trial] = field(default_factory=dict)
    training: Mapping[str, Trial] = field(default_factory=dict)
    networks: Mapping[str, Trial] = field(default_factory=dict)
    probe: float | None = None
    left_out: tuple[str, ...] = ()
    is_complete: bool = False
    not_run: Mapping[str, str] = field(default_factory=dict)
    budget: int = BUDGET_SECONDS
    remark: str = ""
    words: Mapping[str, str] = field(default_factory=CONTROLS.copy)

    @property
    def trials(self) -> dict[str, Trial]:
        """All but the run itself, by the names under which a sentence cites them."""
        return {**self.controls, **self.training, **self.networks}

    def beats(self, one: str, other: str = "run") -> bool:
        """Whether both were measured, and the first is clearly better."""
        trials = {"run": self.run, **self.trials}
        return one in trials and other in trials and trials[one].beats(trials[other])

    def leads(self, one: str, other: str) -> bool:
        """Whether both controls were measured, and the first scores more, however little."""
        pair = [self.controls[name].score for name in (one, other) if name in self.controls]
        return len(pair) == 2 and pair[0] > pair[1]

    @property
    def changes(self) -> dict[str, Trial]:
        """The would-be remedies, the best by validation first."""
        tried = {**self.training, **self.networks}
        return dict(sorted(tried.items(), key=lambda pair: -pair[1].score))

    @property
    def helpful(self) -> dict[str, Trial]:
        """Those that are clearly better than the run, do more than guess, and did not overflow.

        About eight are tried, and one of so many may be lucky, so each needs a wider margin.
        """
        return {
            name: trial
            for name, trial in self.changes.items()
            if trial.beats(self.run, errors=2.5)
            and trial.score > self.guess
            and trial.overflow is None
        }

    @property
    def remedies(self) -> list[Remedy]:
        return self.described(self.helpful)

    def described(self, trials: Mapping[str, Trial]) -> list[Remedy]:
        return [Remedy(self.words[name], t.experiment, t.score) for name, t in trials.items()]

    @property
    def easy_control_works(self) -> bool:
        """Whether, easy to train and with few hops, it wins back most of what depth has cost.

        If it does not, something else is wrong, and its differences show no cause.
        """
        return self.wins_back("easy-few")

    def wins_back(self, name: str) -> bool:
        """Whether this control regains over half of what the run has lost to depth 2."""
        if not {"shallow", name} <= self.controls.keys():
            return False
        return self.controls[name].score > (self.run.score + self.controls["shallow"].score) / 2

    @property
    def is_own_module(self) -> bool:
        return self.run.experiment.architecture.is_opaque

    @property
    def depth_adds_only_hops(self) -> bool:
        """Whether a user's module uses weights no more often than at depth 2, as SGC does."""
        shallow = self.controls.get("shallow")
        return bool(self.is_own_module and shallow and shallow.weighted == self.run.weighted)
