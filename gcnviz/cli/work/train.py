"""Training one experiment, and saying what happened."""

from pathlib import Path
from typing import Any, NamedTuple

from gcnviz.cli.output import emit, note, progress, say, table, write
from gcnviz.cli.work import diagnosis
from gcnviz.cli.work.batches import compute, scores
from gcnviz.diagnosis.phrases import epoch_in_words
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.exports.html import to_html
from gcnviz.exports.tables import predictions_csv
from gcnviz.graph import counted
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.runs.result import Result, result_of
from gcnviz.runs.run import LiveRun
from gcnviz.runs.statistics import Cell, check_repeats, interval, over_seeds, repeated


class Files(NamedTuple):
    """What to write, and for the saved experiment, a user's own files and how they were read."""

    html: Path | None
    save: Path | None
    predictions: Path | None
    columns: dict[str, Any] | None
    sources: list[str]


def train(
    experiment: Experiment,
    seeds: int,
    scheduler: str | None,
    findings: bool,
    files: Files,
    as_json: bool,
) -> None:
    html, save, predictions, columns, sources = files
    _, *others = repeated([experiment], check_repeats(experiment, 1, seeds))
    run = LiveRun(experiment)  # Whatever would refuse every seed is said before any is trained.
    remarks = [run.network.model.remark] if run.network.model.remark else []
    for remark in remarks:
        note(f"Warning: {remark}")
    results = compute(others, scheduler) if others else []
    with progress(f"Training seed {experiment.seed}") as show:
        for _ in run.key_epochs():
            epoch = max(len(run.history) - 1, 0)
            show(epoch / (run.settings.epochs + 1), f"epoch {epoch} of {run.settings.epochs}")
    cell = Cell({}, experiment, (result_of(run), *results))
    if cell.error:
        raise UserError(cell.error)
    runs = {experiment.seed + place: result for place, result in cell.finished.items()}
    if not as_json:
        if experiment.data is not None and run.graph.notes:
            say(*run.graph.notes, "")
        _show(cell, runs)
    if save:
        write(save, experiment.to_json(columns, sources))
    if predictions:
        write(predictions, predictions_csv(run))
    evidence = diagnosis.examined(run) if findings else None
    if html:
        write(html, to_html(run))
    if as_json:
        found = {"experiment": experiment.params, "runs": [_run(*each) for each in runs.items()]}
        words = {"warnings": [*run.graph.warnings, *remarks], "notes": run.graph.notes}
        emit({**scores(cell), **found, **diagnosis.in_json(evidence), **words})
    elif evidence:
        say("", *diagnosis.lines(evidence))


def _run(seed: int, result: Result) -> dict[str, Any]:
    names = ("accuracy", "train", "validation", "test", "epoch", "diverged", "device")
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
    trains = cell.experiment.architecture.trains
    epoch = f" Scores are from the {epoch_in_words(cell.experiment)}." * trains
    say("", f"Validation and test nodes are held out from training.{epoch}")
    over = f" ({over_seeds(len(cell.scored))})" if cell.test and cell.test.has_interval else ""
    means = {metric: cell.test, "accuracy": cell.accuracy}
    for name, mean in means.items():
        say(f"Test {METRIC_NAMES[name]}: {interval(mean, name) or 'none'}{over}")
    if cell.overflowed_at_once:
        unscored = counted(cell.overflowed_at_once, "run")
        say(f"{unscored} overflowed before the first epoch, and so gave no score.")
