"""`gcnviz.inspect` on batches, loaders and losses, and on models that it could be misled by."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint
from torch_geometric import nn as geometric
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.loader import DataLoader
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_torch_csr_tensor

import gcnviz
from gcnviz import UserError
from tests.own_models.modules import Net, small_data, trained
from tests.own_models.tasks import (
    GraphClassifier,
    LinkPredictor,
    NodeClassifier,
    by_hand,
    graphs,
    neighbourhoods,
)

DATA = small_data()
FEATURES, CLASSES = DATA.x.shape[1], 5
BATCH = Batch.from_data_list(graphs()[:12])
ADJ = to_torch_csr_tensor(*gcn_norm(DATA.edge_index))


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def notes(report):
    return " ".join(report.notes)


def same_layers(report, expected):
    for found, wanted in zip(report.activations.values(), expected, strict=True):
        np.testing.assert_allclose(found, wanted.detach(), rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("task", ["graphs", "links", "sampled"])
def test_a_loader_and_a_loss_give_the_measures_taken_by_hand(task):
    if task == "graphs":
        model, data, batch = GraphClassifier(3), DataLoader(graphs(), 12), BATCH
        arguments, loss = [batch.batch], lambda output, batch: F.cross_entropy(output, batch.y)
    elif task == "links":
        model, data, batch = LinkPredictor(3), DATA, DATA
        arguments, loss = (
            [],
            lambda z, batch: -F.logsigmoid(model.decode(z, batch.edge_index)).sum(),
        )
    else:
        model, data, batch = NodeClassifier(3), neighbourhoods(), neighbourhoods()[0]
        arguments, loss = [], lambda output, batch: F.cross_entropy(output[:10], batch.y[:10])
    report = gcnviz.inspect(model, data, loss=loss)
    assert all(W.grad is None for W in model.parameters())
    model.kept, call = [], model.encode if task == "links" else model
    loss(call(batch.x, batch.edge_index, *arguments), batch).backward()
    expected = [by_hand(h, batch) for h in model.kept]
    found = report.layers[[*expected[0]]].to_dict("records")
    assert found == [pytest.approx(row, rel=1e-4) for row in expected]
    assert ("first batch" in notes(report)) == (task != "links")


def test_a_loader_that_shuffles_leaves_the_generator_be_and_a_missing_loss_is_explained():
    model, state = GraphClassifier(2), torch.get_rng_state()
    report = gcnviz.inspect(model, DataLoader(graphs(), 4, shuffle=True))
    assert torch.equal(torch.get_rng_state(), state)
    assert report.layers["gradient"].isna().all()
    assert "pass loss=" in notes(report)


class Combined(Net):
    """Its head reads all its layers at once. With `skips`, each layer has a skip of its own too."""

    def __init__(self, depth, combine, skips):
        super().__init__(16, 16, depth, geometric.GCNConv)
        self.first, self.head = nn.Linear(FEATURES, 16), nn.Linear(16, CLASSES)
        self.combine, self.skips = combine, skips

    def states(self, x, edge_index):
        x = self.first(x)
        for conv in self.convs:
            h = conv(x, edge_index).relu()
            yield (x := x + h if self.skips else h)

    def forward(self, x, edge_index):
        return self.head(self.combine(self.states(x, edge_index)))


@pytest.mark.parametrize("skips", [False, True])
@pytest.mark.parametrize("depth", [2, 4])
@pytest.mark.parametrize(
    "combine",
    [
        sum,
        lambda layers: sum(h * 0.25 for h in layers),
        lambda layers: sum(list(layers)) / 4,
        lambda layers: torch.stack(list(layers)).mean(dim=0),
    ],
)
def test_the_last_row_is_the_last_layer_and_no_sum_of_all(combine, depth, skips):
    model = Combined(depth, combine, skips)
    same_layers(gcnviz.inspect(model, DATA), model.states(DATA.x, DATA.edge_index))


def test_lightgcn_has_a_row_for_each_hop_and_says_that_it_averages_them():
    model = geometric.LightGCN(200, 8, num_layers=5)
    report, h = gcnviz.inspect(model.get_embedding, DATA), model.embedding.weight
    same_layers(report, [h := hop(h, DATA.edge_index) for hop in model.convs])
    assert "sum or average its layers" in notes(report)


@pytest.mark.parametrize("width", [3, 16])
def test_an_encoders_outputs_are_not_taken_for_class_scores(width):
    report = gcnviz.inspect(Net(FEATURES, width, 2), DATA)
    assert report.layers["gradient"].isna().all()
    assert "not each node's scores for the 5 classes" in notes(report)


class ExpectsNormalised(Net):
    def __init__(self):
        super().__init__(
            FEATURES, CLASSES, 2, lambda *ends: geometric.GCNConv(*ends, normalize=False)
        )

    def forward(self, x, adj_t):
        return super().forward(x, adj_t)


def test_a_model_that_expects_a_normalised_matrix_gets_one_from_edges_or_from_adj_t():
    model = ExpectsNormalised()
    expected = [h := model.convs[0](DATA.x, ADJ).relu(), model.convs[1](h, ADJ)]
    from_edges = gcnviz.inspect(model, DATA)
    from_matrix = gcnviz.inspect(model, Data(DATA.x, y=DATA.y, adj_t=ADJ))
    same_layers(from_edges, expected)
    same_layers(from_matrix, expected)
    assert "adj_t was given the sparse normalised" in notes(from_edges)
    energies = (each.layers["dirichlet_energy"] for each in (from_edges, from_matrix))
    np.testing.assert_allclose(*energies, rtol=1e-5)


@pytest.mark.parametrize("kind", ["GCN", "GraphSAGE", "GAT", "GIN"])
def test_edge_weights_are_passed_on_and_a_model_that_drops_them_is_noted(kind):
    weights = 1.0 + DATA.edge_index.sum(dim=0) % 3
    model = getattr(geometric, kind)(FEATURES, 8, 2, CLASSES)
    report = gcnviz.inspect(model, SimpleNamespace(**vars(DATA), edge_weight=weights))
    scores = model(DATA.x, DATA.edge_index, weights).detach()
    np.testing.assert_allclose(report.activations["convs.1"], scores, atol=1e-5)
    assert ("weights are not used" in notes(report)) == (kind != "GCN")


@pytest.mark.parametrize("reentrant", [True, False])
def test_checkpointed_layers_have_their_gradients_or_a_note(reentrant):
    class Checkpointed(Net):
        def forward(self, x, edge_index):
            h = self.convs[0](x, edge_index).relu()
            return checkpoint(self.convs[1], h, edge_index, use_reentrant=reentrant)

    model, twin = Checkpointed(FEATURES, CLASSES, 2), Net(FEATURES, CLASSES, 2)
    twin.load_state_dict(model.state_dict())
    report, wanted = gcnviz.inspect(model, DATA), gcnviz.inspect(twin, DATA).layers
    assert report.layers.equals(wanted.assign(gradient=np.nan) if reentrant else wanted)
    assert ("use_reentrant" in notes(report)) == reentrant


@pytest.mark.parametrize("hop", [lambda A, x: A.mm(x), torch.spmm, lambda A, x: A.to_dense() @ x])
def test_hops_written_out_in_forward_each_have_a_row(hop):
    class Hops(nn.Linear):
        def forward(self, x, adj):
            for _ in range(4):
                x = hop(adj, x)
            return super().forward(x)

    h = torch.eye(200)
    data = SimpleNamespace(**vars(DATA) | {"x": h})
    report = gcnviz.inspect(Hops(200, CLASSES), data, inputs=(h, ADJ.to_sparse_coo()))
    same_layers(report, [h := ADJ @ h for _ in range(4)])


def test_dead_units_in_a_model_that_scores_well_are_a_note_and_no_finding():
    net = Net(FEATURES, CLASSES, 2, geometric.GCNConv)
    nn.init.constant_(net.convs[0].bias[:9], -100)
    scores = trained(net, DATA, 60)(DATA.x, DATA.edge_index)
    assert (scores.argmax(dim=1) == DATA.y)[DATA.val_mask].float().mean() > 0.8
    report = gcnviz.inspect(net, DATA)
    assert report.findings == []
    assert "of the 16 units in convs.0 are dead" in report.notes[0]


def test_layers_after_pooling_are_measured_on_the_nodes_that_remain():
    class Pooling(GraphClassifier):
        def forward(self, x, edge_index, batch):
            first = self.convs[0](x, edge_index).relu()
            h, edge_index, _, batch, *_ = self.pool(first, edge_index, batch=batch)
            self.kept = [first, self.convs[1](h, edge_index).relu()]
            return self.head(geometric.global_mean_pool(self.kept[1], batch))

    model = Pooling(2)
    model.pool = geometric.TopKPooling(16)
    report = gcnviz.inspect(model, BATCH, inputs=lambda b: (b.x, b.edge_index, b.batch))
    model(BATCH.x, BATCH.edge_index, BATCH.batch)
    same_layers(report, model.kept)
    assert "convs.1" in report.to_html()


@pytest.mark.parametrize(
    ("model", "data", "loss", "message"),
    [
        (GraphClassifier(1), BATCH, lambda output, batch: output, "one number"),
        (GraphClassifier(1), BATCH, lambda output: 0, r"loss\(output, batch\)"),
        (GraphClassifier(1), [], None, "not one graph"),
        (GraphClassifier(1), HeteroData(), None, "gcnviz.watch"),
        (nn.ModuleList([GraphClassifier(1)]), BATCH, None, "no forward"),
        ([BATCH.x], BATCH, sum, "needs the model itself"),
    ],
)
def test_a_wrong_loss_or_loader_is_told_what_to_pass(model, data, loss, message):
    with pytest.raises(UserError, match=message):
        gcnviz.inspect(model, data, loss=loss)
