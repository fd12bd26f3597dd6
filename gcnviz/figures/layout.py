"""Chart panels as one Plotly figure, with a title, notes and one legend."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil
from textwrap import wrap
from typing import Any

import plotly.graph_objects as go

from gcnviz.drawing import Panel, charts

_WIDTH, _HEIGHT = 700, 340
"""In pixels: Plotly's own width for a saved figure, and the height of a single plot."""
_CELL_WIDTH, _CELL_HEIGHT, _GAP_ACROSS, _GAP_DOWN = 270, 240, 85, 90
_LINE, _LETTER = 17, 6.9


def figure_of(title: str, panels: Sequence[Panel], notes: Iterable[str] = ()) -> go.Figure:
    """Several panels stand in a grid, each under its own title. `notes` go under the figure's."""
    down = 2 if len(panels) == 4 else ceil(len(panels) / 4)
    across = ceil(len(panels) / down)
    width = max(across * (_CELL_WIDTH + _GAP_ACROSS) + 90, _WIDTH)
    height = down * (_CELL_HEIGHT + _GAP_DOWN) - _GAP_DOWN if len(panels) > 1 else _HEIGHT
    layout: dict[str, Any] = dict(panels[0]["layout"])
    traces, headings = [], []
    for number, panel in enumerate(panels):
        x = _span(number % across, across, _GAP_ACROSS / (width - 110))
        y = _span(down - 1 - number // across, down, _GAP_DOWN / height)
        own, axes = _placed(panel, number, {"x": x, "y": y})
        traces.append(own)
        layout |= axes
        if len(panels) > 1 and panel["title"]:
            headings.append(_heading(panel["title"], x, y, width / across - 60))
    _share_legend(traces, [panel["title"].partition("\n")[0] for panel in panels])
    lines = wrap(" ".join(dict.fromkeys(filter(None, notes))), int((width - 40) / _LETTER))
    tallest = max((heading["text"].count("<br>") + 1 for heading in headings), default=0)
    top = 52 + _LINE * (len(lines) + tallest) + 14 * bool(lines)
    has_legend = any(panel["layout"]["showlegend"] for panel in panels)
    subtitle = {"text": "<br>".join(map(charts.text, lines)), "font": {"size": 12}}
    layout |= {
        "title": {"text": charts.text(title), "subtitle": subtitle, "yanchor": "top"},
        "annotations": headings,
        "showlegend": has_legend,
        "legend": {"orientation": "h", "x": 0, "y": 0.01, "yref": "container", "yanchor": "bottom"},
        "margin": {"t": top, "l": 70, "r": 40, "b": 50},
        "height": top + height + 50 + 50 * has_legend,
        "width": width if across > 1 else None,
        "template": "plotly_white",
    }
    layout["title"] |= {"x": 0.02, "y": 1, "pad": {"t": 16}}
    return go.Figure([trace for own in traces for trace in own], layout)


def _span(place: int, count: int, gap: float) -> tuple[float, float]:
    step = (1 + gap) / count
    return place * step, min((place + 1) * step - gap, 1)


def _placed(
    panel: Panel, number: int, spans: dict[str, tuple[float, float]]
) -> tuple[list[charts.Trace], dict[str, Any]]:
    """Its traces and axes, renamed and moved into its cell. A panel has at most two plots."""

    def renamed(axis: str) -> str:
        return f"{axis[0]}{2 * number + int(axis[1:] or 1)}" if number else axis

    axes = {}
    for letter, other in ("xy", "yx"):
        start, end = spans[letter]
        for plot in ("", "2"):
            if axis := panel["layout"].get(f"{letter}axis{plot}"):
                domain = [start + (end - start) * at for at in axis.get("domain", (0, 1))]
                axis = axis | {"domain": domain, "anchor": renamed(other + plot)}
                if "scaleanchor" in axis:
                    axis["scaleanchor"] = renamed(axis["scaleanchor"])
                axes[f"{letter}axis{renamed(letter + plot)[1:]}"] = axis | {"fixedrange": False}
    traces = [
        trace | {f"{letter}axis": renamed(trace.get(f"{letter}axis", letter)) for letter in "xy"}
        for trace in panel["data"]
    ]
    return traces, axes


def _heading(words: str, x: Sequence[float], y: Sequence[float], room: float) -> dict[str, Any]:
    lines = (line for part in words.splitlines() for line in wrap(part, int(room / _LETTER)))
    text = "<br>".join(map(charts.text, lines))
    place = {"x": sum(x) / 2, "y": y[1], "xref": "paper", "yref": "paper"}
    return {"text": text, "xanchor": "center", "yanchor": "bottom", "showarrow": False, **place}


def _share_legend(panels: Sequence[Sequence[charts.Trace]], titles: Sequence[str]) -> None:
    """An entry that every panel has is listed once, and any other names its panel."""

    def entry(trace: charts.Trace) -> str:
        return repr([trace["name"], trace.get("marker", {}).get("color")])

    listed = [[trace for trace in own if trace.get("showlegend", True)] for own in panels]
    counts = Counter(key for own in listed for key in set(map(entry, own)))
    for number, own in enumerate(listed if len(panels) > 1 else ()):
        for trace in own:
            if counts[entry(trace)] == len(panels):
                trace |= {"legendgroup": entry(trace), "showlegend": number == 0}
            else:
                trace["name"] += f" ({charts.text(titles[number])})"
