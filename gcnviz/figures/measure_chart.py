"""One measure as lines, whose points are means over seeds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gcnviz.analysis.measures import LOGARITHMIC, SHARES, WORDS
from gcnviz.drawing import Panel, charts
from gcnviz.drawing.collapse import PERCENTAGES
from gcnviz.drawing.means import mean_line
from gcnviz.runs.statistics import estimate

CROSS_NOTE = "A cross marks a run whose training overflowed."


class Point(NamedTuple):
    """One layer at `x`. `seeds` has its row of the table of layers from each run."""

    x: Any
    seeds: Sequence[dict[str, Any]]
    is_crossed: bool = False

    @property
    def layer(self) -> str:
        return str(self.seeds[0]["name"]) if self.seeds else ""


class Line(NamedTuple):
    name: str
    points: Sequence[Point]

    def samples(self, measure: str) -> list[np.ndarray]:
        return [np.array([row[measure] for row in point.seeds], float) for point in self.points]

    def finite(self, measure: str) -> np.ndarray:
        values = np.concatenate([[], *self.samples(measure)])
        return values[np.isfinite(values)]


def measure_chart(
    measure: str, lines: Sequence[Line], x: dict[str, Any], is_joined: bool = True
) -> Panel:
    """Its `notes` say what its marks and gaps mean.

    A point needs a value from every seed: a mean of those that did not fail would flatter it.
    """
    values = np.concatenate([line.finite(measure) for line in lines])
    positive = values[values > 0]
    is_log = measure in LOGARITHMIC and bool(
        30 * positive.min(initial=np.inf) < positive.max(initial=0)
    )
    traces, notes = [], []
    for number, line in enumerate(lines):
        samples = line.samples(measure)
        gaps = [_gap(measure, *each, is_log) for each in zip(line.points, samples, strict=True)]
        estimates = [
            None if gap else estimate((np.log(sample) if is_log else sample).tolist())
            for sample, gap in zip(samples, gaps, strict=True)
        ]
        at, _, crossed = zip(*line.points, strict=True)
        style: dict[str, Any] = {"is_joined": is_joined, "of_logarithms": is_log}
        trace = mean_line(at, estimates, line.name, number, crossed=crossed, **style)
        trace["text"] = [charts.text(point.layer) for point in line.points]
        for place, point in enumerate(line.points):
            if point.layer == "output" and estimates[place]:
                trace["marker"]["symbol"][place] += "-open"
                notes.append("An open mark is the output, which holds the class scores.")
        if len(line.points) > 12:
            trace["marker"]["size"], trace["error_y"]["width"] = 6, 0
        traces.append(trace)
        notes += [*gaps, CROSS_NOTE * any(crossed)]
    is_mean = any(len(point.seeds) > 1 for line in lines for point in line.points)
    words = WORDS[measure] + " (geometric mean)" * (is_log and is_mean)
    y = _axis(measure, words, traces, is_log)
    return charts.chart("", traces, x, y, help="") | {"notes": notes}


def _gap(measure: str, point: Point, sample: np.ndarray, is_log: bool) -> str:
    """Why the point is not drawn, if it is not."""
    if any(row["size"] == np.inf for row in point.seeds):
        return "A layer that overflowed has no point."
    if not np.isfinite(sample).all():
        return f"No point is drawn where a run has no value for the {WORDS[measure]}."
    if is_log and (sample <= 0).any():
        return f"No point is drawn where a run's {WORDS[measure]} is 0, as the axis is logarithmic."
    return ""


def _axis(measure: str, words: str, traces: Sequence[charts.Trace], is_log: bool) -> dict[str, Any]:
    """A linear one starts at 0, since no measure is negative, even if an interval goes below."""
    tops = np.concatenate([trace["y"] + trace["error_y"]["array"] for trace in traces])
    if is_log:
        bottoms = (trace["y"] - trace["error_y"]["arrayminus"] for trace in traces)
        return charts.decades(words, tops, *bottoms, *(trace["y"] for trace in traces))
    top = 1.0 if measure in SHARES else np.nanmax(tops, initial=0) or 1.0
    shown = ".0%" if measure in PERCENTAGES else "~g"
    return charts.axis(words, -0.03 * top, 1.04 * top, tickformat=shown, nticks=8)
