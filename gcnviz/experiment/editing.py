"""One edit at a time, as a click makes it. An edit that reverses an earlier one removes it."""

from typing import TYPE_CHECKING

from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED

if TYPE_CHECKING:
    from gcnviz.experiment.experiment import Experiment


def toggle_edge(experiment: "Experiment", one: int, other: int) -> "Experiment":
    """Cut the edge between two nodes if there is one, and otherwise add it.

    Short cuts move with the seed, so a link cannot name one to cut.
    """
    name = "cut" if experiment.given_graph().adjacency[one, other] else "join"
    pair = min(one, other), max(one, other)
    is_new = name == "join" and pair not in experiment.edits.join
    if is_new and experiment.unedited().load_graph().adjacency[pair]:
        raise UserError(
            "That edge is a short cut, which cannot be cut by hand. Set Short cuts to 0 under "
            "Graph options, or choose another seed."
        )
    return experiment.change(**{name: set(getattr(experiment.edits, name)) ^ {pair}})


def teach(experiment: "Experiment", node: int, label: int) -> "Experiment":
    """Train on a node, as one of the class `label`.

    A node with a wrong class is always named in `train_on`, so that it trains under every seed.
    """
    edits, plain = experiment.edits, experiment.unedited()
    is_true = label == plain.given_graph().labels[node]
    is_as_before = label == UNLABELLED or (is_true and node in plain.load_split().train)
    train_on = set(edits.train_on) - {(node,)} | (set() if is_as_before else {(node,)})
    relabel = [item for item in edits.relabel if item[0] != node]
    relabel += [] if is_true or is_as_before else [(node, label)]
    return experiment.change(train_on=train_on, relabel=relabel)


def without_last(experiment: "Experiment") -> "Experiment":
    """Without the edit that `Edits.in_words` names last."""
    edits = experiment.edits
    if taught := edits.relabel or edits.train_on:
        return teach(experiment, taught[-1][0], UNLABELLED)
    return toggle_edge(experiment, *(edits.join or edits.cut)[-1])
