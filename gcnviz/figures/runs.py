"""The playground's pictures of a run: its curves, its filter and its t-SNE."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import plotly.graph_objects as go

from gcnviz.drawing import Panel, charts, palette
from gcnviz.drawing.curves import curves_chart
from gcnviz.drawing.layer_pictures import warning
from gcnviz.drawing.response import response_chart
from gcnviz.errors import UserError
from gcnviz.figures.layout import figure_of
from gcnviz.figures.subjects import epoch_of, named_runs, overflow_notes, whole_number
from gcnviz.graph import UNLABELLED
from gcnviz.runs.run import LiveRun

Runs: TypeAlias = LiveRun | Sequence[LiveRun] | Mapping[str, LiveRun]

_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "star", "x")


def curves(run: Runs, *, epoch: int | None = None) -> go.Figure:
    """Loss and score against the epoch, up to `epoch` or else to the end."""
    runs = named_runs(run)
    last = max(len(each.history) for each in runs.values()) - 1
    if epoch is not None and not 0 <= whole_number("epoch", epoch) <= max(last, 0):
        raise UserError(f"epoch must be from 0 to {max(last, 0)}, not {epoch}.")
    last = last if epoch is None else epoch
    panels = [curves_chart(each, last) for each in runs.values()]
    panel, notes = panels[0], overflow_notes(runs)
    if len(runs) > 1:
        panel = _overlaid(dict(zip(runs, panels, strict=True)))
        notes.insert(0, "Solid lines are for the validation nodes, and dotted ones for training.")
    for axis in ("xaxis", "xaxis2"):
        panel["layout"][axis] |= {"range": [0, max(last, 1)], "nticks": 6}
    panel["layout"]["xaxis"]["domain"] = [0, 0.43]
    panel["layout"]["xaxis2"]["domain"] = [0.57, 1]
    return figure_of(panel["title"], [panel], notes)


def response(run: Runs, layer: int | None = None, *, epoch: int | None = None) -> go.Figure:
    """The spectrum, the filter's response and a layer's own spectrum."""

    def draw(run: LiveRun, epoch: int, layer: int) -> Panel:
        return response_chart(run, epoch, layer, run.layers(epoch, {layer, run.output}))

    return _of_one_layer("Spectrum and filter", draw, run, layer, epoch)


def embedding(run: Runs, layer: int | None = None, *, epoch: int | None = None) -> go.Figure:
    """The t-SNE of a layer, by default the last hidden one."""
    return _of_one_layer("Embeddings", _embedding_chart, run, layer, epoch)


def _of_one_layer(
    title: str,
    draw: Callable[[LiveRun, int, int], Panel],
    subjects: Runs,
    layer: int | None,
    epoch: int | None,
) -> go.Figure:
    runs, panels = named_runs(subjects), []
    notes = overflow_notes(runs)
    for name, run in runs.items():
        at, wanted = epoch_of(run, epoch), run.check_layer(layer)
        if (shown := run.last_finite(at, wanted)) < wanted:
            notes.append("In place of a layer that overflowed, the last finite one is drawn.")
        panel = draw(run, at, shown)
        words = f"{panel['title']} at epoch {at}"
        panels.append(panel | {"title": f"{name}\n{words}"})
        if panel["caption"]:
            notes.append(f"{name}: {panel['caption']}" if name else panel["caption"])
    return figure_of(title if len(panels) > 1 else words, panels, notes)


def _embedding_chart(run: LiveRun, epoch: int, layer: int) -> Panel:
    graph, frame = run.graph, run.frame(epoch, run.layers(epoch, [layer])[layer], None)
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
    title, caption = run.layer_name(layer).capitalize(), warning(frame.activations, frame.points)
    return charts.chart(title, traces, x, y, help="", caption=caption)


def _overlaid(panels: Mapping[str, Panel]) -> Panel:
    """Learning curves on one pair of axes, with a colour for each run."""
    traces = []
    for number, (name, panel) in enumerate(panels.items()):
        for trace in panel["data"]:
            is_solid, colour = trace["name"] == "validation", palette.series(number)
            own = charts.line(trace["x"], trace["y"], name, colour, "solid" if is_solid else "dot")
            own |= {"legendgroup": name, "showlegend": is_solid and "xaxis" not in trace}
            traces.append(trace | own | {"mode": trace["mode"], "marker": {"color": colour}})
    first, *others = (panel["layout"] for panel in panels.values())
    is_log = any(layout["yaxis"]["type"] == "log" for layout in (first, *others))
    axes = {"yaxis": charts.axis("loss", log=is_log, rangemode="tozero")}
    if any(layout["yaxis2"] != first["yaxis2"] for layout in others):
        axes["yaxis2"] = charts.axis("score, by each run's own metric", 0, 1.03)
    return panel | {"data": traces, "layout": first | axes}
