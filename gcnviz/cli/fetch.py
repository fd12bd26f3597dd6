"""`gcnviz fetch`, and the download that any command makes on a graph's first use."""

from pathlib import Path
from typing import Annotated

import typer

from gcnviz.cli.output import AsJson, emit, progress, say
from gcnviz.data.catalog import GRAPHS, at_hand
from gcnviz.errors import UserError

_DOWNLOADED = ", ".join(name for name, source in GRAPHS.items() if source.download)


def command(
    graphs: Annotated[list[str], typer.Argument(help=f"Any of {_DOWNLOADED}.")],
    as_json: AsJson = False,
) -> None:
    names = comma_list(graphs)
    if unknown := [name for name in names if name not in GRAPHS]:
        raise UserError(f"There is no graph {unknown[0][:40]!r}. These download: {_DOWNLOADED}.")
    found = {}
    for name in names:
        found[name] = paths = _fetch(name)
        if not as_json:
            say(f"{name} is in {paths[0].parent}" if paths else f"{name} needs no download.")
    if as_json:
        emit({"files": {name: list(map(str, paths)) for name, paths in found.items()}})


def comma_list(values: list[str]) -> list[str]:
    """The names in an option that may be repeated, or may hold commas."""
    return list(dict.fromkeys(name.strip().lower() for name in ",".join(values).split(",")))


def download(name: str) -> None:
    """Get a graph's files once, with progress, before several workers would each try."""
    if name in GRAPHS and not at_hand(name):
        _fetch(name)


def _fetch(name: str) -> list[Path]:
    if (files := GRAPHS[name].download) is None:
        return []
    with progress(f"Downloading {name}") as show:
        return files.fetch(lambda share: show(share, f"{share:.0%}"))
