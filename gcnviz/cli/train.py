"""`gcnviz train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gcnviz.cli.flags import Scheduler, Seeds, columns_of, note_unused, read_experiment, with_flags
from gcnviz.cli.output import AsJson, check_writable, file_flag
from gcnviz.cli.plugin import PluginFile, load
from gcnviz.experiment.settings import SEEDS


@with_flags()
def command(
    as_json: AsJson = False,
    seeds: Seeds = 1,
    html: Annotated[
        Path | None, file_flag("Write the first seed's run as a page that replays.")
    ] = None,
    save: Annotated[
        Path | None, file_flag("Write the experiment, for --experiment or the app.")
    ] = None,
    predictions: Annotated[
        Path | None, file_flag("Write the first seed's prediction for each node, as CSV.")
    ] = None,
    findings: Annotated[
        bool, typer.Option(help="Diagnose the first seed's run, by training others to compare.")
    ] = True,
    scheduler: Scheduler = None,
    plugin: PluginFile = None,
    **flags: Any,
) -> None:
    load(plugin)
    experiment = read_experiment(flags)
    SEEDS.parse("seeds", seeds)
    check_writable(html, save, predictions)
    note_unused(flags, experiment)
    from gcnviz.cli.work.train import Files, train

    columns = columns_of(flags) if experiment.data else None
    paths = [Path(each) for each in flags["graph"]] if experiment.data else []
    sources = [path.name for path in paths] if all(map(Path.is_file, paths)) else []
    files = Files(html, save, predictions, columns, sources)
    train(experiment, seeds, scheduler, findings, files, as_json)
