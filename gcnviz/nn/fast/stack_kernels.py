"""CPU kernels for all the hidden layers of a stack, forward and back, in one call each.

A layer is three steps. The first layer's z, which is X W, is given.

    z = h W     y = P z     h' = ReLU(norm(y)) + h

Arrays over the nodes are flat, as `kernels.readable` makes them. `Ws` has the square weights of the
layers after the first. `norms` has each layer's γ and β in a row, or no rows if there is no norm.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from gcnviz.compiling import kernel
from gcnviz.nn.fast.kernels import (
    allocate,
    multiply_into,
    readable,
    sparse_product_into,
    transposed_product,
)
from gcnviz.nn.fast.norm_kernels import find_moments, normalise, normalise_back, zeros
from gcnviz.nn.fast.simd import LANES, load, store, where_greater


class Saved(NamedTuple):
    """What the backward pass needs, with a row for each layer: its h', its y and y's moments."""

    outputs: np.ndarray
    sums: np.ndarray
    moments: np.ndarray


@kernel
def forward(
    P: tuple,
    z: np.ndarray,
    Ws: np.ndarray,
    norms: np.ndarray,
    epsilon: float,
    has_skips: bool,
    kept: int,
) -> Saved:
    """It overwrites z. Evaluation needs only the last layer, so with `kept` = 1 all share a row."""
    size, width, is_plain = len(z), Ws.shape[1], not (len(norms) or has_skips)
    # One allocation holds both arrays. malloc would give two back to the system after each epoch,
    # and touching their pages anew would nearly double a deep network's time.
    space = allocate(kept * size if is_plain else 2 * kept * size + LANES)
    outputs = space[: kept * size].reshape(kept, size)
    sums = space[len(space) - kept * size :].reshape(kept, size)
    moments = zeros(norms.size).reshape(norms.shape)
    for layer in range(len(Ws) + 1):
        h, y, output = outputs[(layer - 1) % kept], sums[layer % kept], outputs[layer % kept]
        if layer:
            _multiply(h, Ws[layer - 1], z)
        # In a plain layer y and the output are one array, and a floor of 0 is its ReLU.
        sparse_product_into(P, z, width, y, 0.0 if is_plain else -np.inf)
        if len(norms):
            find_moments(y, epsilon, moments[layer])
            normalise(y, moments[layer], readable(norms[layer]), z)
        if not is_plain:
            _relu_and_skip(z if len(norms) else y, h, has_skips and layer > 0, output)
    return Saved(outputs, sums, moments)


@kernel
def backward(
    Pt: tuple, Wts: np.ndarray, norms: np.ndarray, has_skips: bool, saved: Saved, grad_h: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gradients of the first z, the Ws and the norms, given the transposes of P and the Ws.

    `grad_h` starts as the gradient of the last output, and is overwritten with each earlier one's.
    """
    size, width = len(grad_h), Wts.shape[1]
    shape = size // width, width
    grad_Ws, grad_norms, grad_z = np.empty_like(Wts), np.empty_like(norms), allocate(size)
    grad_y = allocate(size) if has_skips or len(norms) else grad_h
    for layer in range(len(Wts), -1, -1):
        y = saved.sums[layer]
        if len(norms):
            norm, moments, scratch = readable(norms[layer]), saved.moments[layer], grad_z
            normalise(y, moments, norm, scratch)  # ReLU's input was not saved.
            _relu_back(scratch, grad_h, scratch)
            _copy(normalise_back(y, moments, norm, scratch, grad_y), grad_norms[layer])
        else:
            _relu_back(y, grad_h, grad_y)
        sparse_product_into(Pt, grad_y, width, grad_z, -np.inf)
        if layer:
            h = saved.outputs[layer - 1].reshape(shape)
            _copy(transposed_product(h, grad_z.reshape(shape)), grad_Ws[layer - 1])
            _multiply(grad_z, Wts[layer - 1], grad_y if has_skips else grad_h)
            if has_skips:  # The skip has passed grad_h on unchanged.
                for at in range(0, size, LANES):
                    store(load(grad_h, at) + load(grad_y, at), grad_h, at)
    return grad_z.reshape(shape), grad_Ws, grad_norms


@register_jitable
def _multiply(h: np.ndarray, W: np.ndarray, out: np.ndarray) -> None:
    multiply_into(h, len(W), np.int64(1), readable(W), len(W), out, len(W))


@register_jitable
def _relu_and_skip(y: np.ndarray, h: np.ndarray, has_skip: bool, out: np.ndarray) -> None:
    for at in range(0, len(y), LANES):
        active = where_greater(0, load(y, at), 0, load(y, at))
        store(active + load(h, at) if has_skip else active, out, at)


@register_jitable
def _relu_back(y: np.ndarray, gradient: np.ndarray, out: np.ndarray) -> None:
    for at in range(0, len(y), LANES):
        store(where_greater(load(y, at), 0, load(gradient, at), 0), out, at)


@register_jitable
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """numba takes seconds to compile an assignment to a slice."""
    for i in range(source.size):
        target.flat[i] = source.flat[i]
