"""`gcnviz.train`, `gcnviz.inspect` and `gcnviz.sweep`, and what they return."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from torch import nn

from gcnviz.diagnosis import advice
from gcnviz.diagnosis.examination import examine
from gcnviz.diagnosis.findings import Finding, findings, verdict
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.exports import html
from gcnviz.inspection import report
from gcnviz.inspection.pictures import frames
from gcnviz.runs import run
from gcnviz.runs.batch import Batch, workers_for
from gcnviz.runs.sweep import Results, Sweep
from gcnviz.sweeps import tables

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class Run(run.Run):
    """A run that can also diagnose itself, and that a notebook shows as the player."""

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
        return " ".join(filter(None, [verdict(evidence), *advice.caveats(evidence)]))

    def _repr_html_(self) -> str:
        return html.to_iframe(self)


def train(experiment: Experiment | None = None) -> Run:
    """Train to the end. Frames and findings are computed when they are asked for."""
    own = Run((experiment or Experiment()).renewed())
    if remark := own.network.model.remark:
        warnings.warn(remark, stacklevel=2)
    return own.train()


class Report(report.Report):
    """A report that a notebook shows as the player."""

    def to_html(self) -> str:
        """One page that works offline: each layer's t-SNE and spectrum, the strip and the table."""
        return html.page("A network, layer by layer", len(self.layers), frames(self))

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.to_html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        return html.in_iframe(self.to_html(), height=1000)


def inspect(
    model: Any, data: Any, *, layers: Sequence[str] | None = None, inputs: Any = None
) -> Report:
    """Measure each graph layer of a model that you trained, and leave the model as it was.

    model    a torch module, or a list or dict of activations, each (nodes, units)
    data     a PyTorch Geometric Data, any object with its `x` and `edge_index`, or a Graph
    layers   the names of the modules to measure, in place of those that are found
    inputs   the model's arguments, if they are not (x, edge_index)
    """
    if isinstance(model, nn.Module):
        read = inputs.read_data(data)
        captured = inputs.read_model(model, read, layers, inputs)
    elif isinstance(model, list | tuple | Mapping):
        captured = inputs.read_activations(model)
        read = inputs.read_data(data, len(next(iter(captured.activations.values()))))
    else:
        raise UserError(
            f"A {type(model).__name__} cannot be inspected. Pass a torch module that is called as "
            "model(x, edge_index), or a list of its activations, each of shape (nodes, units)."
        )
    return Report(captured, read.graph, read.split, read.notes)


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
    plan = Sweep((experiment or Experiment()).renewed(), axes, seeds)
    with workers_for(plan.experiments, scheduler) as workers:
        results = Batch(plan.experiments, workers).wait()
    cells = plan.cells(results)
    if not any(cell.scored for cell in cells):
        raise UserError(cells[0].error)
    if error := next((cell.error for cell in cells if cell.error), ""):
        warnings.warn(f"Some runs gave no score. {error}", stacklevel=2)
    return SweepResults(plan, results)
