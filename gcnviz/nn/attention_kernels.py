"""CPU kernels for attention, on a CSR graph with up to LANES heads.

Arrays are flat, as `kernels.readable` makes them. A node has `halves` (2, heads) and a row
(heads, width), and an edge has one number for each head. The softmax keeps a head in each lane.
"""

from typing import Any

import numpy as np
from numba import njit, uint64
from numba.extending import register_jitable

from gcnviz.nn.kernels import STRETCH, readable, room
from gcnviz.nn.lanes import (
    LANES,
    add_scaled,
    exp,
    lane_numbers,
    load,
    spread,
    store,
    summed,
    where_greater,
)


@register_jitable
def _leaky(x: Any, sign: Any, slope: float) -> Any:
    return where_greater(sign, spread(0), x, x * spread(slope))


@njit(nogil=True, cache=True)
def softmax(
    starts: np.ndarray, columns: np.ndarray, halves: np.ndarray, heads: int, slope: float
) -> np.ndarray:
    """α_ij = softmax_j LeakyReLU(own_i + other_j), for each edge and head."""
    alpha, most = room(len(columns) * heads), 0
    for i in range(len(starts) - 1):
        most = max(most, starts[i + 1] - starts[i])
    row = room(most * LANES)
    for i in range(len(starts) - 1):
        own, first, degree = load(halves, 2 * i * heads), starts[i], starts[i + 1] - starts[i]
        largest, total = spread(-np.inf), spread(0)
        for k in range(degree):
            e = own + load(halves, (2 * columns[uint64(first + k)] + 1) * heads)
            e = _leaky(e, e, slope)
            largest = where_greater(largest, e, largest, e)
            store(e, row, k * LANES)
        for k in range(degree):
            raised = exp(load(row, k * LANES) - largest)
            total = total + raised
            store(raised, row, k * LANES)
        share = spread(1) / total
        for k in range(degree):
            store(load(row, k * LANES) * share, alpha, (first + k) * heads)
    return alpha


@njit(nogil=True, cache=True)
def softmax_back(
    starts: np.ndarray,
    columns: np.ndarray,
    flipped: tuple,
    halves: np.ndarray,
    heads: int,
    slope: float,
    alpha: np.ndarray,
    for_alpha: np.ndarray,
) -> np.ndarray:
    """The gradient of `halves`. `flipped` is the transpose's starts, and its edges' places."""
    for_e, for_halves = room(len(alpha)), room(len(halves))
    for i in range(len(starts) - 1):
        own, mean = load(halves, 2 * i * heads), spread(0)
        for k in range(starts[i], starts[i + 1]):
            mean = mean + load(alpha, k * heads) * load(for_alpha, k * heads)
        for k in range(starts[i], starts[i + 1]):
            e = own + load(halves, (2 * columns[k] + 1) * heads)
            through = load(alpha, k * heads) * (load(for_alpha, k * heads) - mean)
            store(_leaky(through, e, slope), for_e, k * heads)
    flipped_starts, places = flipped
    for i in range(len(starts) - 1):
        as_own = as_other = spread(0)
        for k in range(starts[i], starts[i + 1]):
            as_own = as_own + load(for_e, k * heads)
        for k in range(flipped_starts[i], flipped_starts[i + 1]):
            as_other = as_other + load(for_e, places[k] * heads)
        store(as_own, for_halves, 2 * i * heads)
        store(as_other, for_halves, (2 * i + 1) * heads)
    return for_halves


