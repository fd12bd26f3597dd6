"""Chart panels. They hold Plotly figures as plain dicts, which cost nothing to build."""

from collections.abc import Sequence
from html import escape
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gcnviz.drawing import palette
from gcnviz.drawing.reel import Action, Panel
from gcnviz.spectral import bands
from gcnviz.spectral.laplacians import Laplacian

Trace: TypeAlias = dict[str, Any]
GRID = "rgba(139,149,161,0.18)"


def chart(
    title: str,
    traces: Sequence[Trace],
    x: dict[str, Any],
    y: dict[str, Any],
    *,
    help: str,
    size: str = "half",
    caption: str = "",
    marker: float | None = None,
    **layout: Any,
) -> Panel:
    """`title` says what to see, `help` gives the formula, and `marker` puts a line at that x."""
    if marker is not None:
        style = {"color": palette.NEUTRAL, "width": 1.5, "dash": "dot"}
        at = {"x0": marker, "x1": marker, "yref": "paper", "y0": 0, "y1": 1}
        layout["shapes"] = [{"type": "line", "line": style, **at}]
    layout = {
        "xaxis": x,
        "yaxis": y,
        "barmode": "overlay",
        "bargap": 0.1,
        "hovermode": "closest",
        "showlegend": sum(trace.get("showlegend", True) for trace in traces) > 1,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        **layout,
    }
    parts = {"data": list(traces), "layout": layout, "caption": caption}
    return {"kind": "chart", "title": title, "help": help, "size": size, **parts}


def plain(panel: Panel, variable: str) -> Panel:
    """Marks a chart that the player draws without Plotly, and lays out for a small card.

    It may have one plot or two side by side, whose axes all have limits and are linear or log, with
    solid lines, which join across gaps, dots, and evenly spaced bars. One dot may have a `text`.
    The legend has a trace's `meta["full"]` for its name where there is room, and the readout under
    the pointer calls x the `variable`.
    """
    return panel | {"plain": True, "variable": variable}


def axis(title: str, *limits: float, log: bool = False, **more: Any) -> dict[str, Any]:
    """Give `limits` to an axis that must not move between frames."""
    style = {"gridcolor": GRID, "zerolinecolor": palette.SPECTRUM, "automargin": True}
    style |= {"title": {"text": text(title), "standoff": 4}, "exponentformat": "power"}
    if log:
        style["minorloglabels"] = "complete"
    if limits:
        style["range"] = np.log10(limits).tolist() if log else list(limits)
    return {**style, "type": "log" if log else "-", "fixedrange": True, **more}


def decades(title: str, *lines: np.ndarray) -> dict[str, Any]:
    """A log axis over whole powers of ten, with few enough ticks for a small chart."""
    values = np.concatenate(lines).astype(np.float64)
    powers = np.log10(values[np.isfinite(values) & (values > 0)])
    if not len(powers):
        return axis(title, log=True)
    low, high = np.floor(powers.min()), np.floor(powers.max()) + 1
    margin = (high - low) / 25
    return axis(
        title, log=True, range=[low - margin, high + margin], dtick=np.ceil((high - low) / 4)
    )


def category_axis(title: str, *limits: float, **more: Any) -> dict[str, Any]:
    """Every category is named. Plotly would skip some, and their marks would pass for others'."""
    return axis(title, *limits, type="category", dtick=1, **more)


def frequency_axis(laplacian: Laplacian, narrow: bool = False) -> dict[str, Any]:
    """A `narrow` chart has no room to name its matrix here, and does so in its help."""
    ends = "rough ← λ → smooth" if laplacian.kind == "adjacency" else "smooth ← λ → rough"
    low, high = bands.axis(laplacian)
    margin = (high - low) / 50
    return axis(ends if narrow else f"{ends}  (of {laplacian.symbol})", low - margin, high + margin)


def raised(power: int) -> str:
    return str(power).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def score_axis(title: str, metric: str, **more: Any) -> dict[str, Any]:
    return axis(title, 0, 1.03, tickformat=".1f" if metric == "roc-auc" else ".0%", **more)


def line(
    x: ArrayLike, y: ArrayLike, name: str, colour: str, dash: str = "solid", **more: Any
) -> Trace:
    style = {"color": colour, "width": 2.4 if dash == "solid" else 1.8, "dash": dash}
    return _trace("scatter", x, y, name, **{"mode": "lines", "line": style, **more})


def dots(x: ArrayLike, y: ArrayLike, name: str, colour: str, size: float = 7, **more: Any) -> Trace:
    style = {"color": colour, "size": size}
    return _trace("scatter", x, y, name, **{"mode": "markers", "marker": style, **more})


def bars(x: ArrayLike, y: ArrayLike, name: str, colour: str, **more: Any) -> Trace:
    return _trace("bar", x, y, name, **{"marker": {"color": colour, "line": {"width": 0}}, **more})


def band(x: Sequence, low: Sequence, high: Sequence, colour: str, **more: Any) -> Trace:
    """A shaded interval, to go under its line."""
    style = {"fill": "toself", "fillcolor": palette.faded(colour), "mode": "none"}
    quiet = {"showlegend": False, "hoverinfo": "skip"}
    return _trace("scatter", [*x, *x[::-1]], [*low, *high[::-1]], "", **style, **quiet, **more)


def clickable(trace: Trace, actions: Sequence[Action] | Sequence[Sequence[Action]]) -> Trace:
    """A click on a point, or on a heat map's cell, does that point's action."""
    return {**trace, "meta": {"actions": actions}}


def text(words: str) -> str:
    """Plotly reads tags in its labels, so users' words go through this."""
    return escape(words, quote=False)


def _trace(kind: str, x: ArrayLike, y: ArrayLike, name: str, **more: Any) -> Trace:
    return {"type": kind, "x": _values(x), "y": _values(y), "name": text(name), **more}


def _values(values: ArrayLike) -> Any:
    array = np.asarray(values)
    return list(map(text, array)) if array.dtype.kind == "U" else array.astype(np.float64)
