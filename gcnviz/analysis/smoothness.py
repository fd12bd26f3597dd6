"""Measures of a layer H, (nodes, width), all taken in float64."""

from collections.abc import Iterator

import numpy as np
from scipy.special import entr

from gcnviz.analysis.nodes import Groups
from gcnviz.graph import Graph, Matrix, dense
from gcnviz.spectral import eigen
from gcnviz.spectral.filters import Response
from gcnviz.spectral.laplacians import Laplacian, reciprocal


def norm(h: Matrix) -> float:
    """The Frobenius norm."""
    h = h.astype(np.float64)
    return float(np.sqrt((h * h).sum()))


def root_mean_square(h: Matrix) -> float:
    """The size of a typical entry, whatever the numbers of nodes and units."""
    return norm(h) / float(np.sqrt(np.prod(h.shape)))


def dirichlet_energy(laplacian: Laplacian, h: Matrix) -> float:
    """tr(Hᵀ L H). It also falls when H merely shrinks."""
    signal = laplacian.forward(h)
    return max(float((signal * (laplacian.matrix @ signal)).sum()), 0.0)


def rayleigh_quotient(laplacian: Laplacian, h: Matrix) -> float:
    """The Dirichlet energy over ‖H‖²: the mean frequency, whatever the size of H."""
    return dirichlet_energy(laplacian, h) / (norm(laplacian.forward(h)) ** 2 or 1)


def fitting_axis(graph: Graph, h: Matrix) -> Laplacian:
    """For layers whose rule is unknown: I − Â or I − D̃⁻¹Ã, whichever finds H smoother.

    They have the same eigenvalues. But rows that are all equal, which is where averaging ends,
    have a part at every frequency of the first, and rows that grow as √degree at every frequency
    of the second.
    """
    axes = Laplacian(graph, "normalized", 1.0), Laplacian(graph, "random-walk", 1.0)
    return min(axes, key=lambda axis: rayleigh_quotient(axis, h))


def distance_from_limit(laplacian: Laplacian, h: Matrix) -> float:
    """‖H − ΠH‖, where Π projects on what endless smoothing by this Laplacian's rule leaves."""
    return norm(eigen.off_limit(laplacian, laplacian.forward(h)))


def variety(laplacian: Laplacian, h: Matrix) -> float:
    """‖H − ΠH‖ / ‖H‖: 1 when nothing is smooth, and 0 when the layer has collapsed."""
    return distance_from_limit(laplacian, h) / (norm(laplacian.forward(h)) or 1)


def distance_from_alignment(graph: Graph, h: Matrix) -> float:
    """How far H is from the nearest layer whose rows are parallel within each component.

    This is the distance from a limit that is measured on H itself, for rules with no known one.
    Every singular value of a component's rows but the largest counts towards it.
    """
    values = Groups(graph.component_of).squared_singular_values(np.asarray(dense(h), np.float64))
    return float(np.sqrt(sum(each[:, :-1].sum() for each in values)))


def measured_variety(graph: Graph, h: Matrix) -> float:
    """`distance_from_alignment` as a share of ‖H‖."""
    return distance_from_alignment(graph, h) / (norm(h) or 1)


def effective_rank(h: Matrix) -> float:
    """The exponential of the entropy of the singular values (Roy and Vetterli 2007)."""
    return float(rank_from(np.linalg.svd(dense(h).astype(np.float64), compute_uv=False)))


def rank_from(singular_values: np.ndarray) -> np.ndarray:
    """The effective rank of each row of singular values. That of a matrix of zeros is 0."""
    totals = singular_values.sum(axis=-1, keepdims=True)
    return np.exp(entr(singular_values * reciprocal(totals)).sum(axis=-1)) * (totals[..., 0] > 0)


def contraction(laplacian: Laplacian, response: Response) -> float:
    """μ: the largest |g(λ)| over the range of the eigenvalues that are not the limit's."""
    return float(np.abs(response(np.linspace(*eigen.extremes_off_limit(laplacian), 1001))).max())


def smoothed(operator: Matrix, x: np.ndarray) -> Iterator[tuple[np.ndarray, float]]:
    """P^k x for k = 0, 1, 2 ..., each scaled to unit norm, with the logarithm of its true norm."""
    size = 0.0
    while True:
        length = norm(x) or 1
        x, size = x / length, size + np.log(length)
        yield x, size
        x = operator @ x


def reach(graph: Graph, node: int) -> np.ndarray:
    """Hops from `node` to every node; infinite for other components."""
    from scipy.sparse.csgraph import dijkstra

    return dijkstra(graph.adjacency, indices=node, unweighted=True)
