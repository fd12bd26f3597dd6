"""Features keep the names that the user gave them, which change no stored link."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import gcnviz
from gcnviz.errors import UserError
from gcnviz.graph import Graph, dense
from tests.data.test_tables import with_nodes
from tests.data.writers import graph_of


def columns_of(graph):
    return {graph.feature_name(i): list(column) for i, column in enumerate(dense(graph.features).T)}


def test_each_name_stands_over_its_own_column():
    age = np.array([31, 20, 45, 52, 28, 39])
    colour = ["red", "blue", "red", "red", "", "blue"]
    columns = columns_of(graph_of(with_nodes(colour=colour, age=age, label="aaabbb")))
    assert list(columns) == ["age (standardised)", "colour = red", "colour = blue"]
    assert columns["age (standardised)"] == pytest.approx((age - age.mean()) / age.std())
    assert columns["colour = blue"] == [0, 1, 0, 0, 0, 1]


def test_counts_are_not_called_standardised():
    graph = graph_of(with_nodes(smokes=[0, 1, 1, 0, 1, 0], label="aaabbb"))
    assert graph.feature_names == ("smokes",)


def test_attributes_name_their_features():
    ring = nx.cycle_graph(6)
    nx.set_node_attributes(ring, {node: [node**2, -node] for node in ring}, "place")
    names = "place 1 (standardised)", "place 2 (standardised)"
    assert gcnviz.load(ring).feature_names == names


def test_identity_features_are_named_for_their_nodes_and_others_are_numbered():
    assert list(columns_of(graph_of({"edges.csv": "source,target\nAnn,Bo\n"}))) == ["Ann", "Bo"]
    assert Graph.from_edges("bare", 9, [0], [1]).feature_name(0) == "node 0"
    swapped = Graph.from_edges("pair", 2, [0], [1], features=np.eye(2)[::-1])
    assert list(columns_of(swapped)) == ["feature 1", "feature 2"]


def test_names_change_only_the_digest_of_what_is_shown():
    graph = Graph.from_edges("pair", 2, [0], [1], features=np.ones((2, 1)))
    named = replace(graph, feature_names=("age",))
    assert (named.digest, named.bytes_hash) == (graph.digest, graph.bytes_hash)
    assert named.display_digest != graph.display_digest


def test_a_wrong_number_of_names_is_refused():
    with pytest.raises(UserError, match="2 features, but 1 name"):
        Graph.from_edges("pair", 2, [0], [1], feature_names=["age"])
