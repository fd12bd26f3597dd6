"""Influence, summed by hop: over one node, or over as many as there is time for."""

from typing import NamedTuple

import numpy as np

from gcnviz.analysis.influence import Jacobian
from gcnviz.analysis.smoothness import reach
from gcnviz.errors import UserError
from gcnviz.graph import Graph
from gcnviz.nn.settings import Settings
from gcnviz.runs import cost
from gcnviz.serving.steps import Progress, Steps

SECONDS = 3.0
FEWEST_NODES = 8


class Influence(NamedTuple):
    """The influence on the class scores of `nodes`.

    totals    for each of them, from all nodes together
    sources   from each node of the graph, on them together
    by_hop    from the nodes 0, 1, 2 ... hops from each, as far as their components go
    counts    how many such pairs of nodes there are at each hop
    outside   from other components, which are no number of hops away
    """

    nodes: np.ndarray
    totals: np.ndarray
    sources: np.ndarray
    by_hop: np.ndarray
    counts: np.ndarray
    outside: float

    def shares(self, graph: Graph) -> np.ndarray:
        """`by_hop`, scaled to sum to 1."""
        if not self.by_hop.any():
            raise UserError(self.why_none(graph))
        return self.by_hop / self.by_hop.sum()

    def why_none(self, graph: Graph) -> str:
        whose = graph.node_title(int(self.nodes[0]))
        if len(self.nodes) > 1:
            whose = "any node" if len(self.nodes) == graph.nodes else "the nodes that were sampled"
        return (
            f"The influence is zero: no gradient gets back to the input from {whose}. This "
            "happens if every path passes a unit that is off, such as a ReLU whose input is zero "
            "or less, or if the signal vanishes on the way."
        )


def sampled_nodes(graph: Graph, settings: Settings) -> np.ndarray:
    """As many nodes as take about SECONDS, in a random order that depends on the seed alone.

    The time is estimated from sizes, so the sample is the same on every machine.
    """
    backward = cost.estimate(graph, settings).epoch_seconds / 2
    # Each entry of the features gets a gradient, even one that is not stored.
    entries = graph.nodes * graph.features.shape[1] * settings.architecture.trains
    count = int(SECONDS / (graph.classes * (backward + 1e-9 * entries) + 1e-7 * graph.edges))
    return np.random.default_rng(settings.seed).permutation(graph.nodes)[: max(count, FEWEST_NODES)]


def measuring(graph: Graph, nodes: np.ndarray, jacobian: Jacobian) -> Steps[Influence]:
    totals, sources, outside, farthest = np.zeros(len(nodes)), np.zeros(graph.nodes), 0.0, 0
    by_hop, counts = np.zeros(graph.nodes), np.zeros(graph.nodes)
    for number, node in enumerate(nodes.tolist()):
        influence = np.zeros(graph.nodes)
        for sizes in jacobian.sizes(node):
            influence += sizes
            yield Progress("Measuring influence…", number / len(nodes))
        distances = reach(graph, node)
        joined = np.isfinite(distances)
        hops = distances[joined].astype(int)
        by_hop += np.bincount(hops, influence[joined], graph.nodes)
        counts += np.bincount(hops, minlength=graph.nodes)
        totals[number], farthest = influence.sum(), max(farthest, hops.max())
        sources += influence
        outside += influence[~joined].sum()
    kept = slice(farthest + 1)
    return Influence(nodes, totals, sources, by_hop[kept].copy(), counts[kept].copy(), outside)
