"""Graphs that are already in memory."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

from gcnviz.data.files import load
from gcnviz.errors import UserError
from gcnviz.graph import dense
from tests.data.writers import named_edges, noted


def test_a_networkx_graph_keeps_its_weights_and_classes():
    club = nx.karate_club_graph()
    graph = load(club)
    assert np.array_equal(dense(graph.adjacency), nx.to_numpy_array(club))
    assert graph.class_names == ("Mr. Hi", "Officer")


def test_a_directed_multigraph_is_merged_and_that_is_reported():
    graph = load(nx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", "a"), ("b", "c"), ("c", "c")]))
    assert named_edges(graph) == {frozenset("ab"): 1, frozenset("bc"): 1}
    assert all(noted(graph, words) for words in ("repeated edge", "Symmetrised", "self-loop"))


def test_an_array_on_each_networkx_node_becomes_its_features():
    path = nx.path_graph(5)
    nx.set_node_attributes(path, dict(enumerate(np.random.default_rng(0).random((5, 3)))), "x")
    assert load(path).features.shape == (5, 3)


@pytest.mark.parametrize("kind", [np.array, sp.csr_array, sp.coo_matrix, sp.lil_array])
def test_any_square_matrix_is_an_adjacency_matrix(kind):
    matrix = np.array([[0, 2, 0], [2, 0, 0], [0, 0, 0]])
    assert np.array_equal(dense(load(kind(matrix)).adjacency), matrix)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (np.ones((2, 3)), "is square"),
        (np.array([[0, -1], [-1, 0]]), "negative"),
        (np.array([[0, 1j], [1j, 0]]), "not real numbers"),
        (nx.Graph(), "no nodes"),
        ({"a": "b"}, "A dict cannot be loaded"),
    ],
)
def test_an_object_that_is_no_graph_gets_a_message(value, message):
    with pytest.raises(UserError, match=message):
        load(value)


def test_a_geometric_data_keeps_its_features_classes_weights_and_split():
    geometric = pytest.importorskip("torch_geometric.data")
    import torch

    masks = torch.eye(4, dtype=torch.bool)
    data = geometric.Data(
        x=torch.arange(8.0).reshape(4, 2),
        edge_index=torch.tensor([[0, 1, 1], [1, 0, 2]]),
        edge_weight=torch.tensor([2.0, 2.0, 0.5]),
        y=torch.tensor([0, 1, 1, -1]),
        train_mask=masks[0],
        val_mask=masks[1],
        test_mask=masks[2],
    )
    graph = load(data)
    assert named_edges(graph) == {frozenset("01"): 2, frozenset("12"): 0.5}
    assert np.array_equal(dense(graph.features), data.x.numpy())
    assert list(graph.labels) == [0, 1, 1, -1]
    assert [list(part) for part in graph.splits[0]] == [[0], [1], [2]]
