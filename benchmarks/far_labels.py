"""Graphs whose labels are written several hops from the nodes that must name them."""

import networkx as nx
import numpy as np

from gcnviz.graph import UNLABELLED, Graph, Split

CLASSES = 4


def rings(hops: int = 5, count: int = 160) -> Graph:
    """On each ring, one node's class is written on the node opposite to it."""
    return _copies("rings", nx.cycle_graph(2 * hops), hops, count)


def chains(hops: int = 3, count: int = 160) -> Graph:
    """The class of one end of a path is written on its other end."""
    return _copies("chains", nx.path_graph(hops + 1), hops, count)


def trees(hops: int = 4, count: int = 160) -> Graph:
    """The class of a binary tree's root is written on one of its leaves."""
    tree = nx.balanced_tree(2, hops)
    return _copies("trees", tree, len(tree) - 1, count)


def _copies(name: str, piece: nx.Graph, source: int, count: int) -> Graph:
    """In each copy, node 0 has a class, and only the `source` has features, which name it."""
    firsts, classes = len(piece) * np.arange(count), np.arange(count) % CLASSES
    nodes = len(piece) * count
    features, labels = np.zeros((nodes, CLASSES)), np.full(nodes, UNLABELLED)
    features[firsts + source, classes], labels[firsts] = 1, classes
    one, other = (firsts[:, None, None] + np.array(piece.edges)).reshape(-1, 2).T
    split = Split(*np.split(firsts, [count // 2, 3 * count // 4]))
    return Graph.from_edges(
        name, nodes, one, other, features=features, labels=labels, splits=[split]
    )
