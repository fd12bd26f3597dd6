from itertools import product

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import shortest_path
from scipy.special import softmax

import gcnviz
from gcnviz.arithmetic import working
from gcnviz.data import synthetic
from gcnviz.experiment import Experiment
from gcnviz.nn.models import MODELS
from gcnviz.nn.rules import RULES
from tests.nn import formulas
from tests.nn.small import COMBINATIONS, PARTS, assert_close, small_graph

NODES = (3, 27, 29)  # In the large component, in the pair, and isolated.


def trained(graph=None, **settings):
    settings = {"depth": 3, "hidden": 5, "epochs": 2, "learning_rate": 0.1, **settings}
    return gcnviz.train(Experiment(graph or small_graph(), device="cpu", **settings))


def finished(run, epoch, layer, node, z):
    """The model's own step, from the inspector's product z to the node's row."""
    s, z = run.settings, torch.tensor(z)
    with run.rewound(epoch) as network, torch.no_grad():
        rows, layers = [None, *formulas.stages(network)], network.model.layers
        if s.model == "label-propagation":
            return rows[layer][node] if node in run.split.train else z
        X, bias = torch.tensor(run.graph.features[node]), layers[0].bias
        if s.model == "sgc":
            return z + bias * (layer == s.depth)
        if s.model in ("gcnii", "appnp", "gpr"):
            start = (X @ layers[0].W[0] + bias).relu().double()
            if s.model == "gcnii":
                beta, mixed = np.log(0.5 / layer + 1), (1 - s.alpha) * z + s.alpha * start
                return ((1 - beta) * mixed + beta * mixed @ layers[layer].W[0].double()).relu()
            start = start @ layers[1].W[0].double() + layers[1].bias
            if s.model == "appnp":
                return (1 - s.alpha) * z + s.alpha * start
            gamma = network.model.gamma
            return (rows[layer - 1][node] if layer > 1 else gamma[0] * start) + gamma[layer] * z
        if layer == run.output:
            return z
        return z.relu() + (rows[layer - 1][node] if s.model == "residual" and layer > 1 else 0)


@pytest.mark.parametrize(("rule", "model"), [c for c in COMBINATIONS if c[1] != "pairnorm"])
def test_the_worked_arithmetic_gives_the_models_own_row(rule, model):
    run = trained(rule=rule, model=model, bias=True, heads=1)
    epoch = run.schedule[-1]
    for layer, h in run.layers(epoch, [1, 2, 3]).items():
        works = [working.working(run, epoch, layer, node) for node in NODES]
        assert_close(np.array([work.output for work in works]), h[list(NODES)])
        for node, work in zip(NODES, works, strict=True):
            row = finished(
                run, epoch, layer, node, work.products[-1].value if work.products else work.sums[0]
            )
            assert_allclose(row, h[node], atol=2e-5 * np.abs(h).max())


@pytest.mark.parametrize("rule", RULES)
def test_pairnorm_of_all_nodes_worked_products_is_the_layer(rule):
    run = trained(rule=rule, model="pairnorm", heads=1)
    z = np.array([working.working(run, 2, 2, node).products[-1].value for node in range(30)])
    assert_close(
        ((z - z.mean(axis=0)) / np.sqrt(z.var(axis=0).sum())).clip(0), run.layers(2, [2])[2]
    )


@pytest.mark.parametrize("rule", ["renormalized", "spectral"])
def test_sparse_features_and_layers_that_ignore_the_graph_are_worked_out_too(rule):
    run = trained(small_graph(sparse=True), rule=rule, propagating=1)
    first, second = (working.working(run, 2, layer, 3) for layer in (1, 2))
    assert list(second.neighbours) == [3]
    for work in (first, second):
        assert_close(work.products[-1].value.clip(0), work.output)


@pytest.mark.parametrize("rule", ["renormalized", "sage", "gin", "gat"])
def test_a_layer_with_every_part_is_worked_out_step_by_step(rule):
    run = trained(rule=rule, bias=True, heads=1, **PARTS)
    works = [working.working(run, 2, 2, node) for node in range(30)]
    assert [name for name, _ in works[0].steps] == ["BatchNorm(z)", "relu(BatchNorm(z))"]
    rows = [[*dict(work.steps).values(), work.skip, work.output] for work in works]
    normed, activated, skipped, new = np.array(rows).swapaxes(0, 1)
    with run.rewound(2) as network:
        z = torch.tensor(np.array([work.products[-1].value for work in works]))
        assert_close(normed, formulas.normed("batch", z, network.model.blocks[1].norm), 1e-4)
    layers = run.layers(2, [1, 2])
    assert_close(activated, normed.clip(0))
    assert_close(skipped, layers[1])
    assert_close(new, layers[2])


def test_each_heads_attention_is_the_dense_softmax_and_gives_that_heads_units():
    run = trained(rule="gat", heads=3, root=True, bias=True)
    layers = run.layers(2, [1, 2])
    with run.rewound(2) as network, torch.no_grad():
        given = (
            network.model.layers[1],
            run.graph.adjacency.toarray(),
            torch.tensor(layers[1]).double(),
        )
        heads = [alpha.numpy() for alpha, _ in formulas.attention(*given)]
    for (head, alpha), node in product(enumerate(heads), NODES):
        work = working.working(run, 2, 2, node, head)
        assert list(work.neighbours) == list(np.flatnonzero(alpha[node]))
        assert_close(work.coefficients[0], alpha[node, work.neighbours])
        assert_close(work.coefficients[0], softmax(work.scores))
        assert_allclose(work.products[-1].value.clip(0), layers[2][node, 5 * head :][:5], atol=1e-5)


def test_a_gcns_coefficients_are_one_over_the_root_of_both_degrees():
    work = working.working(trained(synthetic.star(12)), 0, 1, 5)
    assert list(work.neighbours) == [0, 5]
    assert_allclose(work.coefficients, [[1 / np.sqrt(2 * 12), 1 / 2]])


@pytest.mark.parametrize(
    ("rule", "model"),
    [
        *((rule, "gcn") for rule in RULES if rule != "gat"),
        *(("sum", m) for m in MODELS if m != "pairnorm"),
    ],
)
def test_with_relu_and_no_bias_contributions_add_up_to_the_winning_score(rule, model):
    run = trained(rule=rule, model=model, bias=False)
    epoch = run.schedule[-1]
    output = run.layers(epoch, [run.output])[run.output]
    for node in NODES:
        scores, shares = working.contributions(run, epoch, node)
        assert_allclose(scores, output[node], atol=1e-5 * np.abs(output).max())
        assert_allclose(shares.sum(), scores.max(), atol=1e-5 * np.abs(output).max())


@pytest.mark.parametrize(
    ("settings", "hops"),
    [
        ({}, 3),
        ({"propagating": 1}, 1),
        ({"rule": "mlp"}, 0),
        ({"rule": "chebyshev", "order": 2}, 6),
        ({"rule": "sage"}, 3),
        ({"rule": "gin"}, 3),
        ({"rule": "gat"}, 3),
        ({"dense_ends": True, "skip": "residual", "norm": "layer"}, 3),
        ({"model": "jknet"}, 3),
        ({"model": "gcnii"}, 3),
        ({"model": "appnp"}, 3),
    ],
    ids=str,
)
def test_contributions_come_from_exactly_the_nodes_in_reach(settings, hops):
    run = trained(synthetic.path(16), activation="tanh", **settings)
    _, shares = working.contributions(run, 2, 8)
    assert run.network.model.hops() == hops
    assert ((shares != 0) == (shortest_path(run.graph.adjacency)[8] <= hops)).all()
