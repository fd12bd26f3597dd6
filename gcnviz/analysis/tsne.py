"""t-SNE (van der Maaten and Hinton, 2008): a flat picture that keeps neighbours together.

It moves points y_i in the plane to lower KL(P ‖ Q). P says which points are neighbours in the
data, and q_ij = w_ij / Z, with w_ij = 1/(1 + |y_i - y_j|²), says which are in the picture.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp

from gcnviz.analysis.affinities import affinities
from gcnviz.analysis.tsne_kernels import CELL, take_steps
from gcnviz.errors import UserError
from gcnviz.graph import Matrix, compact

MAX_POINTS = 20_000

# Stages of (steps, exaggeration). Exaggerated attraction lets points cross the picture to join
# their neighbours; the plain steps then spread each cluster out.
Schedule = tuple[tuple[int, float], ...]
FRESH: Schedule = ((30, 12), (30, 3), (140, 1))
WARM: Schedule = ((15, 4), (38, 1))
RETILE = 4  # steps for which one tiling of the points is used


def tsne(points: Any, seed: int = 0, *, start: np.ndarray | None = None) -> np.ndarray:
    """Draw the rows of `points`, an (n, d) array, sparse matrix or tensor, as (n, 2) float32.

    The picture is centred and its scale means nothing. Equal rows share one spot, and if all are
    equal but for rounding they lie at the origin. `start`, an earlier picture of the same n things,
    makes the run shorter and keeps points near where they were.

    >>> tsne(np.eye(5)).shape
    (5, 2)
    """
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise UserError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    points = _standardised(_checked(points))
    n = points.shape[0]
    start = None if start is None else _checked_start(start, n)
    distinct, spot_of = _distinct_rows(points)
    if len(distinct) < 2:
        return np.zeros((n, 2), np.float32)
    points, random = points[distinct], np.random.default_rng(seed)

    p = affinities(points)
    if start is None or not np.ptp(start[distinct], axis=0).any():
        layout = descend(p, shrunk(principal_plane(points, random), random), FRESH)[spot_of]
    else:
        layout = descend(p, shrunk(start[distinct], random), WARM)[spot_of]
        layout = turned_towards(layout, start)
    return (layout - layout.mean(axis=0)).astype(np.float32)


def descend(p: sp.csr_array, layout: np.ndarray, schedule: Schedule) -> np.ndarray:
    """Gradient descent from `layout`, (n, 2), with momentum and a gain for each coordinate."""
    y = np.array(layout.T, np.float32, order="C")
    arrays = p.indptr.view(np.uint32), p.indices.view(np.uint32), p.data
    for steps, exaggeration in schedule:
        velocity, gain = np.zeros_like(y), np.ones_like(y)
        for done in range(0, steps, RETILE):
            count = min(RETILE, steps - done)
            take_steps(arrays, y, tiled(y), float(exaggeration), velocity, gain, count)
    return y.T.copy()


def principal_plane(points: Matrix, random: np.random.Generator) -> np.ndarray:
    """Roughly the first two principal components, by subspace iteration."""
    sketch = random.standard_normal((points.shape[0], 6))
    for _ in range(4):
        directions = np.linalg.qr(points.T @ (sketch - sketch.mean(axis=0)))[0]
        sketch = points @ directions
    left, sizes, _ = np.linalg.svd(sketch - sketch.mean(axis=0), full_matrices=False)
    return np.pad(left * sizes, ((0, 0), (0, 1)))[:, :2]


def shrunk(layout: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Centred at unit radius, with a little noise so that points on a line or a spot can part."""
    layout = layout - layout.mean(axis=0)
    radius = np.sqrt((layout**2).sum(axis=1).mean()) or 1
    return layout / radius + 1e-3 * random.standard_normal(layout.shape)


def tiled(y: np.ndarray) -> np.ndarray:
    """An order in which each run of CELL points is compact: upright strips, each read upwards."""
    n = y.shape[1]
    per_strip = CELL * int(np.sqrt(n / CELL) + 1)
    by_x = np.argsort(y[0])
    strip = np.arange(n) // per_strip
    return by_x[np.argsort(strip * (2 * float(np.ptp(y[1])) + 1) + y[1, by_x])]


def turned_towards(layout: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The turn or mirror image of `layout` that lies closest to `target` (Procrustes)."""
    left, _, right = np.linalg.svd(layout.T @ (target - target.mean(axis=0)))
    return layout @ (left @ right)


def _as_array(value: Any) -> np.ndarray:
    """A torch tensor may require gradients, lie on a GPU, or have a type that NumPy lacks."""
    if hasattr(value, "detach"):
        value = value.detach().cpu().to_dense()
        value = value.float() if str(value.dtype) == "torch.bfloat16" else value
    return np.asarray(value)


def _checked(points: Any) -> Matrix:
    try:
        points = points if sp.issparse(points) else _as_array(points)
    except (TypeError, ValueError) as error:
        raise UserError("t-SNE needs a table of numbers with one row for each point.") from error
    if points.dtype.kind not in "biuf":
        raise UserError(f"t-SNE needs real numbers, not {points.dtype.name}.")
    if points.ndim != 2 or 0 in points.shape:
        raise UserError(f"t-SNE needs one row for each point, not the shape {points.shape}.")
    if points.shape[0] > MAX_POINTS:
        raise UserError(
            f"t-SNE got {points.shape[0]:,} points. The limit is {MAX_POINTS:,}: take a sample."
        )
    last_digit = np.finfo(points.dtype).eps if points.dtype.kind == "f" else 0
    points = compact(points) if sp.issparse(points) else np.array(points, np.float64, order="C")
    if not np.isfinite(points.data if sp.issparse(points) else points).all():
        raise UserError("t-SNE got a value that is not a finite number.")
    if not sp.issparse(points) and np.allclose(points, points[0], rtol=16 * last_digit, atol=0):
        return np.zeros_like(points)
    return points


def _checked_start(start: Any, n: int) -> np.ndarray:
    start = _as_array(start)
    if start.shape != (n, 2) or start.dtype.kind not in "iuf" or not np.isfinite(start).all():
        raise UserError(f"The start of t-SNE must be finite numbers of shape ({n}, 2).")
    return start.astype(np.float64) / (np.abs(start).max() or 1)


def _standardised(points: Matrix) -> Matrix:
    """Scaled so that squares stay in range and, if dense, centred so that they do not cancel.

    The centre is the median, since a few huge rows would drag the mean away from all the rest.
    """
    if isinstance(points, sp.csr_array):
        return points / (abs(points).max() or 1)
    points = np.ldexp(points, -np.frexp(np.abs(points).max())[1])
    points -= np.median(points, axis=0)
    return points / (np.abs(points).max() or 1)


def _distinct_rows(points: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """One of each set of equal rows, and each row's set. A random projection serves as a hash."""
    direction = np.random.default_rng(0).standard_normal(points.shape[1])
    hashes = (points * direction).sum(axis=1)
    return np.unique(hashes, return_index=True, return_inverse=True)[1:]
