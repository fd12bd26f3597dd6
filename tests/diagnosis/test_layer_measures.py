from functools import cache

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn.functional import cross_entropy

import gcnviz
from gcnviz.diagnosis import layer_measures
from gcnviz.experiment import Experiment
from gcnviz.nn.models import MODELS
from gcnviz.runs.layer_table import gradient_norms
from tests.nn import formulas
from tests.nn.small import SMOOTHING


@cache
def trained(**settings):
    settings = {"nodes": 100, "depth": 4, "epochs": 10, "device": "cpu", **settings}
    return gcnviz.train(Experiment(**settings))


def test_each_layers_measures_are_their_dense_formulas():
    run = trained(degree=12)
    with run.rewound(4) as network:
        layers = [run.graph.features, *(h.detach().numpy() for h in formulas.stages(network))]
    A = run.graph.adjacency.toarray()
    (P,), limit = formulas.operators("renormalized", A), np.sqrt(1 + A.sum(axis=1))
    norm = np.array([np.linalg.norm(h) for h in layers])
    energy = np.array([np.trace(h.T @ (h - P @ h)) for h in layers])
    distance = [np.linalg.norm(h - np.outer(limit, limit @ h) / (limit @ limit)) for h in layers]
    table = layer_measures.measure_layers(run, 4)
    assert_allclose(
        [table.norm, table.energy, table.rayleigh, table.distance, table.variety],
        [norm, energy, energy / norm**2, distance, distance / norm],
        rtol=1e-4,
    )


@pytest.mark.parametrize(
    "settings", [{"rule": "sage"}, {"rule": "gin"}, {"rule": "gat"}, {"norm": "layer"}], ids=str
)
def test_with_no_fixed_limit_the_distance_is_from_the_best_fit_of_rank_one(settings):
    run = trained(degree=12, **settings)
    singular = [np.linalg.svd(h, compute_uv=False) for h in run.layers(4, range(5)).values()]
    expected = [np.linalg.norm(values[1:]) / np.linalg.norm(values) for values in singular]
    assert_allclose(layer_measures.measure_layers(run, 4).variety, expected, rtol=1e-3)


def test_gradient_norms_are_those_of_the_dense_formula():
    run = trained()
    train = torch.tensor(run.split.train)
    with run.rewound(4) as network:
        stages = formulas.stages(network)
        loss = cross_entropy(stages[-1][train], torch.tensor(run.graph.labels)[train])
        expected = [float(each.norm()) for each in torch.autograd.grad(loss, stages)]
    assert_allclose(gradient_norms(run, 4), [np.nan, *expected], rtol=1e-4)


@pytest.mark.parametrize(
    "settings", [*({"rule": rule} for rule in SMOOTHING), {"propagating": 2}], ids=str
)
def test_no_layer_ends_further_from_the_limit_than_oono_and_suzuki_allow(settings):
    run = trained(depth=6, init="identity", **settings)
    for epoch in (0, 10):
        distance = layer_measures.measure_layers(run, epoch).distance
        *_, factors = layer_measures.singular_values(run, epoch)
        assert (distance[1:] <= distance[:-1] * factors[1:] * (1 + 1e-5)).all()


def test_the_bounds_factor_is_the_largest_singular_value_times_the_second_largest_gain():
    run = trained(degree=12)
    (P,) = formulas.operators("renormalized", run.graph.adjacency.toarray())
    mu = np.sort(np.abs(np.linalg.eigvalsh(P)))[-2]
    with run.rewound(4) as network:
        sizes = [np.linalg.svd(layer.W[0].detach())[1] for layer in network.model.layers]
    largest, smallest = np.array([(each[0], each[-1]) for each in sizes]).T
    found = np.array(layer_measures.singular_values(run, 4))[:, 1:]
    assert_allclose(found, [largest, smallest, largest * mu], rtol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        *({name: True} for name in ("bias", "root", "dense_ends")),
        *({"rule": rule} for rule in ("chebyshev", "gin", "gat")),
        {"activation": "tanh"},
        {"model": "residual"},
        {"norm": "layer"},
    ],
    ids=str,
)
def test_no_bound_is_claimed_where_the_theorem_does_not_hold(settings):
    assert layer_measures.singular_values(trained(**settings), 0)[2] is None


@pytest.mark.parametrize("model", MODELS)
def test_every_model_is_measured_from_its_input_to_its_output(model):
    run = trained(model=model)
    table = layer_measures.measure_layers(run, 0)
    assert list(table.layer) == list(range(run.output + 1))
    assert np.isfinite(np.array(table)[:, 1:]).all()
    assert len(gradient_norms(run, 0)) == (run.output + 1 if run.history[1:] else 1)


def test_measures_stop_at_the_last_finite_layer():
    run = trained(rule="sum", depth=64, self_loop=10)
    table = layer_measures.measure_layers(run, 0)
    assert table.layer[-1] == run.last_finite(0, 64) < 64
    assert np.isfinite(np.array(table)[:, 1:]).all()
