"""`gcnviz.watch` around three ordinary loops: its measures, its findings, and what it leaves be."""

import copy
import gc
import io
import weakref

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint
from torch_geometric.data import Batch
from torch_geometric.nn import VGAE, GCNConv, GraphSAGE, SAGEConv, global_mean_pool

import gcnviz
from gcnviz import UserError
from gcnviz.inspection import record as records
from tests.own_models.modules import small_data
from tests.own_models.tasks import (
    TASKS,
    GraphClassifier,
    NodeClassifier,
    by_hand,
    graph_loss,
    graphs,
    train,
)

DATA = small_data()
BATCH = Batch.from_data_list(graphs()[:12])


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def sizes_of(layers):
    return [h.square().mean().sqrt().item() for h in layers]


def kinds(model, task, epochs, rate=0.01):
    with gcnviz.watch(model, every=4) as record:
        train(model, task, epochs, rate)
    return [finding.kind for finding in record.findings]


@pytest.mark.parametrize("task", TASKS)
def test_its_measures_equal_those_taken_by_hand_on_the_batches_that_pass(task):
    make, batches, loss_of = TASKS[task]
    model, expected = make(3, dropout=0.3), []
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    with gcnviz.watch(model, every=2) as record:
        for step, batch in enumerate(list(batches())[:3]):
            model.kept = []
            optimiser.zero_grad()
            loss_of(model, batch).backward()
            optimiser.step()
            expected += [{"step": step} | by_hand(h, batch) for h in model.kept if step != 1]
    assert list(record.layers["name"]) == ["convs.0", "convs.1", "convs.2"] * 2
    found = record.layers[[*expected[0]]].to_dict("records")
    assert found == [pytest.approx(row, rel=1e-4) for row in expected]
    assert record.layers.columns[1:].equals(gcnviz.inspect([DATA.x], DATA).layers.columns)


@pytest.mark.parametrize("task", TASKS)
def test_training_gives_the_same_bits_and_the_model_is_left_as_it_was(task):
    model = TASKS[task][0](3, dropout=0.5)
    twin, attributes = copy.deepcopy(model), [set(vars(each)) for each in model.modules()]
    torch.manual_seed(1)
    wanted = train(twin, task, 2), torch.rand(1)
    torch.manual_seed(1)
    with gcnviz.watch(model, every=1):
        assert (train(model, task, 2), torch.rand(1)) == wanted
    assert all(map(torch.equal, model.parameters(), twin.parameters()))
    assert [set(vars(each)) for each in model.modules()] == attributes
    assert not any(each._forward_hooks or each._forward_pre_hooks for each in model.modules())


@pytest.mark.parametrize("task", TASKS)
def test_planted_faults_are_found_and_a_healthy_model_has_none(task):
    def planted(change):
        with torch.no_grad():
            change((model := TASKS[task][0](4)).convs)
        return kinds(model, task, 1, rate=1e-9)

    def scale(convs, factor):
        for W in convs[1:].parameters():
            W *= factor if W.ndim == 2 else 0

    def bias(conv):
        return next(W for W in conv.parameters() if W.ndim == 1)

    assert kinds(TASKS[task][0](3), task, 8) == []
    assert planted(lambda convs: bias(convs[1]).fill_(-100)) == ["dead-units"]
    assert planted(lambda convs: bias(convs[3]).fill_(50)) == ["aligned-rows"]
    assert planted(lambda convs: scale(convs, 0.02)) == ["vanishing"]
    assert planted(lambda convs: scale(convs, 50))[0] == "exploding"
    assert planted(lambda convs: scale(convs, 1e30)) == ["exploding"]


def test_a_graph_whose_rows_are_all_zero_does_not_lower_the_mean_rank():
    h = (BATCH.batch > 3)[:, None] * torch.ones(3)
    assert gcnviz.inspect([h], BATCH).layers["effective_rank"][0] == pytest.approx(1)


