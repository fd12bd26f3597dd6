import numpy as np
import pytest
import torch

from gcnviz.nn.activations import ACTIVATIONS
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.models import MODELS
from gcnviz.spectral import eigen
from tests.nn import formulas
from tests.nn.small import (
    COMBINATIONS,
    NODES,
    SMOOTHING,
    assert_close,
    assert_is_its_formula,
    network,
    shaken,
    small_graph,
)


@pytest.mark.parametrize(("rule", "model"), COMBINATIONS)
def test_every_stage_and_gradient_is_the_dense_formulas(rule, model):
    assert_is_its_formula(shaken(network(rule=rule, model=model, depth=4, bias=True, alpha=0.2)))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("depth", [1, 3])
def test_sparse_features_and_a_single_layer_follow_the_formula_too(model, depth):
    assert_is_its_formula(network(small_graph(sparse=True), model=model, depth=depth))


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("model", ["residual", "pairnorm", "gcnii"])
def test_each_activation_follows_its_formula(activation, model):
    assert_is_its_formula(network(model=model, depth=3, activation=activation))


@pytest.mark.parametrize("propagating", [0, 2])
def test_layers_past_those_that_propagate_ignore_the_graph(propagating):
    assert_is_its_formula(network(rule="chebyshev", depth=4, propagating=propagating))


def test_a_bottleneck_gives_the_last_hidden_layer_two_units():
    assert [h.shape[1] for h in network(depth=4, bottleneck=True).stages()] == [5, 5, 2, 3]


def test_identity_weights_are_for_square_layers_alone():
    first, middle, _ = (layer.W[0] for layer in network(depth=3, init="identity").model.layers)
    assert torch.equal(middle, torch.eye(5))
    assert first.count_nonzero() == first.numel()


@pytest.mark.parametrize(
    ("init", "variance"), [("glorot", 2 / 411), ("he", 2 / 11), ("uniform", 1 / 1200)]
)
def test_weights_start_with_the_published_variance(init, variance):
    weights = network(hidden=400, init=init).model.layers[0].W[0].detach()
    assert weights.var() == pytest.approx(variance, rel=0.05)


def test_a_deep_gcn_drops_out_at_its_first_and_last_layers_only():
    widths = []
    list(network(depth=8).stages(lambda x: widths.append(x.shape[1]) or x))
    assert widths == [11, 5]


def test_gradients_reach_every_stage_and_a_substituted_input():
    net = network(depth=3)
    x = net.x.clone().requires_grad_()
    stages = list(net.stages(x=x))
    gradients = torch.autograd.grad(stages[-1].sum(), [x, *stages[:-1]])
    (P,) = formulas.operators("renormalized", net.graph.adjacency.toarray())
    last = net.model.layers[-1].W[0].numpy(force=True)
    assert_close(gradients[-1], P.T @ np.ones((NODES, 3)) @ last.T)
    assert all(gradient.any() for gradient in gradients)


@pytest.mark.parametrize("model", [name for name in MODELS if name != "label-propagation"])
def test_the_input_may_be_anything_that_multiplies_weights(model):
    class Wrapped:
        def __matmul__(self, W):
            return net.x @ W

    net = network(model=model)
    assert_close([*net.stages(x=Wrapped())][-1], net.scores())


@pytest.mark.parametrize("model", ["gcn", "dropedge", "sgc", "appnp", "gcnii", "gpr"])
def test_a_models_response_is_what_its_propagation_does_to_eigenvectors(model):
    net = shaken(network(model=model, depth=5, hidden=3, activation="linear", bias=False))
    with torch.no_grad():
        for layer in net.model.layers:
            layer.W[0].copy_(torch.eye(*layer.W[0].shape))
    values, vectors = eigen.basis(net.laplacian)
    g = net.rule.response(net.laplacian)(values)
    response = (
        net.model.learned_response(g) if model == "gpr" else net.model.response(g, net.settings)
    )
    x = torch.zeros(NODES, 11)
    x[:, 0] = torch.tensor(vectors.sum(axis=1))
    assert_close([*net.stages(x=x)][-1][:, 0], vectors @ response)


def test_gpr_starts_as_appnp():
    assert_close(*(network(model=model, depth=6).scores() for model in ("gpr", "appnp")))


def test_loaded_weights_give_the_same_scores():
    one, other = shaken(network(rule="spectral", bias=True)), network(rule="spectral", bias=True)
    other.model.restore(one.model.snapshot())
    assert torch.equal(one.scores(), other.scores())


def training_operator(net, drop):
    """The operator of one training epoch, read off a one-layer network that is fed I."""

    class Identity:
        def __matmul__(self, W):
            return torch.eye(NODES)

    return next(net.stages(drop, Identity())).numpy(force=True)


@pytest.mark.parametrize("rule", SMOOTHING)
@pytest.mark.parametrize("self_loop", [0.0, 2.0])
def test_dropedge_renormalises_what_is_left_of_the_undirected_edges(rule, self_loop):
    net = network(model="dropedge", rule=rule, depth=1, self_loop=self_loop, edge_dropout=0.5)
    operator = training_operator(net, Dropout(seed=0))
    kept = net.graph.adjacency.toarray() * (operator != 0)
    assert (kept == kept.T).all()
    assert 0 < np.count_nonzero(kept) < net.graph.adjacency.nnz
    assert_close(operator, formulas.operators(rule, kept, self_loop)[0])


def test_dropedge_drops_its_share_anew_each_epoch():
    net, drop = network(model="dropedge", depth=1, edge_dropout=0.3), Dropout(seed=0)
    edges = net.graph.adjacency.nonzero()
    kept = np.array([training_operator(net, drop)[edges] != 0 for _ in range(100)])
    assert kept.mean() == pytest.approx(0.7, abs=0.03)
    assert len(np.unique(kept, axis=0)) == 100
