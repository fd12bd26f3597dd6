"""The few nodes and edges that a drawing marks, since they would be lost among the others."""

import numpy as np
import scipy.sparse as sp

from gcnviz.graph import Graph

FEW_BEACONS, FEW_BRIDGES = 0.1, 0.05
"""The largest shares of the nodes and of the edges that are marked."""
_MOST_PATHS = 2_000_000


def is_beacon(graph: Graph) -> np.ndarray:
    """For each node, whether it is one of a few that have any feature other than zero."""
    return graph.has_features & (graph.has_features.mean() <= FEW_BEACONS)


def local_bridges(edges: np.ndarray, nodes: int) -> np.ndarray:
    """Those of the (k, 2) `edges` whose ends share no neighbour, if there are only a few."""
    A = sp.csr_array((np.ones(len(edges)), edges.T), (nodes, nodes))
    A += A.T
    if not len(edges) or (A.sum(axis=1) ** 2).sum() > _MOST_PATHS:
        return edges[:0]
    bridges = edges[(A @ A)[*edges.T] == 0]
    return bridges if len(bridges) <= FEW_BRIDGES * len(edges) else edges[:0]
