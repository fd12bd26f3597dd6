"""`gcnviz.train` and `gcnviz.sweep`, and what they return."""

import warnings
from typing import TYPE_CHECKING, Any

from gcnviz.diagnosis import advice
from gcnviz.diagnosis.examination import examine
from gcnviz.diagnosis.findings import Finding, caveats, findings, verdict
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.exports import html
from gcnviz.runs.batch import Batch, workers_for
from gcnviz.runs.run import LiveRun
from gcnviz.runs.sweep import Sweep
from gcnviz.sweeps.finished import FinishedSweep

if TYPE_CHECKING:
    import plotly.graph_objects as go


class Run(LiveRun):
    """What a program gets: the training, with its diagnosis and the player for a notebook.

    Those two are built on LiveRun, so they cannot be its own methods.
    """

    @property
    def findings(self) -> list[Finding]:
        """What went wrong, if anything, the verdict first. It trains controls and remedies."""
        evidence = examine(self)
        if words := advice.not_run(evidence):
            warnings.warn(words, stacklevel=2)
        return findings(evidence)

    @property
    def verdict(self) -> str:
        """The diagnosis in words, with or without a fault, and whatever it could not try."""
        evidence = examine(self)
        return " ".join(filter(None, [verdict(evidence), *caveats(evidence)]))

    def _repr_html_(self) -> str:
        return html.in_iframe(html.to_html(self))


def train(experiment: Experiment | None = None) -> Run:
    """Train to the end. Frames and findings are computed when they are asked for."""
    own = Run((experiment or Experiment()).with_new_digest())
    if remark := own.network.model.remark:
        warnings.warn(remark, stacklevel=2)
    return own.train()


class SweepResults(FinishedSweep):
    """What a program gets: the sweep's tables, and the figures that are built on them."""

    def figure(
        self, x: str | None = None, score: str = "test", *, layer: int | None = None
    ) -> "go.Figure":
        """A score or a measure against `x`, with means and intervals over the seeds.

        x       an axis, by default depth or else the first one. For a measure, also "layer".
        score   "train", "validation" or "test", or a measure such as "effective_rank"
        layer   the layer to measure against an axis, from 1. The default is the last hidden one.
        """
        from gcnviz.figures.sweeps import sweep_figure

        return sweep_figure(self, x, score, layer)


def sweep(
    experiment: Experiment | None = None,
    *,
    seeds: int = 3,
    measures: bool = False,
    scheduler: str | None = None,
    **axes: Any,
) -> SweepResults:
    """Train every combination of the settings in `axes`, such as `depth=[2, 8]`, for each seed.

    `measures` keeps each layer's measures. `scheduler` is the address of a Dask cluster to use.
    """
    if not isinstance(measures, bool):
        raise UserError("measures must be True or False. With True, every measure is kept.")
    plan = Sweep((experiment or Experiment()).with_new_digest(), axes, seeds)
    with workers_for(plan.experiments, scheduler) as workers:
        results = Batch(plan.experiments, workers, measures=measures).wait()
    cells = plan.cells(results)
    if not any(cell.finished for cell in cells):
        raise UserError(cells[0].error)
    if error := next((cell.error for cell in cells if cell.error), ""):
        warnings.warn(f"Some runs gave no score. {error}", stacklevel=2)
    for remark in plan.remarks(results):
        warnings.warn(remark, stacklevel=2)
    return SweepResults(plan, results, measures)
