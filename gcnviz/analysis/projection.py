"""The fixed-scale picture of a layer, in which a collapse looks like one.

t-SNE enlarges whatever differences are left, however small. Here each row is scaled to unit
length and projected on the first two principal components, so the axes can stay at ±1.
"""

import numpy as np
import scipy.sparse as sp

from gcnviz.analysis.tsne import principal_plane, tsne, turned_towards
from gcnviz.graph import Matrix, dense
from gcnviz.spectral.laplacians import reciprocal

ROUNDING = 1e-5
"""The spread that rounding alone can give: about a hundred of float32's last digits."""


def unit_rows(h: Matrix) -> Matrix:
    """In float64, where the norms of deep layers neither underflow nor overflow."""
    h = h.astype(np.float64)
    scale = reciprocal(np.sqrt((h * h).sum(axis=1)))
    return h * scale[:, None] if isinstance(h, np.ndarray) else sp.diags_array(scale) @ h


def spread(h: Matrix) -> float:
    """The unit rows' root mean square distance from their mean: 0 if all agree, at most 1."""
    rows = unit_rows(h)
    if isinstance(rows, np.ndarray):  # Centred before squaring, so that a tiny spread is exact.
        return float(np.sqrt(rows.var(axis=0).sum()))
    variance = (rows * rows).sum() / rows.shape[0] - (rows.mean(axis=0) ** 2).sum()
    return float(np.sqrt(max(variance, 0)))


def has_collapsed(h: Matrix) -> bool:
    """Whether all rows point the same way, but for rounding. A single unit has only one way."""
    return h.shape[1] > 1 and spread(h) < ROUNDING


def flat_picture(h: Matrix, seed: int = 0, start: np.ndarray | None = None) -> np.ndarray:
    """The t-SNE, or the rows themselves if they have two units. A collapsed layer is one spot."""
    if h.shape[1] == 2:
        return dense(h)
    if has_collapsed(h):
        return np.zeros((h.shape[0], 2), np.float32)
    return tsne(h, seed, start=start)


def fixed_scale(h: Matrix, like: np.ndarray | None = None) -> np.ndarray:
    """(n, 2) float32. Principal axes have no sign, so the picture is turned to match `like`."""
    rows = unit_rows(h)
    if rows.shape[1] > 128:
        points = principal_plane(rows, np.random.default_rng(0))
    else:
        centred = dense(rows) - rows.mean(axis=0)
        axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-3:-1]
        points = np.pad(centred @ axes, ((0, 0), (0, 1)))[:, :2]
    return (points if like is None else turned_towards(points, like)).astype(np.float32)
