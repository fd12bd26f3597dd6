"""The kernels as torch functions, each of which does in a call or two what takes torch many.

Kernels trust the shapes that they are given. paths.py decides when these functions are used.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from gcnviz.nn.fast import attention_kernels, kernels, norm_kernels, stack_kernels
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import Sparse, as_array


class Stack(NamedTuple):
    """A network of P H W and ReLU at one width, with or without BatchNorm and residual skips.

    `norms` has each hidden layer's γ and β in turn.
    """

    Ws: list[Tensor]
    norms: list[Tensor]
    epsilon: float
    has_skips: bool

    def scores(self, P: Sparse, x: Sparse | Tensor, drop: Dropout) -> Tensor:
        """P drop(H) W for the last W, where H is drop(x) after the hidden layers."""
        given: tuple = self, P, drop(x), (drop.rate, drop.next_key(drop.rate))
        if torch.is_grad_enabled():
            return _Stack.apply(*given, *self.Ws, *self.norms)
        return _Stack.forward(None, *given)


class _Stack(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, stack: Stack, P: Sparse, x: Any, mask: tuple, *_: Tensor) -> Tensor:
        first, *middle, last = map(as_array, stack.Ws)
        width, kept = len(last), len(middle) + 1 if context else 1
        Ws = np.array(middle, np.float32).reshape(-1, width, width)
        norms = np.array([*map(as_array, stack.norms)], np.float32).reshape(-1, 2 * width)
        if isinstance(x, Sparse):
            z = x.rows.times_array(first)
        else:
            z = kernels.dense_product(as_array(x), first)
        saved = stack_kernels.forward(
            P.rows.arrays, z.ravel(), Ws, norms, stack.epsilon, stack.has_skips, kept
        )
        h = _dropped(saved.outputs[-1].reshape(z.shape), *mask)
        if context:
            context.saved = P, x, mask, Ws, norms, stack.has_skips, saved, last, h
        return torch.from_numpy(P.rows.times_array(kernels.dense_product(h, last)))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple:
        P, x, mask, Ws, norms, has_skips, saved, last, h = context.saved
        G = P.columns.times_array(as_array(gradient))
        grad_last = kernels.transposed_product(h, G)
        grad_h = _dropped(kernels.dense_product(G, last.T.copy()), *mask).ravel()
        grad_z, grad_Ws, grad_norms = stack_kernels.backward(
            P.columns.arrays, Ws.mT.copy(), norms, has_skips, saved, grad_h
        )
        if isinstance(x, Sparse):
            grad_first = x.columns.times_array(grad_z)
        else:
            grad_first = kernels.transposed_product(as_array(x), grad_z)
        gradients = grad_first, *grad_Ws, grad_last, *grad_norms.reshape(-1, len(last))
        return None, None, None, None, *map(torch.from_numpy, gradients)


class BatchNorm(torch.autograd.Function):
    """γ (z − mean) / √(variance + ε) + β, over the rows of z."""

    @staticmethod
    def forward(context: Any, z: Tensor, gamma: Tensor, beta: Tensor, epsilon: float) -> Tensor:
        flat, norm = map(kernels.readable, (as_array(z), np.array([gamma.numpy(), beta.numpy()])))
        moments, out = kernels.allocate(len(norm)), kernels.allocate(len(flat))
        norm_kernels.find_moments(flat, epsilon, moments)
        norm_kernels.normalise(flat, moments, norm, out)
        context.saved = flat, moments, norm
        return torch.from_numpy(out.reshape(z.shape))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple:
        g, grad_z = kernels.readable(as_array(gradient)), kernels.allocate(gradient.numel())
        z, moments, norm = context.saved
        grad_norm = norm_kernels.normalise_back(z, moments, norm, g, grad_z).reshape(2, -1)
        return *map(torch.from_numpy, (grad_z.reshape(gradient.shape), *grad_norm)), None


def _dropped(x: np.ndarray, rate: float, key: int | None, places: Any = None) -> np.ndarray:
    return x if key is None else kernels.dropout(x.ravel(), places, rate, key).reshape(x.shape)


def attention(edges: Sparse, z: Tensor, a: Tensor, slope: float, drop: Dropout) -> Tensor:
    """Σ_j drop(α_ij) z_j for each head, with α_ij = softmax_j LeakyReLU(aᵀ [z_i, z_j]).

    z is (nodes, heads × width), and a is (heads, 2, width).
    """
    if edges.shape != (len(z), len(z)) or z.shape[1] != a.shape[0] * a.shape[2]:
        raise ValueError(f"Cannot attend with shapes {edges.shape} and {tuple(z.shape)}.")
    return _Attention.apply(edges, z, a, slope, (drop.rate, drop.next_key(drop.rate)))


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, edges: Sparse, z: Tensor, a: Tensor, slope: float, drop: tuple
    ) -> Tensor:
        starts, columns, _ = edges.rows.arrays
        (heads, _, width), rows, (rate, key) = a.shape, as_array(z), drop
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
        starts, columns, _ = edges.rows.arrays
        back_starts, back_columns, _ = edges.columns.arrays
        (heads, _, width), places = a.shape, edges.places.numpy()
        g, flat = kernels.readable(as_array(gradient)), kernels.readable(z)
        grad_kept = attention_kernels.head_products(starts, columns, g, flat, heads, width)
        grad_alpha = _dropped(grad_kept, *mask)
        grad_halves = attention_kernels.softmax_back(
            starts, columns, (back_starts, places), halves, heads, slope, alpha, grad_alpha
        )
        grad_z = attention_kernels.mix(back_starts, back_columns, places, kept, g, heads, width)
        grad_a = attention_kernels.halves_back(flat, a, grad_halves, grad_z)
        return None, *map(torch.from_numpy, (grad_z.reshape(z.shape), grad_a)), None, None


def measures(scores: Tensor, parts: list[tuple[Tensor, Tensor]], penalty: Tensor) -> Tensor:
    """As `training.measures`, when the score is the accuracy."""
    array = as_array(scores)
    found = (kernels.loss_and_accuracy(array, *map(Tensor.numpy, part)) for part in parts)
    losses, accuracies = zip(*found, strict=True)
    return torch.from_numpy(np.array([*losses, *accuracies, float(penalty), np.abs(array).max()]))
