"""Flags built from the tables of settings and columns, and the Experiment that they describe."""

import inspect
import os
import shlex
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from gcnviz.cli.fetch import download
from gcnviz.cli.output import note
from gcnviz.data.catalog import GRAPHS
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment, Option, saved_columns, spelled
from gcnviz.experiment.presets import PRESETS
from gcnviz.experiment.settings import EDITS, OPTIONS, Setting
from gcnviz.graph import OWN_GRAPH, Graph, capitalised

Command = TypeVar("Command", bound=Callable[..., None])

Seeds = Annotated[
    int, typer.Option(metavar="NUMBER", help="How many runs, each with the next seed.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Train on this Dask cluster, not on this machine."),
]
SETTINGS = tuple(name for name in OPTIONS if name != "graph")
COLUMNS = {
    "label": 'The column that holds the class, or "" for none.',
    "source": "The column that holds an edge's first end.",
    "target": "The column that holds its other end.",
    "weight": 'The column that holds its weight, or "" for none.',
    "node": 'The node table\'s column of ids, or "row order", or "row order from 1".',
    "features": 'The feature columns, as a comma list, or "" for none.',
    "layout": "How a table holds the edges: edges, adjacency-list or matrix.",
    "keep": "With positive, edges whose weight is negative or not a number are left out.",
    "sides": "Whether an edge's two ends are the same kind of node (same) or two kinds (apart).",
    "graphs": 'The column that tells several graphs apart, or "" for one graph.',
    "unlabelled": 'The class values that mean no class, such as -1, as a comma list, or "".',
}
_NO_COLUMNS = ("layout", "keep", "sides", "unlabelled")
_GRAPH_HELP = (
    f"A file, a folder, or one of {', '.join(GRAPHS)}. Repeat it for files that belong together."
)
_PRESET = Option("Preset", "Start from a well-known experiment.", PRESETS)
_MAX_EXPERIMENT_BYTES = 2**20


def with_flags(settings: Iterable[str] = SETTINGS, starts: bool = True) -> Callable:
    """Declare what a command's `**flags` holds: --graph, `settings`, and the column flags.

    With `starts`, it also holds --preset and --experiment. Values stay text for Experiment to
    check, so that a flag and a link give the same message.
    """
    added = [_flag("graph", list[str], "NAME|PATH", _GRAPH_HELP)]
    added += [_flag(name, str, _metavar(OPTIONS[name]), _help(name)) for name in settings]
    for name, text in COLUMNS.items():
        added.append(_flag(name, str, "NAME" if name in _NO_COLUMNS else "COLUMN", text))
    if starts:
        added.append(_flag("preset", str, "NAME", f"Start from {_PRESET.allowed}."))
        added.append(_flag("experiment", Path, "FILE", "Start from a saved experiment."))

    def declare(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        every = [added[0], *(p.replace(kind=p.KEYWORD_ONLY) for p in own), *added[1:]]
        command.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in every}
        return command

    return declare


def _flag(name: str, kind: Any, metavar: str, text: str) -> inspect.Parameter:
    option = typer.Option(f"--{spelled(name)}", metavar=metavar, help=text, show_default=False)
    keyword, annotation = inspect.Parameter.KEYWORD_ONLY, Annotated[kind | None, option]
    return inspect.Parameter(name, keyword, default=None, annotation=annotation)


def _metavar(option: Setting) -> str:
    if option.group == EDITS:
        return "LIST"
    return "NAME" if option.choices else "true|false" if option.low is None else "NUMBER"


def _help(name: str) -> str:
    option = OPTIONS[name]
    default = option.format(Experiment().default_for_its_graph(name))
    return f"{option.help} {capitalised(option.allowed)} (usually {default or 'none'})."


def settings_of(flags: Mapping[str, Any]) -> dict[str, str]:
    return {name: flags[name] for name in SETTINGS if flags.get(name) is not None}


def read_experiment(flags: Mapping[str, Any]) -> Experiment:
    """The preset or the saved experiment, if any, with the other flags on top."""
    experiment = _start(flags).change(**settings_of(flags))
    if (graph := _read_graph(flags)) is not None:
        saved, experiment = str(experiment.graph), experiment.change(graph=graph)
        if saved.startswith(OWN_GRAPH) and experiment.change(graph=saved).data is None:
            note("This is not the graph that the experiment was saved with.")
    elif str(experiment.graph).startswith(OWN_GRAPH):
        raise UserError("This experiment uses a graph from your own files: pass them with --graph.")
    download(str(experiment.graph))
    return experiment


def note_unused(flags: Mapping[str, Any], *experiments: Experiment, may_train: bool = True) -> None:
    for name in settings_of(flags):
        if not any(experiment.applies(name) for experiment in experiments):
            note(
                f"--{spelled(name)} has no effect with this graph, layer type, model and training."
            )
    if len(experiments) == 1 and may_train and experiments[0].idle_note:
        note(experiments[0].idle_note)


def train_command(flags: Mapping[str, Any], experiment: Experiment, seeds: int) -> str:
    """The line that trains `experiment`, whose graph was given by these flags."""
    pairs = [("graph", source) for source in flags["graph"] or ()]
    pairs += [(name, flags[name]) for name in COLUMNS if flags[name] is not None]
    pairs += [pair for pair in experiment.params.items() if pair[0] != "graph"]
    pairs += [("seeds", str(seeds))] if seeds > 1 else []
    return shlex.join(
        ["gcnviz", "train", *(w for name, text in pairs for w in (f"--{name}", text))]
    )


def _start(flags: Mapping[str, Any]) -> Experiment:
    preset, path = flags.get("preset"), flags.get("experiment")
    if preset is not None and path is not None:
        raise UserError("Give either --preset or --experiment, not both.")
    if preset is not None:
        return PRESETS[_PRESET.parse("preset", preset)].experiment
    return Experiment() if path is None else _saved(path)[0]


def _saved(path: Path) -> tuple[Experiment, dict[str, Any]]:
    try:
        with path.open("rb") as file:
            content = file.read(_MAX_EXPERIMENT_BYTES)
        return Experiment.from_json(content), saved_columns(content)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def columns_of(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The saved experiment's columns, if any, with the column flags on top."""
    columns = {name: flags[name] for name in COLUMNS if flags[name] is not None}
    if "features" in columns:
        columns["features"] = list(filter(None, map(str.strip, columns["features"].split(","))))
    return (_saved(flags["experiment"])[1] if flags.get("experiment") else {}) | columns


def _read_graph(flags: Mapping[str, Any]) -> str | Graph | None:
    """A built-in name wins over a folder of that name, which ./cora reaches."""
    sources = flags["graph"] or []
    columns = [name for name in COLUMNS if flags[name] is not None]
    names = [source for source in sources if source.lower() in GRAPHS]
    if names and len(sources) > 1:
        raise UserError(f"{names[0]} is a whole graph. Repeat --graph only for one graph's files.")
    if names or not sources:
        if columns:
            raise UserError(
                f"--{columns[0]} says how to read files, so it needs some given with --graph."
            )
        return names[0] if names else None
    for source in sources:
        if not os.path.exists(os.path.expanduser(source)):  # noqa: PTH110, PTH111 (never raises)
            raise UserError(
                f"There is no file or folder {source[:200]!r}, and no graph of that name. "
                f"The graphs are {', '.join(GRAPHS)}."
            )
    from gcnviz.data.files import ReadingWarning, load

    with warnings.catch_warnings(action="ignore", category=ReadingWarning):
        graph = load(*sources, **columns_of(flags))
    for warning in graph.warnings:
        note(f"Warning: {warning}")
    return graph