def test_collapse_within_each_graph_is_a_finding_unless_the_model_pools():
    """The graphs differ from each other, so the batch as a whole is far from collapse."""
    model = GraphClassifier(40, width=4)
    for conv in model.convs:
        nn.init.eye_(conv.lin.weight)
    for run, expected in [("encode", ["aligned-rows"]), ("forward", [])]:
        with gcnviz.watch(model) as record:
            getattr(model, run)(BATCH.x, BATCH.edge_index, *[BATCH.batch] * (run == "forward"))
        assert [finding.kind for finding in record.findings] == expected
        assert "Within each graph" in repr(record)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_under_mixed_precision_the_gradient_is_that_of_the_unscaled_loss(dtype):
    model, scaler = GraphClassifier(2), torch.amp.GradScaler("cpu", init_scale=256.0)
    with gcnviz.watch(model, every=1) as record:
        graph_loss(model, BATCH).backward()
        with torch.autocast("cpu", dtype):
            loss = graph_loss(model, BATCH)
        scaler.scale(loss).backward()
    plain, mixed = (each[["size", "gradient"]] for _, each in record.layers.groupby("step"))
    np.testing.assert_allclose(mixed, plain, rtol=0.05)


class Sampled(nn.Module):
    """Each layer gives rows for fewer nodes than it is given, as in GraphSAGE's own loop."""

    def __init__(self):
        super().__init__()
        self.convs = nn.ModuleList([SAGEConv(DATA.x.shape[1], 8), SAGEConv(8, 5)])

    def forward(self, x, blocks):
        self.kept = []
        for conv, (edges, targets) in zip(self.convs, blocks, strict=True):
            self.kept.append(x := conv((x, x[:targets]), edges).tanh())
        return x


def test_layers_on_ever_fewer_nodes_are_measured_on_their_own():
    sources, targets = DATA.edge_index
    blocks = [
        (DATA.edge_index[:, (sources < more) & (targets < fewer)], fewer)
        for more, fewer in [(200, 90), (90, 20)]
    ]
    with gcnviz.watch(model := Sampled()) as record:
        model(DATA.x, blocks).sum().backward()
    assert list(record.layers["size"]) == pytest.approx(sizes_of(model.kept))
    assert record.layers["gradient"].iloc[-1] == pytest.approx(10)
    assert "sampled neighbourhood" in repr(record)


@pytest.mark.parametrize("reentrant", [True, False])
def test_checkpointed_layers_are_measured_once_with_their_gradients(reentrant):
    class Checkpointed(NodeClassifier):
        def encode(self, x, edge_index):
            x = self.convs[0](x, edge_index).relu()
            return checkpoint(self.convs[1], x, edge_index, use_reentrant=reentrant).relu()

    model, twin, tables = Checkpointed(2), NodeClassifier(2), []
    twin.load_state_dict(model.state_dict())
    for each in (model, twin):
        with gcnviz.watch(each, every=1) as record:
            F.cross_entropy(each(DATA.x, DATA.edge_index), DATA.y).backward()
        tables.append(record.layers.drop(columns="name"))
    np.testing.assert_allclose(*tables, rtol=1e-5)


def test_it_keeps_no_tensor_and_a_bounded_number_of_steps(monkeypatch):
    monkeypatch.setattr(records, "MOST_STEPS", 8)
    model, outputs = GraphClassifier(1), []
    model.convs[0].register_forward_hook(lambda *call: outputs.append(weakref.ref(call[2])))
    gc.disable()  # A GPU's memory must not wait for the collector.
    try:
        with gcnviz.watch(model, every=1) as record:
            for _ in range(30):
                graph_loss(model, BATCH).backward()
            assert not any(output() is not None for output in outputs)
    finally:
        gc.enable()
    assert list(record.layers["step"]) == [0, 8, 16, 24, 29]
    assert "one step in 8" in record.notes[-1]


def test_the_log_gets_each_measured_step_with_its_gradients_and_no_evaluation():
    model, logged = GraphClassifier(2), []
    with gcnviz.watch(model, every=3, log=logged.append) as record:
        for _ in range(7):
            graph_loss(model.train(), BATCH).backward()
            graph_loss(model.eval(), BATCH)
    assert [each["gcnviz/step"] for each in logged] == [0, 3, 6]
    gradients = [each[f"gradient/convs.{n}"] for each in logged for n in range(2)]
    assert gradients == list(record.layers["gradient"])


def test_an_interrupt_inside_a_layer_leaves_torch_as_it_was():
    def interrupt(*_):
        raise KeyboardInterrupt

    model = GraphClassifier(2)
    model.convs[1].lin.register_forward_hook(interrupt)
    with pytest.raises(KeyboardInterrupt), gcnviz.watch(model):
        graph_loss(model, BATCH)
    assert not torch.overrides.has_torch_function((BATCH.x,))
    assert "forward" not in vars(model)


