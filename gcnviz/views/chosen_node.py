"""The inspector beside the playground's picture: a node's sheet at each epoch, and its controls."""

from collections.abc import Generator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gcnviz.analysis.layout import drawn_nodes
from gcnviz.analysis.smoothness import reach
from gcnviz.drawing import Header, actions, panels
from gcnviz.experiment import Experiment
from gcnviz.graph import UNLABELLED
from gcnviz.runs.run import LiveRun, shared_run
from gcnviz.views.inspector import INSPECTOR, beyond_reach, sheet
from gcnviz.views.view import View

Control = dict[str, Any]


def chosen_node(experiment: Experiment, node: int, worked: int, head: int) -> Generator:
    run = shared_run(experiment)
    graph, hops = run.graph, reach(run.graph, node)
    chosen = {
        "id": node,
        "name": graph.node_name(node),
        "hops": hops[drawn_nodes(graph)].astype(np.float32),
        "within": np.bincount(hops[np.isfinite(hops)].astype(int)).cumsum(),
        "of": graph.nodes,
        "beyond": beyond_reach(experiment),
        "controls": [*_edits(run, node), *_choices(run, worked, head)],
    }
    yield Header("epoch", run.schedule, story=run.experiment.digest, chosen=chosen)
    at = partial(sheet, run, node=node, worked=worked, head=head, is_alone=False)
    for epoch in run.key_epochs():
        yield None if epoch is None else at(epoch)
    yield replace(at(run.reported), landmark="scored")


def _edits(run: LiveRun, node: int) -> list[Control]:
    """A control is a button with an `action`, one that `picks` a node first, or a menu."""
    graph, name = run.graph, run.graph.node_name(node)
    true, given = graph.original.labels[node], graph.labels[node]
    hint = f"Click a neighbour of {name} to cut their edge, or another node to join them."
    controls = [{"text": "Cut or add an edge", "picks": actions.toggling(node), "hint": hint}]
    if (node,) in run.experiment.edits.train_on and given == true:
        controls.append(
            {"text": "Stop training on it", "action": actions.teaching(node, UNLABELLED)}
        )
    elif given != true:
        controls.append({"text": "Undo its class", "action": actions.teaching(node, true)})
    elif node not in run.split.train and true != UNLABELLED:
        controls.append({"text": "Train on it", "action": actions.teaching(node, true)})
    options = [
        {"text": class_name, "action": actions.teaching(node, label)}
        for label, class_name in enumerate(graph.class_names)
        if label not in (true, given)
    ]
    words = "Give it a class" if true == UNLABELLED else "Give it a wrong class"
    return controls + ([{"text": words, "options": options}] if options else [])


def _choices(run: LiveRun, worked: int, head: int) -> list[Control]:
    """Which layer is worked out, and which head."""
    knobs = INSPECTOR.knobs_for(run.experiment)

    def menu(name: str, value: int, words: str) -> Control:
        numbers = range(1, int(knobs[name].high or 1) + 1)
        options = [
            {"text": f"{words} {n}", "action": panels.set_knobs(**{name: n})} for n in numbers
        ]
        return {"text": knobs[name].label, "options": options, "value": value - 1}

    menus = [menu("worked", worked, "Sums of step" if run.counts_steps else "Sums of layer")]
    return menus + ([] if knobs["head"].hidden else [menu("head", head, "Head")])


CHOSEN_NODE = View(
    "The chosen node",
    "",
    chosen_node,
    {name: knob for name, knob in INSPECTOR.knobs.items() if name != "epoch"},
)
