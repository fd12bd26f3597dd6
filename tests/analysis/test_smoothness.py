from itertools import islice

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose

from gcnviz.analysis import smoothness
from gcnviz.data import synthetic
from gcnviz.diagnosis.baselines import dense_features, smoothed_features
from gcnviz.experiment import Experiment
from gcnviz.nn.rules import RULES
from gcnviz.spectral.laplacians import Laplacian
from tests.nn.formulas import operators
from tests.nn.small import SMOOTHING, small_graph


def test_coras_smoothed_features_have_their_known_rayleigh_quotients(real_data):
    known = {0: 0.6167, 1: 0.2148, 2: 0.1038, 4: 0.0457, 8: 0.0188, 16: 0.0068}
    known |= {32: 0.0022, 64: 0.0006}
    experiment = Experiment("cora")
    laplacian = Laplacian(experiment.load_graph(), self_loop=1.0)
    hops = enumerate(islice(smoothed_features(experiment), 65))
    found = {k: smoothness.rayleigh_quotient(laplacian, x) for k, (x, _) in hops if k in known}
    assert found == pytest.approx(known, abs=5e-5)


def test_shrinking_a_layer_lowers_its_energy_but_not_its_rayleigh_quotient():
    graph = small_graph()
    laplacian, h = Laplacian(graph, self_loop=1.0), graph.features
    (P,) = operators("renormalized", graph.adjacency.toarray())
    energy, tiny = np.trace(h.T @ (h - P @ h)), h * np.float32(1e-30)
    assert smoothness.dirichlet_energy(laplacian, h) == pytest.approx(energy)
    assert smoothness.dirichlet_energy(laplacian, tiny) * 1e60 == pytest.approx(energy)
    assert smoothness.rayleigh_quotient(laplacian, tiny) == pytest.approx(energy / (h**2).sum())


@pytest.mark.parametrize("rule", SMOOTHING)
def test_variety_is_zero_at_a_rules_own_limit_and_at_no_other(rule):
    graph = synthetic.karate()
    A = graph.adjacency.toarray()
    limits = {
        "renormalized": np.sqrt(1 + A.sum(axis=1)),
        "degree-power": np.sqrt(1 + A.sum(axis=1)),
        "random-walk": np.ones(len(A)),
        "symmetric": np.sqrt(A.sum(axis=1)),
        "single-parameter": np.sqrt(A.sum(axis=1)),
        "sum": np.linalg.eigh(A).eigenvectors[:, -1],
    }
    laplacian, (P,) = RULES[rule].laplacian(graph, Experiment().settings), operators(rule, A)
    x, _ = next(islice(smoothness.smoothed(P, np.eye(len(A))), 500, None))
    assert smoothness.variety(laplacian, x) < 1e-9
    for limit in limits.values():
        variety = smoothness.variety(laplacian, np.outer(limit, [1, -2]))
        assert variety < 1e-9 if np.array_equal(limit, limits[rule]) else variety > 0.01


@pytest.mark.parametrize("rule", ["renormalized", "random-walk", "single-parameter", "sum"])
def test_each_component_collapses_to_a_limit_of_its_own(rule):
    graph = small_graph()
    (P,) = operators(rule, graph.adjacency.toarray())
    laplacian = RULES[rule].laplacian(graph, Experiment().settings)
    x, _ = next(islice(smoothness.smoothed(P, graph.features), 2000, None))
    assert smoothness.variety(laplacian, x) < 1e-9
    assert smoothness.variety(laplacian, graph.features) > 0.8


def test_symmetric_never_collapses_on_a_bipartite_graph():
    graph = synthetic.bipartite()
    laplacian, (S,) = Laplacian(graph), operators("symmetric", graph.adjacency.toarray())
    x, _ = next(islice(smoothness.smoothed(S, np.eye(12)), 500, None))
    assert smoothness.variety(laplacian, x) == pytest.approx(0.5**0.5)
    assert smoothness.contraction(laplacian, lambda values: 1 - values) == pytest.approx(1)


def test_one_hop_collapses_a_complete_graph():
    laplacian = Laplacian(synthetic.complete(), self_loop=1.0)
    assert smoothness.contraction(laplacian, lambda values: 1 - values) == pytest.approx(0)


def test_a_collapsed_cora_looks_healthy_against_another_rules_limit(real_data):
    graph = Experiment("cora").load_graph()
    constant = np.ones((graph.nodes, 1))
    assert smoothness.variety(Laplacian(graph, "random-walk", 1.0), constant) < 1e-12
    assert smoothness.rayleigh_quotient(Laplacian(graph, self_loop=1.0), constant) > 0.05


def test_smoothing_keeps_the_true_size_far_past_overflow():
    x, size = next(islice(smoothness.smoothed(1e10 * np.eye(4), np.ones((4, 1))), 100, None))
    assert_allclose(x, 0.5)
    assert size == pytest.approx(np.log(2) + 1000 * np.log(10))


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(
    ("sizes", "rank"), [([3, 3, 3], 3), ([5, 0, 0], 1), ([2, 1, 1], 2**1.5), ([0, 0, 0], 0)]
)
def test_effective_rank_is_the_perplexity_of_the_singular_values(sizes, rank, form):
    U = np.linalg.qr(np.random.default_rng(0).standard_normal((20, 3))).Q
    assert smoothness.effective_rank(form(U * sizes)) == pytest.approx(rank)


def test_a_layer_of_zeros_measures_zero():
    laplacian, h = Laplacian(small_graph()), np.zeros((30, 4))
    assert smoothness.variety(laplacian, h) == smoothness.rayleigh_quotient(laplacian, h) == 0


def test_features_too_many_to_hold_become_mixtures_of_about_the_same_lengths():
    x = sp.random_array((10_000, 500), density=0.02, rng=0, format="csr")
    mixed = dense_features(x)
    assert mixed.shape == (10_000, 400)
    assert_allclose(np.linalg.norm(mixed, axis=1), sp.linalg.norm(x, axis=1), rtol=0.2)


def test_reach_counts_hops_whatever_the_weights():
    hops = smoothness.reach(small_graph(), 27)
    assert (hops[27], hops[28]) == (0, 1)
    assert np.isinf(np.delete(hops, [27, 28])).all()
