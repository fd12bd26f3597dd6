"""Clicks that name nodes, turned into the settings that they change."""

import unicodedata

from gcnviz.drawing.reel import Action
from gcnviz.errors import UserError
from gcnviz.experiment import EDIT_SETTINGS, Experiment, editing, spelled
from gcnviz.graph import Graph


def toggling(one: int, other: int | None = None) -> Action:
    """Cut or add an edge. Without its `other` end, the player asks for one."""
    return {"edge": int(one)} | ({} if other is None else {"node": int(other)})


def teaching(node: int, label: int) -> Action:
    """Train on a node as one of this class. UNLABELLED takes that back."""
    return {"teach": int(label), "node": int(node)}


def as_settings(action: Action, experiment: Experiment) -> dict[str, str]:
    """What an action sets, as in a link. Its `node` is a number, or a name that was typed.

    An edit is made to the experiment as it is now, which may be newer than the picture clicked.
    """
    changes = {str(key): str(value) for key, value in action.get("set", {}).items()}
    if "node" not in action:
        return changes
    graph = experiment.load_graph()
    node = find_node(graph, action["node"])
    if "edge" in action:
        if node == (start := find_node(graph, action["edge"])):
            raise UserError("An edge joins two nodes. Choose another one.")
        experiment = editing.toggle_edge(experiment, start, node)
    elif "teach" in action:
        experiment = editing.teach(experiment, node, int(action["teach"]))
        experiment.load_split()  # It refuses to take the last node that is scored.
    else:
        return changes | {"node": str(node)}
    return changes | {spelled(name): experiment[name] for name in EDIT_SETTINGS}


def find_node(graph: Graph, wanted: int | str) -> int:
    """By its name in any case or accents, by a part that no other name has, or by its number."""
    text = str(wanted).strip()
    if isinstance(wanted, str) and graph.node_names:
        if text in graph.node_names:
            return graph.node_names.index(text)
        names, folded = [*map(_folded, graph.node_names)], _folded(text)
        found = [i for i, name in enumerate(names) if name == folded]
        found = found or [i for i, name in enumerate(names) if folded in name]
        if len(found) == 1:
            return found[0]
        if found:
            some = ", ".join(graph.node_names[i] for i in found[:3])
            raise UserError(f"{len(found):,} names have {text[:40]!r} in them, such as {some}.")
        raise UserError(f"No node of {graph.name} is called {text[:40]!r}.")
    if not (text.isdecimal() and len(text) < 10 and int(text) < graph.nodes):
        raise UserError(
            f"The nodes of {graph.name} are numbered from 0 to {graph.nodes - 1}, "
            f"so there is no {text[:40]!r}."
        )
    return int(text)


def _folded(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