def test_a_model_that_is_copied_or_saved_while_it_is_watched_has_no_trace_of_that():
    model, file = GraphClassifier(2), io.BytesIO()
    attributes = [set(vars(each)) for each in model.modules()]
    with gcnviz.watch(model), gcnviz.watch(model, every=1) as record:
        torch.save(model, file)
        graph_loss(best := copy.deepcopy(model), BATCH).backward()
    assert b"gcnviz" not in file.getvalue()
    for other in (best, torch.load(io.BytesIO(file.getvalue()), weights_only=False)):
        assert [set(vars(each)) for each in other.modules()] == attributes
        assert graph_loss(other, BATCH) == graph_loss(model, BATCH)
    assert "never called in training mode" in repr(record)
    assert "never called in training mode" in record.to_html()


def test_the_constant_variance_of_a_vgae_is_no_collapse_and_its_noise_no_sum_of_layers():
    class Encoder(NodeClassifier):
        def forward(self, x, edge_index):
            h = self.convs[0](x, edge_index).relu()
            self.kept = [h, self.convs[1](h, edge_index), self.convs[2](h, edge_index)]
            return self.kept[1], self.kept[2]

    model = VGAE(Encoder(3))
    nn.init.constant_(model.encoder.convs[2].lin_l.bias, -9)
    with gcnviz.watch(model) as record:
        model.recon_loss(model.encode(DATA.x, DATA.edge_index), DATA.edge_index).backward()
    assert list(record.layers["size"]) == pytest.approx(sizes_of(model.encoder.kept))
    assert record.findings == gcnviz.inspect(model, DATA).findings == []
    assert "sum or average" not in repr(record)


def test_a_layer_ends_before_its_dropout_and_a_virtual_node():
    class WithVirtualNode(GraphClassifier):
        def forward(self, x, edge_index, batch):
            self.kept = []
            for conv in self.convs:
                if self.kept:
                    x = x + self.virtual(global_mean_pool(x, batch))[batch]
                self.kept.append(conv(x, edge_index).relu())
                x = F.dropout(self.kept[-1])
            return self.head(global_mean_pool(x, batch))

    model = WithVirtualNode(3)
    model.virtual = nn.Linear(16, 16)
    with gcnviz.watch(model) as record:
        graph_loss(model, BATCH).backward()
    assert list(record.layers["size"]) == pytest.approx(sizes_of(model.kept))


def test_a_module_that_only_trims_a_neighbourhood_is_no_layer():
    model, edges = GraphSAGE(4, 8, 2), torch.tensor([[1, 2, 3, 4], [0, 0, 1, 2]])
    hops = {"num_sampled_nodes_per_hop": [1, 2, 2], "num_sampled_edges_per_hop": [2, 2]}
    with gcnviz.watch(model) as record:
        model(torch.randn(5, 4), edges, **hops).sum().backward()
    assert list(record.layers["name"]) == ["convs.0", "convs.1"]


def test_missing_gradients_and_missing_steps_are_explained():
    model = GraphClassifier(3)
    model.convs[2].register_forward_pre_hook(lambda _, given: (given[0].detach(), given[1]))
    with gcnviz.watch(model) as record:
        loss = graph_loss(model, BATCH)
        assert "No gradient reached any layer at step 0" in repr(record)
        loss.backward()
    assert "No gradient reached convs.1, nor 1 other layer." in repr(record)
    assert "Only the first step was measured" in repr(record)
    with pytest.raises(AttributeError, match="as record"):
        _ = gcnviz.watch(model).layers


def test_its_page_and_its_figure_show_its_numbers_and_keep_names_as_text(tmp_path):
    class Named(nn.ModuleDict):
        def forward(self, x, edge_index):
            return self["</script><b>"](x, edge_index)

    model = Named({"</script><b>": GCNConv(4, 8)})
    with gcnviz.watch(model, every=1) as record:
        for factor in (1, 2):
            model(BATCH.x * factor, BATCH.edge_index).sum().backward()
    record.save(tmp_path / "run.html")
    page = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert "Effective rank by layer and step" in page
    assert "</script><b>" not in page
    ranks = gcnviz.figures.collapse(record, "effective_rank").data[0].z
    np.testing.assert_allclose(ranks, [record.layers["effective_rank"]], rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((print,), "torch module"), ((nn.ReLU(), 0), "every"), ((nn.ReLU(), 1, "run"), "log")],
)
def test_wrong_arguments_are_refused_before_training_starts(arguments, message):
    with pytest.raises(UserError, match=message):
        gcnviz.watch(*arguments)
