"""What can be known about the GPU's code path without a GPU."""

import re
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from gcnviz import Experiment, train
from gcnviz.errors import UserError
from gcnviz.lessons import all_lessons
from gcnviz.nn import device
from gcnviz.nn.activations import ACTIVATIONS
from gcnviz.nn.device import choose_device, fallback_note, reproducible
from gcnviz.nn.fast import dropout, fused, products
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.metrics import METRICS
from gcnviz.nn.models import MODELS
from gcnviz.nn.parts import NORMS, SKIPS
from gcnviz.nn.rules import RULES
from gcnviz.nn.training import Trainer
from gcnviz.runs.origin import here
from gcnviz.runs.result import result_of
from gcnviz.users_code import explained_errors
from tests.nn.small import (
    PARTS,
    SPLIT,
    assert_close,
    assert_is_its_formula,
    network,
    shaken,
    small_graph,
    trained,
)

pytestmark = pytest.mark.filterwarnings("ignore:Sparse (CSR tensor support|invariant checks)")
EACH = [{"rule": rule} for rule in RULES] + [{"model": model} for model in MODELS]
EACH += [{"norm": "layer", "skip": "initial"}, PARTS, {"rule": "gat", **PARTS}]
EACH += [{"norm": norm, "skip": skip} for norm in NORMS for skip in SKIPS]
EACH += [{name: value} for name, value in PARTS.items()] + [{"bottleneck": True}]
EACH += [{"activation": name} for name in ACTIVATIONS]


class OnMetaAlone(TorchDispatchMode):
    """Like CUDA, allows no tensor on the CPU but a single number."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        for x in tree_leaves((args, kwargs)):
            assert not (torch.is_tensor(x) and x.ndim and x.is_cpu), operation
        return operation(*args, **kwargs or {})


@pytest.fixture
def meta(monkeypatch):
    """The meta device has no generator and no sparse product, so these stand in for them."""

    def dense(*arrays_and_shape):
        *arrays, shape = arrays_and_shape
        assert all(array.is_meta for array in arrays)
        return torch.empty(shape, device="meta")

    stand_ins = {"Generator": lambda _: torch.Generator(), "sparse_csr_tensor": dense}
    for module in (products, dropout):
        monkeypatch.setattr(module, "torch", SimpleNamespace(**vars(torch) | stand_ins))


@pytest.mark.parametrize(
    "settings", [*EACH, *({"metric": metric, "stopping": "paper"} for metric in METRICS)], ids=str
)
def test_an_epoch_stays_on_its_device_and_never_waits_for_it(meta, settings):
    graph = small_graph(sparse="model" in settings)
    trainer = Trainer(network(graph, device="meta", depth=3, bias=True, **settings), SPLIT)
    trainer.history += [None] if trainer.network.parameters else []  # so that it takes a step
    with OnMetaAlone():  # A meta tensor has no values, so reading one raises.
        assert all(result.is_meta for result in trainer.compute())


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """Call it, and every product and mask is torch's own. Using a kernel is then an error."""

    def switch():
        monkeypatch.setattr(products, "suits_kernels", lambda _: False)
        for module in (products, dropout):
            monkeypatch.setattr(module, "kernels", None)
        for name in ("kernels", "attention_kernels", "norm_kernels", "stack_kernels"):
            monkeypatch.setattr(fused, name, None)

    return switch


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("settings", EACH, ids=str)
def test_torchs_own_operations_train_as_the_kernels_do(as_on_a_gpu, settings, is_sparse):
    def run():
        chosen = {"dropout": 0.0, "edge_dropout": 0.0, "epochs": 3, "depth": 3, **settings}
        # Unshaken, the spectral rule leaves featureless nodes on ReLU's kink, where rounding rules.
        trainer = trained(shaken(network(small_graph(is_sparse), **chosen)))
        return trainer.network.scores(), np.array(trainer.history)

    with_kernels = run()
    as_on_a_gpu()
    for pair in zip(run(), with_kernels, strict=True):
        assert_close(*pair, 1e-4)


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("settings", EACH, ids=str)
def test_torchs_own_operations_give_the_dense_formula(as_on_a_gpu, settings, is_sparse):
    as_on_a_gpu()
    assert_is_its_formula(shaken(network(small_graph(is_sparse), depth=3, **settings)), 1e-4)


