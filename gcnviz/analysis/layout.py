"""Where to draw a graph's nodes. Positions come from the edges alone, never from the classes."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order, shortest_path
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from gcnviz.analysis.affinities import affinities, symmetrised
from gcnviz.analysis.lattice import lattice_cells
from gcnviz.analysis.tsne import FRESH, descend, shrunk
from gcnviz.cache import memoize
from gcnviz.graph import Graph

MAX_DRAWN = 5_000
"""The most nodes that t-SNE places, whether by a layer's activations or by the edges."""
MAX_LATTICE = 10_000
"""A lattice needs no t-SNE, and a sample would leave holes in it, so up to here it is whole."""
MAX_STRESS_NODES = 300
PIVOTS = 12
EDGE_SHARE = 0.3
"""How much of the pull between nodes comes from the edges. The rest comes from diffusion."""
GAP = 0.8
"""The distance that nodes try to keep, in a drawing of n nodes that lies within ±√n."""


def drawn_nodes(graph: Graph, limit: int | None = None) -> np.ndarray:
    """Every node or, past `limit`, a sorted sample in which each class has its share.

    Unlabelled nodes count as a class, and every class appears if the limit allows. A smaller
    sample is part of a larger one. With no `limit`, these are the nodes of the graph's `layout`.
    """
    return _sample(graph.original, limit or (MAX_LATTICE if lattice_width(graph) else MAX_DRAWN))


def lattice_width(graph: Graph) -> int:
    """The nodes along its longer side, if it is a lattice that is drawn whole. Otherwise 0."""
    if graph.nodes > MAX_LATTICE:
        return 0
    return int(_lattice_places(graph.original)[:, 0].max(initial=-1)) + 1


@memoize
def _lattice_places(graph: Graph) -> np.ndarray:
    """Its rows run from the top down. Any other graph has no places, as the cache keeps no None."""
    cells = lattice_cells(graph.adjacency)
    return np.empty((0, 2)) if cells is None else cells * [1.0, -1.0]


@memoize
def _sample(graph: Graph, limit: int) -> np.ndarray:
    nodes = np.arange(graph.nodes)
    if graph.nodes > limit:
        shuffled = np.random.default_rng(0).permutation(nodes)
        by_class = shuffled[np.argsort(graph.labels[shuffled], kind="stable")]
        sizes = np.unique(graph.labels, return_counts=True)[1]
        rank = nodes - np.repeat(sizes.cumsum() - sizes, sizes)
        # A node's turn is the fraction of its class that comes before it.
        turn = rank / np.repeat(sizes, sizes)
        nodes = np.sort(by_class[np.argsort(turn, kind="stable")[:limit]])
    nodes.flags.writeable = False
    return nodes


def layout(graph: Graph) -> np.ndarray:
    """A position within [-1, 1]² for each of `drawn_nodes(graph)`: (len, 2) float32.

    Edits and short cuts move no node.
    """
    # Given positions are no part of a graph's digest, so they stay out of the cache.
    if graph.positions is not None:
        return _fitted(np.asarray(graph.positions, np.float64)[drawn_nodes(graph)])
    return _from_edges(graph.original)


@memoize
def _from_edges(graph: Graph) -> np.ndarray:
    """Unless it is a lattice, draw each component by itself, then set them side by side."""
    nodes = drawn_nodes(graph)
    if len(places := _lattice_places(graph)):
        return _fitted(places[nodes])
    drawn = np.zeros(graph.nodes, bool)
    drawn[nodes] = True
    by_component = np.argsort(graph.component_of, kind="stable")
    bounds = np.append(0, np.bincount(graph.component_of).cumsum())
    blocks = graph.adjacency[by_component][:, by_component]

    rows, drawings = [], []
    for component in np.unique(graph.component_of[nodes]):
        block = slice(bounds[component], bounds[component + 1])
        members = by_component[block]
        shown = np.flatnonzero(drawn[members])
        rows.append(np.searchsorted(nodes, members[shown]))
        drawings.append(_connected(blocks[block, block], shown))
    positions = np.empty((len(nodes), 2))
    positions[np.concatenate(rows)] = np.concatenate(_packed(drawings))
    return _fitted(positions)


def _connected(adjacency: sp.csr_array, shown: np.ndarray) -> np.ndarray:
    """Positions, at any scale, for the nodes `shown` of a connected graph.

    A small graph is drawn with distances that match its hops. A larger one goes to t-SNE, whose
    neighbours are the nodes that diffusion mixes, which gathers each community. The edges pull
    too, except in a sample, which keeps few of them.
    """
    if len(shown) <= 2:
        return np.eye(len(shown), 2) * [1, 0]
    n, random = adjacency.shape[0], np.random.default_rng(0)
    if n <= MAX_STRESS_NODES:
        hops = shortest_path(adjacency, "D", unweighted=True, indices=shown)[:, shown]
        y = _least_stress(hops, random)
        half_a_hop = np.sqrt(len(y)) / np.ptp(y, axis=0).max()  # At the scale of `_spaced`.
        return _spaced(y, min(GAP, half_a_hop))
    walk, hops = _random_walk(adjacency), _pivot_hops(adjacency)[shown]
    start = shrunk(_classical_scaling(hops), random)
    # Diffusion sees only a few hops, so in a graph that is many hops wide the rough drawing counts.
    coordinates = np.hstack([_diffused(walk, random)[shown], start * hops.var() / 100])
    if len(shown) < n:
        return _spaced(descend(affinities(coordinates), start, FRESH))
    pull = EDGE_SHARE * symmetrised(walk) + (1 - EDGE_SHARE) * affinities(coordinates)
    return _spaced(descend(pull, start, FRESH))


