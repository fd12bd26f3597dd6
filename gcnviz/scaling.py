"""Which features are counts, which are measurements in their own units, and how to scale those."""

from typing import Any

import numpy as np
import scipy.sparse as sp

_WIDE = 100
_VOCABULARY = 16


def scaling_for(features: Any) -> str:
    """Which to scale: the "rows" of flags and counts, the "columns" of raw measurements, or "".

    A network learns badly from measurements that are on very different scales, are all very large
    or very small, or vary little beside their means. Whole numbers that are no counts are
    measurements too. Embeddings, word weights and standardised columns need nothing.
    """
    X = sp.csc_array(features, dtype=np.float64)
    if (X.data == 1).all():
        return "rows"
    are_whole, sizes = ((X.data > 0) & (X.data == np.rint(X.data))).all(), _sizes(X)
    if _is_like_words(X, sizes):
        return "rows" if are_whole else ""
    mean, squares = X.mean(axis=0), X.power(2).mean(axis=0)
    variance, is_flag = squares - mean**2, np.isclose(squares, mean)
    is_offset = ~is_flag & (1e-12 * squares < variance) & (9 * variance < mean**2)
    is_even = 0.01 < sizes[-1] < min(5, 20 * sizes[len(sizes) // 10])
    return "columns" if are_whole or is_offset.any() or not is_even else ""


def standardised(features: Any) -> Any:
    """Each column with mean 0 and variance 1.

    In a wide matrix, a column that is mostly zero is only divided by its largest value. Its zeros
    then stay zeros, and take no memory.
    """
    X = sp.csc_array(features, dtype=np.float64)
    largest = abs(X).max(axis=0).toarray().ravel()
    X = sp.csc_array(X @ sp.diags_array(1 / np.where(largest, largest, 1)))
    is_full = (np.diff(X.indptr) > X.shape[0] / 5) | (X.shape[1] <= _WIDE)
    full = X[:, is_full].toarray()
    varies = np.ptp(full, axis=0) > 0
    full[:, varies] = standard_scores(full[:, varies])
    if is_full.all():
        return np.ascontiguousarray(full, np.float32)
    place = np.argsort(np.argsort(~is_full, kind="stable"))
    return sp.csr_array(sp.hstack([full, X[:, ~is_full]], "csc")[:, place], dtype=np.float32)


def standard_scores(columns: np.ndarray) -> np.ndarray:
    """Each value less its column's mean, over the column's standard deviation. NaN is a gap."""
    # Shrunk first, so that the squares of huge values stay finite.
    columns = columns / np.nanmax(np.abs(columns), axis=0)
    columns -= np.nanmean(columns, axis=0)
    return columns / np.maximum(np.nanstd(columns, axis=0), 1e-300)


def _is_like_words(X: sp.csc_array, sizes: np.ndarray) -> bool:
    """Many zeros, and mostly small values. The commonest words stand out, but only by degrees."""
    nodes, width = X.shape
    zeros = 1 - X.nnz / (nodes * width)
    if width < 2 or (X.data < 0).any() or zeros < (0.5 if width < _VOCABULARY else 0.1):
        return False
    upper = sizes[(len(sizes) - 1) // 2 :]
    is_even = (upper[1:] <= 8 * upper[:-1]).all() and upper[-1] <= max(10, width) * sizes[
        len(sizes) // 4
    ]
    return bool(is_even and upper[0] <= 20)


def _sizes(X: sp.csc_array) -> np.ndarray:
    """The root mean square of each column's values other than zero, in rising order."""
    filled = np.diff(X.indptr)
    squares = X.power(2).sum(axis=0)
    return np.sort(np.sqrt(squares[filled > 0] / filled[filled > 0]))
