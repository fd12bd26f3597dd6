"""What a figure is of: one subject or several, each with a name."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.runs.run import LiveRun
from gcnviz.views.compare.side_by_side import differences, run_in_words


def named(subjects: Any) -> dict[str, Any]:
    """Runs in a list are named for the settings in which they differ. A lone one has no name."""
    if not isinstance(subjects, Mapping | list | tuple):
        return {"": subjects}
    if not subjects:
        raise UserError("There is nothing to draw. Pass at least one run.")
    if isinstance(subjects, Mapping):
        return {str(name): subject for name, subject in subjects.items()}
    names = ["Model"] * len(subjects)
    if all(isinstance(each, LiveRun) for each in subjects):
        names = _run_names([run.experiment for run in subjects])
    return {
        f"{name} ({number})" if names.count(name) > 1 else name: subject
        for number, (name, subject) in enumerate(zip(names, subjects, strict=True), start=1)
    }


def _run_names(experiments: Sequence[Experiment]) -> list[str]:
    """A default that differs only because the model does is left unsaid."""
    chosen = {name for each in experiments for name in each.chosen} - {"graph"}
    settings = [name for name in differences(experiments) if name in chosen]
    has_graphs = len({each.graph_title for each in experiments}) > 1
    parts = ((each.graph_title * has_graphs, run_in_words(each, settings)) for each in experiments)
    return [", ".join(filter(None, own)) or "Run" for own in parts]


def named_runs(subjects: Any) -> dict[str, LiveRun]:
    for subject in (found := named(subjects)).values():
        if not isinstance(subject, LiveRun):
            raise refusal(subject, "a run from gcnviz.train")
    return found


def refusal(subject: Any, wanted: str) -> UserError:
    return UserError(f"This figure draws {wanted}, but was given a {type(subject).__name__}.")


def whole_number(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise UserError(f"{name} must be a whole number, not {repr(value)[:40]}.")
    return int(value)


def epoch_of(run: LiveRun, epoch: int | None) -> int:
    """By default, the one whose scores count. The run itself refuses one that it did not keep."""
    return run.reported if epoch is None else whole_number("epoch", epoch)


def overflow_notes(subjects: Mapping[str, Any]) -> list[str]:
    return [
        f"{name or 'The run'} {run.overflow_in_words}."
        for name, run in subjects.items()
        if isinstance(run, LiveRun) and run.diverged
    ]
