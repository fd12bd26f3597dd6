import numpy as np
import pytest
import scipy.sparse as sp
import torch

from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import NARROW, Sparse, dot
from tests.nn.small import assert_close

CPU = torch.device("cpu")
WIDTHS = [1, 2, 7, 15, 16, 17, 32, 37, NARROW, NARROW + 1]


def random_sparse(rows, columns, density=0.2):
    matrix = sp.random_array((rows, columns), density=density, rng=0, dtype=np.float32)
    return Sparse(matrix, CPU), torch.tensor(matrix.toarray())


def randn(*shape):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, generator=generator).requires_grad_()


def assert_same_with_gradients(found, expected, inputs):
    assert_close(found, expected)
    upstream = randn(*reversed(found.shape)).detach().T  # not contiguous, as autograd's often are
    gradients = (torch.autograd.grad(z, inputs, upstream) for z in (found, expected))
    for ours, plain in zip(*gradients, strict=True):
        assert_close(ours, plain)


@pytest.mark.parametrize("width", WIDTHS)
def test_the_sparse_product_and_its_gradient_are_torchs(width):
    (P, plain), x = random_sparse(41, 13), randn(13, width)
    assert_same_with_gradients(P @ x, plain @ x, [x])


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize(("nodes", "inputs"), [(1, 1), (3, 16), (130, 7), (257, 35)])
def test_the_dense_product_and_its_gradients_are_torchs(nodes, inputs, width):
    h, W = randn(nodes, inputs), randn(inputs, width)
    assert_same_with_gradients(dot(h, W), h @ W, [h, W])


@pytest.mark.parametrize("width", WIDTHS)
def test_the_product_of_three_and_its_gradients_are_torchs(width):
    (P, plain), h, W = random_sparse(41, 150), randn(150, 9), randn(9, width)
    assert_same_with_gradients(dot(P, h, W), plain @ h @ W, [h, W])
    with torch.no_grad():
        assert_close(dot(P, h, W), plain @ h @ W)


def test_an_overflowed_row_leaves_the_rows_beside_it_finite():
    x = torch.ones(6, 3)
    x[2] = torch.nan
    for z in (Sparse(sp.eye_array(6), CPU) @ x, dot(x, torch.ones(3, 3))):
        assert z.isfinite().all(dim=1).tolist() == [True, True, False, True, True, True]


def test_a_matrix_with_no_entries_gives_zeros():
    assert not (Sparse(sp.csr_array((4, 3)), CPU) @ torch.ones(3, 2)).any()


@pytest.mark.parametrize("shapes", [[(4, 2)], [(4, 2), (2, 2)], [(5, 2), (3, 2)]])
def test_shapes_that_do_not_fit_never_reach_a_kernel(shapes):
    P, _ = random_sparse(5, 5)
    with pytest.raises((ValueError, RuntimeError), match="shapes"):
        dot(P, *(torch.ones(shape) for shape in shapes))


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.95])
def test_dropout_zeroes_its_share_and_scales_up_the_rest(rate):
    dropped = Dropout(rate, seed=0)(torch.ones(2000, 50))
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert (dropped == 0).float().mean() == pytest.approx(rate, abs=0.005)


def test_dropout_masks_are_unrelated_to_each_other_and_to_their_neighbours():
    first, second, ones = Dropout(0.5, seed=0), Dropout(0.5, seed=1), torch.ones(100_000)
    masks = [first(ones), first(ones), second(ones)]
    masks += [masks[0].roll(shift) for shift in (1, 2, 16, 64)]
    assert np.abs(np.corrcoef(torch.stack(masks)) - np.eye(len(masks))).max() < 0.015


def test_dropouts_gradient_passes_through_the_same_mask():
    x = randn(7, 50)
    mask = Dropout(0.3, seed=2)(torch.ones(50, 7))
    assert_same_with_gradients(Dropout(0.3, seed=2)(x.T), x.T * mask, [x])


def test_a_sparse_matrix_and_its_transpose_lose_the_same_entries():
    whole, plain = random_sparse(40, 25)
    dropped, W = Dropout(0.5, seed=0)(whole), randn(25, 4)
    entries = dropped @ torch.eye(25)
    assert ((entries == 0) | (entries == 2 * plain)).all()
    assert 70 < entries.count_nonzero() < 130
    assert_same_with_gradients(dropped @ W, entries @ W, [W])
    assert torch.equal(whole @ torch.eye(25), plain)


def test_dropout_without_a_seed_changes_nothing():
    x = torch.ones(3, 3)
    assert Dropout(0.5)(x) is x
