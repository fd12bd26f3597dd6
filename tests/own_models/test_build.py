"""`Experiment(model=build)`: a user's module, trained, swept and diagnosed like a built-in one."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as geometric

import gcnviz
from gcnviz import Experiment, UserError
from gcnviz.diagnosis.evidence import Evidence, Stage
from gcnviz.diagnosis.examination import examining
from gcnviz.diagnosis.findings import faults
from gcnviz.drawing.reel import Frame
from gcnviz.experiment.settings import OPTIONS
from gcnviz.runs import archive
from gcnviz.runs.batch import Batch
from gcnviz.runs.run import LiveRun
from gcnviz.runs.workers import InProcess
from gcnviz.serving.steps import Pace
from gcnviz.views.catalog import VIEWS
from gcnviz.views.chosen_node import CHOSEN_NODE
from tests.own_models.modules import (
    SMALL,
    Conv,
    Net,
    TakesMatrix,
    by_hand,
    easy_to_train,
    plain,
    small_data,
)

DATA = small_data()
DIAGNOSED = Experiment(nodes=400, epochs=60)


def with_batchnorm(features, classes, depth):
    return geometric.GCN(features, 16, depth, classes, dropout=0.3, norm="batch_norm", jk="cat")


class NormalisesItself(TakesMatrix):
    def forward(self, x, adj):
        return super().forward(x, normalised(adj))


def normalised(A):
    looped = A + torch.eye(len(A))
    return looped / torch.outer(looped.sum(dim=1), looped.sum(dim=1)).sqrt()


A = torch.tensor(SMALL.load_graph().adjacency.toarray()).float()
SKIPS_NORM = partial(TakesMatrix, conv=partial(geometric.GCNConv, normalize=False))


@pytest.mark.parametrize(
    ("build", "graph", "told"),
    [
        (Net, DATA.edge_index, ""),
        (TakesMatrix, normalised(A), "adj was given the sparse normalised adjacency matrix Â"),
        (SKIPS_NORM, normalised(A).to_sparse_csr(), "the sparse normalised adjacency matrix Â"),
        (NormalisesItself, A, r"adj was given the dense adjacency matrix A\."),
    ],
)
def test_training_equals_a_loop_written_by_hand(build, graph, told):
    with pytest.warns(UserWarning, match=told) if told else warnings.catch_warnings(action="error"):
        run = gcnviz.train(SMALL.change(model=build, depth=3, epochs=15))
    torch.manual_seed(0)
    net = build(DATA.x.shape[1], 5, 3)
    optimiser = torch.optim.Adam(net.parameters(), 0.01, weight_decay=5e-4)
    for epoch in run.history:
        optimiser.zero_grad()
        scores = net(DATA.x, graph)[DATA.train_mask]
        (loss := F.cross_entropy(scores, DATA.y[DATA.train_mask])).backward()
        assert epoch.train_loss == pytest.approx(loss.item(), rel=1e-3)
        optimiser.step()


@pytest.mark.parametrize("build", [plain, with_batchnorm])
def test_results_leave_at_the_reported_epoch(build):
    run = gcnviz.train(SMALL.change(model=build, depth=3, epochs=61, learning_rate=0.05))
    assert run.reported < 61
    net = build(DATA.x.shape[1], 5, 3).eval()
    net.load_state_dict(run.state_dict())
    scores = net(DATA.x, DATA.edge_index).detach().numpy()
    np.testing.assert_allclose(run.embedding(run.output), scores, atol=1e-4)
    np.testing.assert_array_equal(run.predictions, scores.argmax(axis=1))
    right = (run.predictions == run.graph.labels)[run.split.test]
    assert right.mean() == pytest.approx(run.accuracy)
    report = gcnviz.inspect(net, run.graph)
    np.testing.assert_allclose(run.embedding(2), report.activations["convs.1"], atol=1e-4)
    drawn = gcnviz.figures.layers(run, "size").data[0].y
    np.testing.assert_allclose(drawn[:3], report.layers["size"], rtol=1e-4)


def test_a_built_in_run_gives_its_results_too():
    run = gcnviz.train(SMALL)
    first, second = (W.numpy() for W in run.state_dict().values())
    A = run.graph.adjacency.toarray() + np.eye(200)
    P = A / np.sqrt(np.outer(A.sum(axis=1), A.sum(axis=1)))
    hidden = np.maximum(P @ DATA.x.numpy() @ first, 0)
    np.testing.assert_allclose(run.embedding(), hidden, atol=1e-4)
    np.testing.assert_array_equal(run.predictions, (P @ hidden @ second).argmax(axis=1))
    assert len(gcnviz.figures.layers(run).data) == 8


def test_its_random_state_is_seeded_and_its_own():
    experiment, before = SMALL.change(model=plain, epochs=10), torch.get_rng_state()
    alone = gcnviz.train(experiment).history
    assert torch.equal(torch.get_rng_state(), before)
    with ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(gcnviz.train, [experiment, experiment.change(seed=1), experiment]))
    assert runs[0].history == runs[2].history == alone != runs[1].history


def test_settings_that_cannot_reach_it_do_not_apply():
    experiment = Experiment(model=plain, hidden=64, rule="sum", dropout=0.1, norm="batch")
    hidden = {"hidden", "rule", "dropout", "norm", "skip", "init", "activation", "bias", "root"}
    assert not hidden & {name for name in OPTIONS if experiment.applies(name)}
    assert experiment.params == {"model": "plain"}
    assert all(map(experiment.applies, ("depth", "learning_rate", "weight_decay", "epochs")))


def test_changed_code_never_gets_an_old_result():
    chosen = SimpleNamespace(act=F.relu)

    def build(features, classes, depth):
        return Net(features, classes, depth, act=chosen.act)

    experiment = SMALL.change(model=build, epochs=5)
    first, swept = gcnviz.train(experiment), gcnviz.sweep(experiment, depth=[2], seeds=1)
    (result,) = Batch([experiment], InProcess()).wait()
    assert not result.error and archive.recall(experiment) is None
    chosen.act = torch.cos
    assert gcnviz.train(experiment).history != first.history
    assert not gcnviz.sweep(experiment, depth=[2], seeds=1).table.equals(swept.table)
    assert first.embedding().min() == 0
    with pytest.raises(UserError, match="no longer builds the network that was trained"):
        _ = first.findings
    with pytest.raises(UserError, match="somebody's own code"):
        Experiment.from_json(experiment.to_json())


@pytest.mark.parametrize("cached", [False, True])
def test_withheld_layers_see_no_neighbours(cached):
    def build(features, classes, depth):
        return Net(features, classes, depth, lambda *ends: geometric.GCNConv(*ends, cached=cached))

    run = gcnviz.train(SMALL.change(model=build, depth=4, propagating=2, epochs=3))
    weights, h = run.state_dict(), run.embedding(2)
    alone = h @ weights["convs.2.lin.weight"].numpy().T + weights["convs.2.bias"].numpy()
    np.testing.assert_allclose(run.embedding(3), np.maximum(alone, 0), atol=1e-5)


@pytest.mark.parametrize("build", [TakesMatrix, NormalisesItself])
def test_layers_from_which_a_matrix_is_withheld_see_no_neighbours(build):
    run = LiveRun(SMALL.change(model=build, depth=3, propagating=2, epochs=2)).train()
    weights, h = run.state_dict(), run.embedding(2)
    alone = h @ weights["convs.2.weight"].numpy().T + weights["convs.2.bias"].numpy()
    np.testing.assert_allclose(run.embedding(3), alone, atol=1e-5)


class SharedAndCached(nn.Module):
    def __init__(self, features, classes, depth):
        super().__init__()
        self.conv, self.depth = geometric.GCNConv(features, features, cached=True), depth
        self.head = nn.Linear(features, classes)

    def forward(self, x, edge_index):
        for _ in range(self.depth):
            x = F.relu(self.conv(x, edge_index))
        return self.head(x)


def test_withholding_that_has_no_effect_is_refused():
    with pytest.raises(
        UserError, match=r"cannot be withheld from the layer conv \(3\).*cached=True"
    ):
        LiveRun(SMALL.change(model=SharedAndCached, depth=4, propagating=2))


def test_a_control_that_could_not_be_run_is_named_and_no_cause_is_claimed(monkeypatch):
    monkeypatch.setattr("gcnviz.diagnosis.remedies._applied", lambda *_: {})  # It has no cure.
    run = gcnviz.train(DIAGNOSED.change(model=SharedAndCached, depth=12, epochs=20))
    with pytest.warns(UserWarning, match="One run could not be made: few hops.*cached=True"):
        assert not {"over-smoothed", "fails-to-train"} & {each.kind for each in run.findings}
    assert "One run could not be made: few hops" in run.verdict


class OnlyHops(nn.Module):
    def __init__(self, features, classes, depth):
        super().__init__()
        self.linear, self.hops = nn.Linear(features, classes), geometric.APPNP(depth, alpha=0)

    def forward(self, x, edge_index):
        return self.hops(self.linear(x), edge_index)


@pytest.mark.parametrize(
    ("build", "depth", "kinds"),
    [
        (easy_to_train, 24, ["over-smoothed"]),
        (OnlyHops, 40, ["over-smoothed"]),
        (Net, 16, ["fails-to-train", "vanishing", "dead-units"]),
        (plain, 2, []),
    ],
)
def test_planted_faults_get_their_causes(build, depth, kinds, monkeypatch):
    # A long gentle training is slow, and would cure the first.
    monkeypatch.setattr("gcnviz.diagnosis.controls.GENTLE_EPOCHS", DIAGNOSED["epochs"])
    steps = examining(LiveRun(DIAGNOSED.change(model=build, depth=depth)))
    stages = (item for item in steps if isinstance(item, Evidence))
    evidence = next(e for e in stages if "few" in e.controls or e.stage >= Stage.REMEDIES)
    assert list(faults(evidence)) == kinds  # The remedies, which come later, are not waited for.


def test_a_build_that_ignores_the_depth_is_said_to():
    run = gcnviz.train(SMALL.change(model=lambda f, c, _: Net(f, c, 2), depth=8, epochs=5))
    assert "gives the same network at every depth" in run.verdict


def test_edge_weights_are_passed_or_said_to_be_left():
    graph = SMALL.load_graph()
    weighted = gcnviz.Graph.from_edges(
        "weighted",
        200,
        *graph.adjacency.nonzero(),
        1.0 + np.add(*graph.adjacency.nonzero()) % 5,
        features=graph.features,
        labels=graph.labels,
    )
    with pytest.warns(UserWarning, match="takes no edge_weight"):
        gcnviz.train(Experiment(weighted, model=Net, epochs=1))
    sage = Experiment(weighted, model=lambda f, c, d: geometric.GraphSAGE(f, 4, d, c), epochs=1)
    with pytest.warns(UserWarning, match="its output is the same without them"):
        gcnviz.train(sage)
    run = gcnviz.train(
        Experiment(weighted, model=lambda f, c, _: geometric.GCNConv(f, c), epochs=1)
    )
    A, weights = weighted.adjacency.toarray() + np.eye(200), run.state_dict()
    P = A / np.sqrt(np.outer(A.sum(axis=1), A.sum(axis=1)))
    scores = P @ (DATA.x @ weights["lin.weight"].T).numpy() + weights["bias"].numpy()
    np.testing.assert_allclose(run.embedding(1), scores, atol=1e-4)


class Overwrites(Net):
    def forward(self, x, edge_index):
        return super().forward(x.relu_(), edge_index)


class OverwritesMatrix(TakesMatrix):
    def forward(self, x, adj):
        return super().forward(x, adj.mul_(2))


ONCE = Net(DATA.x.shape[1], 5, 2)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda f, c, d: 1 / 0, r"test_build.py, line \d+: ZeroDivisionError"),
        (lambda f, c, d: None, "returned NoneType"),
        (lambda f, c: None, "TypeError"),
        (lambda f, c, d: Net(f, c + 1, d), r"shape \(200, 5\).*returns \(200, 6\)"),
        (lambda f, c, d: Net(f + 1, c, d), r"modules.py, line \d+: RuntimeError"),
        (lambda f, c, d: ONCE, "new layers each time"),
        (Overwrites, "overwrites x"),
        (OverwritesMatrix, "overwrites adj"),
        (lambda f, c, d: nn.Linear(f, c), r"takes one argument.*module\(x, edge_index\)"),
        (ONCE, r"gcnviz.inspect\(module, data\)"),
    ],
)
def test_a_faulty_build_is_told_what_is_wrong(build, message):
    with pytest.raises(UserError, match=message):
        gcnviz.train(SMALL.change(model=build))


@pytest.mark.parametrize(
    ("view", "knobs"),
    [
        (VIEWS["playground"], {"layer": 9}),
        (VIEWS["inspector"], {"worked": 3}),
        (CHOSEN_NODE, {}),
        (VIEWS["side-by-side"], {}),
        (VIEWS["smoothing"], {}),
        *(
            (VIEWS["layers"], {"measure": each})
            for each in VIEWS["layers"].knobs["measure"].choices
        ),
    ],
)
def test_the_views_draw_it(view, knobs):
    experiment = SMALL.change(model=with_batchnorm, depth=3, epochs=1, nodes=60)
    values = view.values(experiment, knobs)
    assert isinstance(view.lead_for(experiment, values), str)
    items = view.reel(view.subject(experiment, values), **values)
    frame = next(item for item in items if isinstance(item, Frame) or item is Pace.BACKGROUND)
    assert frame.panels


def test_a_sweep_gives_a_table_a_figure_and_latex():
    base = SMALL.change(epochs=10)
    results = gcnviz.sweep(base, model=[easy_to_train, "gcn"], depth=[4, 2], seeds=2)
    alone = [
        gcnviz.train(base.change(model=easy_to_train, depth=2, seed=seed)).accuracy
        for seed in (0, 1)
    ]
    row = results.table.set_index(["model", "depth"]).loc["easy_to_train", 2]
    margin = 12.706 * np.std(alone, ddof=1) / np.sqrt(2)
    assert (row["test"], row["test_margin"]) == pytest.approx((np.mean(alone), margin), rel=1e-3)
    assert (len(results.table), len(results.runs)) == (4, 8)
    line = results.figure().data[0]
    assert (line.name, list(line.x), line.y[0]) == ("easy_to_train", [2, 4], row["test"])
    assert list(results.figure("model").data[0].x) == ["easy_to_train", "GCN-style stack"]
    latex = results.to_latex()
    assert f"{100 * row['test']:.1f} (seeds: {100 * alone[0]:.1f}, {100 * alone[1]:.1f})" in latex
    assert r"easy\_to\_train & " in latex
    with pytest.raises(UserError, match="It has model, depth"):
        results.figure("norm")
    with pytest.raises(UserError, match="width has no effect"):
        gcnviz.sweep(base.change(model=plain), hidden=[8, 16])


def test_a_sweep_says_which_matrix_a_model_was_given():
    with pytest.warns(UserWarning, match="TakesMatrix: The model's adj was given the sparse"):
        results = gcnviz.sweep(SMALL.change(model=TakesMatrix, epochs=1), depth=[2, 3], seeds=1)
    assert repr(results).count("adj was given") == 1


def test_code_that_cannot_be_sent_to_a_worker_trains_here():
    lock = threading.Lock()

    def build(features, classes, depth):
        with lock:
            return Net(features, classes, depth)

    experiment = SMALL.change(model=build, epochs=3)
    assert Batch([experiment]).wait()[0].accuracy == gcnviz.train(experiment).accuracy
    with pytest.raises(UserError, match="cannot be sent to a Dask worker"):
        gcnviz.sweep(experiment, depth=[2], scheduler="tcp://localhost:1")


def test_a_data_object_as_the_graph_is_told_how_to_get_in():
    with pytest.raises(UserError, match=r"gcnviz.load\(it\)"):
        Experiment(DATA, model=plain)


@pytest.mark.parametrize("conv", [Conv, partial(geometric.GCNConv, bias=False)])
def test_an_output_that_averaging_has_collapsed_shows_no_gain_at_rough_frequencies(conv):
    build = partial(Net, conv=conv, act=nn.Identity())
    run = gcnviz.train(SMALL.change(model=build, depth=40, epochs=1))
    (gain,) = (trace for trace in gcnviz.figures.response(run).data if trace.name == "gain")
    heights = np.array(gain.y, dtype=float)
    assert heights[0] == 1 and np.nanmax(heights[np.array(gain.x) > 0.5]) < 0.01


def test_a_plain_module_matches_its_activations_taken_by_hand():
    run = gcnviz.train(SMALL.change(model=Net, depth=3, epochs=3))
    net = Net(DATA.x.shape[1], 5, 3)
    net.load_state_dict(run.state_dict())
    for layer, h in enumerate(by_hand(net, DATA), start=1):
        np.testing.assert_allclose(run.embedding(layer), h, atol=1e-5)
