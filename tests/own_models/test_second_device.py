"""Users' modules on a simulated GPU that, like Apple's, has no float64.

The simulation changes torch for its whole process. So the one test runs this file as a program,
which calls each function whose name starts with `check_`. A new check is one more such function.
"""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
import torch
from torch import nn

import gcnviz
from gcnviz import users_code
from gcnviz.nn.metrics import METRICS
from gcnviz.tracing.adjacency import Edges
from gcnviz.tracing.graph_forms import choose_form, weights_note
from tests.conftest import SHARED, missing
from tests.labs.notebooks import definitions
from tests.own_models.modules import SMALL, MatrixConv, Net, TakesMatrix, small_data

DEVICE = "gpu"
BRIEF = SMALL.change(nodes=60, epochs=2)


@pytest.mark.slow
def test_every_check_passes_on_a_second_device():
    if not (simulation := SHARED / "model-cases" / "second_device.py").is_file():
        missing(f"{simulation} (set GCNVIZ_SHARED)")
    paths = os.pathsep.join(map(str, [Path(__file__).parents[2], simulation.parent]))
    done = subprocess.run(
        [sys.executable, "-B", __file__],
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == [check.__name__ for check in checks()]


def check_the_labs_networks_train_as_on_the_cpu():
    builds = {"1-gcn-layer": "GCN", "2-deep-networks": "network_c", "3-attention": "GAT"}
    for lab, name in builds.items():
        assert_trains_as_on_the_cpu(definitions(lab)[name])


def check_a_module_that_takes_a_matrix_trains_as_on_the_cpu():
    assert_trains_as_on_the_cpu(TakesMatrix)


class MakesLoopsOnTheCpu(nn.Linear):
    def forward(self, x, edge_index):
        ends = torch.cat([edge_index, torch.arange(len(x)).expand(2, -1)], dim=1)
        h = super().forward(x)
        return torch.zeros_like(h).index_add(0, ends[1], h[ends[0]])


def check_a_module_that_mixes_devices_is_told_so():
    experiment = BRIEF.change(model=lambda *sizes: Net(*sizes, conv=MakesLoopsOnTheCpu))
    told = r'different devices\. test_second_device.py, line \d+.*device=x.device.*device="cpu"\.$'
    with automatic_device(), pytest.raises(gcnviz.UserError, match=told):
        gcnviz.train(experiment)
    with automatic_device():
        assert gcnviz.train(experiment.change(device="cpu")).history


def check_unused_weights_are_told_from_used_ones():
    data = small_data(60)
    weights = 1.0 + data.edge_index.sum(dim=0) % 3
    x, edges = data.x.to(DEVICE), Edges(data.edge_index.to(DEVICE), weights.to(DEVICE), 60)
    used = MatrixConv(x.shape[1], 3).to(DEVICE)
    for function in (used, lambda x, adj: used(x, (adj > 0).float())):
        note = weights_note(function, x, edges, choose_form(function, x, edges))
        assert ("are not used" in note) == (function is not used)


def check_the_metrics_equal_those_on_the_cpu():
    scores, labels = torch.randn(50, 3), torch.arange(50) % 3
    for metric in METRICS.values():
        found = metric(scores.to(DEVICE), labels.to(DEVICE))
        assert float(found) == pytest.approx(float(metric(scores, labels)))


def check_inspect_moves_every_input_and_watch_reads_the_device():
    data = small_data(60)
    weights = 1.0 + data.edge_index.sum(dim=0) % 3
    weighted, tables = SimpleNamespace(**vars(data), edge_weight=weights), []
    for device in ("cpu", DEVICE):
        torch.manual_seed(0)
        model = WeightedNet(data.x.shape[1], 5).to(device)
        given = data.x, data.edge_index, weights
        with gcnviz.watch(model) as record:
            model(*(each.to(device) for each in given)).square().mean().backward()
        reports = gcnviz.inspect(model, weighted), gcnviz.inspect(model, data, inputs=given)
        tables.append([each.layers[["size", "gradient"]] for each in (record, *reports)])
    assert np.isfinite(tables).all()
    np.testing.assert_allclose(*tables, rtol=1e-4)


class WeightedNet(nn.Linear):
    def forward(self, x, edge_index, edge_weight):
        h = super().forward(x)
        return h.index_add(0, edge_index[1], h[edge_index[0]] * edge_weight[:, None])


def assert_trains_as_on_the_cpu(build):
    with automatic_device():
        there, here = (gcnviz.train(BRIEF.change(model=build, device=d)) for d in ("auto", "cpu"))
        assert (there.network.device.type, here.network.device.type) == (DEVICE, "cpu")
        np.testing.assert_allclose(there.history, here.history, rtol=1e-4)
        np.testing.assert_allclose(there.embedding(), here.embedding(), atol=1e-4)


@contextmanager
def automatic_device():
    """A run whose device is "auto" trains on the simulated one."""

    def choose(name):
        return torch.device(DEVICE if name == "auto" else name)

    with (
        patch("gcnviz.nn.model.choose_device", choose),
        patch("gcnviz.nn.network.choose_device", choose),
    ):
        yield


def checks():
    return [value for name, value in globals().items() if name.startswith("check_")]


def simulate_device():
    import second_device

    # Its errors stand for torch's own, so their place is the line of the module that called it.
    users_code._LIBRARIES.append(Path(second_device.__file__))
    make = second_device.OnDevice.__new__

    def make_without_float64(cls, real):
        if real.dtype == torch.float64:
            raise TypeError("This device has no float64.")
        return make(cls, real)

    second_device.OnDevice.__new__ = staticmethod(make_without_float64)


if __name__ == "__main__":
    simulate_device()
    for check in checks():
        check()
        print(check.__name__)
