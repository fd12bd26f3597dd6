"""Graphs that are already in memory."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp

from gcnviz.data.files import ReadingWarning, load
from gcnviz.errors import UserError
from gcnviz.graph import dense
from tests.data.writers import named_edges, noted, warned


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


def data(**fields):
    """Twelve nodes in a ring, as PyTorch Geometric holds them. None takes a field away."""
    geometric = pytest.importorskip("torch_geometric.data")
    import torch

    ring = np.stack([np.arange(12), (np.arange(12) + 1) % 12])
    fields = {"x": np.eye(12, 3)[::-1].copy(), "edge_index": ring, "y": np.arange(12) % 2} | fields
    return geometric.Data(**{k: torch.as_tensor(v) for k, v in fields.items() if v is not None})


def mask(start, stop):
    return np.isin(np.arange(12), range(start, stop))


def test_edges_are_read_from_either_shape_of_edge_index_or_from_adj_t():
    import torch

    ring = data().edge_index
    matrix = torch.sparse_coo_tensor(ring, torch.ones(12), (12, 12), check_invariants=True)
    for other in (data(edge_index=ring.T), data(edge_index=None, adj_t=matrix)):
        assert load(other).digest == load(data()).digest


@pytest.mark.parametrize(
    ("masks", "split", "warning"),
    [
        ({"train_mask": mask(0, 4), "valid_mask": mask(4, 8)}, [(0, 4), (4, 8)], ""),
        ({"train_mask": [3, 0, 1, 2], "val_idx": [4, 5]}, [(0, 4), (4, 6)], ""),
        ({"train_mask": mask(0, 4)}, [(0, 4), (4, 8)], "no validation mask"),
        ({"train_mask": mask(0, 4), "val_mask": mask(0, 0)}, [(0, 4), (4, 8)], "no validation"),
        ({"train_mask": mask(0, 12), "val_mask": mask(6, 9)}, [(0, 6), (6, 8)], "masks overlap"),
    ],
)
@pytest.mark.filterwarnings("ignore::gcnviz.data.files.ReadingWarning")
def test_the_users_test_nodes_stay_the_test_nodes(masks, split, warning):
    graph = load(data(test_mask=mask(8, 12), **masks))
    assert [list(part) for part in graph.splits[0]] == [[*range(*r)] for r in (*split, (8, 12))]
    assert warned(graph, warning) == bool(warning)


@pytest.mark.parametrize(
    ("fields", "warning"),
    [
        ({"y": np.linspace(-1, 1, 12)}, "continuous measurement"),
        ({"y": np.ones((12, 3))}, "can have only one class"),
        ({"y": [1]}, "for the whole graph"),
        ({"edge_attr": np.arange(12.0)}, '"edge_attr"'),
        ({"stopping_mask": mask(0, 4)}, '"stopping_mask"'),
    ],
)
def test_what_a_data_holds_is_used_or_warned_of(fields, warning):
    with pytest.warns(ReadingWarning, match=warning):
        load(data(**fields))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"edge_index": None}, 'no array "edge_index".*It holds "x", "y"'),
        ({"edge_index": np.ones((3, 5), int)}, r"pairs of node numbers.*not \(3, 5\)"),
        ({"train_mask": mask(0, 4)[:9]}, r'"train_mask", of shape \(9,\), is no mask'),
        ({"train_mask": [3, 12]}, "numbers 0 to 11"),
    ],
)
def test_a_data_that_does_not_fit_together_gets_a_message(fields, message):
    with pytest.raises(UserError, match=message):
        load(data(**fields))
