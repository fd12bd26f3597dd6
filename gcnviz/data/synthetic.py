"""Graphs that need no download: generated ones, and those that ship with other libraries."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from gcnviz.graph import Graph, Split

CLASSES = 5
FEATURES = 32


def communities(nodes: int, degree: float, homophily: float, noise: float) -> Graph:
    """Five planted classes. A share `homophily` of the edges stays inside a class.

    A node's features are 1 + 0.33 × its class's Gaussian mean + `noise` × Gaussian noise, so the
    features alone are a weak guide and averaging over neighbours has something to remove.
    """
    # The features have a stream of their own, so the edge sliders leave them as they are.
    for_edges, for_features = np.random.default_rng(0).spawn(2)
    labels = np.arange(nodes) % CLASSES
    count = round(nodes * degree / 2)
    sources = for_edges.integers(nodes, size=count)
    away = for_edges.integers(1, CLASSES, count) * (for_edges.random(count) >= homophily)
    target_class = (labels[sources] + away) % CLASSES
    targets = target_class + CLASSES * for_edges.integers(np.bincount(labels)[target_class])
    pairs = np.unique(np.minimum(sources, targets) * nodes + np.maximum(sources, targets))
    means = for_features.standard_normal((CLASSES, FEATURES))
    features = 1 + 0.33 * means[labels] + noise * for_features.standard_normal((nodes, FEATURES))
    return _undirected("communities", np.c_[np.divmod(pairs, nodes)], labels, "ABCDE", features)


def karate() -> Graph:
    """Zachary's karate club (1977), without its weights."""
    import networkx as nx

    club = nx.karate_club_graph()
    sides = ("Mr. Hi", "Officer")
    labels = [sides.index(side) for _, side in club.nodes(data="club")]
    return _undirected("karate", list(club.edges), labels, sides)


def dozen() -> Graph:
    """Two groups of six, with one number on each node: few enough to work out a hop by hand.

    A number's sign gives its node's class, but for C and J, whose neighbours put them right.
    The split is fixed, so that those two are never training nodes.
    """
    names = "ABCDEFGHIJKL"
    edges = "AB AC BC BD CD CE DF EF FG GH GI HI HJ IK JK JL KL"
    pairs = [[names.index(end) for end in edge] for edge in edges.split()]
    numbers = np.c_[[-6, -3, 3, -6, -9, -3, 3, 9, 6, -3, 6, 3]]
    x = -4.1, -1.8, -3.3, -1.1, -4.1, -1.7, 1.7, 4.1, 1.1, 3.3, 1.8, 4.1
    y = 2.4, 2.7, 0.0, 0.2, -2.4, -2.5, -2.5, -2.4, 0.2, 0.0, 2.7, 2.4
    graph = _undirected("dozen", pairs, np.arange(12) // 6, ("Left", "Right"), numbers, np.c_[x, y])
    split = Split(*(np.array([*map(names.index, part)]) for part in ("AL", "BCIK", "DEFGHJ")))
    return replace(graph, node_names=tuple(names), feature_names=("number",), splits=(split,))


def digits() -> Graph:
    """scikit-learn's 8 × 8 digits, each joined to the five most like it."""
    from sklearn.datasets import load_digits

    pixels, labels = load_digits(return_X_y=True)
    # Whole-number distances and a stable sort break ties the same way everywhere.
    distances = (pixels**2).sum(axis=1) - 2 * pixels @ pixels.T
    nearest = np.argsort(distances, axis=1, kind="stable")[:, 1:6]
    pairs = np.c_[np.arange(len(labels)).repeat(5), nearest.ravel()]
    return _undirected("digits", np.unique(np.sort(pairs), axis=0), labels, (), pixels / 16)


def path(nodes: int = 16) -> Graph:
    line = np.arange(nodes)
    places = np.c_[line, np.zeros(nodes)]
    return _drawn("path", np.c_[line[:-1], line[1:]], places)


def ring(nodes: int = 16) -> Graph:
    line = np.arange(nodes)
    return _drawn("ring", np.c_[line, np.roll(line, -1)], _circle(nodes))


def grid(side: int = 12) -> Graph:
    cells = np.arange(side * side).reshape(side, side)
    pairs = [np.c_[lines[:-1].ravel(), lines[1:].ravel()] for lines in (cells, cells.T)]
    return _drawn("grid", np.vstack(pairs), np.c_[np.divmod(cells.ravel(), side)])


def pixels() -> Graph:
    """A lattice that is fine enough to carry a picture."""
    return replace(grid(32), name="pixels")


def star(nodes: int = 12) -> Graph:
    places = np.vstack([[0, 0], _circle(nodes - 1)])
    return _drawn("star", [(0, leaf) for leaf in range(1, nodes)], places)


def complete(nodes: int = 8) -> Graph:
    return _drawn("complete", list(combinations(range(nodes), 2)), _circle(nodes))


def bipartite(side: int = 6) -> Graph:
    """Two rows; each node is joined to the up to three nearest in the other row."""
    pairs = [(i, side + j) for i, j in product(range(side), repeat=2) if abs(i - j) <= 1]
    row, column = np.divmod(np.arange(2 * side), side)
    return _drawn("bipartite", pairs, np.c_[column, -1.5 * row])


def barbell(bell: int = 6) -> Graph:
    """Two cliques joined by one edge."""
    clique = np.array(list(combinations(range(bell), 2)))
    left = _circle(bell) - [1.8, 0]
    return _drawn("barbell", np.vstack([clique, clique + bell, [0, bell]]), np.r_[left, -left])


def _circle(nodes: int) -> np.ndarray:
    angles = 2 * np.pi * np.arange(nodes) / nodes
    return np.c_[np.cos(angles), np.sin(angles)]


def _drawn(name: str, pairs: Sequence | np.ndarray, places: np.ndarray) -> Graph:
    """A teaching graph. Its classes are the lower and the upper half of the node numbers."""
    halves = 2 * np.arange(len(places)) // len(places)
    return _undirected(name, pairs, halves, ("First half", "Second half"), positions=places * 1.0)


def _undirected(
    name: str,
    pairs: Sequence | np.ndarray,
    labels: Sequence[int] | np.ndarray,
    class_names: Sequence[str],
    features: np.ndarray | None = None,
    positions: np.ndarray | None = None,
) -> Graph:
    one, other = np.asarray(pairs).T
    graph = Graph.from_edges(
        name, len(labels), one, other, features=features, labels=labels, class_names=class_names
    )
    # The notes would describe this code, not a user's file.
    return replace(graph, positions=positions, notes=())
