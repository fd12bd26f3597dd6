"""The chart of a probe's readings, which owns up to those that are missing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gcnviz.analysis import probe
from gcnviz.drawing import charts, palette
from gcnviz.drawing.reel import Panel

HELP = (
    f"The probe is a logistic regression (C = {probe.C}) on the training nodes' embeddings, each "
    "scaled to length 1. It is scored on the held-out validation nodes, and it can read "
    "differences that are too small for a network to use. "
    f"It has no reading where {probe.NO_READING}."
)


def probe_chart(
    title: str,
    readings: ArrayLike,
    name: str,
    beside: Sequence[charts.Trace],
    x: dict[str, Any],
    y: dict[str, Any],
    *,
    help: str = "",
    **more: Any,
) -> Panel:
    """`readings` stand at 0, 1, 2 ..., and are NaN where the probe has none."""
    at, missing = np.arange(np.size(readings)), np.flatnonzero(np.isnan(readings))
    style: dict[str, Any] = {"mode": "lines+markers", "marker": {"size": 5}}
    traces = [*beside]
    if len(at):
        traces.append(charts.line(at, readings, name, palette.VALIDATION, **style))
    if len(missing):
        quiet: dict[str, Any] = {"width": 1, "showlegend": False, "hoverinfo": "skip"}
        traces.append(charts.bars(missing, np.ones(len(missing)), "", charts.GRID, **quiet))
        more["caption"] = "Shaded: only rounding errors are left."
    return charts.chart(title, traces, x, y, help=f"{HELP} {help}".strip(), **more)
