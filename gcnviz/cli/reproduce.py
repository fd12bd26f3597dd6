"""`gcnviz reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from gcnviz.cli.fetch import comma_list
from gcnviz.cli.flags import Scheduler, Seeds
from gcnviz.cli.output import AsJson, check_writable, file_flag
from gcnviz.experiment.presets import PAPER_GRAPHS, PAPER_SEEDS, paper_graphs
from gcnviz.experiment.settings import OPTIONS, SEEDS

_GRAPH_HELP = f"Any of {', '.join(PAPER_GRAPHS)}, as a comma list. Without it, the first two."


def command(
    graph: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_GRAPH_HELP)] = None,
    seeds: Seeds = PAPER_SEEDS,
    device: Annotated[str, typer.Option(metavar="NAME", help=OPTIONS["device"].help)] = "auto",
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    csv: Annotated[Path | None, file_flag("Write one row for each cell of the tables.")] = None,
) -> None:
    graphs = paper_graphs(comma_list(graph) if graph else PAPER_GRAPHS[:2])
    OPTIONS["device"].parse("device", device)
    SEEDS.parse("seeds", seeds)
    check_writable(csv)
    from gcnviz.cli.work.reproduce import reproduce

    reproduce(graphs, seeds, device, scheduler, csv, as_json)
