"""The layers' measures: against the layer, and by layer and epoch."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from gcnviz.analysis.measures import WORDS
from gcnviz.diagnosis.phrases import epoch_in_words
from gcnviz.drawing import charts
from gcnviz.drawing.collapse import check_measure, table_chart
from gcnviz.errors import UserError
from gcnviz.experiment import in_titles
from gcnviz.figures.layout import figure_of
from gcnviz.figures.measure_chart import Line, Point, measure_chart
from gcnviz.figures.subjects import epoch_of, named, overflow_notes, refusal, whole_number
from gcnviz.graph import capitalised
from gcnviz.runs.layer_table import Rows, measuring_layers
from gcnviz.runs.run import LiveRun
from gcnviz.runs.statistics import over_seeds
from gcnviz.serving.steps import finish
from gcnviz.sweeps.finished import FinishedSweep


def layers(
    subject: Any, measures: str | Sequence[str] | None = None, *, epoch: int | None = None
) -> go.Figure:
    """Measures against the layer, by default all of them.

    subject   a run, a report, a record, or a sweep that kept its measures
    epoch     one of a run's kept epochs, or of a record's steps. The default is the epoch whose
              scores count, or the last step.
    """
    is_many = isinstance(measures, Iterable) and not isinstance(measures, str)
    listed: Any = () if measures is None else measures if is_many else [measures]
    wanted = list(map(check_measure, listed)) or list(WORDS)
    subjects = named(subject)
    found = {name: _lines(each, epoch, "probe" in wanted) for name, each in subjects.items()}
    times = {when for _, when in found.values()}
    lines = [
        line._replace(name=", ".join(filter(None, (name, line.name, when * (len(times) > 1)))))
        for name, (own, when) in found.items()
        for line in own
    ]
    wanted = [name for name in wanted if any(len(line.finite(name)) for line in lines)] or wanted
    count = max(len(line.points) for line in lines)
    x = charts.axis("layer", 1 - 0.04 * count, 1.04 * count, dtick=1 if count <= 8 else None)
    panels = [measure_chart(name, lines, x) for name in wanted]
    title = f"{capitalised(WORDS[wanted[0]])} by layer" if len(wanted) == 1 else "Layer by layer"
    title += f", at {when}" if len(times) == 1 and (when := times.pop()) else ""
    notes = [
        note
        for each in subjects.values()
        if isinstance(each, FinishedSweep)
        for note in sweep_notes(each)
    ]
    return figure_of(title, panels, [*notes, *(n for panel in panels for n in panel["notes"])])


def collapse(subject: Any, measure: str = "effective_rank") -> go.Figure:
    """A heat map of a measure, by layer and by a run's kept epochs or a record's steps."""
    measure, subjects = check_measure(measure), named(subject)
    tables = [_by_step(each, measure == "probe") for each in subjects.values()]
    among = np.concatenate([table[measure].to_numpy(float) for table, _ in tables])
    if np.isnan(among).all() and not any((table["size"] == np.inf).any() for table, _ in tables):
        raise UserError(f"No layer has a value for {measure}, so there is nothing to draw.")
    panels = [table_chart(table, measure, clock, among=among) for table, clock in tables]
    title = panels[0]["title"]
    for number, (name, panel) in enumerate(zip(subjects, panels, strict=True)):
        panel["title"] = name
        if number:  # All have the first one's colour bar, and its title for their rows.
            panel["data"].pop()
            panel["layout"]["yaxis"]["title"] = None
    return figure_of(title, panels, overflow_notes(subjects))


def sweep_notes(sweep: FinishedSweep) -> list[str]:
    has_failed = any(cell.error for cell in sweep.plan.cells(sweep.results))
    bars = f"{capitalised(over_seeds(sweep.plan.seeds))}."
    if sweep.plan.seeds == 2:
        bars = "Mean of 2 seeds. A bar runs from one seed's value to the other's."
    return [bars, "Runs that failed are left out." * has_failed]


def measured_when(sweep: FinishedSweep) -> str:
    epochs = dict.fromkeys(epoch_in_words(cell.experiment) for cell in sweep.measured_cells())
    return f"each run's {' or '.join(epochs)}"


def _lines(subject: Any, epoch: int | None, with_probe: bool) -> tuple[list[Line], str]:
    """Its lines, and when they were measured."""
    if isinstance(subject, LiveRun):
        at = epoch_of(subject, epoch)
        rows = finish(measuring_layers(subject, at, with_probe))
        return [_line("", [rows], subject.diverged)], f"epoch {at}"
    if isinstance(subject, FinishedSweep):
        lines = [
            _line(in_titles(cell.values), seeds, cell.diverged > 0)
            for cell in subject.measured_cells()
            if (seeds := [run.layers for run in cell.finished.values()])
        ]
        when = measured_when(subject)
    else:
        table, when = _table(subject, "a run, a report, a record or a sweep"), ""
        if "step" in table:
            step = _step(table, epoch)
            return [_line("", [table[table["step"] == step].to_dict("records")])], f"step {step:,}"
        lines = [_line("", [table.to_dict("records")])]
    if epoch is not None:
        raise UserError("A sweep or a report is measured at one epoch only, so leave out epoch=.")
    return lines, when


def _line(name: str, seeds: Sequence[Rows], is_crossed: bool = False) -> Line:
    rows = enumerate(zip(*seeds, strict=False), start=1)
    return Line(name, [Point(number, own, is_crossed) for number, own in rows])


def _step(table: pd.DataFrame, wanted: int | None) -> int:
    steps = table["step"].unique()
    step = steps.max() if wanted is None else whole_number("epoch", wanted)
    if step not in steps:
        nearest = min(steps.tolist(), key=lambda each: abs(each - step))
        raise UserError(f"Step {step} was not measured. The nearest one that was is {nearest}.")
    return int(step)


def _by_step(subject: Any, with_probe: bool) -> tuple[pd.DataFrame, str]:
    """A row for each step and layer, and the name of the steps' column."""
    if isinstance(subject, LiveRun):
        rows = [
            {"epoch": epoch, **row}
            for epoch in subject.key_epochs()
            if epoch is not None
            for row in finish(measuring_layers(subject, epoch, with_probe))
        ]
        return pd.DataFrame(rows), "epoch"
    wanted = "a run from gcnviz.train, or a record from gcnviz.watch"
    if isinstance(subject, FinishedSweep) or "step" not in (table := _table(subject, wanted)):
        raise refusal(subject, wanted)
    return table, "step"


def _table(subject: Any, wanted: str) -> pd.DataFrame:
    if not isinstance(table := getattr(subject, "layers", None), pd.DataFrame):
        raise refusal(subject, wanted)
    if table.empty:
        raise UserError("No layer has been measured yet, so there is nothing to draw.")
    return table
