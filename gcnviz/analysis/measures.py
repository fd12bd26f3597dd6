"""The columns of a table of layers: what each measure means, and how one layer is measured."""

from functools import cache

import numpy as np
import scipy.sparse as sp
from threadpoolctl import ThreadpoolController

from gcnviz.analysis.nodes import Nodes
from gcnviz.analysis.smoothness import rank_from
from gcnviz.spectral.laplacians import reciprocal

MEASURES = {
    "size": "The root mean square of the layer's entries.",
    "distance": "‖H − ΠH‖ / ‖H‖, where ΠH is the nearest layer in which all the embeddings of a "
    "connected component are parallel. At 0, the layer has collapsed.",
    "dirichlet_energy": "tr(Hᵀ(I − Â)H). It also falls when H merely shrinks.",
    "mean_average_distance": "The cosine distance from a node to its neighbours, averaged over "
    "them and then over the nodes.",
    "effective_rank": "About how many directions the embeddings use: the exponential of the "
    "entropy of the singular values. In a batch of graphs, it is the mean of their own ranks.",
    "dead_units": "The share of units that are zero for every node.",
    "gradient": "‖∂loss/∂H‖, for the training loss.",
    "probe": "The accuracy, on held-out validation nodes, of a logistic regression on the layer's "
    "embeddings, each scaled to length 1.",
}
WORDS = {name: name.replace("_", " ") for name in MEASURES}
WORDS |= {"distance": "distance from collapse", "dirichlet_energy": "Dirichlet energy"}
JUDGED_BY = ("width", "spread")
"""What `measure` gives besides, for the symptoms to be judged by."""
SHARES = ("distance", "dead_units", "probe")
LOGARITHMIC = ("size", "dirichlet_energy", "gradient")


def measure(layer: np.ndarray, nodes: Nodes) -> dict[str, float]:
    """All that need no labels, and those in JUDGED_BY.

    A layer that overflowed has an infinite size, and nothing else.
    """
    h = layer.astype(np.float64)
    squares = np.einsum("ij,ij->i", h, h)
    if not np.isfinite(total := squares.sum()):
        return {"size": np.inf}
    to_unit = reciprocal(np.sqrt(squares))
    # These products are small, and BLAS's other threads would go on spinning in torch's way.
    with _threads().limit(limits=1, user_api="blas"):
        in_components = in_graphs = nodes.components.squared_singular_values(h)
        if nodes.components is not nodes.graphs:
            in_graphs = nodes.graphs.squared_singular_values(h)
        found = {
            "size": np.sqrt(total / h.size),
            "distance": np.sqrt(sum(each[:, :-1].sum() for each in in_components) / (total or 1)),
            "dead_units": 1 - layer.any(axis=0).mean(),
            "width": h.shape[1],
            "spread": _spread(h, to_unit, nodes.judged),
        }
        if in_graphs:
            ranks = np.concatenate([rank_from(np.sqrt(each)) for each in in_graphs])
            found["effective_rank"] = ranks.sum() / max(np.count_nonzero(ranks), 1)
        if nodes.adjacency is not None:
            between, own = nodes.smoothing
            found["dirichlet_energy"] = max(total - own @ squares - np.vdot(h, between @ h), 0)
            h *= to_unit[:, None]
            found["mean_average_distance"] = _mean_average_distance(h, squares > 0, nodes.edges)
    return {name: float(value) for name, value in found.items()}


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()


def _spread(h: np.ndarray, to_unit: np.ndarray, judged: np.ndarray) -> float:
    """The unit rows' root mean square distance from their mean."""
    weights = to_unit * judged / judged.sum()
    mean = weights @ h
    return np.sqrt(max(np.count_nonzero(weights) / judged.sum() - mean @ mean, 0))


def _mean_average_distance(
    unit_rows: np.ndarray, has_direction: np.ndarray, edges: sp.csr_array
) -> float:
    """1 − cos(h_i, h_j), averaged over i's neighbours j and then over i (Chen et al. 2020).

    A row of zeros has no direction, so it is left out.
    """
    counts = edges @ has_direction.astype(np.float64) * has_direction
    cosines = np.einsum("ij,ij->i", unit_rows, edges @ unit_rows)[counts > 0] / counts[counts > 0]
    return max(1 - cosines.mean(), 0) if len(cosines) else 0
