"""A sweep's score or measure against one of its axes."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from gcnviz.analysis.measures import WORDS
from gcnviz.drawing import charts, means
from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS, in_titles
from gcnviz.figures.layout import figure_of
from gcnviz.figures.measure_chart import CROSS_NOTE, Line, Point, measure_chart
from gcnviz.figures.measures import layers, measured_when, sweep_notes
from gcnviz.figures.subjects import whole_number
from gcnviz.graph import capitalised
from gcnviz.runs.statistics import Cell
from gcnviz.sweeps.finished import FinishedSweep
from gcnviz.sweeps.tables import PARTS, grid


def sweep_figure(sweep: FinishedSweep, x: str | None, y: str, layer: int | None) -> go.Figure:
    """`y` is a part of the split, for its score, or else a measure."""
    if not isinstance(y, str) or y not in (*PARTS, *WORDS):
        raise UserError(f"score must be one of {', '.join([*PARTS, *WORDS])}, not {str(y)[:40]!r}.")
    if y in PARTS and (x in ("layer", *WORDS) or layer is not None):
        raise UserError(
            'A layer has no score. Name a measure second, as in figure("layer", "effective_rank").'
        )
    if x == "layer" or (y in WORDS and x is None and not sweep.plan.axes):
        if layer is not None:
            raise UserError("A figure against the layer shows every layer, so leave out layer=.")
        return layers(sweep, y)
    table = grid(sweep.plan, sweep.results, x, y if y in PARTS else "test")
    values, option = sweep.plan.axes[table.x], OPTIONS[table.x]
    at: Sequence[Any] = list(map(option.words, values))
    order, across = list(range(len(values))), charts.category_axis(option.noun)
    if is_joined := means.has_order(table.x, values):
        is_log = min(values) > 0 and max(values) >= 8 * min(values)
        across = charts.axis(option.noun, log=is_log, tickvals=values, ticktext=at)
        order, at = sorted(order, key=values.__getitem__), sorted(values)
    rows = [
        (in_titles(dict(zip(table.others, key, strict=True))), [row[place] for place in order])
        for key, row in table.rows.items()
    ]
    notes = sweep_notes(sweep)
    if y in PARTS:
        traces = [
            means.score_line(row, at, name, number, y, is_joined)
            for number, (name, row) in enumerate(rows)
        ]
        up = charts.axis(table.words, tickformat=".0%" if table.is_percent else ".2f")
        up["range"] = means.score_range([row for _, row in rows], y)
        title, panel = capitalised(table.words), charts.chart("", traces, across, up, help="")
        notes.append(CROSS_NOTE * any(cell.diverged for _, row in rows for cell in row))
        is_partial = any(cell.overflowed_at_once for _, row in rows for cell in row)
        notes.append("Runs that overflowed before their first epoch have no score." * is_partial)
    else:
        which = _layer_in_words(sweep.measured_cells(), layer)
        title = f"{capitalised(WORDS[y])} of {which}, at {measured_when(sweep)}"
        lines = [
            Line(name, [_point(*each, layer) for each in zip(at, row, strict=True)])
            for name, row in rows
        ]
        panel = measure_chart(y, lines, across, is_joined)
        notes += panel["notes"]
    panel["layout"] |= {} if is_joined else means.side_by_side(len(rows))
    return figure_of(title, [panel], notes)


def _layer_in_words(cells: Sequence[Cell], layer: int | None) -> str:
    if layer is None:
        return "the last hidden layer"
    most = max(len(run.layers) for cell in cells for run in cell.finished.values())
    if not 1 <= whole_number("layer", layer) <= most:
        raise UserError(f"layer must be from 1 to {most}, not {layer}.")
    return f"layer {layer}"


def _point(x: Any, cell: Cell, layer: int | None) -> Point:
    """A network that is too shallow to have the layer gives no value."""
    runs = [run for run in cell.finished.values() if len(run.layers) >= (layer or 1)]
    rows = [run.layers[(layer or run.last_hidden) - 1] for run in runs]
    return Point(x, rows, cell.diverged > 0)
