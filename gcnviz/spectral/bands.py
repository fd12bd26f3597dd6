"""How eigenvalues and a signal's energy spread over bands of frequency.

Bands are needed because the basis inside a repeated eigenvalue is arbitrary. They are exact
where the eigenvectors are at hand, and otherwise estimated from Chebyshev moments by the kernel
polynomial method (Weisse et al. 2006), which takes sparse products alone.
"""

from typing import NamedTuple

import numpy as np

from gcnviz.cache import memoize
from gcnviz.spectral import eigen
from gcnviz.spectral.laplacians import Laplacian, identity

BANDS = 41
INSTANT_NODES = 1000


class Bands(NamedTuple):
    """The `share` of a whole, summing to 1 unless there is none, in each of equal bands."""

    centres: np.ndarray
    share: np.ndarray
    exact: bool


def is_instant(laplacian: Laplacian) -> bool:
    """Whether the full basis takes no time that a viewer would notice."""
    return laplacian.graph.nodes <= INSTANT_NODES


def axis(laplacian: Laplacian) -> tuple[float, float]:
    """An interval that holds the spectrum."""
    if laplacian.is_normalized:
        return 0.0, 2.0
    low, high = eigen.extremes(laplacian)
    return low, max(high, low + 1e-6)


@memoize
def density(laplacian: Laplacian, exact: bool, bands: int = BANDS) -> Bands:
    """The share of the eigenvalues in each band."""
    if exact:
        return _binned(laplacian, eigen.eigenvalues(laplacian), None, bands)
    # Random signs have, on average, equal energy on every eigenvector.
    nodes = laplacian.graph.nodes
    shape = nodes, max(2, min(48, 130_000 // nodes))
    return _estimated(laplacian, np.random.default_rng(0).choice([-1.0, 1.0], shape), bands)


def energy(laplacian: Laplacian, signal: np.ndarray, exact: bool, bands: int = BANDS) -> Bands:
    """The share of ‖signal‖² in each band, for a signal of shape (n,) or (n, f)."""
    signal = laplacian.forward(signal).reshape(laplacian.graph.nodes, -1)
    if not exact:
        return _estimated(laplacian, signal, bands)
    values, vectors = eigen.basis(laplacian)
    return _binned(laplacian, values, ((vectors.T @ signal) ** 2).sum(axis=1), bands)


def _edges(laplacian: Laplacian, bands: int) -> tuple[np.ndarray, np.ndarray]:
    # Bands are centred on the ends and the middle, where many eigenvalues coincide.
    centres, width = np.linspace(*axis(laplacian), bands, retstep=True)
    return centres, np.append(centres - width / 2, centres[-1] + width / 2)


def _binned(laplacian: Laplacian, values: np.ndarray, mass: np.ndarray | None, bands: int) -> Bands:
    centres, edges = _edges(laplacian, bands)
    total = np.histogram(values.round(10), edges, weights=mass)[0]
    return Bands(centres, total / (total.sum() or 1), True)


def _estimated(laplacian: Laplacian, signal: np.ndarray, bands: int) -> Bands:
    centres, edges = _edges(laplacian, bands)
    middle, radius = (edges[0] + edges[-1]) / 2, (edges[-1] - edges[0]) / 2
    matrix = laplacian.matrix
    doubled = (matrix - middle * identity(matrix)) * (2 / radius)
    # T_2k = 2 T_k² - 1 and T_2k+1 = 2 T_k T_k+1 - T_1 give two moments for each product.
    steps = bands * 2 if matrix.nnz < 500_000 else bands * 2 // 3
    previous, current = signal, doubled @ signal / 2
    moments = [_inner(signal, signal), _inner(signal, current)]
    for _ in range(steps):
        following = doubled @ current
        following -= previous
        moments.append(2 * _inner(current, current) - moments[0])
        moments.append(2 * _inner(current, following) - moments[1])
        previous, current = current, following
    k, step = np.arange(1, len(moments)), np.pi / (len(moments) + 1)
    jackson = (1 - k * step / np.pi) * np.cos(k * step)
    jackson += np.sin(k * step) / np.tan(step) * step / np.pi
    angles = np.arccos(np.linspace(-1, 1, bands + 1))
    above = moments[0] * angles + 2 * np.sin(np.outer(angles, k)) @ (jackson * moments[1:] / k)
    total = np.maximum(-np.diff(above), 0)
    return Bands(centres, total / (total.sum() or 1), False)


def _inner(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.einsum("ij,ij->", one, other))
