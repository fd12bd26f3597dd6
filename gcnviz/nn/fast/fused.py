"""Short cuts for the CPU, which do in a kernel call or two what takes torch many operations.

Each stands beside the plain code that it replaces, and the tests hold it to that code.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from gcnviz.nn.fast import attention_kernels, kernels, products, stack_kernels
from gcnviz.nn.fast.products import NARROW, Dropout, Sparse, as_array

EPSILON = 1e-5
"""What a norm adds to a variance."""


class Plain(NamedTuple):
    """A network of P H W and ReLU at one width, with or without BatchNorm and residual skips.

    `norms` has each hidden layer's γ and β in turn.
    """

    Ws: list[Tensor]
    norms: list[Tensor]
    has_skips: bool


def takes_plain_network(P: Any, x: Any, network: Plain, drop: Any) -> bool:
    first, last = network.Ws[0], network.Ws[-1]
    if not (isinstance(P, Sparse) and products.suits_kernels(first) and max(last.shape) <= NARROW):
        return False
    entries = x.values if isinstance(x, Sparse) else x
    is_constant = not (P.values.requires_grad or entries.requires_grad)
    fits = P.shape == (x.shape[0], x.shape[0]) and x.shape[1] == len(first)
    return is_constant and fits and products.suits_kernels(entries) and type(drop) is Dropout


def plain_network(P: Sparse, x: Sparse | Tensor, network: Plain, drop: Dropout) -> Tensor:
    """P drop(H) W for the last W, where H is drop(x) after the hidden layers."""
    given: tuple = P, drop(x), (drop.rate, drop.next_key(drop.rate)), network
    if torch.is_grad_enabled():
        return _PlainNetwork.apply(*given, *network.Ws, *network.norms)
    return _PlainNetwork.forward(None, *given)


class _PlainNetwork(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, P: Sparse, x: Any, mask: tuple, network: Plain, *_: Tensor) -> Tensor:
        first, *middle, last = map(as_array, network.Ws)
        width, kept = len(last), len(middle) + 1 if context else 1
        squares = np.array(middle, np.float32).reshape(-1, width, width)
        norms = np.array([*map(as_array, network.norms)], np.float32).reshape(-1, 2 * width)
        if isinstance(x, Sparse):
            z = x.rows.times_array(first)
        else:
            z = kernels.dense_product(as_array(x), first)
        found = stack_kernels.layers(
            P.rows.arrays, z.ravel(), squares, norms, EPSILON, network.has_skips, kept
        )
        h = _dropped(found[0][-1].reshape(z.shape), *mask)
        if context:
            context.saved = P, x, mask, squares, norms, network.has_skips, found, last, h
        return torch.from_numpy(P.rows.times_array(kernels.dense_product(h, last)))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple:
        P, x, mask, squares, norms, has_skips, found, last, h = context.saved
        G = P.columns.times_array(as_array(gradient))
        for_last = kernels.transposed_product(h, G)
        for_h = _dropped(kernels.dense_product(G, last.T.copy()), *mask).ravel()
        for_z, for_squares, for_norms = stack_kernels.layers_back(
            P.columns.arrays, squares, norms, has_skips, found, for_h
        )
        if isinstance(x, Sparse):
            for_first = x.columns.times_array(for_z)
        else:
            for_first = kernels.transposed_product(as_array(x), for_z)
        gradients = for_first, *for_squares, for_last, *for_norms.reshape(-1, len(last))
        return None, None, None, None, *map(torch.from_numpy, gradients)


def takes_batch_norm(z: Tensor, gamma: Tensor) -> bool:
    return (
        products.suits_kernels(z) and products.suits_kernels(gamma) and z.shape[1:] == gamma.shape
    )


def batch_norm(z: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    """γ (z − mean) / √(variance + ε) + β, over the rows of z."""
    return _BatchNorm.apply(z, gamma, beta)


class _BatchNorm(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, z: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
        flat, norm = map(kernels.readable, (as_array(z), np.array([gamma.numpy(), beta.numpy()])))
        moments, out = kernels.room(len(norm)), kernels.room(len(flat))
        stack_kernels.measure(flat, EPSILON, moments)
        stack_kernels.normalise(flat, moments, norm, out)
        context.saved = flat, moments, norm
        return torch.from_numpy(out.reshape(z.shape))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple:
        g, for_z = kernels.readable(as_array(gradient)), kernels.room(gradient.numel())
        z, moments, norm = context.saved
        for_norm = stack_kernels.normalise_back(z, moments, norm, g, for_z).reshape(2, -1)
        return tuple(map(torch.from_numpy, (for_z.reshape(gradient.shape), *for_norm)))


def _dropped(x: np.ndarray, rate: float, key: int | None, places: Any = None) -> np.ndarray:
    return x if key is None else kernels.dropout(x.ravel(), places, rate, key).reshape(x.shape)


def takes_attention(z: Tensor, drop: Any) -> bool:
    return products.suits_kernels(z) and type(drop) is Dropout


def attention(edges: Sparse, z: Tensor, a: Tensor, slope: float, drop: Dropout) -> Tensor:
    """Σ_j drop(α_ij) z_j for each head, with α_ij = softmax_j LeakyReLU(aᵀ [z_i, z_j]).

    z is (nodes, heads × width), and a is (heads, 2, width).
    """
    if edges.shape != (len(z), len(z)) or z.shape[1] != a.shape[0] * a.shape[2]:
        raise ValueError(f"Cannot attend with shapes {edges.shape} and {tuple(z.shape)}.")
    return _Attention.apply(edges, z, a, slope, drop.rate, drop.next_key(drop.rate))


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        edges: Sparse,
        z: Tensor,
        a: Tensor,
        slope: float,
        rate: float,
        key: int | None,
    ) -> Tensor:
        starts, columns, _ = edges.rows.arrays
        (heads, _, width), rows = a.shape, as_array(z)
        blocks = np.einsum("hsd,hk->hdsk", a.numpy(), np.eye(heads, dtype=np.float32), order="C")
        halves = kernels.dense_product(rows, blocks.reshape(-1, 2 * heads)).ravel()
        alpha = attention_kernels.softmax(starts, columns, halves, heads, slope)
        mask = rate, key, None if key is None else attention_kernels.places_by_head(starts, heads)
        kept, in_order = _dropped(alpha, *mask), np.arange(len(columns), dtype=np.int32)
        context.saved = edges, rows, a.numpy(), slope, mask, halves, alpha, kept
        flat = kernels.readable(rows)
        mixed = attention_kernels.mix(starts, columns, in_order, kept, flat, heads, width)
        return torch.from_numpy(mixed.reshape(z.shape))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple:
        edges, z, a, slope, mask, halves, alpha, kept = context.saved
        (starts, columns, _), (back_starts, back_columns, _) = (
            edges.rows.arrays,
            edges.columns.arrays,
        )
        (heads, _, width), places = a.shape, edges.places.numpy()
        g, flat = kernels.readable(as_array(gradient)), kernels.readable(z)
        for_kept = attention_kernels.head_products(starts, columns, g, flat, heads, width)
        for_alpha = _dropped(for_kept, *mask)
        for_halves = attention_kernels.softmax_back(
            starts, columns, (back_starts, places), halves, heads, slope, alpha, for_alpha
        )
        for_z = attention_kernels.mix(back_starts, back_columns, places, kept, g, heads, width)
        for_a = attention_kernels.halves_back(flat, a, for_halves, for_z)
        return None, torch.from_numpy(for_z.reshape(z.shape)), torch.from_numpy(for_a), *[None] * 3


def measures(
    scores: Tensor, train: tuple[Tensor, Tensor], validation: tuple[Tensor, Tensor], penalty: float
) -> Tensor:
    """What `Trainer.compute` measures, when the score is the accuracy."""
    array = as_array(scores)
    found = (kernels.loss_and_accuracy(array, *map(Tensor.numpy, p)) for p in (train, validation))
    losses, accuracies = zip(*found, strict=True)
    return torch.from_numpy(np.array([*losses, *accuracies, penalty, np.abs(array).max()]))
