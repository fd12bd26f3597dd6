"""Rerunning the paper's tables, and printing them beside the published figures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gcnviz.cli.fetch import download
from gcnviz.cli.output import emit, say, table, write
from gcnviz.cli.work.batches import compute, scores, trouble
from gcnviz.errors import UserError
from gcnviz.runs.statistics import interval, over_seeds
from gcnviz.sweeps.paper import QUOTED, PaperCell, Reproduction, footnotes


def reproduce(
    graphs: Sequence[str],
    seeds: int,
    device: str,
    scheduler: str | None,
    csv: Path | None,
    as_json: bool,
) -> None:
    paper = Reproduction(graphs, seeds, device)
    for name in paper.graphs:
        download(name)
    results = compute(paper.experiments, scheduler)
    cells = paper.cells(results)
    if not any(cell.finished for cell in cells):
        raise UserError(cells[0].error)
    if csv:
        write(csv, paper.to_csv(results))
    tables = {number: [cell for cell in cells if cell.row.table == number] for number in (3, 2)}
    if as_json:
        described = {number: list(map(_described, own)) for number, own in tables.items()}
        emit({"cells": described[3], "table2": described[2], "source": QUOTED})
        return
    for number, own in tables.items():
        if own:
            headings = (f"Table {number}", "graph", "measured", "published", "difference", "")
            table(headings, map(_row, sorted(own, key=lambda cell: paper.graphs.index(cell.graph))))
            say(*footnotes(own), "")
    say(f"Test accuracy: {over_seeds(seeds)}.", QUOTED)
    say(*dict.fromkeys(cell.error for cell in cells if cell.error))


def _described(cell: PaperCell) -> dict[str, Any]:
    experiment = cell.experiment
    return {
        "title": cell.row.title,
        **{name: experiment[name] for name in ("graph", "rule", "model", "split")},
        "order": experiment["order"] if experiment.applies("order") else None,
        **scores(cell),
        "published": cell.published,
        "remark": cell.remark or None,
    }


def _row(cell: PaperCell) -> list[str]:
    difference = "-" if cell.difference is None else f"{100 * cell.difference:+z.1f}"
    numbers = interval(cell.accuracy, "accuracy"), cell.quotation, difference
    return [cell.row.title, cell.experiment.graph_title, *numbers, trouble(cell)]
