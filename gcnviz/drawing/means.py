"""Means over seeds, with their intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gcnviz.drawing import charts, palette
from gcnviz.runs.statistics import Cell, Estimate

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down")


def has_order(setting: str, values: Sequence[Any]) -> bool:
    """Whether a line between two of a setting's values means anything. Categories have no order."""
    return setting != "seed" and all(type(value) in (int, float) for value in values)


def mean_line(
    x: Sequence,
    estimates: Sequence[Estimate | None],
    name: str,
    number: int,
    *,
    crossed: Sequence[bool],
    is_joined: bool = True,
    of_logarithms: bool = False,
) -> charts.Trace:
    """Estimates `of_logarithms` are drawn as geometric means. `number` picks colour and symbol."""
    means = np.array([each.mean if each else np.nan for each in estimates])
    up = np.array([each.bar if each else 0.0 for each in estimates])
    bars: dict[str, Any] = {"array": up, "thickness": 1.2, "width": 3}
    if of_logarithms:
        means, factors = np.exp(means), np.exp(np.minimum(up, 200))
        bars |= {"array": means * (factors - 1), "arrayminus": means * (1 - 1 / factors)}
    colour, symbol = palette.series(number), _SYMBOLS[number % len(_SYMBOLS)]
    marker = {"size": 8, "color": colour, "symbol": ["x" if is_x else symbol for is_x in crossed]}
    mode = "lines+markers" if is_joined else "markers"
    bars |= {"visible": bool(up.any()), "color": colour}
    return charts.line(x, means, name, colour, mode=mode, marker=marker, error_y=bars)


def score_line(
    row: Sequence[Cell], x: Sequence, name: str, number: int, part: str, is_joined: bool
) -> charts.Trace:
    """A cross marks a cell in which runs overflowed."""
    scores, crossed = [getattr(cell, part) for cell in row], [cell.diverged > 0 for cell in row]
    return mean_line(x, scores, name, number, crossed=crossed, is_joined=is_joined)


def score_range(rows: Sequence[Sequence[Cell]], part: str) -> list[float]:
    """Room for the error bars, as far as scores can reach."""
    scores = [getattr(cell, part) for row in rows for cell in row if cell.scored]
    ends = [end for score in scores for end in (score.mean - score.bar, score.mean + score.bar)]
    return [max(min(ends, default=0), 0) - 0.02, min(max(ends, default=1), 1) + 0.02]


def side_by_side(lines: int) -> dict[str, Any]:
    """A layout in which the points of one category stand apart, so no interval hides another."""
    return {"scattermode": "group", "scattergap": max(1 - 0.14 * lines, 0.25)}
