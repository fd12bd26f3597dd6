"""One measure by layer and by step of training, as a heat map. Collapse is the bright end."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gcnviz.analysis.measures import LOGARITHMIC, MEASURES, WORDS
from gcnviz.drawing import charts, palette
from gcnviz.drawing.reel import Panel
from gcnviz.errors import UserError
from gcnviz.graph import capitalised

if TYPE_CHECKING:
    import pandas as pd

_RAMP = ("#ffc933", "#f5803a", "#b5567f", "#5f5aa0", "#2e4a7a")
"""From collapsed to healthy. It darkens all the way, so it can be printed in grey."""
_POWERS = (-30, -8, -6, -4, -2, 0, 3, 8)
_BY_POWER = ("#fff3b8", *_RAMP, "#1f8f8a", "#6fe08a")
"""A size has one colour in every picture. Relative to the others, a healthy 1 could be bright."""
_OVERFLOW = "#19d3f3"
PERCENTAGES = ("dead_units", "probe")
_MOST_ROW_LABELS, _LONGEST_LABEL, _COLUMN_LETTERS = 9, 22, 40
_NOTES = {
    "effective_rank": "A layer's rank is at most its width, so class scores have a low one.",
    **dict.fromkeys(LOGARITHMIC, "Yellow is nearly zero, blue is about 1, and green is large."),
}


class _Scale(NamedTuple):
    """The `colours` and the labelled `ticks`, by their places on the colour bar."""

    colours: dict[float, str]
    ticks: dict[float, str]

    @property
    def places(self) -> np.ndarray:
        """From one end of the bar to the other."""
        return np.linspace(min(self.ticks), max(self.ticks), 21)

    def colour_scale(self, values: np.ndarray) -> list[list]:
        """For Plotly, which gives the colours of `places` to these rising `values`."""
        channels = np.array([palette.channels(each) for each in self.colours.values()]).T
        mixed = [np.interp(self.places, list(self.colours), each) for each in channels]
        shares = (values - values[0]) / (values[-1] - values[0])
        return [
            [float(share), f"#{rgb.tobytes().hex()}"]
            for share, rgb in zip(shares, np.array(mixed, np.uint8).T, strict=True)
        ]


def check_measure(name: str) -> str:
    if not isinstance(name, str) or name not in WORDS:
        raise UserError(f"{str(name)[:40]!r} is not one of {', '.join(WORDS)}.")
    return name


def table_chart(
    table: "pd.DataFrame",
    measure: str,
    clock: str = "step",
    *,
    size: str = "full",
    to_come: Sequence[int] = (),
    among: ArrayLike = (),
) -> Panel:
    """`table` has a row for each step and layer, with the columns `clock`, name and the measures.

    Each step gets a column of the same width, so the first ones stay visible however the steps are
    spaced. The first layer is at the bottom. A layer whose size is infinite has overflowed.

    to_come   later steps, for which room is left while training goes on
    among     the values of other charts that must have the same colours
    """
    if table.empty:
        raise UserError("No layer has been measured yet, so there is nothing to draw.")
    values = table[check_measure(measure)].astype(float).mask(table["size"] == np.inf, np.inf)
    wide = values.groupby([table["name"], table[clock]]).last().unstack()
    wide = wide.loc[table["name"].unique()]
    known, steps, rows = wide.to_numpy(), [*wide.columns, *to_come], list(map(str, wide.index))
    scale, words = _scale(measure, np.append(known, among)), WORDS[measure]
    columns = [f"{step:,}" for step in steps]
    grid = {"type": "heatmap", "x": columns[: known.shape[1]], "y": list(map(charts.text, rows))}
    grid |= {"hoverongaps": False, "showscale": False}
    place = f"%{{y}}, {charts.text(clock)} %{{x}}"
    shown = ".0%" if measure in PERCENTAGES else ".3~g"
    number = "customdata" if measure in LOGARITHMIC else "z"
    cells = grid | _cells(measure, known, scale) | {"showlegend": False}
    cells["hovertemplate"] = f"{place}<br>{words}: %{{{number}:{shown}}}<extra></extra>"
    gaps = [
        *_flat(grid, np.isinf(known), "overflowed", _OVERFLOW, place),
        *_flat(grid, np.isnan(known), "no value", palette.SPECTRUM, place),
    ]
    is_even = len(set(np.diff(steps)[:-1])) <= 1  # The last step is wherever training ended.
    across = clock if is_even else f"{clock} (unevenly spaced)"
    return charts.chart(
        f"{capitalised(words)} by layer and {clock}",
        [cells, *gaps, _colour_bar(words, scale)],
        _axis(across, columns, _COLUMN_LETTERS // (max(map(len, columns)) + 1)) | {"tickangle": 0},
        _axis("layer", rows, _MOST_ROW_LABELS),
        help=f"{MEASURES[measure]} {_NOTES.get(measure, '')}".strip(),
        size=size,
        showlegend=bool(gaps),
    )


def _scale(measure: str, values: np.ndarray) -> _Scale:
    """No scale shrinks to fit its values, since noise would then look like collapse."""
    finite = values[np.isfinite(values)]
    if measure in LOGARITHMIC:
        powers = np.log10(finite[finite > 0])
        low, high = np.floor(powers.min(initial=-8)), np.ceil(powers.max(initial=0))
        every = int(np.ceil((high - low) / 4))
        marks = range(int(low // every) * every, int(high) + every, every)
        ticks = {float(n): f"10<sup>{n}</sup>".replace("-", "−") if n else "1" for n in marks}
        ticks[marks[0]] += " or 0" * bool((finite == 0).any())
        return _Scale(dict(zip(_POWERS, _BY_POWER, strict=True)), ticks)
    if measure == "effective_rank":  # A layer of zeros has rank 0, and takes the colour of 1.
        top = int(np.ceil(np.log2(finite.max(initial=16)) - 1e-9))
        every = 1 + (top > 5)
        ticks = {float(n): str(2**n) for n in range(0, top + every, every)}
    else:
        end = 1.0
        if measure == "mean_average_distance":
            end = 2 ** np.ceil(np.log2(finite.max(initial=0.1) / 0.1)) / 10
        shown = "{:.0%}" if measure in PERCENTAGES else "{:g}"
        ticks = {at: shown.format(at) for at in (0.0, end / 2, end)}
    ticks[0] += "" if measure in PERCENTAGES else " (collapsed)"
    ramp = _RAMP[::-1] if measure == "dead_units" else _RAMP
    shares = (0, 0.25, 0.5, 0.75, 1) if measure in PERCENTAGES else (0, 0.1, 0.3, 0.6, 1)
    return _Scale({at * max(ticks): c for at, c in zip(shares, ramp, strict=True)}, ticks)


def _cells(measure: str, values: np.ndarray, scale: _Scale) -> charts.Trace:
    """`z` has the values themselves. Sizes span too many powers of ten, so it has their logs."""
    values, places = np.where(np.isinf(values), np.nan, values), scale.places
    at = 2**places if measure == "effective_rank" else places
    cells = {"zmin": at[0], "zmax": at[-1], "colorscale": scale.colour_scale(at)}
    if measure not in LOGARITHMIC:
        return cells | {"z": values}
    powers = np.log10(np.maximum(values, 10.0 ** at[0]))
    return cells | {"z": powers.astype(np.float32), "customdata": values}


def _colour_bar(title: str, scale: _Scale) -> charts.Trace:
    """A heat map's own bar is always linear, so this one belongs to a trace with no points."""
    bar = {"title": {"text": title, "side": "right"}, "thickness": 12, "outlinewidth": 0, "ypad": 0}
    bar |= {"tickvals": list(scale.ticks), "ticktext": list(scale.ticks.values())}
    low, high = min(scale.ticks), max(scale.ticks)
    marker = {"color": [low], "cmin": low, "cmax": high, "showscale": True, "colorbar": bar}
    marker["colorscale"] = scale.colour_scale(scale.places)
    empty = {"x": [None], "y": [None], "showlegend": False, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "markers", "marker": marker, **empty}


