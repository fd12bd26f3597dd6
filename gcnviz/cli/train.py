"""`gcnviz train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gcnviz.api import Run
from gcnviz.cli import diagnosis
from gcnviz.cli.batches import Scheduler, Seeds, compute, scores
from gcnviz.cli.flags import (
    chosen_columns,
    given_settings,
    note_unused,
    read_experiment,
    with_flags,
)
from gcnviz.cli.output import AsJson, check_writable, emit, progress, say, table, write
from gcnviz.cli.plugin import PluginFile, load
from gcnviz.errors import UserError
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.sweeps.result import Result, result_of
from gcnviz.sweeps.statistics import Cell, check_repeats, interval, repeated
from gcnviz.views.export import predictions_csv, to_html


def _file(text: str) -> Any:
    return typer.Option(metavar="FILE", help=text)


@with_flags()
def command(
    as_json: AsJson = False,
    seeds: Seeds = 1,
    html: Annotated[
        Path | None, _file("Write the first seed's run as a page that replays.")
    ] = None,
    save: Annotated[
        Path | None, _file("Write the experiment, for --experiment or the app.")
    ] = None,
    predictions: Annotated[
        Path | None, _file("Write the first seed's prediction for each node, as CSV.")
    ] = None,
    findings: Annotated[
        bool, typer.Option(help="Diagnose the first seed's run. This trains controls and remedies.")
    ] = True,
    scheduler: Scheduler = None,
    plugin: PluginFile = None,
    **flags: Any,
) -> None:
    load(plugin)
    experiment = read_experiment(flags)
    note_unused(given_settings(flags), [experiment])
    check_writable(html, save, predictions)
    _, *others = repeated([experiment], check_repeats(experiment, 1, seeds))
    run = Run(experiment)  # Whatever would refuse every seed is said before any is trained.
    results = compute(others, scheduler) if others else []
    with progress(f"Training seed {experiment.seed}") as show:
        for _ in run.key_epochs():
            epoch = max(len(run.history) - 1, 0)
            show(epoch / (run.settings.epochs + 1), f"epoch {epoch} of {run.settings.epochs}")
    cell = Cell({}, experiment, (result_of(run), *results))
    if cell.error:
        raise UserError(cell.error)
    runs = {experiment.seed + place: result for place, result in cell.scored.items()}
    if not as_json:
        if experiment.data is not None and run.graph.notes:
            say(*run.graph.notes, "")
        _show(cell, runs)
    if save:
        write(save, experiment.to_json(chosen_columns(flags) if experiment.data else None))
    if predictions:
        write(predictions, predictions_csv(run))
    evidence = diagnosis.examined(run) if findings else None
    if html:
        write(html, to_html(run))
    if as_json:
        emit(
            {
                **scores(cell),
                "experiment": experiment.params,
                "runs": [_run(seed, result) for seed, result in runs.items()],
                **diagnosis.in_json(evidence),
                "warnings": run.graph.warnings,
                "notes": run.graph.notes,
            }
        )
    elif evidence:
        say("", *diagnosis.lines(evidence))


def _run(seed: int, result: Result) -> dict[str, Any]:
    names = ("accuracy", "train", "validation", "test", "epoch", "diverged")
    return {"seed": seed, **{name: getattr(result, name) for name in names}}


def _show(cell: Cell, runs: dict[int, Result]) -> None:
    metric = cell.experiment["metric"]
    rows = [
        (
            seed,
            f"{result.epoch} (diverged)" if result.diverged else result.epoch,
            *(show_score(s, metric, 1) for s in (result.train, result.validation, result.test)),
        )
        for seed, result in runs.items()
    ]
    table(("seed", "epoch", "train", "validation", "test"), rows)
    over = f" (mean and 95% interval over {len(runs)} seeds)" if len(runs) > 1 else ""
    means = {metric: cell.test, "accuracy": cell.accuracy}
    say("", *(f"Test {METRIC_NAMES[m]}: {interval(mean, m)}{over}" for m, mean in means.items()))
