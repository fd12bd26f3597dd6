"""The Data page's sentences about choices, datasets and a waiting experiment."""

from collections.abc import Iterable, Mapping
from typing import Any

from gcnviz.data.files import Choices
from gcnviz.data.files.choices import ROW_ORDERS, TITLES, WORDS
from gcnviz.datasets.dataset import History
from gcnviz.datasets.saved_experiment import SavedExperiment

_NAMES = {**TITLES, "target": "Edges run to"}


def chosen(choices: Choices, idle: Mapping[str, Any]) -> str:
    """The choices that are in use.

    >>> chosen(Choices(weight="", label="club", features=("age", "club")), {})
    'You chose: Weight (none); Class “club”; Feature columns “age”.'
    """
    used = {name: value for name, value in choices.keywords.items() if name not in idle}
    unused = {choices.label, *idle.get("features", ())}
    if features := [name for name in choices.features or () if name not in unused]:
        used["features"] = features
    elif choices.features:
        used.pop("features", None)
    return f"You chose: {_pairs(used)}." if used else ""


def idle(choices: Mapping[str, Any]) -> str:
    return (
        f"Not in use now: {_pairs(choices)}. What you chose does not fit these files. It is kept, "
        "and applies again when you add a file that it fits."
    )


def described(history: History) -> str:
    files = _some(history.dataset.files) or "No files"
    label = history.dataset.choices.label
    return f"{files} (you chose the class “{label}”)" if label else files


def needed(saved: SavedExperiment, history: History | None, is_another_graph: bool) -> str:
    """What the experiment waits for. Where it names no files, its columns are the only hint."""
    start, end = f"The experiment {saved.name}", "It then opens by itself."
    if is_another_graph:
        return (
            f"{start} was saved with a different graph from the one that these files give. "
            f"Drop the files as they were then. {end}"
        )
    if lacking := saved.lacking(history):
        them = "them" if lacking[1:] else "it"
        return f"{start} needs {_some(lacking, 20)}. Drop {them} here. {end}"
    if saved.files:
        return f"{start} needs other versions of {_some(saved.files, 20)}. Drop them here. {end}"
    c = saved.choices
    named = (c.source, c.target, c.weight, c.node, c.label, *(c.features or ()))
    columns = [f"“{name}”" for name in named if name and name not in ROW_ORDERS]
    hint = f" They have the column{'s' * (len(columns) > 1)} {_some(columns)}." if columns else ""
    return (
        f"{start} needs the files of its graph, and does not name them.{hint} Drop them here. {end}"
    )


def _pairs(choices: Mapping[str, Any]) -> str:
    def words(name: str, value: Any) -> str:
        values = value if isinstance(value, tuple | list) else [value] if value else []
        return _some(f"“{WORDS.get(name, {}).get(each, each)}”" for each in values) or "(none)"

    return "; ".join(f"{_NAMES[n]} {words(n, choices[n])}" for n in _NAMES if n in choices)


def _some(names: Iterable[str], most: int = 6) -> str:
    listed = list(names)
    *first, last = listed[:most] + [f"{len(listed) - most:,} more"] * (len(listed) > most) or [""]
    return f"{', '.join(first)} and {last}" if first else last
