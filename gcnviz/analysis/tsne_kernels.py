"""The inner loops of t-SNE, written so that the compiler can vectorise them.

Each is single-threaded and releases the GIL, since many runs share one process. Inner loops
count from zero over slices, which spares the test for a negative index, and constants are
float32, since one float64 would widen the whole expression.
"""

from functools import partial

import numpy as np

from gcnviz import compiling

kernel = partial(compiling.kernel, fastmath=True, error_model="numpy")

ZERO, ONE = np.float32(0), np.float32(1)
CELL = 16  # points in a cell of `repulsion`
FOLD = 256  # groups in a row of `select_nearest`
MOMENTUM, MAX_STEP = np.float32(0.8), np.float32(5)
REACH = 3.0  # in radii: from this far away, a cell of points repels as one


@kernel
def repulsion(y: np.ndarray, order: np.ndarray, reach: float, force: np.ndarray) -> float:
    """Set `force` to Σ_j w_ij² (y_i - y_j) and return Z = Σ w_ij, where w = 1/(1 + |y_i - y_j|²).

    Both arrays are (2, n). This is Barnes and Hut's method with one level: each run of CELL
    points in `order` is a cell, and from more than `reach` times its radius away a cell acts as
    one heavy point. Any order is right, but one that keeps cells compact is fast.
    """
    n = len(order)
    cells = (n + CELL - 1) // CELL
    xs, ys = np.empty(n, np.float32), np.empty(n, np.float32)
    for i in range(n):
        xs[i], ys[i] = y[0, order[i]], y[1, order[i]]

    # The sources of force: first every cell's centre, then the points of the cells nearby.
    source_x, source_y = np.empty(cells + n, np.float32), np.empty(cells + n, np.float32)
    mass, horizon = np.empty(cells + n, np.float32), np.empty(cells, np.float32)
    for cell in range(cells):
        first, size = cell * CELL, min(CELL, n - cell * CELL)
        mean_x = mean_y = variance = ZERO
        for i in range(first, first + size):
            mean_x += xs[i] / np.float32(size)
            mean_y += ys[i] / np.float32(size)
        for i in range(first, first + size):
            variance += (xs[i] - mean_x) ** 2 + (ys[i] - mean_y) ** 2
        source_x[cell], source_y[cell] = mean_x, mean_y
        horizon[cell] = reach * reach * variance / size

    total = 0.0
    for cell in range(cells):
        first, size = cell * CELL, min(CELL, n - cell * CELL)
        left, right, bottom, top = xs[first], xs[first], ys[first], ys[first]
        for i in range(first, first + size):
            left, right = min(left, xs[i]), max(right, xs[i])
            bottom, top = min(bottom, ys[i]), max(top, ys[i])
        for other in range(cells):
            dx = max(left - source_x[other], source_x[other] - right, ZERO)
            dy = max(bottom - source_y[other], source_y[other] - top, ZERO)
            mass[other] = CELL if ONE + dx * dx + dy * dy > horizon[other] else 0
        mass[cell] = mass[cells - 1] = 0  # never merge a point's own cell, or the unfilled last one
        sources = np.uint64(cells)
        for other in range(cells):
            if mass[other] == 0:
                for j in range(np.uint64(other * CELL), np.uint64(min(other * CELL + CELL, n))):
                    source_x[sources], source_y[sources], mass[sources] = xs[j], ys[j], ONE
                    sources += np.uint64(1)

        for i in range(first, first + size):
            sum_x = sum_y = sum_w = ZERO
            for j in range(sources):
                dx, dy = xs[i] - source_x[j], ys[i] - source_y[j]
                w = ONE / (ONE + dx * dx + dy * dy)
                weight = mass[j] * w
                sum_w += weight
                sum_x += weight * w * dx
                sum_y += weight * w * dy
            force[0, order[i]], force[1, order[i]] = sum_x, sum_y
            total += float(sum_w) - 1  # less w_ii
    return total


@kernel
def attraction(
    y: np.ndarray, starts: np.ndarray, columns: np.ndarray, p: np.ndarray, force: np.ndarray
) -> None:
    """Set `force` to Σ_j p_ij w_ij (y_i - y_j), for P in CSR form with unsigned indices."""
    n = y.shape[1]
    # Neighbours are first copied side by side, with both coordinates in one 64-bit move.
    everyone, neighbours = np.empty(n, np.int64), np.empty(n, np.int64)
    all_xy, xy = everyone.view(np.float32), neighbours.view(np.float32)
    for i in range(n):
        all_xy[2 * i], all_xy[2 * i + 1] = y[0, i], y[1, i]
    for i in range(n):
        first, count = np.uint64(starts[i]), np.uint64(starts[i + 1] - starts[i])
        for j in range(count):
            neighbours[j] = everyone[columns[first + j]]
        sum_x = sum_y = ZERO
        for j in range(count):
            dx, dy = y[0, i] - xy[j + j], y[1, i] - xy[j + j + np.uint64(1)]
            pull = p[first + j] / (ONE + dx * dx + dy * dy)
            sum_x += pull * dx
            sum_y += pull * dy
        force[0, i], force[1, i] = sum_x, sum_y


