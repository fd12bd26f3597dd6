"""Which features are counts, which are measurements in their own units, and how to scale those."""

from typing import Any

import numpy as np
import scipy.sparse as sp

_WIDE = 100
_ENOUGH_VALUES = 1_000_000


def scaling_for(features: Any) -> str:
    """Which to scale: the "rows" of flags and counts, the "columns" of raw measurements, or "".

    Word weights need nothing. Nor do columns that are flags, or that are already spread
    around zero and of about one size, as embeddings are.
    """
    step = max(min(features.size // _ENOUGH_VALUES, features.shape[0] // 1000), 1)
    X = sp.csc_array(features[::step], dtype=np.float64)
    if (X.data == 1).all():
        return "rows"
    if _is_like_words(X):
        return "rows" if (X.data == np.rint(X.data)).all() else ""
    is_graded = (X - X.sign().maximum(0)).count_nonzero(axis=0) > 0
    mean, squares = X.mean(axis=0)[is_graded], X.power(2).mean(axis=0)[is_graded]
    deviation = np.sqrt(np.maximum(squares - mean**2, 0))
    is_even = 0.05 < deviation.max() < min(3, 2.5 * deviation.min())
    is_near_zero = (X.data < 0).any() and (np.abs(mean) < 1.6 * deviation).all()
    return "" if is_even and is_near_zero else "columns"


def standardised(features: np.ndarray | sp.csr_array) -> np.ndarray | sp.csr_array:
    """Each column with mean 0 and variance 1. One that is constant keeps only its sign.

    In a wide sparse matrix, a column that is mostly zero is only divided by its largest value. Its
    zeros then stay zeros, and take no memory.
    """
    if isinstance(features, np.ndarray):
        scaled, varies = np.sign(features, dtype=np.float32), np.ptp(features, axis=0) > 0
        for columns in np.array_split(np.flatnonzero(varies), features.size // _ENOUGH_VALUES + 1):
            scaled[:, columns] = standard_scores(features[:, columns].astype(np.float64))
        return scaled
    X = sp.csc_array(features)
    is_full = (np.diff(X.indptr) > X.shape[0] / 5) | (X.shape[1] <= _WIDE)
    full, rest = standardised(X[:, is_full].toarray()), X[:, ~is_full]
    if is_full.all():
        return np.ascontiguousarray(full)
    largest = abs(rest).max(axis=0).toarray().ravel()
    rest = rest @ sp.diags_array(1 / np.where(largest, largest, 1))
    place = np.argsort(np.argsort(~is_full, kind="stable"))
    return sp.csr_array(sp.hstack([full, rest], "csc")[:, place], dtype=np.float32)


def faint_columns(features: np.ndarray) -> np.ndarray:
    """Those that vary too little beside their size for float32 to show it, as timestamps do."""
    low, high = (each.astype(np.float64) for each in (features.min(axis=0), features.max(axis=0)))
    return np.flatnonzero((low < high) & (high - low < 1e-4 * np.abs(high)))


def standard_scores(columns: np.ndarray) -> np.ndarray:
    """Each value less its column's mean, over the column's standard deviation. NaN is a gap."""
    # Shrunk first, so that the squares of huge values stay finite.
    columns = columns / np.nanmax(np.abs(columns), axis=0)
    columns -= np.nanmean(columns, axis=0)
    return columns / np.maximum(np.nanstd(columns, axis=0), 1e-300)


def _is_like_words(X: sp.csc_array) -> bool:
    """Mostly zeros, and else mostly small. The commonest words stand out, but only by degrees."""
    (nodes, width), filled = X.shape, np.diff(X.indptr)
    if width < 2 or (X.data < 0).any() or 2 * X.nnz > nodes * width:
        return False
    sizes = np.sort(X.sum(axis=0)[filled > 0] / filled[filled > 0])
    upper, low = sizes[(len(sizes) - 1) // 2 :], sizes[len(sizes) // 4]
    is_gradual = (upper[1:] <= 8 * upper[:-1]).all() and upper[-1] <= max(10, width) * low
    return bool(is_gradual and upper[0] <= 20 and upper[0] <= 100 * sizes[0])
