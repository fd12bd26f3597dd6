"""CPU kernels for BatchNorm, and for a whole row of hidden layers in one call.

Arrays are flat, as `kernels.readable` makes them. A `norm` is γ and then β, and its `moments` are
each unit's mean and then 1 / its deviation.
"""

import numpy as np
from numba import njit

from gcnviz.nn.fast.kernels import (
    STRETCH,
    multiply_into,
    readable,
    room,
    sparse_product_into,
    transposed_product,
)
from gcnviz.nn.fast.simd import LANES, load, spread, store, where_greater


@njit(nogil=True, cache=True)
def _means(a: np.ndarray, a0: np.ndarray, b: np.ndarray, b0: np.ndarray, width: int) -> np.ndarray:
    """Each unit's mean of a − a0, and of (a − a0) (b − b0). Long sums are made in float64."""
    nodes, means, part = len(a) // width, np.zeros((2, width)), room(2 * LANES)
    for start in range(0, nodes, STRETCH):
        for block in range(0, width, LANES):
            from_a, from_b, single, paired = load(a0, block), load(b0, block), spread(0), spread(0)
            for node in range(start, min(start + STRETCH, nodes)):
                off = load(a, node * width + block) - from_a
                single = single + off
                paired = paired + off * (load(b, node * width + block) - from_b)
            store(single, part, 0)
            store(paired, part, LANES)
            for lane in range(min(LANES, width - block)):
                means[0, block + lane] += part[lane] / nodes
                means[1, block + lane] += part[LANES + lane] / nodes
    return means


@njit(nogil=True, cache=True)
def _zeros(size: int) -> np.ndarray:
    return np.zeros(size + LANES, np.float32)[:size]


@njit(nogil=True, cache=True)
def measure(z: np.ndarray, epsilon: float, moments: np.ndarray) -> None:
    """Fill in the moments. The second pass, about the first one's mean, cancels nothing."""
    width = len(moments) // 2
    centre = _zeros(width)
    rough = _means(z, centre, z, centre, width)
    for unit in range(width):
        centre[unit] = rough[0, unit]
    fine = _means(z, centre, z, centre, width)
    for unit in range(width):
        variance = abs(fine[1, unit] - fine[0, unit] ** 2)
        moments[unit] = centre[unit] + fine[0, unit]
        moments[width + unit] = 1 / np.sqrt(variance + epsilon)


@njit(nogil=True, cache=True)
def normalise(z: np.ndarray, moments: np.ndarray, norm: np.ndarray, out: np.ndarray) -> None:
    """γ (z − mean) / deviation + β"""
    width = len(moments) // 2
    for row in range(0, len(z), width):
        for block in range(0, width, LANES):
            standard = (load(z, row + block) - load(moments, block)) * load(moments, width + block)
            store(load(norm, block) * standard + load(norm, width + block), out, row + block)


@njit(nogil=True, cache=True)
def normalise_back(
    z: np.ndarray, moments: np.ndarray, norm: np.ndarray, g: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """The norm's gradient. z's goes to `out`: g, less its parts along 1 and z − mean, rescaled."""
    width = len(moments) // 2
    means = _means(g, _zeros(width), z, moments, width)
    for_norm, level, slope = _zeros(2 * width), _zeros(width), _zeros(width)
    for unit in range(width):
        nodes, inverse = len(z) // width, moments[width + unit]
        for_norm[unit] = nodes * means[1, unit] * inverse
        for_norm[width + unit] = nodes * means[0, unit]
        level[unit], slope[unit] = means[0, unit], means[1, unit] * inverse * inverse
    for row in range(0, len(z), width):
        for block in range(0, width, LANES):
            centred = load(z, row + block) - load(moments, block)
            rest = load(g, row + block) - load(level, block) - centred * load(slope, block)
            store(rest * (load(norm, block) * load(moments, width + block)), out, row + block)
    return for_norm


@njit(nogil=True, cache=True)
def layers(
    P: tuple,
    z: np.ndarray,
    Ws: np.ndarray,
    norms: np.ndarray,
    epsilon: float,
    has_skips: bool,
    kept: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """h = ReLU(norm(P z)), and then h' = ReLU(norm(P h W)) + h for each square W. It uses z up.

    `norms` has a row for each layer, or none. Returns the outputs, the sums that went into the
    norms, and their moments. Layer l's output and sums are at l % kept.
    """
    size, width, is_plain = len(z), Ws.shape[1], not (len(norms) or has_skips)
    # One allocation holds both. malloc would give two back to the system after each epoch, and
    # touching their pages anew would nearly double a deep network's time.
    space = room(kept * size if is_plain else 2 * kept * size + LANES)
    outputs = space[: kept * size].reshape(kept, size)
    sums = space[len(space) - kept * size :].reshape(kept, size)
    moments = _zeros(norms.size).reshape(norms.shape)
    for layer in range(len(Ws) + 1):
        y, h, before = sums[layer % kept], outputs[layer % kept], outputs[(layer - 1) % kept]
        sparse_product_into(P, z, width, y, 0.0 if is_plain else -np.inf)
        if len(norms):
            measure(y, epsilon, moments[layer])
            normalise(y, moments[layer], readable(norms[layer]), z)
            y = z
        if not is_plain:  # In a plain layer y is h, and the product's floor has applied ReLU.
            for at in range(0, size, LANES):
                active = where_greater(0, load(y, at), 0, load(y, at))
                store(active + load(before, at) if has_skips and layer else active, h, at)
        if layer < len(Ws):
            multiply_into(h, width, np.int64(1), readable(Ws[layer]), width, z, width)
    return outputs, sums, moments


@njit(nogil=True, cache=True)
def layers_back(
    Pt: tuple, Ws: np.ndarray, norms: np.ndarray, has_skips: bool, found: tuple, for_h: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gradients of z, the Ws and the norms, given Pᵀ and all that `layers` has `found`.

    It uses up `for_h`, the gradient of the last output.
    """
    (outputs, sums, moments), size, width = found, len(for_h), Ws.shape[1]
    shape, flipped = (size // width, width), room(width * width)
    for_Ws, for_norms, G = np.empty_like(Ws), np.empty_like(norms), room(size)
    spare = room(size) if has_skips or len(norms) else for_h
    for layer in range(len(Ws), -1, -1):
        y, for_y = sums[layer], spare
        if len(norms):
            norm = readable(norms[layer])
            normalise(y, moments[layer], norm, G)
            y = for_y = G
        for at in range(0, size, LANES):
            store(where_greater(load(y, at), 0, load(for_h, at), 0), for_y, at)
        if len(norms):
            for_norm = normalise_back(sums[layer], moments[layer], norm, for_y, spare)
            for i in range(2 * width):  # numba takes seconds to compile an assignment to a slice.
                for_norms[layer, i] = for_norm[i]
        sparse_product_into(Pt, spare, width, G, -np.inf)
        if not layer:
            break
        for_W = transposed_product(outputs[layer - 1].reshape(shape), G.reshape(shape))
        for i in range(width):
            for j in range(width):
                for_Ws[layer - 1, i, j], flipped[i * width + j] = for_W[i, j], Ws[layer - 1, j, i]
        multiply_into(G, width, np.int64(1), flipped, width, spare if has_skips else for_h, width)
        if has_skips:
            for at in range(0, size, LANES):
                store(load(for_h, at) + load(spare, at), for_h, at)
    return G.reshape(shape), for_Ws, for_norms
