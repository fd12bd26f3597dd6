"""`gcnviz spectrum`."""

from typing import Any

from gcnviz.cli.flags import note_unused, read_experiment, with_flags
from gcnviz.cli.info import GRAPH_SETTINGS
from gcnviz.cli.output import AsJson

FILTER_SETTINGS = (
    *("rule", "depth", "model", "self_loop", "order", "alpha", "propagating"),
    *("left_power", "right_power", "heads", "norm", "skip", "root", "dense_ends"),
)


@with_flags((*FILTER_SETTINGS, *GRAPH_SETTINGS))
def command(as_json: AsJson = False, **flags: Any) -> None:
    experiment = read_experiment(flags)
    note_unused(flags, experiment)
    from gcnviz.cli.work.spectrum import describe

    describe(experiment, as_json)
