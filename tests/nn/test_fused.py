"""Each fast path against the plain code, or against a dense formula."""

import mmap
import sys
from ctypes import CDLL, c_void_p

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from numba import njit
from scipy.special import log_softmax

from gcnviz.nn.attention import Attention
from gcnviz.nn.fast import fused, kernels, simd
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import Sparse
from tests.nn.small import assert_close, assert_is_its_formula, network, shaken, small_graph

NORM_AND_SKIP = {"norm": "batch", "skip": "residual"}


def kernel_batch_norm(z, gamma, beta):
    return fused.BatchNorm.apply(z, gamma, beta, 1e-5)


def scores_and_gradients(net, scores):
    return [scores, *torch.autograd.grad(scores.square().sum(), net.parameters)]


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize(
    "parts",
    [{}, {"model": "dropedge"}, {"norm": "batch"}, {"skip": "residual"}, NORM_AND_SKIP],
    ids=str,
)
@pytest.mark.parametrize(("depth", "hidden"), [(2, 16), (2, 2), (3, 7), (6, 16), (5, 35), (4, 64)])
def test_the_plain_networks_fast_path_gives_the_very_bits_of_forward(sparse, parts, depth, hidden):
    net = shaken(network(small_graph(sparse), depth=depth, hidden=hidden, **parts))
    short, (*_, plain) = net.scores(Dropout(0.3, 1)), net.stages(Dropout(0.3, 1))
    assert "Stack" in short.grad_fn.name()
    pairs = zip(*(scores_and_gradients(net, each) for each in (short, plain)), strict=True)
    assert all(torch.equal(*pair) for pair in pairs)
    with torch.no_grad():
        assert torch.equal(net.scores(), list(net.stages())[-1])


@pytest.mark.parametrize(
    "settings",
    [
        *({name: True} for name in ("bias", "root", "dense_ends", "bottleneck")),
        *({"norm": "layer"}, {"skip": "initial"}, {"activation": "elu"}, {"dropout_on": "all"}),
        *({"propagating": 2}, {"model": "jknet"}, {"rule": "sage"}, {"hidden": 65}, {"depth": 1}),
    ],
    ids=str,
)
def test_any_other_network_is_scored_by_its_forward(settings):
    net = shaken(network(**{"depth": 4, **settings}))
    assert torch.equal(net.scores(Dropout(0.3, 1)), list(net.stages(Dropout(0.3, 1)))[-1])


@pytest.mark.parametrize("offset", [0, 100])
@pytest.mark.parametrize("shape", [(2, 1), (30, 7), (129, 16), (1000, 35), (50_000, 3), (9, 200)])
def test_batch_norm_is_torchs_in_float64_even_far_from_zero(shape, offset):
    random = torch.Generator().manual_seed(0)
    z, weights = (torch.randn(shape, generator=random) for _ in range(2))
    given = z + offset, *torch.randn(2, shape[1], generator=random)

    def with_gradients(normalise, kind):
        inputs = [each.to(kind).requires_grad_() for each in given]
        y = normalise(*inputs)
        return y, *torch.autograd.grad((y * weights).sum(), inputs)

    def torchs(z, gamma, beta):
        return torch.nn.functional.batch_norm(z, None, None, gamma, beta, training=True)

    found = with_gradients(kernel_batch_norm, torch.float32)
    for own, exact in zip(found, with_gradients(torchs, torch.float64), strict=True):
        assert (own - exact).abs().max() < 1e-4 * max(exact.abs().max(), 1)


def test_batch_norm_of_equal_rows_is_beta():
    beta = torch.arange(5.0)
    found = kernel_batch_norm(torch.full((3000, 5), 12345.678), torch.ones(5), beta)
    assert torch.equal(found, beta.expand(3000, 5))


@pytest.mark.parametrize(
    ("heads", "hidden"), [(1, 1), (1, 40), (3, 17), (5, 16), (8, 8), (9, 9), (13, 2), (16, 3)]
)
def test_attention_is_its_formula_and_drops_what_the_plain_code_drops(heads, hidden):
    net = shaken(network(rule="gat", heads=heads, hidden=hidden, depth=3, dropout_on="all"))
    assert_is_its_formula(net, 1e-4)
    short = scores_and_gradients(net, net.scores(Dropout(0.3, 1)))
    for layer in net.model.layers:
        assert type(layer) is not Attention
        layer.__class__ = Attention
    plain = scores_and_gradients(net, net.scores(Dropout(0.3, 1)))
    for pair in zip(short, plain, strict=True):
        assert_close(*pair, 1e-4)


def test_attention_on_huge_scores_picks_the_largest_neighbour():
    edges = Sparse(sp.csr_array(np.ones((3, 3))), torch.device("cpu"))
    z = torch.tensor([[1e20], [-1e20], [2e20]])
    assert torch.equal(fused.attention(edges, z, torch.ones(1, 2, 1), 0.2, Dropout()), z[[2] * 3])


def test_the_lanes_exponential_is_numpys():
    @njit
    def raised(x):
        out = np.empty_like(x)
        for start in range(0, len(x), 16):
            simd.store(simd.exp(simd.load(x, start)), out, start)
        return out

    x = np.r_[np.linspace(-87, 0, 4092), -88, -1e30, -np.inf, np.nan].astype(np.float32)
    np.testing.assert_allclose(raised(x), np.exp(x.astype(float)), rtol=3e-7, atol=1e-38)


@pytest.mark.parametrize("seed", range(5))
def test_the_loss_and_the_accuracy_are_scipys_with_ties_to_the_first_class(seed):
    random = np.random.default_rng(seed)
    classes = random.integers(1, 40)
    scores = (random.integers(-3, 4, (90, classes)) * 10.0 ** (seed - 2)).astype(np.float32)
    nodes, labels = random.permutation(90)[:37], random.integers(classes, size=37)
    loss, accuracy = kernels.loss_and_accuracy(scores, nodes, labels)
    assert loss == pytest.approx(-log_softmax(scores[nodes], 1)[range(37), labels].mean(), 1e-6)
    assert accuracy == (scores[nodes].argmax(1) == labels).mean()


@pytest.mark.skipif(sys.platform == "win32", reason="needs mprotect")
def test_no_kernel_reads_past_the_last_page_of_an_array():
    pages = np.frombuffer(mmap.mmap(-1, 2 * mmap.PAGESIZE), np.float32)
    end = mmap.PAGESIZE // 4
    assert CDLL(None).mprotect(c_void_p(pages[end:].ctypes.data), mmap.PAGESIZE, 0) == 0
    for spare in range(20):
        W = pages[end - spare - 6 : end - spare].reshape(2, 3)
        W[:] = 1
        assert (kernels.dense_product(np.ones((1, 2), np.float32), W) == 2).all()
