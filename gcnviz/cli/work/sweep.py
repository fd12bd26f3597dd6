"""Running a sweep, and printing its ranking."""

from pathlib import Path
from typing import Any

from gcnviz.cli.output import emit, say, table, write
from gcnviz.cli.work.batches import compute, in_json, scores, trouble
from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS, spelled
from gcnviz.runs.statistics import Cell, interval
from gcnviz.runs.sweep import Rank, Sweep


def run_and_rank(sweep: Sweep, scheduler: str | None, csv: Path | None, as_json: bool) -> None:
    results = compute(sweep.experiments, scheduler)
    cells, ranking = sweep.cells(results), sweep.ranking(results)
    if not any(cell.finished for cell in cells):
        raise UserError(cells[0].error)
    if csv:
        write(csv, sweep.to_csv(results))
    if as_json:
        ranks = {rank.cell.experiment.digest: rank for rank in ranking}
        described = [_described(cell, ranks.get(cell.experiment.digest)) for cell in cells]
        warnings = sweep.base.data.warnings if sweep.base.data else ()
        emit({"cells": described, "summary": sweep.summary(results), "warnings": warnings})
        return
    rows = [_row(rank.cell, rank) for rank in ranking]
    rows += [_row(cell, None) for cell in cells if not cell.scored]
    headings = ["seeds", "validation", "test", "gap to the best", ""]
    table([*(OPTIONS[name].noun for name in sweep.axes), *headings], rows)
    intervals = ["Each ± gives a 95% interval."] if sweep.seeds > 2 else []
    say("", *intervals, *sweep.summary(results))


def _described(cell: Cell, rank: Rank | None) -> dict[str, Any]:
    names = ("graph", "rule", "model", "depth", *cell.values)
    in_force = cell.experiment.in_force
    return {
        **{name: in_force[spelled(name)] for name in names},
        "model": cell.model,
        **scores(cell),
        "rank": rank and rank.place,
        "gap": in_json(rank.gap) if rank else None,
        "within_noise": rank and rank.within_noise,
    }


def _row(cell: Cell, rank: Rank | None) -> list[str]:
    values = [
        OPTIONS[name].words(value) if cell.experiment.applies(name) else "-"
        for name, value in cell.values.items()
    ]
    means = (interval(part, cell.experiment["metric"]) for part in (cell.validation, cell.test))
    gap = rank.gap_in_words() if rank else ""
    return [*values, str(len(cell.scored)), *means, gap, trouble(cell)]
