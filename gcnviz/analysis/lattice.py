"""Recognising a rectangular lattice from its edges, whatever the order of its nodes."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

CORNER_DEGREE = {4: 2, 8: 3}
"""A corner's neighbours, by those of an inner node."""


def lattice_cells(adjacency: sp.csr_array) -> np.ndarray | None:
    """Each node's (column, row), if the graph is a whole lattice of at least 3 × 3 nodes.

    An inner node has 4 neighbours, or 8 with the diagonals. The longer side runs along the rows,
    and the corner with the lowest number is (0, 0). Weights do not matter.
    """
    degrees = np.diff(adjacency.indptr)
    inner = int(degrees.max())
    corners = np.flatnonzero(degrees == CORNER_DEGREE.get(inner, -1))
    if len(corners) != 4:
        return None
    # Along the rim, the two corners nearest to the first share a side with it.
    rim = np.flatnonzero(degrees < inner)
    ends = np.searchsorted(rim, corners)
    along_rim = dijkstra(adjacency[rim][:, rim], unweighted=True, indices=ends)
    if not np.isfinite(along_rim).all():
        return None
    near = np.lexsort((-corners, along_rim[0, ends]))[1:3]
    sides = [rim[along_rim[0] + along_rim[i] == along_rim[0, ends[i]]] for i in near]
    hops = [dijkstra(adjacency, unweighted=True, indices=side, min_only=True) for side in sides]
    if not np.isfinite(hops).all():
        return None
    cells = np.c_[*hops].astype(np.int64)
    return cells if _has_exactly_these_edges(cells, adjacency, inner == 8) else None


def _has_exactly_these_edges(cells: np.ndarray, adjacency: sp.csr_array, diagonals: bool) -> bool:
    """Every cell holds one node, every edge is one step, and no step is missing."""
    width, height = cells.max(axis=0) + 1
    if not len(cells) == width * height == len(np.unique(cells @ [height, 1])):
        return False
    one, other = adjacency.nonzero()
    steps = np.abs(cells[one] - cells[other])
    lengths = steps.max(axis=1) if diagonals else steps.sum(axis=1)
    edges = width * (height - 1) + height * (width - 1) + diagonals * 2 * (width - 1) * (height - 1)
    return bool(len(lengths) == 2 * edges and (lengths == 1).all())