@kernel
def slopes(p: tuple, y: np.ndarray, cells: np.ndarray, exaggeration: float) -> np.ndarray:
    """∂KL/∂y_i = 4 Σ_j (exaggeration × p_ij − q_ij) w_ij (y_i − y_j), with P as CSR arrays."""
    pull, push = np.empty_like(y), np.empty_like(y)
    attraction(y, p[0], p[1], p[2], pull)
    near, far = np.float32(4 * exaggeration), np.float32(4 / repulsion(y, cells, REACH, push))
    for axis in range(2):
        for i in range(y.shape[1]):
            pull[axis, i] = near * pull[axis, i] - far * push[axis, i]
    return pull


@kernel
def take_steps(
    p: tuple,
    y: np.ndarray,
    cells: np.ndarray,
    exaggeration: float,
    velocity: np.ndarray,
    gain: np.ndarray,
    count: int,
) -> None:
    """Move y downhill. A coordinate's gain grows for as long as it keeps its direction."""
    rate = np.float32(y.shape[1] / (2 * exaggeration))
    for _ in range(count):
        slope = slopes(p, y, cells, exaggeration)
        for axis in range(2):
            for i in range(y.shape[1]):
                v, g, s = velocity[axis, i], gain[axis, i], slope[axis, i]
                g = g + np.float32(0.2) if v * s < 0 else max(g * np.float32(0.8), np.float32(0.01))
                v = min(max(MOMENTUM * v - rate * g * s, -MAX_STEP), MAX_STEP)
                velocity[axis, i], gain[axis, i] = v, g
                y[axis, i] += v


@kernel
def squared_distances(axes: np.ndarray, first: int, block: np.ndarray) -> None:
    """Add |x_(first + r) - x_j|² to block[r, j]. `axes` is (d, n), with d a multiple of 4."""
    for r in range(len(block)):
        row, i = block[r], first + r
        for axis in range(0, len(axes), 4):
            a, b, c, d = axes[axis], axes[axis + 1], axes[axis + 2], axes[axis + 3]
            ai, bi, ci, di = a[i], b[i], c[i], d[i]
            for j in range(len(row)):
                row[j] += (a[j] - ai) ** 2 + (b[j] - bi) ** 2 + (c[j] - ci) ** 2 + (d[j] - di) ** 2


@kernel
def _threshold(keys: np.ndarray, k: int) -> int:
    """A value with at most k keys below it, and at least k below it or equal to it."""
    low, high = 0, 2**31 - 1
    while high - low > 1:
        middle, below = (low + high) // 2, np.int32(0)
        for j in range(len(keys)):
            below = np.int32(below + (keys[j] < np.int32(middle)))
        if below == k:
            return middle
        low, high = (low, middle) if below > k else (middle, high)
    return low


@kernel
def select_nearest(keys: np.ndarray, first: int, columns: np.ndarray) -> None:
    """Fill columns[r] with the places of the k smallest of keys[r], leaving out first + r.

    The keys are the bits of float32 distances, which sort as the distances do. The k-th smallest
    of the minima of FOLD groups is a bound that few other keys pass, so only those are searched.
    """
    n, k = keys.shape[1], columns.shape[1]
    far = 2**31 - 1
    minima, places, passed = np.empty(FOLD, np.int32), np.empty(n, np.int32), np.empty(n, np.int32)
    for r in range(len(keys)):
        row = keys[r]
        row[first + r] = far
        minima[:] = far
        for offset in range(0, n, FOLD):
            part = row[offset : offset + FOLD]
            for j in range(len(part)):
                minima[j] = min(minima[j], part[j])
        bound = _threshold(minima, k)

        count = np.uint64(0)
        for j in range(n):
            places[count] = j
            count += np.uint64(row[j] <= bound)
        for j in range(count):
            passed[j] = row[places[j]]
        radius = _threshold(passed[:count], k)

        ties = k
        for j in range(count):
            ties -= passed[j] < radius
        # Ties for the last places are taken from a scattered start, so that no point is a hub.
        start, filled = (first + r) * 2654435761 % np.int64(count), 0
        for j in range(start - np.int64(count), start):
            key = passed[:count][j]
            if key < radius or (key == radius and ties > 0):
                ties -= key == radius
                columns[r, filled] = places[:count][j]
                filled += 1


@kernel
def fit_gaussians(gaps: np.ndarray, entropy: float, p: np.ndarray) -> None:
    """Set p_ij ∝ exp(-β_i gap_ij), bisecting on log β_i until row i has the given entropy.

    Each row of `gaps` runs from 0 to at most 1.
    """
    for i in range(len(gaps)):
        gap, row = gaps[i], p[i]
        beta, factor = 2.0**28, 2.0**16
        total = ONE
        for _ in range(18):
            total = energy = ZERO
            scale = np.float32(beta)
            for j in range(len(gap)):
                # exp(-x) = exp(-x/32)^32, by a Taylor series. The cap keeps out denormals.
                x = min(scale * gap[j], np.float32(24))
                t = x * np.float32(-1 / 32)
                e = np.float32(1 / 6) + t * np.float32(1 / 24)
                e = ONE + t * (ONE + t * (np.float32(1 / 2) + t * e))
                for _ in range(5):
                    e *= e
                row[j] = e
                total += e
                energy += x * e
            too_wide = np.log(total) + energy / total > entropy
            beta = beta * factor if too_wide else beta / factor
            factor = np.sqrt(factor)
        for j in range(len(gap)):
            row[j] /= total
