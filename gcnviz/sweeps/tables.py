"""A sweep's results as DataFrames and as LaTeX."""

import re
from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import pandas as pd

from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS, Option, in_titles, setting_name
from gcnviz.graph import capitalised
from gcnviz.nn.metrics import METRIC_NAMES
from gcnviz.runs.statistics import Cell, interval, over_seeds
from gcnviz.runs.sweep import Results, Sweep

PARTS = ("train", "validation", "test")
_SPECIAL = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


class Grid(NamedTuple):
    """The cells with the axis `x` across. `rows` is by the values of the axes in `others`."""

    x: str
    others: list[str]
    rows: dict[tuple, list[Cell]]
    words: str
    is_percent: bool


def grid(plan: Sweep, results: Results, x: str | None, score: str) -> Grid:
    """`words` names the score, as in 'test accuracy'."""
    if score not in PARTS:
        raise UserError(f"score must be one of {', '.join(PARTS)}, not {str(score)[:40]!r}.")
    x = (
        setting_name(str(x))
        if x
        else "depth"
        if "depth" in plan.axes
        else next(iter(plan.axes), "")
    )
    if x not in plan.axes:
        raise UserError(
            f"x must be an axis of this sweep. It has {', '.join(plan.axes) or 'none'}."
        )
    others, cells = [name for name in plan.axes if name != x], plan.cells(results)
    rows: dict[tuple, list[Cell]] = {}
    for cell in cells:
        rows.setdefault(tuple(cell.values[name] for name in others), []).append(cell)
    metric, *more = {cell.experiment["metric"] for cell in cells}
    words = f"{score} {'score' if more else METRIC_NAMES[metric]}"
    return Grid(x, others, rows, words, "roc-auc" not in (metric, *more))


def cells_table(plan: Sweep, results: Results) -> pd.DataFrame:
    rows = []
    for cell in plan.cells(results):
        row = {**cell.values, "seeds": len(cell.scored)}
        for part in (*PARTS, "accuracy"):
            row[part] = getattr(getattr(cell, part), "mean", None)
            if part in ("validation", "test"):
                row[f"{part}_margin"] = getattr(getattr(cell, part), "margin", None)
        rows.append(row | {"diverged": cell.diverged, "error": cell.error})
    numbers = [name for name in rows[0] if name.startswith((*PARTS, "accuracy"))]
    return pd.DataFrame(rows).astype({n: float for n in numbers if n not in plan.axes})


def runs_table(plan: Sweep, results: Results) -> pd.DataFrame:
    rows = [
        {**cell.values, "seed": cell.experiment.seed + place}
        | {name: getattr(run, name) for name in (*PARTS, "accuracy")}
        | {"epoch": run.epoch if run.has_scores else nan}
        | {"diverged": run.diverged, "error": run.error}
        for cell in plan.cells(results)
        for place, run in enumerate(cell.results)
        if run
    ]
    return pd.DataFrame(rows)


def layers_table(cells: Sequence[Cell]) -> pd.DataFrame:
    return pd.DataFrame(
        {**cell.values, "seed": cell.experiment.seed + place, **layer}
        for cell in cells
        for place, run in cell.finished.items()
        for layer in run.layers
    )


def to_latex(plan: Sweep, results: Results, x: str | None, score: str) -> str:
    table = grid(plan, results, x, score)

    def entry(cell: Cell) -> str:
        shown = interval(getattr(cell, score), cell.experiment["metric"]).replace("%", "")
        marks = "\\dagger" * bool(cell.diverged) + "\\ast" * bool(cell.error and shown)
        return (shown.replace("±", r"$\pm$") or "--") + (f"$^{{{marks}}}$" if marks else "")

    def line(*entries: str) -> str:
        return " & ".join(entries) + r" \\"

    cells = [cell for row in table.rows.values() for cell in row]
    unit = "" if all(cell.experiment["metric"] == "roc-auc" for cell in cells) else r" (\%)"
    caption = f"{capitalised(table.words)}{unit}"
    if "graph" not in plan.axes:
        caption += f" on {_escaped(plan.base.graph_title)}"
    caption += f": {_escaped(over_seeds(plan.seeds))}."
    caption += r" $\dagger$: some runs overflowed." * any(cell.diverged for cell in cells)
    caption += " Those with no score are left out." * any(c.overflowed_at_once for c in cells)
    caption += r" $\ast$: some runs failed." * any(cell.error and cell.scored for cell in cells)
    values = plan.axes[table.x]
    others = [OPTIONS[name] for name in table.others]
    heads = [*(option.label for option in others), *(in_titles({table.x: v}) for v in values)]
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{{'l' * len(table.others)}{'c' * len(values)}}}",
        r"\toprule",
        line(*map(_escaped, heads)),
        r"\midrule",
        *(
            line(*map(_escaped, map(Option.words, others, key)), *map(entry, row))
            for key, row in table.rows.items()
        ),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return re.sub(r"[\\~^&%$#_{}]", lambda found: _SPECIAL.get(found[0], "\\" + found[0]), text)
