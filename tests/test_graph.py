"""The Graph, and how raw edges are cleaned."""

from dataclasses import FrozenInstanceError

import numpy as np
import pytest
import scipy.sparse as sp

from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.graph import Graph, dense
from gcnviz.nn.rules import RULES


def triangle(**more):
    return Graph.from_edges("g", 3, [0, 1, 2], [1, 2, 0], **more)


def test_loops_in_the_source_are_dropped_so_that_no_rule_doubles_them():
    graph = Graph.from_edges("g", 2, [0, 0, 1], [0, 1, 1])
    assert dense(graph.adjacency).tolist() == [[0, 1], [1, 0]]
    assert "Dropped 2 self-loops: each layer type adds its own." in graph.notes


def test_directed_and_repeated_edges_become_one_and_are_reported():
    graph = Graph.from_edges("g", 3, [0, 0, 1, 1], [1, 1, 0, 2], features=np.ones((3, 1)))
    assert dense(graph.adjacency).tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert graph.notes == (
        "Merged 1 repeated edge.",
        "Symmetrised 1 edge given in one direction only.",
        "Merged the two directions of 1 edge.",
    )


def test_repeats_add_their_weights_and_two_directions_take_the_larger():
    graph = Graph.from_edges("g", 3, [0, 0, 1, 1], [1, 1, 0, 2], [1, 2, 2.5, 0])
    assert (graph.edges, graph.adjacency[0, 1], graph.adjacency[1, 0]) == (1, 3, 3)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"weights": [1, -1, 1]}, "edge number 2 has a weight"),
        ({"weights": [1, 1, np.nan]}, "edge number 3 has a weight"),
        ({"weights": [np.inf, 1, 1]}, "edge number 1 has a weight"),
        ({"weights": [1e308, 1, 1e308]}, "edge number 1 has a weight above the limit"),
        ({"features": np.ones((2, 2))}, "3 nodes, but features of shape"),
        ({"features": np.full((3, 1), 1e300)}, "not a finite number"),
        ({"features": sp.coo_array((3, 10**9))}, "limit of 1,000,000 features"),
        ({"labels": [0, 1]}, "3 nodes, but labels of shape"),
    ],
)
def test_bad_values_get_a_message(wrong, message):
    with pytest.raises(UserError, match=message):
        triangle(**wrong)


def test_an_edge_cannot_name_a_node_that_is_not_there():
    with pytest.raises(UserError, match="outside 0 to 1"):
        Graph.from_edges("g", 2, [0], [2])


def test_features_become_floats():
    graph = triangle(features=np.array([[1], [0], [2]]))
    assert graph.features.dtype == np.float32


def test_features_are_sparse_when_most_are_zero():
    assert sp.issparse(triangle(features=np.eye(3, 30)).features)
    assert isinstance(triangle(features=sp.csr_array(np.ones((3, 2)))).features, np.ndarray)


def test_homophily_counts_only_edges_between_labelled_nodes():
    assert triangle(labels=[0, 0, 1]).homophily == pytest.approx(1 / 3)
    assert triangle(labels=[0, 0, -1]).homophily == 1
    assert triangle().homophily is None


@pytest.mark.parametrize("rule", RULES)
def test_isolated_nodes_are_components_and_give_a_finite_operator(rule):
    graph = Graph.from_edges("g", 5, [0, 1], [1, 2])
    operator = RULES[rule].operator(graph, Experiment(rule=rule, self_loop=0).settings)
    assert graph.components == 3 and np.isfinite(dense(operator)).all()


def test_the_digest_follows_the_content_and_not_the_order_of_edges():
    assert Graph.from_edges("other", 3, [0, 2, 1], [2, 1, 0]).digest == triangle().digest
    changes = {"weights": [1, 1, 2], "labels": [0, 1, 1], "node_names": "abc"}
    digests = {triangle(**{name: value}).digest for name, value in changes.items()}
    assert len(digests | {triangle().digest, triangle(features=np.ones((3, 3))).digest}) == 5


def test_a_graph_cannot_be_changed():
    graph = triangle(labels=[0, 1, 1])
    with pytest.raises(FrozenInstanceError):
        graph.name = "other"
    with pytest.raises(ValueError, match="read-only"):
        graph.labels[0] = 1


@pytest.mark.parametrize("form", [np.array, sp.csr_array, sp.coo_matrix])
@pytest.mark.parametrize(
    ("matrix", "fault"),
    [
        ([[0, 1], [0, 0]], "is not symmetric"),
        ([[0, 0], [1e-50, 0]], "is not symmetric"),
        ([[0, 1], [1.01, 0]], "is not symmetric"),
        ([[1, 1], [1, 0]], "has loops"),
        ([[0, -1], [-1, 0]], "has a weight that is negative"),
        ([[0, np.nan], [np.nan, 0]], "has a weight that is negative or not finite"),
        ([[0, 1, 0], [1, 0, 0]], "is not square"),
    ],
)
def test_a_matrix_that_would_give_a_wrong_spectrum_is_refused(form, matrix, fault):
    with pytest.raises(UserError, match=f"{fault}.*from_edges"):
        Graph("mine", form(np.array(matrix, float)), np.ones((2, 1)), np.zeros(2, int))


def test_a_matrix_that_is_symmetric_but_for_rounding_is_taken():
    matrix = np.array([[0, 0.1 + 0.2], [0.3, 0]])
    assert Graph("mine", matrix, np.ones((2, 1)), np.zeros(2, int)).edges == 1


def test_classes_without_names_are_numbered():
    graph = Graph("mine", np.eye(2)[::-1], np.ones((2, 1)), np.array([0, 1]))
    assert graph.class_names == ("0", "1")
