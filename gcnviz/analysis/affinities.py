"""The first half of t-SNE: how likely each point is to pick each other as its neighbour."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from gcnviz.analysis.tsne_kernels import fit_gaussians, select_nearest, squared_distances
from gcnviz.graph import Matrix, dense

PERPLEXITY = 30
BLOCK_ROWS = 64
NARROW = 128  # up to this many columns, direct differences beat a matrix product


def affinities(points: Matrix, perplexity: float = PERPLEXITY) -> sp.csr_array:
    """p_ij = (p_j|i + p_i|j) / 2n, for two or more float64 points. It sums to 1.

    A Gaussian has little weight beyond 2 × perplexity neighbours, so only those are kept. With
    few points the perplexity is lowered, or all would be alike.
    """
    n = points.shape[0]
    k = min(int(2 * perplexity), n - 1)
    columns, distances = nearest_neighbours(points, k)
    p = conditional_probabilities(distances, min(perplexity, max(n / 3, 1.5)))
    starts = np.arange(n + 1, dtype=np.int32) * k
    return symmetrised(sp.csr_array((p.ravel(), columns.ravel(), starts), shape=(n, n)))


def symmetrised(conditional: sp.csr_array) -> sp.csr_array:
    """The joint distribution, from rows that each sum to 1."""
    joint = conditional + conditional.T
    joint.data /= 2 * joint.shape[0]
    return joint


def nearest_neighbours(points: Matrix, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each point's k nearest others, in no order, and their squared distances: both (n, k)."""
    n = points.shape[0]
    columns, distances = np.empty((n, k), np.int32), np.empty((n, k))
    # In this unit the squares use the upper half of float32's range too.
    unit = abs(points).max() / 2**40 or 1
    for first, block in _distance_blocks(points / unit):
        rows = slice(first, first + len(block))
        select_nearest(block.view(np.int32), first, columns[rows])
        distances[rows] = np.take_along_axis(block, columns[rows], axis=1)
    return columns, distances * unit**2


def _distance_blocks(points: Matrix) -> Iterator[tuple[int, np.ndarray]]:
    """Squared distances in float32, a few rows at a time, each with its first row's number."""
    n, d = points.shape
    if d <= NARROW:
        axes = np.zeros((d + -d % 4, n), np.float32)
        axes[:d] = dense(points).T
        for first in range(0, n, BLOCK_ROWS):
            block = np.zeros((min(BLOCK_ROWS, n - first), n), np.float32)
            squared_distances(axes, first, block)
            yield first, block
    else:
        # |a - b|² = |a|² + |b|² - 2 a·b, in float64 because the terms nearly cancel.
        norms = (points * points).sum(axis=1)
        transposed = points.T.tocsr() if isinstance(points, sp.csr_array) else points.T
        for first in range(0, n, BLOCK_ROWS):
            rows = slice(first, first + BLOCK_ROWS)
            block = norms[rows, None] + norms - 2 * dense(points[rows] @ transposed)
            yield first, np.abs(block).astype(np.float32)


def conditional_probabilities(distances: np.ndarray, perplexity: float) -> np.ndarray:
    """p_j|i ∝ exp(-β_i d_ij²), with each β_i set so that exp(entropy of row i) = perplexity."""
    gaps = distances - distances.min(axis=1, keepdims=True)
    gaps /= gaps.max(axis=1, keepdims=True) + np.finfo(float).tiny
    p = np.empty(gaps.shape, np.float32)
    fit_gaussians(gaps.astype(np.float32), np.log(perplexity), p)
    return p
