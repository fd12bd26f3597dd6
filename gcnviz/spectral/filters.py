"""Filters. A filter is its response g(λ), and applying it to x gives U g(Λ) Uᵀ x."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.polynomial import Chebyshev
from scipy.fft import dct
from scipy.special import expit

from gcnviz.spectral import bands, eigen
from gcnviz.spectral.fourier import inverse, transform
from gcnviz.spectral.laplacians import Laplacian

Response: TypeAlias = Callable[[np.ndarray], np.ndarray]

LARGE_GRAPH_ORDER = 100
"""The least order of a large graph's filter. It is enough on [0, 2]."""
_SAMPLES = 8192
_MOST_PRODUCTS = 10**9


class Filter(NamedTuple):
    """`gain(λ, c)`, where c is the filter's one setting."""

    latex: str
    gain: Callable[[np.ndarray, float], np.ndarray]


# Their edges are soft, since no polynomial comes uniformly close to a jump.
FILTERS = {
    "low-pass": Filter(r"1 / (1 + e^{12(\lambda - c)})", lambda at, c: expit(12 * (c - at))),
    "high-pass": Filter(r"1 / (1 + e^{12(c - \lambda)})", lambda at, c: expit(12 * (at - c))),
    "band-pass": Filter(r"e^{-25(\lambda - c)^2}", lambda at, c: np.exp(-25 * (at - c) ** 2)),
    "heat": Filter(r"e^{-t\lambda}", lambda at, t: np.exp(-t * at)),
}


def apply(laplacian: Laplacian, response: Response, signal: np.ndarray) -> np.ndarray:
    """Exact where the basis can be had, and otherwise by a long Chebyshev recursion."""
    if eigen.is_exact(laplacian):
        return apply_exactly(laplacian, response, signal)
    return apply_series(laplacian, long_series(laplacian, response), signal)


def apply_exactly(laplacian: Laplacian, g: Response, x: np.ndarray) -> np.ndarray:
    eigenvalues = eigen.basis(laplacian).values
    return inverse(laplacian, (g(eigenvalues) * transform(laplacian, x).T).T)


def approximation(laplacian: Laplacian, response: Response, order: int) -> Chebyshev:
    """The first `order` + 1 terms of the response's Chebyshev series over the spectrum's range."""
    return _series(response, *bands.axis(laplacian)).truncate(order + 1)


def long_series(laplacian: Laplacian, response: Response) -> Chebyshev:
    """A series within a millionth of the response's size, if the graph can afford its order.

    The spectrum of D − A is as wide as the largest degree, so it can take thousands of terms.
    """
    low, high = bands.axis(laplacian)
    # That spectrum's end is an estimate, and a long series grows fast outside its range.
    series = _series(response, low, high * 1.01 if laplacian.kind == "combinatorial" else high)
    tails = np.abs(series.coef)[::-1].cumsum()[::-1]
    needed = int((tails > 1e-6 * tails[0]).sum())
    affordable = min(
        _SAMPLES // 2, _MOST_PRODUCTS // (laplacian.matrix.nnz + laplacian.graph.nodes)
    )
    return series.truncate(max(LARGE_GRAPH_ORDER, min(needed, affordable)) + 1)


def apply_series(laplacian: Laplacian, series: Chebyshev, signal: np.ndarray) -> np.ndarray:
    """Σ c_k T_k x, by sparse products alone. With K + 1 terms it reaches K hops."""
    terms = zip(series.coef, _chebyshev_terms(laplacian, series, signal), strict=False)
    return laplacian.backward(np.asarray(sum(c * term for c, term in terms)))


def _series(response: Response, low: float, high: float) -> Chebyshev:
    """Since T_k(cos θ) = cos kθ, the coefficients are a cosine transform."""
    cosines = np.cos(np.pi * (np.arange(_SAMPLES) + 0.5) / _SAMPLES)
    coefficients = dct(response(low + (high - low) * (cosines + 1) / 2)) / _SAMPLES
    coefficients[0] /= 2
    return Chebyshev(coefficients, (low, high))


def _chebyshev_terms(
    laplacian: Laplacian, series: Chebyshev, signal: np.ndarray
) -> Iterator[np.ndarray]:
    offset, slope = series.mapparms()
    matrix, before = laplacian.matrix, laplacian.forward(signal)
    yield before
    now = offset * before + slope * (matrix @ before)
    while True:
        yield now
        before, now = now, 2 * (offset * now + slope * (matrix @ now)) - before
