"""Kipf and Welling's tables, rerun beside the published figures."""

from collections.abc import Generator

from gcnviz.data.catalog import GRAPHS
from gcnviz.drawing import Note, Notes, Panel, charts, palette, panels
from gcnviz.experiment import Experiment
from gcnviz.runs.statistics import interval, over_seeds
from gcnviz.sweeps.paper import (
    PAPER_GRAPHS,
    PAPER_SEEDS,
    QUOTED,
    PaperCell,
    Reproduction,
    footnotes,
)
from gcnviz.views.batches import PRESSED, Results, filling, first_run, seeds_knob
from gcnviz.views.view import Knob, View

_CLICK = "A click opens the first seed's run, which shows its validation accuracy instead."


def make_reproduction(experiment: Experiment, graphs: tuple[str, ...], seeds: int) -> Reproduction:
    return Reproduction(graphs, seeds, experiment.device)


def paper(experiment: Experiment, graphs: tuple[str, ...], seeds: int, pressed: str) -> Generator:
    plan = make_reproduction(experiment, graphs, seeds)

    def draw(results: Results) -> tuple[list[Panel], Notes]:
        cells = plan.cells(results)
        plots = [
            _plot(graph, [cell for cell in cells if cell.graph == graph], len(graphs), seeds)
            for graph in graphs
        ]
        rows = [
            [
                f"Table {cell.row.table}",
                cell.experiment.graph_title,
                cell.row.title,
                cell.quotation,
                interval(cell.accuracy, "accuracy"),
                "" if cell.difference is None else f"{100 * cell.difference:+z.1f}",
                first_run(cell),
            ]
            for cell in sorted(cells, key=lambda cell: graphs.index(cell.graph))
        ]
        columns = [
            "",
            "graph",
            "model",
            "published (quoted)",
            "measured",
            "difference",
            "first seed's run",
        ]
        caption = " ".join(footnotes(cells))
        table = panels.table(
            f"Test accuracy: {over_seeds(seeds)}",
            columns,
            rows,
            help=QUOTED,
            size="list",
            caption=caption,
        )
        errors = {cell.graph: cell.error for cell in cells if cell.error}
        return [*plots, table], Notes(
            [Note(QUOTED), *(Note(text, GRAPHS[name].title) for name, text in errors.items())]
        )

    yield from filling(plan.experiments, draw, pressed)


def _plot(graph: str, cells: list[PaperCell], count: int, seeds: int) -> Panel:
    done = [(cell, cell.accuracy) for cell in cells if cell.accuracy]
    quoted = {"symbol": "diamond-open", "size": 11, "color": palette.NEUTRAL, "line": {"width": 2}}
    bars = {"array": [score.bar for _, score in done], "thickness": 1.5, "width": 3}
    titles = [cell.row.title for cell in cells]
    means, rows = [score.mean for _, score in done], [cell.row.title for cell, _ in done]
    measured = charts.dots(means, rows, "measured", palette.TEST, 8, error_x=bars)
    published = [cell.published for cell in cells]
    return charts.chart(
        f"{GRAPHS[graph].title}: measured beside published",
        [
            charts.dots(published, titles, "published (quoted)", "", marker=quoted),
            charts.clickable(measured, panels.open_runs(cell for cell, _ in done)),
        ],
        charts.axis("test accuracy", tickformat=".0%"),
        charts.category_axis("", autorange="reversed"),
        help=f"Measured test accuracy: {over_seeds(seeds)}. {QUOTED}",
        caption=" ".join([_CLICK, *(cell.remark for cell in cells if cell.remark)]),
        size="full" if count == 1 else "medium",
    )


PAPER = View(
    "The paper's tables",
    "Rerun Tables 2 and 3 of Kipf and Welling (2017) by their protocol: two layers of 16 units, "
    f"early stopping, and the last epoch's test accuracy. They used {PAPER_SEEDS} seeds. "
    "After **Start**, it goes on while you use other pages.",
    paper,
    {
        "graphs": Knob(
            "Graphs",
            "One that is marked ↓ downloads on first use.",
            {name: GRAPHS[name] for name in PAPER_GRAPHS},
            several=True,
            default=("cora", "citeseer"),
        ),
        "seeds": seeds_knob(10, PAPER_SEEDS),
        "pressed": PRESSED,
    },
    uses=lambda _: ("device",),
    batch=True,
    plan=make_reproduction,
)
