"""A sparse operator's own entries get gradients, through the kernels and through torch."""

import pytest
import torch

from gcnviz.nn.fast import products
from gcnviz.nn.fast.dropout import Dropout
from tests.nn.small import NODES, assert_close, small_graph

PRODUCTS = {
    "P @ (h @ W)": lambda P, h, W: P @ (h @ W),
    "dot(P, h, W)": products.dot,
    "twice": lambda P, h, W: P @ (P @ h) @ W,
}


@pytest.fixture(params=["kernels", "torch"], autouse=True)
def _each_path(request, monkeypatch):
    if request.param == "torch":
        monkeypatch.setattr(products, "suits_kernels", lambda _: False)


def operands():
    """The graph's pattern, then a value for each of its entries, h and W."""
    pattern = products.Sparse(small_graph().adjacency, torch.device("cpu"))
    random = torch.Generator().manual_seed(0)
    shapes = pattern.values.shape, (NODES, 7), (7, 19)
    return pattern, [torch.randn(shape, generator=random, requires_grad=True) for shape in shapes]


def as_dense(values, empty=0.0):
    places = tuple(torch.tensor(end).long() for end in small_graph().adjacency.tocoo().coords)
    return torch.full((NODES, NODES), empty).index_put(places, values)


def assert_same_gradients(found, expected, inputs):
    assert_close(found, expected)
    gradients = (torch.autograd.grad(z.square().sum(), inputs) for z in (found, expected))
    for pair in zip(*gradients, strict=True):
        assert_close(*pair)


@pytest.mark.parametrize("product", PRODUCTS.values(), ids=PRODUCTS)
def test_edge_values_get_the_dense_products_gradients(product):
    pattern, (values, h, W) = operands()
    found = product(pattern.with_values(values), h, W)
    assert_same_gradients(found, product(as_dense(values), h, W), [values, h, W])


def test_they_do_so_when_nothing_else_needs_a_gradient():
    pattern, (values, h, _) = operands()
    h = h.detach()
    assert_same_gradients(pattern.with_values(values) @ h, as_dense(values) @ h, [values])


def test_a_dropped_edge_gets_no_gradient_and_a_kept_one_is_scaled():
    pattern, (values, h, _) = operands()
    dropped = Dropout(0.5, seed=0)(pattern.with_values(values))
    kept = dropped.values.detach() != 0
    assert 0.3 < kept.float().mean() < 0.7
    assert_same_gradients(dropped @ h, as_dense(2 * kept * values) @ h, [values, h])


@pytest.mark.parametrize("offset", [0, 200])
def test_a_softmax_over_each_rows_entries_is_torchs_even_for_large_scores(offset):
    pattern, (values, h, _) = operands()
    shares = as_dense(values + offset, -1e9).softmax(dim=1) * (as_dense(values) != 0)
    assert_same_gradients(pattern.softmax(values + offset) @ h, shares @ h, [values, h])
