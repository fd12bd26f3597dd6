"""The nodes that a layer's rows stand for, with all that its measures need of them.

Every layer of a pass shares one such object, so nothing here is worked out twice.
"""

from functools import cached_property
from typing import Self, cast

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components


class Groups:
    """A partition of the nodes. `group_of` numbers each node's group, from 0."""

    def __init__(self, group_of: np.ndarray) -> None:
        self.group_of, counts = group_of, np.bincount(group_of)
        # Groups of about one size are solved together. Rows of zeros fill up the smaller ones.
        step = np.maximum(2 ** np.frexp(counts)[1] // 8, 8)
        sizes = np.where(counts > 1, -(-counts // step) * step, 0)
        order, starts = np.argsort(group_of, kind="stable"), np.cumsum(counts) - counts
        self._blocks = []
        for size in np.unique(sizes[sizes > 0]):
            places, own = np.arange(size), sizes == size
            nodes = order.take(starts[own, None] + places, mode="clip")
            self._blocks.append((nodes, places >= counts[own, None]))
        self._is_whole = len(counts) == 1

    def squared_singular_values(self, h: np.ndarray) -> list[np.ndarray]:
        """Those of each group's own rows of H, the smallest first, in arrays of (groups, values).

        A group of one node is left out.
        """
        found = []
        for nodes, is_filler in self._blocks:
            rows = h[None]
            if not self._is_whole:
                rows = h.take(nodes, axis=0)
                rows[is_filler] = 0
            gram = rows @ rows.mT if rows.shape[1] < rows.shape[2] else rows.mT @ rows
            found.append(np.maximum(np.linalg.eigvalsh(gram, "U"), 0))
        return found


class Nodes:
    """`adjacency` is None if their edges are unknown, or come from other nodes than these.

    In a batch of several graphs, `graph_of` numbers each node's graph.
    """

    def __init__(
        self, count: int, adjacency: sp.csr_array | None, graph_of: np.ndarray | None = None
    ) -> None:
        self.adjacency = adjacency
        self.graphs = Groups(np.zeros(count, int) if graph_of is None else graph_of)
        self.is_batch = bool(self.graphs.group_of.any())

    @classmethod
    def from_edges(
        cls, count: int, ends: np.ndarray, weights: np.ndarray | None, graph_of: np.ndarray | None
    ) -> Self:
        """As in a Graph, loops are dropped, and an edge goes both ways with its larger weight."""
        values = (ends[0] != ends[1]) * (1.0 if weights is None else weights.astype(np.float64))
        directed = sp.csr_array((values, ends), (count, count))
        if weights is None:
            np.sign(directed.data, out=directed.data)
        return cls(count, directed.maximum(directed.T), graph_of)

    @cached_property
    def components(self) -> Groups:
        """With no edges, each graph counts as one."""
        if self.adjacency is None:
            return self.graphs
        # In a symmetric matrix the strong components are the same, and need no transpose.
        found = connected_components(self.adjacency, connection="strong")[1]
        is_same = found.max() == self.graphs.group_of.max()
        return self.graphs if is_same else Groups(found)

    @cached_property
    def judged(self) -> np.ndarray:
        """Each component can align by itself, so the largest is judged if it holds most nodes."""
        component_of = self.components.group_of
        largest = component_of == np.bincount(component_of).argmax()
        return largest if 2 * largest.sum() > len(largest) else np.ones_like(largest)

    @cached_property
    def edges(self) -> sp.csr_array:
        """The adjacency matrix with a 1 for each edge."""
        A = cast(sp.csr_array, self.adjacency)
        return A if (A.data == 1).all() else A.sign()

    @cached_property
    def smoothing(self) -> tuple[sp.csr_array, np.ndarray]:
        """Â off its diagonal, and on it."""
        A = cast(sp.csr_array, self.adjacency)
        diagonal = 1 / (A @ np.ones(A.shape[0]) + 1)
        values = A.data * np.sqrt(diagonal.repeat(np.diff(A.indptr)) * diagonal[A.indices])
        return sp.csr_array((values, A.indices, A.indptr), A.shape), diagonal