def _classical_scaling(hops: np.ndarray) -> np.ndarray:
    """A rough drawing from each node's hops to some of the nodes (Brandes and Pich, 2006)."""
    products = hops**2 - (hops**2).mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    left, sizes, _ = np.linalg.svd(products, full_matrices=False)
    return left[:, :2] * np.sqrt(sizes[:2] / 2)


def _pivot_hops(adjacency: sp.csr_array) -> np.ndarray:
    """(n, PIVOTS) hops to a few nodes, each as far as can be from the ones before."""
    hops = np.zeros((PIVOTS, adjacency.shape[0]))
    pivot = 0
    for row in range(PIVOTS):
        ancestor = breadth_first_order(adjacency, pivot)[1]
        hops[row], ancestor[pivot] = ancestor >= 0, pivot
        while (ancestor != pivot).any():  # each pass doubles the stride up the search tree
            hops[row] += hops[row, ancestor]
            ancestor = ancestor[ancestor]
        pivot = int(hops[: row + 1].min(axis=0).argmax())
    return hops.T


def _least_stress(hops: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Lower Σ (|y_i - y_j| / hops_ij - 1)² by majorisation (Gansner, Koren and North, 2004)."""
    n = len(hops)
    # The noise parts nodes that have the same neighbours.
    y = _classical_scaling(hops[:, :: n // 40 + 1]) + 0.05 * random.standard_normal((n, 2))
    closeness = 1 / (hops + np.eye(n)) - np.eye(n)
    laplacian = np.diag((closeness**2).sum(axis=1)) - closeness**2
    inverse = np.linalg.inv(laplacian + 1 / n)
    for _ in range(300):
        push = closeness / np.maximum(cdist(y, y), 1e-9)
        y, last = inverse @ (push.sum(axis=1)[:, None] * y - push @ y), y
        if np.abs(y - last).max() < 1e-3:
            break
    return y


def _random_walk(adjacency: sp.csr_array) -> sp.csr_array:
    """D⁻¹A in float32."""
    share = adjacency.data / np.repeat(adjacency.sum(axis=1), np.diff(adjacency.indptr))
    indices, starts = adjacency.indices.astype(np.int32), adjacency.indptr.astype(np.int32)
    return sp.csr_array((share.astype(np.float32), indices, starts), shape=adjacency.shape)


def _diffused(walk: sp.csr_array, random: np.random.Generator) -> np.ndarray:
    """Random signals after a low-pass filter: nodes that are close in the graph end up alike."""
    # More signals and more hops give sharper communities, but a huge graph cannot afford them.
    count, hops = (32, 36) if walk.nnz < 400_000 else (16, 12)
    signals = random.standard_normal((walk.shape[0], count), np.float32)
    for _ in range(hops):
        signals = 0.25 * signals + 0.75 * (walk @ signals)
        signals -= signals.mean(axis=0)
        signals /= np.abs(signals).max() or 1
    return signals / np.maximum(np.linalg.norm(signals, axis=1, keepdims=True), 1e-30)


def _spaced(drawing: np.ndarray, gap: float = GAP) -> np.ndarray:
    """Nudge apart the nodes that lie closer than `gap`, so that each can be seen and clicked."""
    n = len(drawing)
    y = _fitted(drawing) * np.sqrt(n)
    for _ in range(12):
        one, other = KDTree(y).query_pairs(gap, output_type="ndarray").T
        apart = y[one] - y[other]
        distance = np.maximum(np.linalg.norm(apart, axis=1, keepdims=True), 1e-9)
        for axis, push in enumerate((0.6 * (gap - distance) * apart / distance).T):
            y[:, axis] += (np.bincount(one, push, n) - np.bincount(other, push, n)).clip(-gap, gap)
    return y


def _packed(drawings: list[np.ndarray]) -> list[np.ndarray]:
    """Give each drawing a disc with an area to match its nodes, in rings around the largest."""
    order = sorted(range(len(drawings)), key=lambda i: -len(drawings[i]))
    radii = np.sqrt([len(drawing) for drawing in drawings])
    placed = list(drawings)
    placed[order[0]] = _in_disc(drawings[order[0]], radii[order[0]])
    ring = outside = radii[order[0]]
    angle = np.inf
    for i in order[1:]:
        if angle + 2 * np.arcsin(radii[i] / ring) > 2 * np.pi + 1e-9:
            ring, outside, angle = outside + radii[i], outside + 2 * radii[i], 0.0
        half = np.arcsin(radii[i] / ring)
        centre = ring * np.array([np.cos(angle + half), np.sin(angle + half)])
        placed[i] = centre + _in_disc(drawings[i], radii[i])
        angle += 2 * half
    return placed


def _in_disc(drawing: np.ndarray, radius: float) -> np.ndarray:
    """Scaled to fill a disc about the origin, but for a margin."""
    drawing = _fitted(drawing)
    return drawing * (radius - 0.7) / (np.linalg.norm(drawing, axis=1).max() or 1)


def _fitted(positions: np.ndarray) -> np.ndarray:
    """Centred in [-1, 1]², with one scale for both axes."""
    centred = positions - (positions.min(axis=0) + positions.max(axis=0)) / 2
    fitted = (centred / (np.abs(centred).max() or 1)).astype(np.float32)
    fitted.flags.writeable = False
    return fitted
