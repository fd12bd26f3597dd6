"""NaN or infinity in what a model is given is put down to the input, and not to the model."""

from copy import deepcopy
from math import inf, nan

import pytest
import torch
import torch.nn.functional as F
from torch_geometric.nn import GCN

import gcnviz
from tests.own_models.modules import Net, small_data

DATA = small_data()
FEATURES = DATA.x.shape[1]


def spoiled(value=nan):
    data = deepcopy(DATA)
    data.x[3, 1] = value
    return data


def train(model, batches):
    optimiser = torch.optim.SGD(model.parameters(), 0.01)
    for data in batches:
        optimiser.zero_grad()
        F.cross_entropy(model(data.x, data.edge_index), data.y).backward()
        optimiser.step()
    return 0.5


def kinds(found):
    return [kind for kind, _ in found.findings]


@pytest.mark.parametrize("value", [nan, inf])
def test_inspect_names_the_input(value):
    report = gcnviz.inspect(Net(FEATURES, 5, 3), data := spoiled(value))
    assert kinds(report) == kinds(gcnviz.inspect([data.x], data)) == ["non-finite-input"]
    assert "NaN or infinity in 1 place" in repr(report) and report.to_html()
    data.x, data.edge_weight = DATA.x, torch.ones(data.edge_index.shape[1])
    data.edge_weight[0] = value
    (finding,) = gcnviz.inspect(GCN(FEATURES, 8, 2, 5), data).findings
    assert "edge_weight" in finding.evidence


def test_watch_names_the_input_even_if_its_step_was_not_measured():
    with gcnviz.watch(model := Net(FEATURES, 5, 2), every=3) as record:
        train(model, [DATA, spoiled(), DATA, DATA])
    assert kinds(record) == ["non-finite-input"]


def test_a_model_that_copes_with_nan_is_to_blame_for_its_own_overflow():
    class Coping(Net):
        def forward(self, x, edge_index):
            return super().forward(x.nan_to_num(), edge_index)

    with gcnviz.watch(model := Coping(FEATURES, 5, 2), every=1) as record:
        train(model, [spoiled()])
        model.convs[0].linear.weight.data *= inf
        train(model, [spoiled()])
    assert kinds(record) == ["exploding"]


def test_diagnose_refuses_at_its_first_run():
    with pytest.raises(gcnviz.UserError, match="The input is not finite: argument 1"):
        gcnviz.diagnose(lambda depth: Net(FEATURES, 5, depth), lambda net: train(net, [spoiled()]))