@pytest.mark.parametrize("settings", [s for s in EACH if "label" not in str(s)], ids=str)
def test_with_torchs_own_dropout_a_run_repeats_and_its_gradient_is_its_slope(as_on_a_gpu, settings):
    as_on_a_gpu()
    chosen = {"depth": 3, "dropout_on": "all", "activation": "tanh", "epochs": 3, **settings}
    first, second = (trained(network(small_graph(True), **chosen)) for _ in range(2))
    assert first.history == second.history and not first.diverged
    net, weights = shaken(first.network), first.network.model.snapshot()

    def loss(step):
        net.model.restore(weights + step)
        return net.scores(Dropout(0.3, seed=5)).square().mean()

    assert loss(0) != net.scores().square().mean()
    gradient = torch.cat([g.ravel() for g in torch.autograd.grad(loss(0), net.parameters)])
    step = 1e-3 * gradient / gradient.norm()
    slope = (loss(step) - loss(-step)).item() / 2e-3
    assert slope == pytest.approx(gradient.norm().item(), rel=0.02)


def test_torchs_own_dropout_uses_one_mask_forward_and_back(monkeypatch):
    monkeypatch.setattr(products, "suits_kernels", lambda _: False)
    drop = Dropout(0.25, seed=0)
    x, W = torch.ones(100, 100, requires_grad=True), torch.eye(11, requires_grad=True)
    dropped = drop(x)
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.02)
    assert torch.equal(torch.autograd.grad(dropped.sum(), x)[0], dropped)
    entries = drop(network(small_graph(sparse=True)).x) @ W
    assert_close(torch.autograd.grad(entries.sum(), W)[0][:, 0], entries.sum(dim=0))


def test_auto_falls_back_to_the_cpu_and_a_missing_gpu_is_explained(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(UserError, match=r"No CUDA GPU.*cpu"):
        choose_device("cuda")


@pytest.fixture
def card(monkeypatch):
    """A GPU that torch lists. The test says what happens when it is tried."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    device._gpu_fault.cache_clear()
    yield lambda trial: monkeypatch.setattr(device, "_try_gpu", trial)
    device._gpu_fault.cache_clear()


def test_a_card_without_kernels_gives_the_cpu_and_one_note(card, caplog):
    def no_kernels():
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging consider...")

    card(no_kernels)
    assert train(Experiment("karate", epochs=2)).network.device.type == "cpu"
    assert ["no kernel image" in each.message for each in caplog.records] == [True]
    assert re.search(r"no kernel image is available\)\. The CPU", fallback_note("auto"))
    assert not fallback_note("cpu")
    with pytest.raises(UserError, match=r"no kernel image.*Set device to cpu"):
        choose_device("cuda")


def test_a_working_card_is_tried_once_and_never_for_a_run_on_the_cpu(card):
    trials = []
    card(lambda: trials.append(1))
    on_cpu = result_of(train(Experiment("karate", epochs=2, device="cpu"))).origin
    assert not trials
    assert [choose_device("auto").type for _ in range(2)] == ["cuda"] * 2
    assert trials == [1] and not fallback_note("auto")
    assert here("auto") == on_cpu._replace(device="cuda") != on_cpu


def test_a_lesson_stays_on_the_cpu_that_its_words_were_checked_on(card):
    card(lambda: None)
    steps = [step for lesson in all_lessons().values() for step in lesson.steps]
    assert {step.scene().experiment.device for step in steps} == {"cpu"}


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError(),
        getattr(torch, "AcceleratorError", RuntimeError)("CUDA error: out of memory\nSearch for"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    ],
)
@pytest.mark.parametrize("within", [nullcontext, lambda: explained_errors("The module failed")])
def test_running_out_of_gpu_memory_offers_the_cpu(error, within):
    with pytest.raises(UserError, match="Set device to cpu"), reproducible(), within():
        raise error


def test_another_error_of_the_gpu_is_not_called_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="illegal"), reproducible():
        raise RuntimeError("CUDA error: an illegal memory access was encountered")


def test_reproducible_uses_one_thread_and_then_restores_the_callers_settings():
    threads = torch.get_num_threads()
    with reproducible():
        with reproducible():
            pass
        assert torch.get_num_threads() == 1
    assert torch.get_num_threads() == threads
    assert torch.tensor(1e-30) * 1e-10 > 0
