"""CPU kernels for BatchNorm.

Arrays are flat, as `kernels.readable` makes them. A `norm` is γ and then β, and its `moments` are
each unit's mean and then 1 / its deviation.
"""

import numpy as np

from gcnviz.compiling import kernel
from gcnviz.nn.fast.kernels import STRETCH, allocate
from gcnviz.nn.fast.simd import LANES, broadcast, load, store


@kernel
def _means(a: np.ndarray, a0: np.ndarray, b: np.ndarray, b0: np.ndarray, width: int) -> np.ndarray:
    """Each unit's mean of a − a0, and of (a − a0) (b − b0). Long sums are made in float64."""
    nodes, means, part = len(a) // width, np.zeros((2, width)), allocate(2 * LANES)
    for start in range(0, nodes, STRETCH):
        for block in range(0, width, LANES):
            from_a, from_b = load(a0, block), load(b0, block)
            single = paired = broadcast(0)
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


@kernel
def zeros(size: int) -> np.ndarray:
    return np.zeros(size + LANES, np.float32)[:size]


@kernel
def find_moments(z: np.ndarray, epsilon: float, moments: np.ndarray) -> None:
    """Fill in the moments. The second pass, about the first one's mean, cancels nothing."""
    width = len(moments) // 2
    centre = zeros(width)
    rough = _means(z, centre, z, centre, width)
    for unit in range(width):
        centre[unit] = rough[0, unit]
    fine = _means(z, centre, z, centre, width)
    for unit in range(width):
        variance = abs(fine[1, unit] - fine[0, unit] ** 2)
        moments[unit] = centre[unit] + fine[0, unit]
        moments[width + unit] = 1 / np.sqrt(variance + epsilon)


@kernel
def normalise(z: np.ndarray, moments: np.ndarray, norm: np.ndarray, out: np.ndarray) -> None:
    """γ (z − mean) / deviation + β"""
    width = len(moments) // 2
    for row in range(0, len(z), width):
        for block in range(0, width, LANES):
            standard = (load(z, row + block) - load(moments, block)) * load(moments, width + block)
            store(load(norm, block) * standard + load(norm, width + block), out, row + block)


@kernel
def normalise_back(
    z: np.ndarray, moments: np.ndarray, norm: np.ndarray, g: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """The norm's gradient. z's goes to `out`: g, less its parts along 1 and z − mean, rescaled."""
    width = len(moments) // 2
    means = _means(g, zeros(width), z, moments, width)
    grad_norm, level, slope = zeros(2 * width), zeros(width), zeros(width)
    for unit in range(width):
        nodes, inverse = len(z) // width, moments[width + unit]
        grad_norm[unit] = nodes * means[1, unit] * inverse
        grad_norm[width + unit] = nodes * means[0, unit]
        level[unit], slope[unit] = means[0, unit], means[1, unit] * inverse * inverse
    for row in range(0, len(z), width):
        for block in range(0, width, LANES):
            centred = load(z, row + block) - load(moments, block)
            rest = load(g, row + block) - load(level, block) - centred * load(slope, block)
            store(rest * (load(norm, block) * load(moments, width + block)), out, row + block)
    return grad_norm
