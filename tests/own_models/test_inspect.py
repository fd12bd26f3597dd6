"""`gcnviz.inspect`: the layers that it finds, its measures and symptoms, and what it leaves be."""

import copy
import random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from scipy.spatial.distance import cosine
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from torch import nn
from torch_geometric import nn as geometric
from torch_geometric.data import Data

import gcnviz
from gcnviz import UserError
from tests.own_models.modules import Conv, Net, by_hand, mean_of_neighbours, small_data, trained

DATA = small_data()
FEATURES, CLASSES = DATA.x.shape[1], 5


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def kinds(model, data=DATA):
    return [finding.kind for finding in gcnviz.inspect(model, data).findings]


def agree(report, expected):
    assert len(report.activations) == len(report.layers) == len(expected)
    for found, wanted in zip(report.activations.values(), expected, strict=True):
        np.testing.assert_allclose(found, torch.as_tensor(wanted).detach(), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("jk", [None, "cat", "max"])
@pytest.mark.parametrize("norm", [None, "batch_norm"])
@pytest.mark.parametrize("kind", ["GCN", "GAT", "GraphSAGE", "GIN"])
def test_pytorch_geometrics_models_give_the_activations_taken_by_hand(kind, norm, jk):
    model = getattr(geometric, kind)(FEATURES, 16, 3, CLASSES, dropout=0.3, norm=norm, jk=jk)
    report = gcnviz.inspect(trained(model, DATA, 3), Data(**vars(DATA)))
    model.eval()
    h, expected = DATA.x, []
    for number, (conv, own_norm) in enumerate(zip(model.convs, model.norms, strict=True)):
        h = conv(h, DATA.edge_index)
        expected.append(h := F.relu(own_norm(h)) if jk or number < 2 else h)
    agree(report, expected)
    assert list(report.layers["name"]) == ["convs.0", "convs.1", "convs.2"]
    assert np.isfinite(report.layers.drop(columns="name")).all(axis=None)


@pytest.mark.parametrize("conv", [Conv, geometric.GCNConv])
@pytest.mark.parametrize("act", [F.relu, torch.relu_, torch.tanh, nn.ReLU(inplace=True)])
def test_an_activation_counts_however_it_is_called(conv, act):
    net = Net(FEATURES, CLASSES, 4, conv, act, dropout=0.5)
    agree(gcnviz.inspect(net, DATA), by_hand(net, DATA))


class Residual(nn.Module):
    """It has dense ends, one layer that it uses three times, and a softmax at its end."""

    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(FEATURES, 8), nn.Linear(8, CLASSES)
        self.conv, self.norm = Conv(8, 8), nn.LayerNorm(8)

    def forward(self, data):
        h, self.kept = self.first(data.x), []
        for _ in range(3):
            h = h + F.relu(self.norm(self.conv(h, data.edge_index)))
            self.kept.append(h)
        return F.log_softmax(self.last(h), dim=1)


class PreActivated(Residual):
    """The norm and the activation are on the branch, and the skip passes them by."""

    def forward(self, data):
        h, self.kept = self.first(data.x), []
        for _ in range(3):
            h = h + self.conv(F.relu(self.norm(h)), data.edge_index)
            self.kept.append(h)
        return self.last(F.relu(self.norm(h)))


class Inline(nn.Module):
    """No module of it is given the graph."""

    def __init__(self, mix):
        super().__init__()
        self.mix, self.weights = mix, nn.ModuleList([nn.Linear(FEATURES, 8), nn.Linear(8, CLASSES)])

    def forward(self, x, graph):
        hidden = F.relu(self.mix(self.weights[0](x), graph))
        self.kept = [hidden, self.mix(self.weights[1](hidden), graph)]
        return self.kept[-1]


ADJACENCY = torch.sparse_coo_tensor(DATA.edge_index, torch.ones(DATA.edge_index.shape[1]))


@pytest.mark.parametrize(
    ("make", "inputs"),
    [
        (Residual, None),
        (PreActivated, None),
        (lambda: Inline(mean_of_neighbours), None),
        (lambda: Inline(lambda h, A: torch.sparse.mm(A, h)), (DATA.x, ADJACENCY)),
        (lambda: Inline(lambda h, A: A @ h), (DATA.x, ADJACENCY.to_dense())),
    ],
)
def test_other_ways_to_write_a_model_are_followed(make, inputs):
    model = make()
    report = gcnviz.inspect(model, DATA, inputs=inputs)
    assert not hasattr(model, "kept")
    model(*inputs or ([DATA] if isinstance(model, Residual) else [DATA.x, DATA.edge_index]))
    agree(report, model.kept)


def test_layers_can_be_named_or_given_as_activations():
    net = Net(FEATURES, CLASSES, 4)
    layers, whole = by_hand(net, DATA), gcnviz.inspect(net, DATA).layers
    agree(gcnviz.inspect(net, DATA, layers=["convs.0", "convs.2"]), layers[::2])
    listed = gcnviz.inspect([torch.tensor(h, requires_grad=True) for h in layers], DATA).layers
    same = whole.columns.drop(["name", "gradient"])
    np.testing.assert_allclose(listed[same], whole[same])
    assert listed["gradient"].isna().all()
    assert list(gcnviz.inspect({"mine": layers[0]}, DATA).layers["name"]) == ["mine"]


def test_each_measure_equals_its_dense_formula():
    net = trained(Net(FEATURES, CLASSES, 2), DATA, 10)
    with torch.no_grad():
        net.convs[0].bias[:3] = -100
    report = gcnviz.inspect(net, DATA)
    hidden = F.relu(net.convs[0](DATA.x, DATA.edge_index))
    loss = F.cross_entropy(
        net.convs[1](hidden, DATA.edge_index)[DATA.train_mask], DATA.y[DATA.train_mask]
    )
    h, A = hidden.detach().double().numpy(), ADJACENCY.to_dense().double().numpy()
    scale = (A.sum(axis=1) + 1) ** -0.5
    L = np.eye(200) - scale[:, None] * (A + np.eye(200)) * scale
    values = np.linalg.svd(h, compute_uv=False)
    shares = values[values > 1e-12] / values.sum()
    parts = (h[report.graph.component_of == c] for c in range(report.graph.components))
    off = sum((np.linalg.svd(part, compute_uv=False)[1:] ** 2).sum() for part in parts)
    near = [[cosine(h[i], h[j]) for j in np.flatnonzero(A[i])] for i in range(200)]
    probe = LogisticRegression(C=10, max_iter=1000)
    probe.fit(normalize(h[DATA.train_mask]), DATA.y[DATA.train_mask])
    assert report.layers.iloc[0].drop("name").to_dict() == pytest.approx(
        {
            "size": np.sqrt((h**2).mean()),
            "distance": np.sqrt(off) / np.linalg.norm(h),
            "dirichlet_energy": np.trace(h.T @ L @ h),
            "mean_average_distance": np.mean([np.mean(row) for row in near if row]),
            "effective_rank": np.exp(-(shares * np.log(shares)).sum()),
            "dead_units": np.mean(h.max(axis=0) == 0),
            "gradient": torch.autograd.grad(loss, hidden)[0].norm().item(),
            "probe": probe.score(normalize(h[DATA.val_mask]), DATA.y[DATA.val_mask]),
        },
        rel=1e-4,
    )


@pytest.mark.parametrize("fails", [False, True])
def test_the_model_and_the_generators_are_left_exactly_as_they_were(fails):
    model = geometric.GCN(FEATURES, 8, 3, CLASSES, dropout=0.5, norm="batch_norm", cached=True)
    for parameter in model.parameters():
        parameter.grad = torch.rand_like(parameter)
    model.convs[0].lin.weight.requires_grad_(False)
    model.norms[0].eval()
    model.convs[1].register_forward_hook(lambda *_: 1 / (not fails) and None)

    def state():
        modules = [
            (
                m.training,
                [*m._forward_hooks],
                [*m._forward_pre_hooks],
                [*m._forward_hooks_with_kwargs],
            )
            for m in model.modules()
        ]
        weights = [(id(W), W.requires_grad, W.grad.tolist()) for W in model.parameters()]
        tensors = [*model.state_dict().values(), DATA.x, torch.get_rng_state()]
        cached = [conv._cached_edge_index for conv in model.convs]
        return modules, weights, [t.tolist() for t in tensors], cached, random.getstate()

    before = state()
    if fails:
        with pytest.raises(UserError, match=r"test_inspect.py, line \d+: ZeroDivisionError"):
            gcnviz.inspect(model, DATA)
    else:
        with torch.inference_mode():
            assert (gcnviz.inspect(model, DATA).layers["gradient"] > 0).all()
    assert state() == before


@pytest.mark.parametrize("kind", ["GCN", "GAT", "GraphSAGE", "GIN"])
@pytest.mark.parametrize("depth", [2, 6])
def test_a_healthy_model_has_no_finding(kind, depth):
    parts = {"norm": "batch_norm"} if depth > 2 or kind == "GIN" else {}  # GIN's paper has one too.
    parts |= {"jk": "cat"} if depth > 2 else {}
    assert (
        kinds(trained(getattr(geometric, kind)(FEATURES, 16, depth, CLASSES, **parts), DATA)) == []
    )


@pytest.fixture(scope="module")
def healthy():
    torch.manual_seed(0)
    return trained(Net(FEATURES, CLASSES, 4, geometric.GCNConv), DATA)


def test_planted_faults_are_each_found_alone(healthy):
    def planted(change):
        with torch.no_grad():
            change((net := copy.deepcopy(healthy)).convs)
        return net

    def scaled(factor):
        def change(convs):
            for number, conv in enumerate(convs[1:], start=1):
                conv.lin.weight *= factor
                conv.bias *= factor**number

        return planted(change)

    assert kinds(healthy) == []
    dead = gcnviz.inspect(planted(lambda convs: convs[1].bias[:10].fill_(-100)), DATA)
    count = (dead.activations["convs.1"] == 0).all(axis=0).sum()
    assert dead.findings[0] == (
        "dead-units",
        f"{count} of the 16 units in convs.1 are dead: they are zero for every node.",
    )
    assert "Dead units: " in repr(dead)
    assert kinds(scaled(0.01)) == ["vanishing"]
    assert kinds(scaled(100)) == kinds(scaled(1e30)) == ["exploding"]
    aligned = planted(lambda convs: convs[2].bias.fill_(50))
    assert kinds(aligned) == ["aligned-rows"]
    assert "The nodes have become alike: " in repr(gcnviz.inspect(aligned, DATA))


def test_a_gradient_that_vanishes_behind_a_sigmoid_is_found():
    assert "vanishing" in kinds(Net(FEATURES, CLASSES, 10, act=torch.sigmoid))


def test_data_without_classes_or_masks_says_what_was_done(healthy):
    bare = gcnviz.inspect(healthy, SimpleNamespace(x=DATA.x, edge_index=DATA.edge_index))
    assert bare.layers[["probe", "gradient"]].isna().all(axis=None)
    assert "no probe" in bare.notes[0]
    assert "no probe" in bare.to_html()
    unsplit = gcnviz.inspect(healthy, Data(DATA.x, DATA.edge_index, y=DATA.y))
    assert "random split" in unsplit.notes[0]
    listed = SimpleNamespace(**vars(DATA) | {"train_mask": DATA.train_mask.nonzero()[:, 0]})
    assert gcnviz.inspect(healthy, listed).layers.equals(gcnviz.inspect(healthy, DATA).layers)


def test_the_test_labels_are_never_read(healthy):
    other = SimpleNamespace(**vars(DATA) | {"y": DATA.y.masked_fill(DATA.test_mask, 0)})
    assert gcnviz.inspect(healthy, other).layers.equals(gcnviz.inspect(healthy, DATA).layers)


class NoGraph(nn.Linear):
    def forward(self, x, edge_index):
        return super().forward(x)


class ThreeArguments(Conv):
    def forward(self, x, edge_index, batch):
        return super().forward(x, edge_index)


@pytest.mark.parametrize(
    ("model", "data", "more", "message"),
    [
        (NoGraph(FEATURES, CLASSES), DATA, {}, r"layers=\[.*list of its activations"),
        (ThreeArguments(FEATURES, CLASSES), DATA, {}, r"'batch'.*inputs=\("),
        (Net(FEATURES, CLASSES, 2), DATA, {"layers": ["conv9"]}, "no module 'conv9'.*convs.0"),
        (Net(FEATURES, CLASSES, 2), [DATA.x], {}, "one graph"),
        (Net(FEATURES + 1, CLASSES, 2), DATA, {}, r"modules.py, line \d+: RuntimeError"),
        ([np.ones((7, 3))], DATA, {}, "7 rows, for 200 nodes"),
        ([], DATA, {}, "empty"),
        (print, DATA, {}, "Pass a torch module"),
        (Net(FEATURES, CLASSES, 2), Data(DATA.x, DATA.edge_index.T), {}, r"\(2, edges\)"),
    ],
)
def test_what_cannot_be_followed_is_told_what_to_pass(model, data, more, message):
    with pytest.raises(UserError, match=message):
        gcnviz.inspect(model, data, **more)


def test_a_report_draws_its_own_numbers_and_keeps_names_as_text():
    layers = {"</script><b>": DATA.x, "overflowed": DATA.x * np.inf}
    report = gcnviz.inspect(layers, DATA)
    assert "</script><b>" not in report.to_html()
    assert report._repr_html_().startswith("<iframe")
    (line,) = gcnviz.figures.layers(report, "probe").data
    assert line.y[0] == report.layers["probe"][0]
    assert "not finite" in repr(report)


def test_tsne_takes_a_tensor_that_requires_gradients():
    points = DATA.x[:40].clone().requires_grad_()
    np.testing.assert_array_equal(gcnviz.tsne(points * 1), gcnviz.tsne(DATA.x[:40].numpy()))
