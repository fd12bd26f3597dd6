"""`gcnviz sweep`."""

from pathlib import Path
from typing import Annotated, Any

from gcnviz.cli.fetch import comma_list, download
from gcnviz.cli.flags import Scheduler, Seeds, note_unused, read_experiment, settings_of, with_flags
from gcnviz.cli.output import AsJson, check_writable, file_flag
from gcnviz.cli.plugin import PluginFile, load
from gcnviz.data.catalog import GRAPHS
from gcnviz.experiment import Experiment
from gcnviz.experiment.settings import EDIT_SETTINGS, OPTIONS, SEEDS


@with_flags()
def command(
    as_json: AsJson = False,
    seeds: Seeds = 3,
    scheduler: Scheduler = None,
    csv: Annotated[Path | None, file_flag("Write one row for each run.")] = None,
    plugin: PluginFile = None,
    **flags: Any,
) -> None:
    load(plugin)
    base, axes = _read_sweep(flags)
    SEEDS.parse("seeds", seeds)
    check_writable(csv)
    from gcnviz.cli.work.sweep import run_and_rank
    from gcnviz.runs.sweep import Sweep

    sweep = Sweep(base, axes, seeds)
    note_unused(flags, *sweep.experiments)
    for name in sweep.axes.get("graph", ()):
        download(name)
    run_and_rank(sweep, scheduler, csv, as_json)


def _read_sweep(flags: dict[str, Any]) -> tuple[Experiment, dict[str, list[str]]]:
    """A flag with a comma is an axis, unless it is a list of edits. The others set the base."""
    lists = {name: text for name, text in settings_of(flags).items() if "," in text}
    axes = {
        name: OPTIONS[name].split(text) for name, text in lists.items() if name not in EDIT_SETTINGS
    }
    graphs = comma_list(flags["graph"] or [])
    if len(graphs) > 1 and graphs[0] in GRAPHS:
        axes = {"graph": graphs, **axes}
    for name, values in axes.items():
        for value in values:
            OPTIONS[name].parse(name, value)
    return read_experiment(flags | dict.fromkeys(axes)), axes
