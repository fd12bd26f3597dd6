"""Effective resistance, against networkx."""

import networkx as nx
import numpy as np
import pytest

from gcnviz import Experiment, UserError
from gcnviz.analysis import resistance
from gcnviz.graph import Graph
from gcnviz.serving.steps import finish
from tests.nn.small import small_graph


def resistance_from(graph, node):
    return finish(resistance.resistance_from(graph, node))


@pytest.mark.parametrize("node", [0, 13, 27])
def test_resistance_is_that_of_networkx_with_weights_as_conductances(node):
    whole = nx.from_scipy_sparse_array(small_graph().adjacency)
    part = whole.subgraph(nx.node_connected_component(whole, node))
    known = nx.resistance_distance(part, node, weight="weight", invert_weight=False)
    values, is_exact = resistance_from(small_graph(), node)
    assert is_exact
    np.testing.assert_allclose(values, [known.get(each, np.inf) for each in whole], atol=1e-9)


def test_an_isolated_node_is_infinitely_far_from_all_others():
    assert resistance_from(small_graph(), 29).values.tolist() == [np.inf] * 29 + [0]


def test_a_large_component_gets_an_estimate_within_its_stated_error(monkeypatch):
    graph = Experiment(nodes=300).load_graph()
    exact = resistance_from(graph, 3).values
    monkeypatch.setattr(resistance, "MOST_EXACT", 100)
    values, is_exact = resistance_from(graph, 3)
    others = np.isfinite(exact) & (exact > 0)
    assert not is_exact and values[3] == 0
    assert np.sqrt(np.mean((values[others] / exact[others] - 1) ** 2)) < 1.2 * resistance.ERROR


def test_weights_that_would_cancel_are_refused():
    graph = Graph.from_edges("wild", 3, [0, 1], [1, 2], [1e-20, 1.0])
    with pytest.raises(UserError, match="too far apart"):
        resistance_from(graph, 0)
