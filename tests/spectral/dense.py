"""Dense float64 Laplacians that share no code with gcnviz.spectral, and graphs to try them on."""

from functools import cache

import numpy as np

from gcnviz.data import synthetic
from gcnviz.spectral.laplacians import Laplacian
from tests.nn.formulas import normalised
from tests.nn.small import small_graph

AXES = [
    ("combinatorial", 0.0),
    ("normalized", 0.0),
    ("normalized", 1.0),
    ("random-walk", 0.0),
    ("random-walk", 2.5),
    ("adjacency", 1.0),
]


def awkward(kind, self_loop):
    """On a weighted graph with one large component, one pair and one isolated node."""
    return Laplacian(small_graph(), kind, self_loop)


def dense_matrix(laplacian):
    """As a textbook writes it, so not symmetric for `random-walk`."""
    eye = np.eye(laplacian.graph.nodes)
    A = laplacian.graph.adjacency.toarray() + laplacian.self_loop * eye
    if laplacian.kind == "adjacency":
        return A
    if laplacian.kind == "combinatorial":
        return np.diag(A.sum(axis=1)) - A
    return eye - (normalised(A, 1, 0) if laplacian.kind == "random-walk" else normalised(A))


def noise(laplacian, *columns):
    return np.random.default_rng(0).standard_normal((laplacian.graph.nodes, *columns))


@cache
def large_graph():
    """Above the size that is solved in full, with a giant component and many small ones."""
    return synthetic.communities(6000, 3.0, 0.75, 1.0)
