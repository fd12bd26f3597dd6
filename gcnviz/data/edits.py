"""Changes made by hand to a graph and its split. Nodes and classes go by their numbers, from 0."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gcnviz.cache import DERIVED
from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, Graph, Split, compact

Items = tuple[tuple[int, ...], ...]


class Edits(NamedTuple):
    """Edges as (node, node), new training nodes as (node,), and new classes as (node, class)."""

    cut: Items = ()
    join: Items = ()
    train_on: Items = ()
    relabel: Items = ()

    def check(self, graph: Graph) -> None:
        """Refuse an edit that was meant for another graph."""
        for name, items in self._asdict().items():
            nodes = [node for item in items for node in (item[:1] if name == "relabel" else item)]
            if max(nodes, default=0) >= graph.nodes:
                raise UserError(
                    f"{name.replace('_', '-')} names the node {max(nodes)}, and the nodes of "
                    f"{graph.name} run from 0 to {graph.nodes - 1}."
                )
        for one, other in self.cut:
            if not graph.adjacency[one, other]:
                raise UserError(f"cut names {one}-{other}, and {graph.name} has no such edge.")
        for one, other in self.join:
            if graph.adjacency[one, other]:
                raise UserError(f"join names {one}-{other}, and {graph.name} has that edge.")
        for node, label in self.relabel:
            if label >= graph.classes:
                raise UserError(
                    f"relabel names {node}:{label}, and {graph.name} has {graph.classes} classes, "
                    "numbered from 0."
                )

    def in_words(self, graph: Graph) -> list[str]:
        """One phrase for each edit, with the graph's own names."""
        name, taught = graph.node_name, {node for node, _ in self.relabel}
        return [
            *(f"cut {name(one)}–{name(other)}" for one, other in self.cut),
            *(f"joined {name(one)}–{name(other)}" for one, other in self.join),
            *(f"training on {name(node)}" for (node,) in self.train_on if node not in taught),
            *(f"{name(node)} given class {graph.class_names[c]}" for node, c in self.relabel),
        ]


def edited_graph(graph: Graph, edits: Edits) -> Graph:
    """A new edge has the median weight of the graph's own, which is 1 if they have none."""
    edits = edits._replace(train_on=())
    if not any(edits):
        return graph

    def make() -> Graph:
        edits.check(graph)
        weight = np.median(graph.adjacency.data) if graph.edges else 1.0
        changes = [-graph.adjacency[pair] for pair in edits.cut] + [weight] * len(edits.join)
        ends = np.array([*edits.cut, *edits.join], np.int64).reshape(-1, 2).T
        change = sp.coo_array((changes, ends), graph.adjacency.shape)
        labels = graph.labels.copy()
        for node, label in edits.relabel:
            labels[node] = label
        labels.flags.writeable = False
        return replace(
            graph,
            adjacency=compact(graph.adjacency + change + change.T),
            labels=labels,
            notes=(*graph.notes, f"Edited by hand: {', '.join(edits.in_words(graph))}."),
            edited_from=graph,
        )

    return DERIVED.obtain(("edited", graph.display_digest, edits), make)


def edited_split(graph: Graph, split: Split, edits: Edits) -> Split:
    """`split` is that of the unedited `graph`, so no other node changes its part.

    Only a training node can be given another class, so scores are always against the true ones.
    """
    if not any(edits):
        return split
    edits.check(graph)
    added = np.array([node for (node,) in edits.train_on], split.train.dtype)
    train, taught = np.union1d(split.train, added), [node for node, _ in edits.relabel]
    if len(wrong := np.setdiff1d(taught, train)):
        raise UserError(
            f"relabel names the node {wrong[0]}, which is not a training node. Add it to train-on."
        )
    if len(wrong := np.setdiff1d(added[graph.labels[added] == UNLABELLED], taught)):
        raise UserError(
            f"train-on names the node {wrong[0]}, which has no class. Give it one with relabel."
        )
    split = Split(train, *(part[~np.isin(part, added)] for part in split[1:]))
    for name, part in split._asdict().items():
        if not len(part):
            raise UserError(f"train-on takes every {name} node, and one must be left to score on.")
    return split
