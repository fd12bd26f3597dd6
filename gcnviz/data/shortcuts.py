"""Short cuts: random edges that are added to a graph, to widen its bottlenecks."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from gcnviz.cache import DERIVED
from gcnviz.graph import Graph, check_size, compact, counted


def with_shortcuts(graph: Graph, share: float, seed: int) -> Graph:
    """The graph with `share` more edges, each of the median weight.

    They are drawn for the graph before its edits, so that an edit by hand moves none of them.
    """
    if not share:
        return graph

    def make() -> Graph:
        original = graph.original
        check_size(graph.name, graph.nodes, round(original.edges * (1 + share)))
        pairs = draw_shortcuts(original, share, seed)
        if len(pairs):
            pairs = pairs[graph.adjacency[*pairs.T] == 0]
        weight = np.median(original.adjacency.data) if original.edges else 1.0
        added = sp.coo_array((np.full(len(pairs), weight), pairs.T), graph.adjacency.shape)
        note = f"Added {counted(len(pairs), 'short cut')}, at random inside each component."
        return replace(
            graph,
            adjacency=compact(graph.adjacency + added + added.T),
            notes=(*graph.notes, note),
            edited_from=original,
            shortcuts=pairs,
        )

    key = "shortcuts", graph.display_digest, graph.original.digest, share, seed
    return DERIVED.obtain(key, make)


def draw_shortcuts(graph: Graph, share: float, seed: int) -> np.ndarray:
    """Pairs (lower node, higher node) that share a component and no edge.

    A component gets `share` times its own edges, or as many as it has room for. The running total
    is what is rounded, so that many small components get their share between them.
    """
    component, random = graph.component_of, np.random.default_rng([seed, graph.nodes])
    sizes = np.bincount(component)
    members, first = np.argsort(component, kind="stable"), np.cumsum(sizes) - sizes
    edges = np.bincount(component, np.diff(graph.adjacency.indptr)).astype(np.int64) // 2
    all_pairs = sizes * (sizes - 1) // 2
    wanted = np.diff(np.rint(share * np.cumsum(edges)).astype(np.int64), prepend=0)
    missing, free = np.minimum(wanted, all_pairs - edges), all_pairs - edges
    chosen = np.empty(0, np.int64)
    while missing.any():
        # The fuller a component is, the more draws it takes to hit a free pair.
        draws = np.ceil(1.5 * missing * all_pairs / np.maximum(free, 1)).astype(np.int64)
        owner = np.repeat(np.arange(len(sizes)), draws)
        ends = members[first[owner] + random.integers(sizes[owner], size=(2, len(owner)))]
        low, high = ends.min(axis=0), ends.max(axis=0)
        codes = low * graph.nodes + high
        is_new = np.zeros(len(codes), bool)
        is_new[np.unique(codes, return_index=True)[1]] = True
        is_new &= (low != high) & (graph.adjacency[low, high] == 0) & ~np.isin(codes, chosen)
        owner, codes = owner[is_new], codes[is_new]
        is_needed = np.arange(len(owner)) - np.searchsorted(owner, owner) < missing[owner]
        found = np.bincount(owner[is_needed], minlength=len(sizes))
        chosen, missing, free = np.r_[chosen, codes[is_needed]], missing - found, free - found
    return np.c_[np.divmod(np.sort(chosen), graph.nodes)]
