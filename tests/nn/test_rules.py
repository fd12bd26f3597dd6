from dataclasses import replace

import numpy as np
import pytest
import torch

from gcnviz.analysis import smoothness
from gcnviz.data import synthetic
from gcnviz.graph import Graph, dense
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.network import input_features
from gcnviz.nn.rules import RULES
from gcnviz.spectral import eigen
from tests.nn import formulas
from tests.nn.small import FIXED, NODES, assert_close, network, shaken, small_graph, trained

LOCAL = [name for name in RULES if name != "spectral"]
FILTERS = [name for name, rule in RULES.items() if rule.has_response]


def eigenvectors(net):
    """Eigenvalues of the rule's Laplacian, and eigenvectors in the nodes' own coordinates."""
    values, vectors = eigen.basis(net.laplacian)
    return values, net.laplacian.backward(vectors)


@pytest.mark.parametrize("rule", [name for name in LOCAL if name in FILTERS])
@pytest.mark.parametrize(("self_loop", "order"), [(0.0, 1), (1.0, 2), (2.5, 5)])
def test_a_layer_is_its_dense_formula(rule, self_loop, order):
    net = network(rule=rule, depth=1, self_loop=self_loop, order=order)
    operators = formulas.operators(rule, net.graph.adjacency.toarray(), self_loop, order)
    terms = zip(operators, net.model.layers[0].W, strict=True)
    assert_close(net.scores(), sum(P @ net.input @ W.numpy(force=True) for P, W in terms))


@pytest.mark.parametrize("rule", FIXED)
@pytest.mark.parametrize("self_loop", [0.0, 1.0, 2.5])
def test_the_plotted_response_is_the_operators(rule, self_loop):
    net = network(rule=rule, self_loop=self_loop)
    values, vectors = eigenvectors(net)
    response = net.rule.response(net.laplacian)(values)
    assert_close(net.operator @ torch.tensor(vectors).float(), vectors * response)
    words = {"1 − λ": 1 - values, "2 − λ": 2 - values, "λ": values, "1": values**0}
    assert_close(response, words[net.rule.gain])


@pytest.mark.parametrize("rule", FILTERS)
def test_a_layers_gains_and_factors_describe_what_it_computes(rule):
    net = shaken(network(rule=rule, depth=1, order=3))
    (layer,), (values, vectors) = net.model.layers, eigenvectors(net)
    operator = net.rule.operator(net.graph, net.settings)
    gains = layer.gains(net.rule.response(net.laplacian)(values))
    assert_close(np.array(layer.factors(operator, vectors)), vectors * gains[:, None])
    terms = zip(layer.factors(operator, net.input), layer.W, strict=True)
    assert_close(net.scores(), sum(factor @ W.numpy(force=True) for factor, W in terms))


@pytest.mark.parametrize("rule", [name for name in FILTERS if name not in FIXED])
def test_a_learned_response_is_the_norm_of_what_the_network_does_to_an_eigenvector(rule):
    net = shaken(network(rule=rule, depth=3, activation="linear"))
    values, vectors = eigenvectors(net)
    channels = torch.eye(11)
    with torch.no_grad():
        outputs = [
            torch.stack([[*net.stages(x=torch.outer(u, channel))][-1] for channel in channels])
            for u in torch.tensor(vectors).float().T
        ]
    measured = np.array([float(output.norm()) for output in outputs]) / np.linalg.norm(
        vectors, axis=0
    )
    response = net.model.learned_response(net.rule.response(net.laplacian)(values))
    assert_close(response / response.max(), measured / measured.max())


@pytest.mark.parametrize("rule", LOCAL)
def test_a_network_reaches_exactly_its_hops(rule):
    net = network(synthetic.path(NODES), rule=rule, depth=2, order=3, activation="linear")
    impulse = torch.zeros(NODES, NODES)
    impulse[0] = 1
    reached = [*net.stages(x=impulse)][-1].any(dim=1).nonzero()
    per_layer = {"mlp": 0, "chebyshev": 3, "polynomial": 3}.get(rule, 1)
    assert net.rule.layer.hops(net.settings) == per_layer
    assert reached.max() == 2 * per_layer


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("edges", [True, False])
def test_isolated_nodes_stay_finite_under_every_rule(rule, edges):
    graph = small_graph()
    graph = graph if edges else replace(graph, adjacency=graph.adjacency[:, :] * 0)
    graph.adjacency.eliminate_zeros()
    trainer = trained(network(graph, rule=rule, self_loop=0.0, epochs=3))
    assert not trainer.diverged
    assert trainer.network.scores(Dropout(0.5, seed=0)).isfinite().all()


POWERS = [(0.0, 0.0), (0.5, 0.5), (1.0, 0.0), (0.0, 1.0), (0.3, 0.9), (1.0, 1.0), (0.2, 0.1)]


def degree_power(powers, **settings):
    left, right = powers
    return network(rule="degree-power", left_power=left, right_power=right, **settings)


@pytest.mark.parametrize(
    ("powers", "rule"), [((0, 0), "sum"), ((0.5, 0.5), "renormalized"), ((1, 0), "random-walk")]
)
def test_the_degree_dial_passes_through_three_named_rules(powers, rule):
    assert_close(degree_power(powers, depth=3).scores(), network(rule=rule, depth=3).scores())


@pytest.mark.parametrize("powers", POWERS, ids=str)
def test_the_degree_dial_has_its_operators_own_spectrum_and_limit(powers):
    net = degree_power(powers, self_loop=1.5)
    (P,) = formulas.operators("degree-power", net.graph.adjacency.toarray(), 1.5, powers=powers)
    values, vectors = eigenvectors(net)
    response = net.rule.response(net.laplacian)(values)
    assert_close(np.sort(response), np.sort(np.linalg.eigvals(P).real))
    assert_close(P @ vectors, vectors * response)
    x = limit = net.graph.features.astype(np.float64)
    for _ in range(3000):
        limit = P @ limit
        limit /= np.linalg.norm(limit)
    assert smoothness.variety(net.laplacian, x) > 0.5
    assert smoothness.variety(net.laplacian, limit) < 1e-5


def test_centred_features_are_the_normalised_ones_less_their_means():
    graph = with_features(np.pad([[1, 3], [0, 0], [2, 0]], [(0, 0), (0, 20)]))
    rows = np.array([[0.25, 0.75], [0, 0], [1, 0]])
    assert_close(input_features(graph, "rows", True)[:, :2], rows - rows.mean(axis=0))


def with_features(rows):
    return Graph.from_edges("three", 3, [0], [1], features=np.array(rows))


@pytest.mark.parametrize("zeros", [0, 20])
def test_counts_are_scaled_to_rows_that_sum_to_one(zeros):
    graph = with_features(np.pad([[1, 3], [0, 0], [2, 0]], [(0, 0), (0, zeros)]))
    assert dense(input_features(graph, graph.scaling))[:, :2].tolist() == [
        [0.25, 0.75],
        [0, 0],
        [1, 0],
    ]
    assert dense(input_features(graph, ""))[0, :2].tolist() == [1, 3]


@pytest.mark.parametrize("rows", [[[1, -1], [2, 0], [3, 3]], [[0.5, 2], [1, 0.25], [3, 3]]])
def test_signed_and_fractional_features_are_left_alone(rows):
    graph = with_features(rows)
    assert input_features(graph, graph.scaling).tolist() == rows
