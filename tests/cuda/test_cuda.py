"""Every rule and model on a GPU, against the CPU."""

import numpy as np
import pytest
import torch

from gcnviz.nn.device import choose_device, fallback_note
from gcnviz.nn.metrics import METRICS
from gcnviz.nn.models import MODELS
from gcnviz.nn.training import Trainer
from tests.nn.small import (
    COMBINATIONS,
    PARTS,
    SPLIT,
    assert_close,
    network,
    shaken,
    small_graph,
    trained,
)

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
DEVICES = ("cuda", "cpu")
WITH_PARTS = [{"norm": "layer", "skip": "initial"}, PARTS, {"rule": "gat", **PARTS}]
EACH = [*({"model": model} for model in MODELS), {"rule": "gin"}, *WITH_PARTS]


@pytest.mark.parametrize(
    "settings",
    [*({"rule": rule, "model": model} for rule, model in COMBINATIONS), *WITH_PARTS],
    ids=str,
)
@pytest.mark.parametrize("sparse", [False, True])
def test_stages_and_gradients_are_the_cpus(settings, sparse):
    def results(device):
        net = network(small_graph(sparse), depth=3, bias=True, device=device, **settings)
        stages = list(shaken(net).stages())
        if net.parameters:
            gradients = torch.autograd.grad(stages[-1].square().sum(), net.parameters)
            stages.append(torch.cat([gradient.ravel() for gradient in gradients]))
        assert {stage.device.type for stage in stages} == {device}
        return stages

    for pair in zip(*map(results, DEVICES), strict=True):
        assert_close(*pair, 1e-4)


def test_auto_takes_the_gpu_once_it_has_tried_it():
    assert (choose_device("auto").type, fallback_note("auto")) == ("cuda", "")


@pytest.mark.parametrize("metric", METRICS)
def test_training_without_dropout_is_the_cpus(metric):
    runs = (trained(network(dropout=0.0, epochs=10, metric=metric, device=d)) for d in DEVICES)
    assert_close(*(np.array(run.history) for run in runs), 1e-3)


@pytest.mark.parametrize("settings", EACH, ids=str)
def test_a_run_with_dropout_repeats(settings):
    graph = small_graph(sparse=True)
    runs = (trained(network(graph, epochs=10, device="cuda", **settings)) for _ in range(2))
    assert_close(*(np.array(run.history) for run in runs), 1e-4)


@pytest.mark.parametrize("settings", EACH, ids=str)
def test_an_epoch_never_waits_for_the_gpu(settings):
    trainer = Trainer(network(small_graph(sparse=True), device="cuda", **settings), SPLIT)
    trainer.step()
    torch.cuda.set_sync_debug_mode("error")
    try:
        if not trainer.done:
            trainer.compute()
    finally:
        torch.cuda.set_sync_debug_mode("default")
