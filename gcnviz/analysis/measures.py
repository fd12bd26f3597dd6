"""The columns of a table of layers: what each measure means, and how one layer is measured."""

import numpy as np

from gcnviz.analysis import smoothness
from gcnviz.analysis.projection import spread
from gcnviz.graph import Graph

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


def measure(
    h: np.ndarray, graph: Graph | None, graph_of: np.ndarray | None = None
) -> dict[str, float]:
    """All that need no labels, and those in JUDGED_BY.

    With no `graph`, the nodes count as one component and have no neighbours to be compared with.
    In a batch, `graph_of` numbers each node's graph, and the effective rank is the graphs' mean.
    A layer that overflowed has an infinite size, and nothing else.
    """
    h = h.astype(np.float64)
    if not np.isfinite(total := np.vdot(h, h)):
        return {"size": np.inf}
    whole = np.zeros(len(h), int)
    graph_of = whole if graph_of is None else graph_of
    component_of = graph_of if graph is None else graph.component_of
    in_components = in_graphs = smoothness.squared_singular_values(h, component_of)
    if not np.array_equal(component_of, graph_of):
        in_graphs = smoothness.squared_singular_values(h, graph_of)
    found = {
        "size": np.sqrt(total / h.size),
        "distance": np.sqrt(in_components[:, 1:].sum() / (total or 1)),
        "dead_units": 1 - h.any(axis=0).mean(),
        "width": h.shape[1],
        "spread": spread(h[_main_part(component_of)]),
    }
    if len(in_graphs):
        found["effective_rank"] = smoothness.rank_from(np.sqrt(in_graphs)).mean()
    if graph is not None:
        found["dirichlet_energy"] = _dirichlet_energy(graph, h)
        found["mean_average_distance"] = smoothness.mean_average_distance(graph, h)
    return {name: float(value) for name, value in found.items()}


def _main_part(component_of: np.ndarray) -> np.ndarray | slice:
    """Each component can align by itself, so the largest is judged if it holds most nodes."""
    largest = component_of == np.bincount(component_of).argmax()
    return largest if 2 * largest.sum() > len(largest) else slice(None)


def _dirichlet_energy(graph: Graph, h: np.ndarray) -> float:
    """With z = D̃^-1/2 H, it is tr(zᵀ(D − A)z). No Laplacian is kept, as a batch comes once."""
    degrees = graph.adjacency.sum(axis=1)[:, None]
    z = h / np.sqrt(degrees + 1)
    return max(float(np.vdot(z, degrees * z - graph.adjacency @ z)), 0.0)