@njit(nogil=True, cache=True)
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
    out, per_head = room(len(z)), (width + LANES - 1) // LANES
    count = heads * per_head
    head, offset = np.empty(count + 3, np.uint64), np.empty(count + 3, np.uint64)
    for block in range(count + 3):  # The last block is repeated, to make up a four.
        own = min(block, count - 1)
        head[block], offset[block] = (
            own // per_head,
            own // per_head * width + own % per_head * LANES,
        )
    stride = uint64(heads * width)
    for i in range(len(starts) - 1):
        for b in range(0, count, 4):
            h0, h1, h2, h3 = head[b], head[b + 1], head[b + 2], head[b + 3]
            o0, o1, o2, o3 = offset[b], offset[b + 1], offset[b + 2], offset[b + 3]
            t0 = t1 = t2 = t3 = spread(0)
            for k in range(uint64(starts[i]), uint64(starts[i + 1])):
                edge, row = uint64(places[k] * heads), uint64(columns[k]) * stride
                t0 = add_scaled(t0, alpha[edge + h0], z, row + o0)
                t1 = add_scaled(t1, alpha[edge + h1], z, row + o1)
                t2 = add_scaled(t2, alpha[edge + h2], z, row + o2)
                t3 = add_scaled(t3, alpha[edge + h3], z, row + o3)
            row = uint64(i) * stride
            store(t0, out, row + o0)
            store(t1, out, row + o1)
            store(t2, out, row + o2)
            store(t3, out, row + o3)
    return out


@njit(nogil=True, cache=True)
def head_products(
    starts: np.ndarray, columns: np.ndarray, g: np.ndarray, z: np.ndarray, heads: int, width: int
) -> np.ndarray:
    """g_i · z_j for each edge and head, which is the gradient of α."""
    out, whole = room(len(columns) * heads), (width - 1) // LANES * LANES
    rest, numbers = spread(width - whole), lane_numbers()
    for i in range(len(starts) - 1):
        for k in range(uint64(starts[i]), uint64(starts[i + 1])):
            own, other = i * heads * width, columns[k] * heads * width
            for head in range(heads):
                last = load(g, own + whole) * load(z, other + whole)
                total, block = where_greater(rest, numbers, last, spread(0)), 0
                while block < whole:
                    total, block = (
                        total + load(g, own + block) * load(z, other + block),
                        block + LANES,
                    )
                out[k * uint64(heads) + uint64(head)] = summed(total)
                own, other = own + width, other + width
    return out


@njit(nogil=True, cache=True)
def places_by_head(starts: np.ndarray, heads: int) -> np.ndarray:
    """Where each edge's α would stand if a node's edges were listed head by head."""
    places = np.empty(starts[-1] * heads, np.int32)
    for i in range(len(starts) - 1):
        first, degree = starts[i], starts[i + 1] - starts[i]
        for k in range(first, first + degree):
            for head in range(heads):
                places[k * heads + head] = first * heads + head * degree + k - first
    return places


@njit(nogil=True, cache=True)
def halves_back(
    z: np.ndarray, a: np.ndarray, for_halves: np.ndarray, for_z: np.ndarray
) -> np.ndarray:
    """The gradient of a. What reaches z by way of the halves is added to `for_z`."""
    heads, _, width = a.shape
    for_a, flat_a, stride = room(a.size), readable(a), heads * width
    for place in range(a.size):
        for_a[place] = 0
    nodes, numbers = len(z) // stride, lane_numbers()
    for start in range(0, nodes, STRETCH):
        for head in range(heads):
            for block in range(0, width, LANES):
                place, rest = 2 * head * width + block, spread(width - block)
                a_own = where_greater(rest, numbers, load(flat_a, place), spread(0))
                a_other = where_greater(rest, numbers, load(flat_a, place + width), spread(0))
                for_own = for_other = spread(0)
                for i in range(start, min(start + STRETCH, nodes)):
                    own = spread(for_halves[uint64(2 * i * heads + head)])
                    other = spread(for_halves[uint64((2 * i + 1) * heads + head)])
                    at = i * stride + head * width + block
                    store(load(for_z, at) + own * a_own + other * a_other, for_z, at)
                    for_own, for_other = (
                        for_own + own * load(z, at),
                        for_other + other * load(z, at),
                    )
                for total, to in ((for_own, place), (for_other, place + width)):
                    store(
                        load(for_a, to) + where_greater(rest, numbers, total, spread(0)), for_a, to
                    )
    return for_a.reshape(a.shape)
