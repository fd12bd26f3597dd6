"""`gcnviz sweep`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gcnviz.cli.batches import Scheduler, Seeds, compute, in_json, scores, trouble
from gcnviz.cli.fetch import comma_list, download
from gcnviz.cli.flags import given_settings, note_unused, read_experiment, with_flags
from gcnviz.cli.output import AsJson, check_writable, emit, say, table, write
from gcnviz.cli.plugin import PluginFile, load
from gcnviz.data.catalog import GRAPHS
from gcnviz.errors import UserError
from gcnviz.experiment import spelled
from gcnviz.experiment.settings import EDIT_SETTINGS, OPTIONS
from gcnviz.sweeps.statistics import interval
from gcnviz.sweeps.sweep import Cell, Rank, Sweep


@with_flags()
def command(
    as_json: AsJson = False,
    seeds: Seeds = 3,
    scheduler: Scheduler = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one row for each run.")
    ] = None,
    plugin: PluginFile = None,
    **flags: Any,
) -> None:
    load(plugin)
    sweep = _read_sweep(flags, seeds)
    check_writable(csv)
    results = compute(sweep.experiments, scheduler)
    cells, ranking = sweep.cells(results), sweep.ranking(results)
    if not ranking:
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
    table([*map(spelled, sweep.axes), *headings], rows)
    intervals = ["Each ± gives a 95% interval."] if sweep.seeds > 1 else []
    say("", *intervals, *sweep.summary(results))


def _read_sweep(flags: dict[str, Any], seeds: int) -> Sweep:
    """A flag with a comma is an axis, unless it is a list of edits. The others set the base."""
    lists = {name: text for name, text in given_settings(flags).items() if "," in text}
    axes = {name: text.split(",") for name, text in lists.items() if name not in EDIT_SETTINGS}
    graphs = comma_list(flags["graph"] or [])
    if len(graphs) > 1 and graphs[0] in GRAPHS:
        axes = {"graph": graphs, **axes}
    base = read_experiment(flags | dict.fromkeys(axes))
    sweep = Sweep(base, axes, seeds)
    note_unused(given_settings(flags), sweep.experiments)
    for name in sweep.axes.get("graph", ()):
        download(name)
    return sweep


def _described(cell: Cell, rank: Rank | None) -> dict[str, Any]:
    names = ("graph", "rule", "model", "depth", *cell.values)
    return {
        **{
            name: cell.experiment[name] if cell.experiment.applies(name) else None for name in names
        },
        **scores(cell),
        "rank": rank and rank.place,
        "gap": in_json(rank.gap) if rank else None,
        "within_noise": rank and rank.within_noise,
    }


def _row(cell: Cell, rank: Rank | None) -> list[str]:
    values = [
        OPTIONS[name].format(value) if cell.experiment.applies(name) else "-"
        for name, value in cell.values.items()
    ]
    means = (interval(part, cell.experiment["metric"]) for part in (cell.validation, cell.test))
    gap = rank.gap_in_words() if rank else ""
    return [*values, str(len(cell.scored)), *means, gap, trouble(cell)]
