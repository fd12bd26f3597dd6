"""Every rule and model on a GPU, against the CPU."""

import numpy as np
import pytest
import torch

from gcnviz.nn.metrics import METRICS
from gcnviz.nn.models import MODELS
from gcnviz.nn.training import Trainer
from tests.nn.small import COMBINATIONS, SPLIT, assert_close, network, shaken, small_graph, trained

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
DEVICES = ("cuda", "cpu")


@pytest.mark.parametrize(("rule", "model"), COMBINATIONS)
@pytest.mark.parametrize("sparse", [False, True])
def test_stages_and_gradients_are_the_cpus(rule, model, sparse):
    def results(device):
        net = network(
            small_graph(sparse), rule=rule, model=model, depth=3, bias=True, device=device
        )
        stages = list(shaken(net).stages())
        if net.parameters:
            gradients = torch.autograd.grad(stages[-1].square().sum(), net.parameters)
            stages.append(torch.cat([gradient.ravel() for gradient in gradients]))
        assert {stage.device.type for stage in stages} == {device}
        return stages

    for pair in zip(*map(results, DEVICES), strict=True):
        assert_close(*pair, 1e-4)


@pytest.mark.parametrize("metric", METRICS)
def test_training_without_dropout_is_the_cpus(metric):
    runs = (trained(network(dropout=0.0, epochs=10, metric=metric, device=d)) for d in DEVICES)
    assert_close(*(np.array(run.history) for run in runs), 1e-3)


@pytest.mark.parametrize("model", MODELS)
def test_a_run_with_dropout_repeats(model):
    graph = small_graph(sparse=True)
    runs = (trained(network(graph, model=model, epochs=10, device="cuda")) for _ in range(2))
    assert_close(*(np.array(run.history) for run in runs), 1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_an_epoch_never_waits_for_the_gpu(model):
    trainer = Trainer(network(small_graph(sparse=True), model=model, device="cuda"), SPLIT)
    trainer.step()
    torch.cuda.set_sync_debug_mode("error")
    try:
        if not trainer.done:
            trainer.compute()
    finally:
        torch.cuda.set_sync_debug_mode("default")
