"""`gcnviz.train`, and the Run that it returns."""

from gcnviz.diagnosis.examination import examine
from gcnviz.diagnosis.findings import Finding, findings
from gcnviz.experiment import Experiment
from gcnviz.runs import run
from gcnviz.views.export import to_iframe


class Run(run.Run):
    """A run that can also diagnose itself, and that a notebook shows as the player."""

    @property
    def findings(self) -> list[Finding]:
        """What went wrong, if anything, the verdict first. It trains controls and remedies."""
        return findings(examine(self))

    def _repr_html_(self) -> str:
        return to_iframe(self)


def train(experiment: Experiment | None = None) -> Run:
    """Train to the end. Frames and findings are computed when they are asked for."""
    return Run(experiment or Experiment()).train()
