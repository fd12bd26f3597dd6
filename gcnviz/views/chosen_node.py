"""The inspector beside the playground's picture: a node's sheet at each epoch, and its controls."""

from collections.abc import Generator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gcnviz.analysis.layout import drawn_nodes
from gcnviz.analysis.smoothness import reach
from gcnviz.arithmetic.working import heads
from gcnviz.drawing import Header, actions
from gcnviz.experiment import Experiment
from gcnviz.graph import UNLABELLED
from gcnviz.runs.run import LiveRun, shared_run
from gcnviz.views.inspector import INSPECTOR, beyond_reach, sheet
from gcnviz.views.playground import LAYER
from gcnviz.views.view import View

Control = dict[str, Any]


def chosen_node(
    experiment: Experiment, node: int, worked: int | None, head: int, layer: int | None = None
) -> Generator:
    """Until a layer is picked to be `worked` out, it follows the `layer` of the diagram."""
    run = shared_run(experiment)
    worked = min(worked or layer or 1, run.output)
    graph, hops = run.graph, reach(run.graph, node)
    chosen = {
        "id": node,
        "name": graph.node_name(node),
        "hops": hops[drawn_nodes(graph)].astype(np.float32),
        "within": np.bincount(hops[np.isfinite(hops)].astype(int)).cumsum(),
        "of": graph.nodes,
        "beyond": beyond_reach(experiment),
        "edits": _edits(run, node),
        "steppers": _steppers(run, worked, head),
    }
    yield Header("epoch", run.schedule, story=run.experiment.digest, chosen=chosen)
    at = partial(sheet, run, node=node, worked=worked, head=head, is_alone=False)
    for epoch in run.key_epochs():
        yield None if epoch is None else at(epoch)
    yield replace(at(run.reported), landmark="best")


def _edits(run: LiveRun, node: int) -> list[Control]:
    """An edit is a button with an `action`, or one that `picks` a node first.

    A link cannot say whether a node was trained on before it got a wrong class. So the edit that
    gives one names its own `undo`, which the player keeps for the edit that `undoes` it.
    """
    graph, name = run.graph, run.graph.node_name(node)
    true, given = graph.original.labels[node], graph.labels[node]
    is_added, untaught = (
        (node,) in run.experiment.edits.train_on,
        actions.teaching(node, UNLABELLED),
    )
    hint = f"Click a neighbour of {name} to cut their edge, or another node to join them."
    edits: list[Control] = [
        {"text": "Cut or add an edge", "picks": actions.toggling(node), "hint": hint}
    ]
    if given != true:
        edits.append({"text": "Undo its class", "action": untaught, "undoes": True})
    elif is_added:
        edits.append({"text": "Stop training on it", "action": untaught})
    elif node not in run.split.train and true != UNLABELLED:
        edits.append({"text": "Train on it", "action": actions.teaching(node, true)})
    undo = None if given != true else actions.teaching(node, true) if is_added else untaught
    words = "Give it a class" if true == UNLABELLED else "Give it a wrong class"
    return edits + [
        {"text": f"{words}: {class_name}", "action": actions.teaching(node, label), "undo": undo}
        for label, class_name in enumerate(graph.class_names)
        if label not in (true, given)
    ]


def _steppers(run: LiveRun, worked: int, head: int) -> dict[str, Control]:
    """By their knobs: which layer is worked out, and which of that layer's heads."""
    count = heads(run, worked)
    return {
        "worked": {"noun": run.layer_noun, "value": worked, "count": run.output},
        "head": {"noun": "head", "value": min(head, count), "count": count},
    }


CHOSEN_NODE = View(
    "The chosen node",
    "",
    chosen_node,
    {
        "node": INSPECTOR.knobs["node"],
        "worked": replace(INSPECTOR.knobs["worked"], default=None),
        "head": INSPECTOR.knobs["head"],
        "layer": LAYER,
    },
)