def _flat(
    grid: charts.Trace, where: np.ndarray, name: str, colour: str, place: str
) -> list[charts.Trace]:
    """Cells that have no place on the scale, with an entry in the legend."""
    if not where.any():
        return []
    cells = {"z": np.where(where, 1, np.nan).astype(np.float32), "name": name}
    cells |= {"colorscale": [[0, colour], [1, colour]], "showlegend": True}
    return [grid | cells | {"hovertemplate": f"{place}<br>{name}<extra></extra>"}]


def _axis(title: str, labels: Sequence[str], most: int) -> dict[str, Any]:
    """The first and the last are always named. A long name keeps its end, which tells it apart."""
    last = len(labels) - 1
    every = max(-(-last // max(most - 1, 1)), 1)
    named = [labels[n] for n in (*range(0, last - every * 2 // 3, every), last)]
    short = [n if len(n) <= _LONGEST_LABEL else f"…{n[1 - _LONGEST_LABEL :]}" for n in named]
    return charts.axis(
        title,
        -0.5,
        last + 0.5,
        type="category",
        categoryarray=list(map(charts.text, labels)),
        tickvals=list(map(charts.text, named)),
        ticktext=list(map(charts.text, short)),
        ticks="outside",
        ticklen=3,
        showgrid=False,
    )
