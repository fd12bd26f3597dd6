"""CPU kernels for the operations that dominate an epoch: narrow products, and dropout.

Each runs on one thread and releases the GIL, so that many runs can share a process. Matrices are
contiguous float32, and their shapes are trusted: `products.py` checks them.
"""

from functools import partial
from typing import Any

import numpy as np
from numba import uint32, uint64

from gcnviz.compiling import kernel
from gcnviz.nn.fast.simd import LANES, broadcast, exp, load, store, where_greater

PAGE = 4096  # bytes, at least
STRETCH = 128  # rows that stay in the nearest cache


@kernel
def allocate(size: int) -> np.ndarray:
    """Space that starts on a cache line and is followed by LANES spare floats.

    The last block of a row runs over into the next row. On reading, those lanes are ignored; on
    writing, they are overwritten later. Only the very end needs room.
    """
    space = np.empty(size + 2 * LANES, np.float32)
    start = np.int64(-(space.ctypes.data // uint64(4)) % uint64(LANES))
    return space[start : start + size]


@kernel
def readable(x: np.ndarray) -> np.ndarray:
    """x as one row, from which a block can be read at any place.

    Memory is granted in whole pages, so only an array that ends near a page's end needs a copy.
    """
    flat = x.reshape(x.size)
    last = flat.ctypes.data + uint64(4 * x.size - 1)
    if x.size and last % uint64(PAGE) < uint64(PAGE - 4 * LANES):
        return flat
    copy = allocate(x.size)
    for i in range(x.size):
        copy[i] = flat[i]
    return copy


@kernel
def sparse_product(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """A CSR matrix (m, n) times x (n, width)."""
    rows, width = len(starts) - 1, x.shape[1]
    out = allocate(rows * width)
    sparse_product_into((starts, columns, values), readable(x), width, out, -np.inf)
    return out.reshape(rows, width)


@kernel
def sparse_product_into(
    matrix: tuple, flat: np.ndarray, width: int, out: np.ndarray, floor: float
) -> None:
    """No result is left below `floor`, so a floor of 0 is ReLU."""
    starts, columns, values = matrix
    for row in range(len(starts) - 1):
        for block in range(0, width, LANES):
            total = broadcast(0)
            for k in range(uint64(starts[row]), uint64(starts[row + 1])):
                total = total + values[k] * load(flat, columns[k] * width + block)
            store(where_greater(floor, total, floor, total), out, row * width + block)


@partial(kernel, fastmath={"reassoc", "contract"})
def edge_products(
    starts: np.ndarray, columns: np.ndarray, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    """The entries of a bᵀ at the places that a CSR matrix stores."""
    out = np.empty(len(columns), np.float32)
    for row in range(len(starts) - 1):
        for k in range(uint64(starts[row]), uint64(starts[row + 1])):
            column, total = uint64(columns[k]), np.float32(0)
            for unit in range(a.shape[1]):
                total += a[row, unit] * b[column, unit]
            out[k] = total
    return out


@kernel
def multiply_into(
    a: np.ndarray, down: Any, across: Any, b: np.ndarray, inner: int, out: np.ndarray, width: int
) -> None:
    """out[i, j] = Σ_k a[i down + k across] b[k, j], six rows at once so that no sum waits."""
    last = len(out) // width - 1
    for i0 in range(0, last + 1, 6):
        i1, i2, i3 = min(i0 + 1, last), min(i0 + 2, last), min(i0 + 3, last)
        i4, i5 = min(i0 + 4, last), min(i0 + 5, last)
        # The last block goes first, as it runs over into the next row.
        for block in range((width - 1) // LANES * LANES, -1, -LANES):
            t0 = t1 = t2 = t3 = t4 = t5 = broadcast(0)
            k, row = 0, block
            while row < inner * width:  # LLVM would unroll a `for`, and run out of registers.
                t0 = t0 + a[uint64(i0 * down + k)] * load(b, row)
                t1 = t1 + a[uint64(i1 * down + k)] * load(b, row)
                t2 = t2 + a[uint64(i2 * down + k)] * load(b, row)
                t3 = t3 + a[uint64(i3 * down + k)] * load(b, row)
                t4 = t4 + a[uint64(i4 * down + k)] * load(b, row)
                t5 = t5 + a[uint64(i5 * down + k)] * load(b, row)
                k, row = k + across, row + width
            store(t0, out, i0 * width + block)
            store(t1, out, i1 * width + block)
            store(t2, out, i2 * width + block)
            store(t3, out, i3 * width + block)
            store(t4, out, i4 * width + block)
            store(t5, out, i5 * width + block)


@kernel
def dense_product(h: np.ndarray, W: np.ndarray) -> np.ndarray:
    """h (n, inputs) times W (inputs, width)."""
    rows, (inputs, width) = len(h), W.shape
    out = allocate(rows * width)
    # A bare 1 has a type of its own, for which numba would compile the kernel again.
    multiply_into(h.reshape(h.size), inputs, np.int64(1), readable(W), inputs, out, width)
    return out.reshape(rows, width)


@kernel
def transposed_product(h: np.ndarray, g: np.ndarray) -> np.ndarray:
    """hᵀ (inputs, n) times g (n, width), summed over stretches of rows that fit the cache."""
    (rows, inputs), width = h.shape, g.shape[1]
    a, b = h.reshape(h.size), readable(g)
    out, part = allocate(inputs * width), allocate(inputs * width)
    for start in range(0, rows, STRETCH):
        count = min(STRETCH, rows - start)
        left, right = a[start * inputs :], b[start * width :]
        multiply_into(left, np.int64(1), inputs, right, count, part, width)
        for i in range(len(out)):
            out[i] = out[i] + part[i] if start else part[i]
    return out.reshape(inputs, width)


@kernel
def dropout(values: np.ndarray, places: np.ndarray | None, rate: float, key: int) -> np.ndarray:
    """Zero a share `rate` of the values and scale up the rest.

    The choice is a hash of the key and a value's place (its index, unless `places` is given), so
    the same key gives the same mask again, and no mask is stored.
    """
    out = allocate(len(values))
    threshold, scale = uint32(int(rate * 2**32)), np.float32(1 / (1 - rate))
    low, high = uint32(key), uint32(key >> 32)
    for i in range(len(values)):
        bits = uint32(uint32(i if places is None else places[i]) + low)
        bits = uint32((bits ^ (bits >> uint32(16))) * uint32(0x21F0AAAD)) ^ high
        bits = uint32((uint32(bits) ^ (uint32(bits) >> uint32(15))) * uint32(0x735A2D97))
        bits = uint32((bits ^ (bits >> uint32(15))) * uint32(0x9E3779B1))
        out[i] = values[i] * (scale if bits >= threshold else np.float32(0))
    return out


@kernel
def loss_and_accuracy(
    scores: np.ndarray, nodes: np.ndarray, labels: np.ndarray
) -> tuple[float, float]:
    """The mean cross-entropy of some nodes, and the share whose first highest score is right."""
    count, classes = len(nodes), scores.shape[1]
    below, right = allocate(count * classes), 0
    for i in range(count):
        row, best = scores[nodes[i]], 0
        for c in range(classes):
            best = c if row[c] > row[best] else best
        for c in range(classes):
            below[i * classes + c] = row[c] - row[best]
        right += best == labels[i]
    raised, loss = allocate(len(below)), 0.0
    for start in range(0, len(below), LANES):
        store(exp(load(below, start)), raised, start)
    for i in range(count):
        total = np.float32(0)
        for c in range(classes):
            total += raised[i * classes + c]
        loss += np.log(total) - below[i * classes + labels[i]]
    return (loss / count, right / count) if count else (np.nan, np.nan)
