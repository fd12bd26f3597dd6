"""The flag --plugin, which is the only way by which a user's code reaches a command."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gcnviz.cli.output import note
from gcnviz.errors import UserError

if TYPE_CHECKING:
    from gcnviz.experiment.plugins import Plugin

PluginFile = Annotated[
    Path | None, typer.Option(metavar="FILE.py", help="Add this file's models and layer types.")
]


def announced(path: Path) -> "Plugin":
    """Load it, and say what it defines. What it prints goes to stderr, clear of any JSON."""
    from gcnviz.experiment.plugins import plugin_at

    with redirect_stdout(sys.stderr):
        plugin = plugin_at(path)
    for setting in ("model", "rule"):
        if names := plugin.names(setting):
            note(f"From {plugin.path.name}: --{setting} {' or '.join(names)}")
    return plugin


def load(path: Path | None) -> None:
    if path is not None and (error := announced(path).error):
        raise UserError(error)
