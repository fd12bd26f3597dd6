"""What the commands that train many runs share: workers, progress and scores in JSON."""

from collections.abc import Sequence
from typing import Any

from gcnviz.cli.output import note, progress
from gcnviz.experiment import Experiment
from gcnviz.graph import counted
from gcnviz.nn.device import choose_device
from gcnviz.runs.batch import Batch, workers_for
from gcnviz.runs.limits import duration
from gcnviz.runs.result import Result
from gcnviz.runs.statistics import Cell, Estimate


def compute(experiments: Sequence[Experiment], scheduler: str | None = None) -> list[Result | None]:
    if scheduler is None and {each.device for each in experiments} == {"cuda"}:
        choose_device("cuda")  # Without a GPU, this refuses before any run is tried.
    with workers_for(experiments, scheduler) as workers:
        batch, total = Batch(experiments, workers), len(experiments)
        with progress("Training") as show:
            results = batch.wait(lambda _: show(batch.finished / total, _remark(batch)))
    note_reused(batch.recalled)
    return results


def note_reused(runs: int) -> None:
    if runs:
        note(f"Reused {counted(runs, 'run')} that had finished before.")


def _remark(batch: Batch) -> str:
    left = "" if batch.done else f", about {duration(batch.seconds_left)} left"
    return f"{batch.finished:,} of {counted(len(batch.results), 'run')}{left}"


def scores(cell: Cell) -> dict[str, Any]:
    """A cell in JSON. Its scores are null if no run gave any."""
    return {
        "accuracy": cell.accuracy and cell.accuracy.mean,
        "std": cell.accuracy and cell.accuracy.std,
        "metric": cell.experiment["metric"],
        "validation": in_json(cell.validation),
        "test": in_json(cell.test),
        "seeds": len(cell.scored),
        "diverged": cell.diverged,
        "error": cell.error or None,
        "device": cell.device,
    }


def in_json(score: Estimate | None) -> dict[str, float | None] | None:
    return {"mean": score.mean, "std": score.std, "margin": score.margin} if score else None


def trouble(cell: Cell) -> str:
    failed = len(cell.results) - len(cell.finished)
    counts = {"diverged": cell.diverged, "failed": failed}
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count)
