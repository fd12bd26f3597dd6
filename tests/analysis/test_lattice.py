"""Lattices are recognised from their edges, and nothing else is taken for one."""

import networkx as nx
import numpy as np
import pytest

from gcnviz import Experiment
from gcnviz.analysis.lattice import lattice_cells
from gcnviz.analysis.layout import layout
from gcnviz.drawing import panels


def kings(width, height):
    return nx.strong_product(nx.path_graph(width), nx.path_graph(height))


def shuffled(network):
    nodes = list(network)
    order = [nodes[i] for i in np.random.default_rng(0).permutation(len(nodes))]
    return order, nx.to_scipy_sparse_array(network, order, format="csr")


@pytest.mark.parametrize("make", [nx.grid_2d_graph, kings])
@pytest.mark.parametrize("size", [(3, 3), (3, 7), (9, 4), (6, 6)], ids=str)
def test_a_shuffled_lattice_gets_its_cells_back_with_the_longer_side_across(make, size):
    places, adjacency = shuffled(make(*size))
    cells, true = lattice_cells(adjacency), np.array(places)
    assert (cells.max(axis=0) + 1).tolist() == sorted(size, reverse=True)
    squares = [((xy[:, None] - xy) ** 2).sum(axis=2) for xy in (cells, true)]
    assert np.array_equal(*squares)


def rewired():
    """Every node keeps its degree."""
    network = nx.grid_2d_graph(8, 8)
    network.remove_edges_from([((2, 2), (2, 3)), ((5, 4), (5, 5))])
    network.add_edges_from([((2, 2), (5, 4)), ((2, 3), (5, 5))])
    return network


TORUS = nx.grid_2d_graph(4, 4, periodic=True)
OTHERS = {
    "rewired": rewired(),
    "a hole": nx.restricted_view(nx.grid_2d_graph(7, 7), [(3, 3)], []),
    "a torus": TORUS,
    "beside a torus": nx.disjoint_union(nx.grid_2d_graph(4, 4), TORUS),
    "beside a lone node": nx.disjoint_union(nx.grid_2d_graph(4, 4), nx.empty_graph(1)),
    "a bow tie": nx.windmill_graph(2, 3),
    "no edges": nx.empty_graph(4),
}


@pytest.mark.parametrize("name", OTHERS)
def test_no_other_graph_is_taken_for_a_lattice(name):
    assert lattice_cells(shuffled(OTHERS[name])[1]) is None


def test_minesweeper_is_drawn_whole_on_a_square_of_100_by_100(real_data):
    graph = Experiment("minesweeper", shortcuts=0.05, cut="0-1").load_graph()
    nodes, cells = panels.drawn(graph), np.rint((layout(graph) + 1) * 99 / 2)
    assert len(np.unique(cells, axis=0)) == len(nodes["ids"]) == 10_000
    assert (len(nodes["edges"]), nodes["lattice"], nodes["thinned"]) == (39_401, 100, "")
    assert (np.ptp(cells[nodes["edges"]], axis=1).max(axis=1) == 1).all()
