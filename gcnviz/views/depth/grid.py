"""Which normalisation at which depth? Every norm with every skip, against depth."""

from collections.abc import Generator, Sequence
from itertools import product
from typing import Any

from gcnviz.choice import plain
from gcnviz.drawing import Note, Notes, Panel, charts, palette, panels
from gcnviz.drawing.heat_map import heat_map
from gcnviz.experiment import OPTIONS, Experiment
from gcnviz.graph import counted
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.nn.parts import NORMS, SKIPS, Norm, Skip
from gcnviz.runs.statistics import Cell
from gcnviz.runs.sweep import Sweep
from gcnviz.views.batches import PRESSED, Results, click_caption, filling, seeds_knob
from gcnviz.views.view import View, stamp

DEPTHS = (2, 4, 8, 16, 32)
AXES = {"skip": list(SKIPS), "norm": list(NORMS), "depth": DEPTHS}
_PARTS: list[type[Norm] | Skip] = [*NORMS.values(), *SKIPS.values()]
_SETTINGS = [name for name in OPTIONS if name not in AXES]
_DIVIDER = {"color": palette.NEUTRAL, "width": 2}


def grid_chart(title: str, rows: Sequence[Sequence[Cell]], *, help: str, **more: Any) -> Panel:
    """`rows` has one for each norm with each skip, and in it a cell for each depth."""
    columns = [str(cell.experiment["depth"]) for cell in rows[0]]
    between_skips = [
        {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y, "line": _DIVIDER}
        for y in (group * len(NORMS) - 0.5 for group in range(1, len(SKIPS)))
    ]
    return charts.chart(
        title,
        heat_map(rows, columns, _row_names(), rows[0][0].experiment["metric"]),
        charts.category_axis("depth", -0.5, len(columns) - 0.5, showgrid=False),
        charts.category_axis("", autorange="reversed", showgrid=False),
        help=help,
        showlegend=False,
        shapes=between_skips,
        **more,
    )


def grid(experiment: Experiment, seeds: int, pressed: str) -> Generator:
    plan, metric = Sweep(_with_parts(experiment), AXES, seeds), experiment["metric"]

    def draw(results: Results) -> tuple[list[Panel], Notes]:
        rows = plan.rows(results)
        chart = grid_chart(
            f"Which normalisation at which depth? Mean validation {METRIC_NAMES[metric]}",
            rows,
            help="Darker is better. Point at a cell for its spread over the seeds. The first layer "
            "and the output have no skip, so a network of two layers has none, unless it has "
            "dense ends.",
            size="full gv-tallest",
            caption=click_caption(seeds),
        ) | {"source": stamp(plan.base, _SETTINGS)}
        errors = [Note(cell.error, "refused", "bad") for row in rows for cell in row if cell.error]
        verdict = [] if None in results else _verdict(rows, metric)
        return [chart], Notes([*verdict, *errors[:1]])

    yield from filling(plan.experiments, draw, pressed, starts_by_itself=True)


def _with_parts(experiment: Experiment) -> Experiment:
    """The experiment, or if its model takes no norm or skip, the GCN in its place."""
    return experiment if experiment.applies("norm") else experiment.change(model="gcn")


def _row_names() -> list[str]:
    titles = ((NORMS[n].title, SKIPS[s].title.lower()) for s, n in product(SKIPS, NORMS))
    return [" + ".join(filter(None, each)) or "no norm, no skip" for each in titles]


def _verdict(rows: Sequence[Sequence[Cell]], metric: str) -> list[Note]:
    """Where the best cell is, which may be at any depth, and what works at the greatest."""
    columns = list(zip(*rows, strict=True))
    tops = [max((c.validation.mean for c in each if c.validation), default=0) for each in columns]
    best = tops.index(max(tops))
    labels = {best: "Highest"} | ({} if best == len(DEPTHS) - 1 else {-1: "Deepest"})
    return [note for n, label in labels.items() for note in _best_row(columns[n], metric, label)]


def _best_row(cells: Sequence[Cell], metric: str, label: str) -> list[Note]:
    """The best of one depth's cells, beside the one with no parts, which comes first."""
    means = {n: cell.validation.mean for n, cell in enumerate(cells) if cell.validation}
    if 0 not in means:
        return []
    best = max(means, key=means.__getitem__)
    depth, score = cells[best].experiment["depth"], show_score(means[best], metric)
    text = f"At depth {depth}, the highest mean is {score}, for {_row_names()[best]}."
    gaps = (cells[n].gap_to(cells[best]) for n in means if n != best)
    if len(cells[best].scored) == 1:
        text += " With one seed, a small lead may be luck."
    elif close := sum(bool(gap and gap.low <= 0) for gap in gaps):
        text += f" Its lead over {counted(close, 'other row')} is inconclusive."
    if best:
        text += f" With no norm and no skip it is {show_score(means[0], metric)}."
    which = "it" if len(cells[best].results) == 1 else "its first seed"
    button = f"Watch {which} train" + (f" to {own}" if (own := cells[best].first_score) else "")
    return [Note(text, label, "plain", button, panels.open_run(cells[best].experiment))]


def _lead(experiment: Experiment, **_: object) -> str:
    text = (
        "A **norm** rescales each hidden layer's values, and a **skip** connection adds an earlier "
        "layer's to them. Follow a row to the right to see whether more layers help or harm. "
        "**Click a cell** to open a run."
    )
    if _with_parts(experiment).digest == experiment.digest:
        return text
    model = plain(OPTIONS["model"].words(experiment.model))
    return f"{text} The model {model} takes neither, so these are GCNs."


GRID = View(
    "Norm and skip",
    _lead,
    grid,
    {"seeds": seeds_knob(3, 20), "pressed": PRESSED},
    more="| part | what it does |\n|---|---|\n"
    + "\n".join(f"| {part.title} | {part.about} |" for part in _PARTS if part.title),
    uses=lambda _: _SETTINGS,
    batch=True,
)
