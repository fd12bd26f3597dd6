"""Mean validation scores as a heat map, in which a click on a cell opens its run."""

from collections.abc import Sequence

from gcnviz.drawing import charts, panels
from gcnviz.nn.metrics import show_score
from gcnviz.runs.statistics import Cell

_CELLS = {"type": "heatmap", "showscale": False, "xgap": 3, "ygap": 3}


def heat_map(
    rows: Sequence[Sequence[Cell]], x: list[str], y: list[str], metric: str
) -> list[charts.Trace]:
    return [_empty_cells(x, y), _scores(rows, x, y, metric)]


def _empty_cells(x: list[str], y: list[str]) -> charts.Trace:
    """What lies under the heat map, so that a sweep has its shape before any run."""
    faint = {"colorscale": [[0, charts.GRID], [1, charts.GRID]], "hoverinfo": "skip"}
    return {**_CELLS, "x": x, "y": y, "z": [[0] * len(x)] * len(y), **faint}


def _scores(
    rows: Sequence[Sequence[Cell]], x: list[str], y: list[str], metric: str
) -> charts.Trace:
    def words(cell: Cell) -> str:
        if cell.validation is None:
            return "refused" if cell.error else "no score<br>diverged" if cell.diverged else ""
        return show_score(cell.validation.mean, metric) + ("<br>diverged" if cell.diverged else "")

    means = [[cell.validation.mean if cell.validation else None for cell in row] for row in rows]
    known = [mean for row in means for mean in row if mean is not None] or [0.0, 1.0]
    low = min(min(known), max(known) - 0.1)  # A narrow range would dress noise up as contrast.
    trace = {
        **_CELLS,
        "x": x,
        "y": y,
        "z": means,
        "zmin": low,
        "zmax": max(known),
        "text": [list(map(words, row)) for row in rows],
        "hovertext": [[cell.tooltip for cell in row] for row in rows],
        "hoverinfo": "text",
        "texttemplate": "%{text}",
        "textfont": {"color": "#101418"},
        "colorscale": [[0, "#e8e8ee"], [1, "#9d82e6"]],
    }
    return charts.clickable(trace, list(map(panels.open_runs, rows)))
