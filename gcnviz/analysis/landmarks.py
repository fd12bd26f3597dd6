"""The few nodes and edges that a drawing marks, since they would be lost among the others."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from gcnviz.graph import Graph

FEW_BEACONS, FEW_BRIDGES = 0.1, 0.05
"""The largest shares of the nodes and of the edges that are marked."""
_MOST_PATHS = 2_000_000


def is_beacon(graph: Graph) -> np.ndarray:
    """For each node, whether it is one of a few that have any feature other than zero."""
    has_features = np.asarray((graph.features != 0).sum(axis=1)) > 0
    return has_features & (has_features.mean() <= FEW_BEACONS)


def bridges(graph: Graph) -> sp.csr_array:
    """The edges whose removal splits a component, as a matrix of truth values.

    They are given only for a graph of dense groups: one in which they are few, none leads to a
    lone node, and every other edge is in a triangle. For any other graph the matrix is empty.
    """
    A = graph.adjacency > 0
    none = sp.csr_array(A.shape, dtype=bool)
    if (A.sum(axis=1).astype(np.int64) ** 2).sum() > _MOST_PATHS:
        return none
    in_triangle = (A @ A) * A
    others = in_triangle < A
    count = others.nnz // 2
    if not 0 < count <= FEW_BRIDGES * graph.edges or not in_triangle[others.indices].sum(1).all():
        return none
    # Removing k edges makes k more components only if each of them is a bridge.
    parts = connected_components(in_triangle, directed=False)[0]
    return others if parts == graph.components + count else none
