"""Effective resistance: each edge is a resistor, whose conductance is the edge's weight.

It is low between nodes that many short paths join, and high across a bottleneck.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.linalg import lapack
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import cg

from gcnviz.cache import DERIVED
from gcnviz.errors import UserError
from gcnviz.graph import Graph

MOST_EXACT = 3500
MOST_ESTIMATED = 200_000
PROJECTIONS = 50
ERROR = (2 / PROJECTIONS) ** 0.5
"""An estimate's standard error, at most, as a share of the resistance."""
_MOST_WORK = 2e8  # Entries of the Laplacian, times the solver's iterations for one projection.


class Resistance(NamedTuple):
    """From one node to every node. It is infinite to other components."""

    values: np.ndarray
    is_exact: bool


def resistance_from(graph: Graph, node: int) -> Generator[None, None, Resistance]:
    """It yields between the steps of an estimate."""
    component = graph.component_of[node]
    members = np.flatnonzero(graph.component_of == component)
    if len(members) > MOST_ESTIMATED:
        raise UserError(
            f"Effective resistance is computed for components of up to {MOST_ESTIMATED:,} nodes, "
            f"and this one has {len(members):,}."
        )
    adjacency, place = graph.adjacency[members][:, members], int(members.searchsorted(node))
    values, is_exact = np.full(graph.nodes, np.inf), len(members) <= MOST_EXACT
    if is_exact:
        key = "resistance", graph.digest, node
        values[members] = DERIVED.obtain(key, lambda: _exact(adjacency, place))
    else:
        key = "resistance sketch", graph.digest, component
        if (points := DERIVED.get(key)) is None:
            DERIVED.put(key, points := (yield from _sketch(adjacency)))
        values[members] = np.square(points - points[place]).sum(axis=1)
    return Resistance(values, is_exact)


def _exact(adjacency: sp.csr_array, node: int) -> np.ndarray:
    """With `node` grounded, the resistances are the diagonal of the Laplacian's inverse."""
    others = np.delete(np.arange(adjacency.shape[0]), node)
    if not len(others):
        return np.zeros(1)
    grounded = sp.csr_array(laplacian(adjacency))[others][:, others]
    factor, fault = lapack.dpotrf(grounded.toarray(order="F"), overwrite_a=True)
    # A pivot that cancels to a sliver of its degree has lost its digits.
    if fault or (factor.diagonal() ** 2 < 1e-13 * grounded.diagonal()).any():
        raise UserError("The edges' weights are too far apart to compute effective resistance.")
    inverse, _ = lapack.dtrtri(factor, overwrite_c=True)
    return np.insert(np.einsum("ij,ij->i", inverse, inverse), node, 0)


def _sketch(adjacency: sp.csr_array) -> Generator[None, None, np.ndarray]:
    """Points whose squared distances estimate the resistances (Spielman and Srivastava 2011).

    Each coordinate is the voltage that a random current along every edge sets up.
    """
    L, edges = sp.csr_array(laplacian(adjacency)), sp.triu(adjacency).tocoo()
    nodes, random, columns = L.shape[0], np.random.default_rng(0), []
    jacobi, most = sp.diags_array(1 / L.diagonal()), max(int(_MOST_WORK / L.nnz), 30)
    for _ in range(PROJECTIONS):
        flow = random.choice([-1, 1], edges.nnz) * np.sqrt(edges.data / PROJECTIONS)
        current = np.bincount(edges.row, flow, nodes) - np.bincount(edges.col, flow, nodes)
        voltage, fault = cg(L, current, rtol=1e-4, maxiter=most, M=jacobi)
        if fault:
            raise UserError("Effective resistance would take too long to estimate on this graph.")
        columns.append(voltage)
        yield None
    return np.stack(columns, axis=1)
