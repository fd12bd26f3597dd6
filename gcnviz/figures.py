"""The pictures of a run, a report or a sweep as Plotly figures, for notebooks and papers."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from gcnviz.analysis.measures import LOGARITHMIC, SHARES, WORDS
from gcnviz.drawing import Panel, charts, palette
from gcnviz.drawing.curves import curves_chart
from gcnviz.drawing.response import response_chart
from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS, in_titles
from gcnviz.graph import UNLABELLED, capitalised
from gcnviz.inspection import pictures
from gcnviz.inspection.report import Report
from gcnviz.inspection.run_report import report_of
from gcnviz.runs.run import LiveRun
from gcnviz.runs.statistics import over_seeds
from gcnviz.runs.sweep import Results, Sweep
from gcnviz.sweeps.tables import grid
from gcnviz.views.compare.sweep import extent, sweep_line

__all__ = ["curves", "embedding", "layers", "response"]

_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "star", "x")


def curves(run: LiveRun) -> go.Figure:
    """Loss and score against the epoch."""
    return _figure(curves_chart(run, len(run.history) - 1))


def response(run: LiveRun, layer: int | None = None) -> go.Figure:
    """The spectrum, the filter's response and a layer's own spectrum, at the reported epoch."""
    layer = run.last_finite(run.reported, run.check_layer(layer))
    activations = run.layers(run.reported, {layer, run.output})
    return _figure(response_chart(run, run.reported, layer, activations))


def embedding(run: LiveRun, layer: int | None = None) -> go.Figure:
    """The t-SNE of a layer at the reported epoch, by default the last hidden one."""
    graph, layer = run.graph, run.last_finite(run.reported, run.check_layer(layer))
    frame = run.frame(run.reported, run.layers(run.reported, [layer])[layer], None)
    labels, traces = graph.labels[frame.nodes], []
    for label in np.unique(labels):
        name = "unlabelled" if label == UNLABELLED else graph.class_names[label]
        colour = palette.NEUTRAL if label == UNLABELLED else palette.series(label)
        names = [charts.text(graph.node_name(node)) for node in frame.nodes[labels == label]]
        marker = {"color": colour, "size": 6, "symbol": _SYMBOLS[label % len(_SYMBOLS)]}
        x, y = frame.points[labels == label].T
        traces.append(charts.dots(x, y, name, colour, text=names, marker=marker))
    method = "unit" if frame.activations.shape[1] == 2 else "t-SNE"
    x, y = charts.axis(f"{method} 1"), charts.axis(f"{method} 2", scaleanchor="x")
    title = f"{run.layer_name(layer).capitalize()} at epoch {run.reported}"
    return _figure(charts.chart(title, traces, x, y, help=""))


def layers(subject: LiveRun | Report, measures: str | Sequence[str] | None = None) -> go.Figure:
    """Measures against the layer, by default all of them. A run's are of its reported epoch."""
    wanted = [measures] if isinstance(measures, str) else list(measures or WORDS)
    if unknown := [name for name in wanted if name not in WORDS]:
        raise UserError(f"{unknown[0]!r} is not one of {', '.join(WORDS)}.")
    table = report_of(subject) if isinstance(subject, LiveRun) else subject
    wanted = pictures.measured(table, wanted) or wanted
    across = min(len(wanted), 4)
    figure = make_subplots(-(-len(wanted) // across), across, horizontal_spacing=0.1)
    for number, name in enumerate(wanted):
        place = {"row": number // across + 1, "col": number % across + 1}
        values = table.layers[name]
        is_log = name in LOGARITHMIC and bool(0 < 30 * values.min() < values.max())
        limits = (-0.03, 1.03) if name in SHARES else ()
        up = charts.axis(WORDS[name], *limits, log=is_log, rangemode="tozero")
        up |= {} if limits else {"tickformat": ".0e" if is_log else "~g", "nticks": 6}
        figure.add_trace(pictures.measure_line(table, name, palette.SIGNAL), **place)
        figure.update_xaxes(pictures.layer_axis(table), **place).update_yaxes(up, **place)
    return figure.update_layout(title="Layer by layer", showlegend=False, template="plotly_white")


def sweep_figure(plan: Sweep, results: Results, x: str | None, score: str) -> go.Figure:
    table = grid(plan, results, x, score)
    values, option = plan.axes[table.x], OPTIONS[table.x]
    at, across = list(map(option.words, values)), charts.category_axis(option.noun)
    if not isinstance(values[0], str | bool):
        is_log = min(values) > 0 and max(values) >= 8 * min(values)
        across = charts.axis(option.noun, log=is_log, tickvals=values, ticktext=at)
    traces = [
        sweep_line(
            sorted(row, key=lambda cell: cell.values[table.x]) if "tickvals" in across else row,
            sorted(values) if "tickvals" in across else at,
            in_titles(dict(zip(table.others, key, strict=True))),
            number,
            score,
        )
        for number, (key, row) in enumerate(table.rows.items())
    ]
    up = charts.axis(table.words, tickformat=".0%" if table.is_percent else ".2f")
    up["range"] = extent(list(table.rows.values()), score)
    title = f"{capitalised(table.words)}: {over_seeds(plan.seeds)}"
    figure = _figure(charts.chart(title, traces, across, up, help=""))
    return figure.update_layout(scattermode="group", scattergap=0.88)  # No interval hides another.


def _figure(panel: Panel) -> go.Figure:
    layout = {**panel["layout"], "title": panel["title"], "template": "plotly_white"}
    return go.Figure(panel["data"], layout)
