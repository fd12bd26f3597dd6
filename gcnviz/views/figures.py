"""A run's pictures as ordinary Plotly figures, for notebooks and papers."""

import numpy as np
import plotly.graph_objects as go

from gcnviz.graph import UNLABELLED
from gcnviz.runs.run import Run
from gcnviz.views import charts, palette
from gcnviz.views.playground import curves_chart
from gcnviz.views.reel import Panel
from gcnviz.views.response import response_chart

__all__ = ["curves", "embedding", "response"]

_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "star", "x")


def curves(run: Run) -> go.Figure:
    """Loss and score against the epoch."""
    return _figure(curves_chart(run, len(run.history) - 1))


def response(run: Run, layer: int | None = None) -> go.Figure:
    """The spectrum, the filter's response and a layer's own spectrum, at the reported epoch."""
    layer = run.last_finite(run.reported, run.check_layer(layer))
    activations = run.layers(run.reported, {layer, run.output})
    return _figure(response_chart(run, run.reported, layer, activations))


def embedding(run: Run, layer: int | None = None) -> go.Figure:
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


def _figure(panel: Panel) -> go.Figure:
    layout = {**panel["layout"], "title": panel["title"], "template": "plotly_white"}
    return go.Figure(panel["data"], layout)
