"""`gcnviz.train` and `gcnviz.sweep`, and what they return."""

import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gcnviz.diagnosis import advice
from gcnviz.diagnosis.examination import examine
from gcnviz.diagnosis.findings import Finding, caveats, findings, verdict
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.exports import html
from gcnviz.runs.batch import Batch, workers_for
from gcnviz.runs.run import LiveRun
from gcnviz.runs.sweep import Results, Sweep
from gcnviz.sweeps import tables

if TYPE_CHECKING:
    import pandas as pd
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


class SweepResults:
    """A finished sweep. Scores go from 0 to 1, and a margin is half of a 95% t-interval."""

    def __init__(self, plan: Sweep, results: Results) -> None:
        self._plan, self._results = plan, results

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each combination of the settings, with its means over the seeds."""
        return tables.cells_table(self._plan, self._results)

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """A row for each run."""
        return tables.runs_table(self._plan, self._results)

    def figure(self, x: str | None = None, score: str = "test") -> "go.Figure":
        """A score against the axis `x`, by default depth or else the first axis."""
        from gcnviz.figures import sweep_figure

        return sweep_figure(self._plan, self._results, x, score)

    def to_latex(self, x: str | None = None, score: str = "test") -> str:
        """The same as a table for the package booktabs, with a column for each value of `x`."""
        return tables.to_latex(self._plan, self._results, x, score)

    def to_csv(self) -> str:
        """A row for each run with every setting, as `gcnviz sweep --csv` writes it."""
        return self._plan.to_csv(self._results)

    def __repr__(self) -> str:
        table = self.table.to_string(index=False, float_format="{:.3f}".format)
        return "\n".join([table, "", *self._plan.summary(self._results)])


def sweep(
    experiment: Experiment | None = None,
    *,
    seeds: int = 3,
    scheduler: str | None = None,
    **axes: Any,
) -> SweepResults:
    """Train every combination of the settings in `axes`, such as `depth=[2, 8]`, for each seed.

    `scheduler` is the address of a Dask cluster to train on.
    """
    plan = Sweep((experiment or Experiment()).with_new_digest(), axes, seeds)
    with workers_for(plan.experiments, scheduler) as workers:
        results = Batch(plan.experiments, workers).wait()
    cells = plan.cells(results)
    if not any(cell.scored for cell in cells):
        raise UserError(cells[0].error)
    if error := next((cell.error for cell in cells if cell.error), ""):
        warnings.warn(f"Some runs gave no score. {error}", stacklevel=2)
    return SweepResults(plan, results)
