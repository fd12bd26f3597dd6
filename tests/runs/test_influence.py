"""Influence, against dense Jacobians, closed forms and PyTorch Geometric."""

import networkx as nx
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import gcnviz
from gcnviz import Experiment, UserError
from gcnviz.analysis import influence
from gcnviz.analysis.smoothness import reach
from gcnviz.graph import Graph, dense
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.models import MODELS
from gcnviz.nn.rules import RULES
from gcnviz.runs import influence as by_hop
from gcnviz.serving.steps import finish
from tests.nn.small import SPLIT, assert_close, network, shaken, small_graph

CHOICES = [{"rule": rule} for rule in RULES] + [{"model": model} for model in MODELS]
CHOICES += [{"norm": "layer", "skip": "initial", "root": True, "dense_ends": True}]


def influence_on(net, node):
    return sum(influence.Jacobian(net).sizes(node))


def dense_influence(scores, x):
    return torch.autograd.functional.jacobian(scores, x).abs().sum(dim=(0, 2)).numpy()


@pytest.mark.parametrize("chosen", CHOICES, ids=str)
def test_influence_is_the_size_of_the_dense_jacobian_for_dense_and_sparse_input(
    chosen, monkeypatch
):
    net = shaken(network(small_graph(sparse=True), depth=3, **chosen))
    x = torch.tensor(dense(net.input), dtype=torch.float32)
    expected = dense_influence(lambda x: net.model.scores(net.operator, x, Dropout())[10], x)
    if not net.model.trains:
        expected[np.setdiff1d(np.arange(len(x)), SPLIT.train)] = 0
    assert expected.any()
    assert_close(influence_on(net, 10), expected)
    monkeypatch.setattr(influence, "DENSE_ENTRIES", 40)
    assert_close(influence_on(net, 10), expected)


@pytest.mark.parametrize("norm", ["batch", "pair"])
def test_a_norms_statistics_are_held_fixed(norm):
    net = shaken(network(norm=norm, center=True))
    P = torch.tensor(dense(net.rule.operator(net.graph, net.settings)), dtype=torch.float32)
    (first, last), part = (layer.W[0] for layer in net.model.layers), net.model.blocks[0].norm
    z = (P @ net.x @ first).detach()
    mean, variance = z.mean(dim=0), z.var(dim=0, correction=0)

    def scores(x):
        z = P @ x @ first - mean
        if norm == "pair":
            return (P @ (z / variance.sum().sqrt()).relu() @ last)[5]
        return (P @ (part.gamma * z / (variance + 1e-5).sqrt() + part.beta).relu() @ last)[5]

    found = influence_on(net, 5)
    assert_close(found, dense_influence(scores, net.x))
    assert not found[reach(net.graph, 5) > 2].any()


def test_a_linear_networks_influence_by_hop_is_that_of_the_operators_power():
    run = gcnviz.train(Experiment("karate", depth=3, activation="linear", epochs=3))
    power = np.linalg.matrix_power(dense(run.network.rule.operator(run.graph, run.settings)), 3)
    hops = np.array([reach(run.graph, node) for node in range(34)]).astype(int)
    assert_allclose(run.influence(), np.bincount(hops.ravel(), power.ravel()) / power.sum(), 1e-5)
    assert_allclose(run.influence(node=5), np.bincount(hops[5], power[5]) / power[5].sum(), 1e-5)
    assert run.influence()[4:].tolist() == [0, 0]


@pytest.mark.parametrize("m", [4, 8])
def test_influence_across_a_barbell_has_its_closed_form(m):
    ends = np.array(nx.barbell_graph(m, 0).edges).T
    graph = Graph.from_edges("barbell", 2 * m, *ends, labels=np.arange(2 * m) % 2)
    net = network(graph, depth=3, activation="linear")
    size = torch.linalg.multi_dot([layer.W[0] for layer in net.model.layers]).abs().sum().item()
    assert influence_on(net, 0)[-1] == pytest.approx(size / (m * (m + 1) ** 2), rel=1e-5)


def test_a_users_module_has_the_influence_that_pytorch_geometric_finds():
    geometric = pytest.importorskip("torch_geometric")

    def build(features, classes, depth):
        return geometric.nn.GCN(features, 6, depth, classes, dropout=0.5, norm="batch_norm")

    run = gcnviz.train(Experiment("dozen", model=build, depth=3, epochs=3))
    module = build(1, 2, 3).eval()
    module.load_state_dict(run.state_dict())
    data = geometric.data.Data(run.network.x, run.network.operator.ends)
    expected, _ = geometric.utils.total_influence(module, data, max_hops=7, normalize=False)
    assert_allclose(run.influence(), expected / expected.sum(), atol=1e-5)


def test_a_module_that_detaches_its_features_is_told_so():
    class Detaching(torch.nn.Linear):
        def forward(self, x, edge_index):
            h = super().forward(x.detach())
            return h.index_add(0, edge_index[0], h[edge_index[1]])

    experiment = Experiment("dozen", model=lambda *sizes: Detaching(*sizes[:2]), epochs=1)
    with pytest.raises(UserError, match="No gradient"):
        gcnviz.train(experiment).influence()


def test_measuring_leaves_the_runs_own_networks_alone():
    run = gcnviz.train(Experiment("karate", norm="batch", epochs=2))
    before = run.embedding()
    run.influence(0)
    with run.rewound(0) as second:
        assert not any(net.model.blocks[0].norm._forward_hooks for net in (second, run.network))
    assert (run.embedding() == before).all()


def test_much_work_is_done_on_a_seeded_sample(monkeypatch):
    monkeypatch.setattr(by_hop, "SECONDS", 0.01)
    run = gcnviz.train(Experiment("karate", epochs=1, seed=3))
    nodes = finish(run.measuring_influence()).nodes
    assert by_hop.FEWEST_NODES <= len(set(nodes)) < 34
    assert (nodes == by_hop.sampled_nodes(run.graph, run.settings)).all()


@pytest.mark.parametrize("node", [-1, 34, 1.0, "5", True, [1]])
def test_a_node_that_does_not_exist_is_refused(node):
    with pytest.raises(UserError, match="from 0 to 33"):
        gcnviz.train(Experiment("karate", epochs=1)).influence(node)


def test_no_influence_at_all_is_an_error_and_never_a_division_by_zero():
    small = small_graph()
    graph = Graph("blank", small.adjacency, np.zeros((30, 2), np.float32), small.labels)
    with pytest.raises(UserError, match="influence is zero"):
        gcnviz.train(Experiment(graph, epochs=1)).influence()
