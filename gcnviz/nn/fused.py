"""Short cuts for the CPU, which do in a kernel call or two what takes torch many operations.

Each stands beside the plain code that it replaces, and the tests hold it to that code.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gcnviz.nn import attention_kernels, kernels, sparse
from gcnviz.nn.lanes import LANES
from gcnviz.nn.sparse import NARROW, Dropout, Sparse, as_array


def takes_relu_layers(P: Any, Ws: Sequence[Tensor]) -> bool:
    is_constant = isinstance(P, Sparse) and not P.values.requires_grad
    return (
        is_constant
        and P.shape[0] == P.shape[1]
        and sparse.suits_kernels(Ws[0])
        and len(Ws[0]) <= NARROW
    )


def relu_layers(P: Sparse, h: Tensor, Ws: Sequence[Tensor]) -> Tensor:
    """h = ReLU(P h W) for each square W in turn."""
    if torch.is_grad_enabled():
        return _ReluLayers.apply(P, h, *Ws)
    outputs = kernels.relu_layers(P.rows.arrays, as_array(h), torch.stack(list(Ws)).numpy(), 1)
    return torch.from_numpy(outputs[0])


class _ReluLayers(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, P: Sparse, h: Tensor, *Ws: Tensor) -> Tensor:
        factors = as_array(h), torch.stack(Ws).numpy()
        outputs = kernels.relu_layers(P.rows.arrays, *factors, len(Ws))
        context.saved = P.columns.arrays, *factors, outputs
        return torch.from_numpy(outputs[-1])

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple:
        for_h, for_Ws = kernels.relu_layers_back(*context.saved, as_array(gradient))
        return None, torch.from_numpy(for_h), *torch.from_numpy(for_Ws).unbind()


def takes_attention(z: Tensor, heads: int) -> bool:
    return sparse.suits_kernels(z) and heads <= LANES


def attention(edges: Sparse, halves: Tensor, z: Tensor, slope: float, drop: Dropout) -> Tensor:
    """Σ_j drop(α_ij) z_j for each head, with α_ij = softmax_j LeakyReLU(own_i + other_j).

    `halves` is (nodes, 2, heads), with own and other, and z is (nodes, heads × width).
    """
    if edges.shape != (len(z), len(z)):
        raise ValueError(f"Cannot attend along shapes {edges.shape} and {tuple(z.shape)}.")
    return _Attention.apply(edges, halves, z, slope, drop.rate, drop.next_key(drop.rate))


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        edges: Sparse,
        halves: Tensor,
        z: Tensor,
        slope: float,
        rate: float,
        key: int | None,
    ) -> Tensor:
        starts, columns, _ = edges.rows.arrays
        heads, width = halves.shape[2], z.shape[1] // halves.shape[2]
        flat_halves, flat_z = (kernels.readable(as_array(x.flatten(1))) for x in (halves, z))
        alpha = attention_kernels.softmax(starts, columns, flat_halves, heads, slope)
        places = None if key is None else attention_kernels.places_by_head(starts, heads)

        def dropped(values: np.ndarray) -> np.ndarray:
            return values if key is None else kernels.dropout(values, places, rate, key)

        kept, in_order = dropped(alpha), np.arange(len(columns), dtype=np.int32)
        context.saved = edges, flat_halves, flat_z, alpha, kept, dropped, heads, width, slope
        mixed = attention_kernels.mix(starts, columns, in_order, kept, flat_z, heads, width)
        return torch.from_numpy(mixed.reshape(z.shape))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple:
        edges, halves, z, alpha, kept, dropped, heads, width, slope = context.saved
        graph, (starts, columns, _) = edges.rows.arrays[:2], edges.columns.arrays
        g, places = kernels.readable(as_array(gradient)), edges.places.numpy()
        for_z = attention_kernels.mix(starts, columns, places, kept, g, heads, width)
        for_alpha = dropped(attention_kernels.head_products(*graph, g, z, heads, width))
        for_halves = attention_kernels.softmax_back(
            *graph, (starts, places), halves, heads, slope, alpha, for_alpha
        )
        gradients = for_halves.reshape(-1, 2, heads), for_z.reshape(gradient.shape)
        return None, *map(torch.from_numpy, gradients), None, None, None


def measures(
    scores: Tensor, train: tuple[Tensor, Tensor], validation: tuple[Tensor, Tensor], penalty: float
) -> Tensor:
    """What `Trainer.compute` measures, when the score is the accuracy."""
    array = as_array(scores)
    found = (kernels.loss_and_accuracy(array, *map(Tensor.numpy, p)) for p in (train, validation))
    losses, accuracies = zip(*found, strict=True)
    return torch.from_numpy(np.array([*losses, *accuracies, penalty, np.abs(array).max()]))
