"""A run's learning curves."""

from typing import Any

import numpy as np

from gcnviz.diagnosis.phrases import epoch_in_words
from gcnviz.drawing import charts, palette
from gcnviz.drawing.reel import Panel
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.runs.run import LiveRun

_UPRIGHT: dict[str, Any] = {"tickangle": 0, "nticks": 4}
CURVES_HELP = (
    "An epoch is one training step. The loss is the cross-entropy, −mean log p(true class), "
    "without dropout. The network learns from the training nodes alone; the validation nodes "
    "are held out, and the epoch at which they score highest is the best epoch."
)


def marked(run: LiveRun, curves: Panel, epoch: int, is_best: bool) -> Panel:
    """The learning curves' traces, and a dot with the validation score of `epoch`."""
    if not run.history:
        return {}
    now = run.history[epoch].validation_score
    name = epoch_in_words(run.experiment) if is_best else f"epoch {epoch}"
    full = f"{name}: {epoch}" if is_best else name
    mark = charts.dots([epoch], [now], name, palette.VALIDATION, 8, meta={"full": full})
    mark |= {"mode": "markers+text", "text": show_score(now, run.settings.metric)}
    return {"data": [*curves["data"], mark | {"xaxis": "x2", "yaxis": "y2", "hoverinfo": "skip"}]}


def curves_chart(run: LiveRun, epoch: int, size: str = "chart") -> Panel:
    """Loss and score up to `epoch`, side by side."""
    metric = run.settings.metric
    history = np.array(run.history[: epoch + 1]).reshape(-1, 4)
    at = np.arange(len(history))
    traces = []
    for column, (name, colour) in enumerate(
        (("train", palette.TRAIN), ("validation", palette.VALIDATION))
    ):
        style: dict[str, Any] = {"legendgroup": name, "mode": "lines" if epoch else "markers"}
        style["marker"] = {"color": colour, "size": 6}
        second: dict[str, Any] = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
        traces.append(charts.line(at, history[:, column], name, colour, **style))
        traces.append(charts.line(at, history[:, column + 2], name, colour, **style, **second))
    losses = history[:, :2]
    last, worst = max(run.schedule[-1], 1), losses[np.isfinite(losses)].max(initial=0)
    loss = charts.axis("loss", 0, 1.05 * worst or 1)
    if worst > 30:
        loss = charts.decades("loss", losses.ravel())
    chart = charts.chart(
        "Learning curves",
        traces,
        charts.axis("epoch", 0, last, domain=[0, 0.38], **_UPRIGHT),
        loss,
        help=CURVES_HELP,
        size=size,
        xaxis2=charts.axis("epoch", 0, last, domain=[0.64, 1], anchor="y2", **_UPRIGHT),
        yaxis2=charts.score_axis(METRIC_NAMES[metric], metric, anchor="x2"),
    )
    return charts.plain(chart, "epoch")
