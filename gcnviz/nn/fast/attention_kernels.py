"""CPU kernels for attention, on a CSR graph.

Arrays are flat, as `kernels.readable` makes them. A node has `halves` (2, heads) and a row
(heads, width), and an edge has one number for each head. The softmax keeps a head in each lane.
"""

from typing import Any

import numpy as np
from numba import uint64
from numba.extending import register_jitable

from gcnviz.compiling import kernel
from gcnviz.nn.fast.kernels import STRETCH, allocate, readable
from gcnviz.nn.fast.simd import FEW, constructors, exp, folded, store, where_greater

broadcast, load, lane_numbers = constructors(FEW)


@register_jitable
def _leaky(x: Any, sign: Any, slope: float) -> Any:
    return where_greater(sign, 0, x, x * slope)


@register_jitable
def _most_edges(starts: np.ndarray) -> int:
    most = 0
    for i in range(len(starts) - 1):
        most = max(most, starts[i + 1] - starts[i])
    return most


@register_jitable
def _groups(heads: int) -> range:
    """The first head of each vector. The last goes first, as it runs over into the next edge."""
    return range((heads - 1) // FEW * FEW, -1, -FEW)


@kernel
def softmax(
    starts: np.ndarray, columns: np.ndarray, halves: np.ndarray, heads: int, slope: float
) -> np.ndarray:
    """α_ij = softmax_j LeakyReLU(own_i + other_j), for each edge and head."""
    alpha, row = allocate(len(columns) * heads), allocate(_most_edges(starts) * FEW)
    for i in range(len(starts) - 1):
        first, degree = starts[i], starts[i + 1] - starts[i]
        for group in _groups(heads):
            own = load(halves, 2 * i * heads + group)
            largest, total = broadcast(-np.inf), broadcast(0)
            for k in range(degree):
                e = own + load(halves, (2 * columns[uint64(first + k)] + 1) * heads + group)
                e = _leaky(e, e, slope)
                largest = where_greater(largest, e, largest, e)
                store(e, row, k * FEW)
            for k in range(degree):
                raised = exp(load(row, k * FEW) - largest)
                total = total + raised
                store(raised, row, k * FEW)
            share = 1 / total
            for k in range(degree):
                store(load(row, k * FEW) * share, alpha, (first + k) * heads + group)
    return alpha


@kernel
def softmax_back(
    starts: np.ndarray,
    columns: np.ndarray,
    flipped: tuple,
    halves: np.ndarray,
    heads: int,
    slope: float,
    alpha: np.ndarray,
    grad_alpha: np.ndarray,
) -> np.ndarray:
    """The gradient of `halves`. `flipped` is the transpose's starts, and its edges' places."""
    grad_e, grad_halves = allocate(len(alpha)), allocate(len(halves))
    for i in range(len(starts) - 1):
        for group in _groups(heads):
            own, mean = load(halves, 2 * i * heads + group), broadcast(0)
            for k in range(starts[i], starts[i + 1]):
                mean = mean + load(alpha, k * heads + group) * load(grad_alpha, k * heads + group)
            for k in range(starts[i], starts[i + 1]):
                e = own + load(halves, (2 * columns[uint64(k)] + 1) * heads + group)
                at = k * heads + group
                store(_leaky(load(alpha, at) * (load(grad_alpha, at) - mean), e, slope), grad_e, at)
    flipped_starts, places = flipped
    for i in range(len(starts) - 1):
        for group in range(0, heads, FEW):
            total = broadcast(0)
            for k in range(starts[i], starts[i + 1]):
                total = total + load(grad_e, k * heads + group)
            store(total, grad_halves, 2 * i * heads + group)
        for group in range(0, heads, FEW):
            total = broadcast(0)
            for k in range(flipped_starts[i], flipped_starts[i + 1]):
                total = total + load(grad_e, places[uint64(k)] * heads + group)
            store(total, grad_halves, (2 * i + 1) * heads + group)
    return grad_halves


@kernel
def mix(
    starts: np.ndarray,
    columns: np.ndarray,
    places: np.ndarray,
    alpha: np.ndarray,
    z: np.ndarray,
    heads: int,
    width: int,
) -> np.ndarray:
    """Σ_j α_ij z_j for each head, four blocks at once. Edge k has its α at `places[k]`."""
    out, per_head = allocate(len(z)), (width + FEW - 1) // FEW
    count = heads * per_head
    head, offset = np.empty(count + 3, np.uint64), np.empty(count + 3, np.uint64)
    for block in range(count + 3):  # The last block is repeated, to make up a four.
        own = min(block, count - 1)
        head[block] = own // per_head
        offset[block] = own // per_head * width + own % per_head * FEW
    stride = uint64(heads * width)
    for i in range(len(starts) - 1):
        for b in range(0, count, 4):
            h0, h1, h2, h3 = head[b], head[b + 1], head[b + 2], head[b + 3]
            o0, o1, o2, o3 = offset[b], offset[b + 1], offset[b + 2], offset[b + 3]
            t0 = t1 = t2 = t3 = broadcast(0)
            for k in range(uint64(starts[i]), uint64(starts[i + 1])):
                edge, row = uint64(places[k] * heads), uint64(columns[k]) * stride
                t0 = t0 + alpha[edge + h0] * load(z, row + o0)
                t1 = t1 + alpha[edge + h1] * load(z, row + o1)
                t2 = t2 + alpha[edge + h2] * load(z, row + o2)
                t3 = t3 + alpha[edge + h3] * load(z, row + o3)
            row = uint64(i) * stride
            store(t0, out, row + o0)
            store(t1, out, row + o1)
            store(t2, out, row + o2)
            store(t3, out, row + o3)
    return out


@kernel
def head_products(
    starts: np.ndarray, columns: np.ndarray, g: np.ndarray, z: np.ndarray, heads: int, width: int
) -> np.ndarray:
    """g_i · z_j for each edge and head, which is the gradient of α."""
    out, whole = allocate(len(columns) * heads), (width - 1) // FEW * FEW
    rest, numbers = broadcast(width - whole), lane_numbers()
    parts = allocate(_most_edges(starts) * heads * FEW + FEW * FEW)
    for i in range(len(starts) - 1):
        count = 0
        for k in range(uint64(starts[i]), uint64(starts[i + 1])):
            own, other = i * heads * width, columns[k] * heads * width
            at, to = whole, count * FEW
            while at < heads * width:
                last = load(g, own + at) * load(z, other + at)
                store(where_greater(rest, numbers, last, 0), parts, to)
                at, to = at + width, to + FEW
            for block in range(0, whole, FEW):
                at, to = block, count * FEW
                while at < heads * width:
                    store(load(parts, to) + load(g, own + at) * load(z, other + at), parts, to)
                    at, to = at + width, to + FEW
            count += heads
        for n in range(0, count, FEW):  # Eight vectors fold into one, which holds their sums.
            sums = folded(_four(parts, n * FEW), _four(parts, (n + 4) * FEW))
            store(sums, out, starts[i] * heads + n)
    return out


@register_jitable
def _four(parts: np.ndarray, at: int) -> Any:
    first = folded(load(parts, at), load(parts, at + FEW))
    return folded(first, folded(load(parts, at + 2 * FEW), load(parts, at + 3 * FEW)))


@kernel
def places_by_head(starts: np.ndarray, heads: int) -> np.ndarray:
    """Where each edge's α would stand if a node's edges were listed head by head."""
    places = np.empty(starts[-1] * heads, np.int32)
    for i in range(len(starts) - 1):
        first, degree = starts[i], starts[i + 1] - starts[i]
        for k in range(first, first + degree):
            for head in range(heads):
                places[k * heads + head] = first * heads + head * degree + k - first
    return places


@kernel
def halves_back(
    z: np.ndarray, a: np.ndarray, grad_halves: np.ndarray, grad_z: np.ndarray
) -> np.ndarray:
    """The gradient of a. What reaches z by way of the halves is added to `grad_z`."""
    heads, _, width = a.shape
    grad_a, flat_a, stride = allocate(a.size), readable(a), heads * width
    for place in range(a.size):
        grad_a[place] = 0
    nodes, numbers = len(z) // stride, lane_numbers()
    for start in range(0, nodes, STRETCH):
        for head in range(heads):
            for block in range(0, width, FEW):
                place, rest = 2 * head * width + block, broadcast(width - block)
                a_own = where_greater(rest, numbers, load(flat_a, place), broadcast(0))
                a_other = where_greater(rest, numbers, load(flat_a, place + width), broadcast(0))
                grad_own = grad_other = broadcast(0)
                for i in range(start, min(start + STRETCH, nodes)):
                    own = broadcast(grad_halves[uint64(2 * i * heads + head)])
                    other = broadcast(grad_halves[uint64((2 * i + 1) * heads + head)])
                    at = i * stride + head * width + block
                    store(load(grad_z, at) + own * a_own + other * a_other, grad_z, at)
                    grad_own = grad_own + own * load(z, at)
                    grad_other = grad_other + other * load(z, at)
                for total, to in ((grad_own, place), (grad_other, place + width)):
                    store(load(grad_a, to) + where_greater(rest, numbers, total, 0), grad_a, to)
    return grad_a.reshape(a.shape)
