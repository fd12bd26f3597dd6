"""The columns of a table of layers: what each measure means, and how one layer is measured."""

import numpy as np

from gcnviz.analysis import smoothness
from gcnviz.graph import Graph
from gcnviz.spectral.laplacians import Laplacian

MEASURES = {
    "size": "The root mean square of the layer's entries.",
    "distance": "‖H − ΠH‖ / ‖H‖, where ΠH is the nearest layer in which all the embeddings of a "
    "connected component are parallel. At 0, the layer has collapsed.",
    "dirichlet_energy": "tr(Hᵀ(I − Â)H). It also falls when H merely shrinks.",
    "mean_average_distance": "The cosine distance from a node to its neighbours, averaged over "
    "them and then over the nodes.",
    "effective_rank": "About how many directions the embeddings use: the exponential of the "
    "entropy of the singular values.",
    "dead_units": "The share of units that are zero for every node.",
    "gradient": "‖∂loss/∂H‖, for the training loss.",
    "probe": "The accuracy, on held-out validation nodes, of a logistic regression on the layer's "
    "embeddings, each scaled to length 1.",
}
WORDS = {name: name.replace("_", " ") for name in MEASURES}
WORDS |= {"distance": "distance from collapse", "dirichlet_energy": "Dirichlet energy"}
SHARES = ("distance", "dead_units", "probe")
LOGARITHMIC = ("size", "dirichlet_energy", "gradient")


def measure(h: np.ndarray, graph: Graph) -> dict[str, float]:
    """All that need no labels. A layer that overflowed has an infinite size, and nothing else."""
    if not np.isfinite(h).all():
        return {"size": np.inf}
    h = h.astype(np.float64)
    return {
        "size": smoothness.root_mean_square(h),
        "distance": smoothness.measured_variety(graph, h),
        "dirichlet_energy": smoothness.dirichlet_energy(Laplacian(graph, self_loop=1.0), h),
        "mean_average_distance": smoothness.mean_average_distance(graph, h),
        "effective_rank": smoothness.effective_rank(h[:: 1 + len(h) // 5000]),
        "dead_units": float((h == 0).all(axis=0).mean()),
    }
