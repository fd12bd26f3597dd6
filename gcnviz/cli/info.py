"""`gcnviz info`."""

from typing import Any

from gcnviz.cli.flags import note_unused, read_experiment, with_flags
from gcnviz.cli.output import AsJson, emit, say, table

GRAPH_SETTINGS = (
    *("nodes", "degree", "homophily", "noise", "classes"),
    *("shortcuts", "seed", "cut", "join"),
)


@with_flags(GRAPH_SETTINGS, starts=False)
def command(as_json: AsJson = False, **flags: Any) -> None:
    experiment = read_experiment(flags)
    note_unused(flags, experiment, may_train=False)
    graph = experiment.load_graph()
    counts = {
        "nodes": graph.nodes,
        "edges": graph.edges,
        "features": int(graph.features.shape[1]),
        "classes": graph.classes,
        "labelled": graph.labelled,
        "components": graph.components,
    }
    if as_json:
        rest = {"homophily": graph.homophily, "class_names": graph.class_names}
        words = {"warnings": graph.warnings, "notes": graph.notes}
        emit({"graph": graph.name, **counts, **rest, **words})
        return
    homophily = "unknown" if graph.homophily is None else f"{graph.homophily:.3f}"
    rows = [(name, f"{count:,}") for name, count in counts.items()]
    table(("graph", graph.name), [*rows, ("homophily", homophily)])
    if graph.notes:
        say("", *graph.notes)
