import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm
from scipy.sparse.csgraph import shortest_path
from scipy.sparse.linalg import expm_multiply

from gcnviz.data import synthetic
from gcnviz.spectral import filters
from gcnviz.spectral.laplacians import Laplacian
from tests.spectral.dense import AXES, awkward, dense_matrix, large_graph, noise

# Each filter as a function of the matrix, with no eigenvectors.
FORMULAS = {
    "low-pass": lambda L, eye: np.linalg.inv(eye + expm(12 * (L - 0.8 * eye))),
    "high-pass": lambda L, eye: np.linalg.inv(eye + expm(12 * (0.8 * eye - L))),
    "band-pass": lambda L, eye: expm(-25 * (L - 0.8 * eye) @ (L - 0.8 * eye)),
    "heat": lambda L, eye: expm(-0.8 * L),
}


def response(name):
    return lambda at: filters.FILTERS[name].gain(at, 0.8)


def by_recursion(laplacian, g, x):
    return filters.apply_series(laplacian, filters.long_series(laplacian, g), x)


@pytest.mark.parametrize("apply", [filters.apply, by_recursion])
@pytest.mark.parametrize("name", filters.FILTERS)
def test_a_filter_is_its_dense_formula(name, apply):
    for axis in AXES[1:-1]:
        laplacian = awkward(*axis)
        L = dense_matrix(laplacian)
        for x in (noise(laplacian), noise(laplacian, 3), noise(laplacian, len(L))):
            expected = FORMULAS[name](L, np.eye(len(L))) @ x
            assert_allclose(apply(laplacian, response(name), x), expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize("apply", [filters.apply, by_recursion])
@pytest.mark.parametrize("axis", AXES)
def test_a_polynomial_response_is_that_polynomial_of_the_matrix(axis, apply):
    laplacian = awkward(*axis)
    L, x = dense_matrix(laplacian), noise(laplacian)
    found = apply(laplacian, np.polynomial.Polynomial([1, -2, 0.5]), x)
    assert_allclose(found, x - 2 * L @ x + 0.5 * L @ L @ x, atol=1e-8)


def test_on_a_ring_filtering_is_circular_convolution():
    laplacian, g = Laplacian(synthetic.ring(16)), response("low-pass")
    x, gains = noise(laplacian), g(1 - np.cos(2 * np.pi * np.arange(16) / 16))
    assert_allclose(filters.apply(laplacian, g, x), np.fft.ifft(gains * np.fft.fft(x)).real)


@pytest.mark.parametrize("order", [0, 1, 2, 5])
def test_a_series_of_order_k_spreads_an_impulse_exactly_k_hops(order):
    laplacian = Laplacian(synthetic.grid(8))
    series = filters.approximation(laplacian, response("low-pass"), order)
    spread = filters.apply_series(laplacian, series, np.eye(64)[27])
    assert len(series.coef) == order + 1
    assert ((spread != 0) == (shortest_path(laplacian.graph.adjacency)[27] <= order)).all()


def test_the_approximation_closes_in_as_its_order_rises():
    laplacian, g, at = Laplacian(synthetic.ring()), response("band-pass"), np.linspace(0, 2, 401)
    errors = [abs(filters.approximation(laplacian, g, k)(at) - g(at)).max() for k in (2, 8, 16, 50)]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 1e-8


@pytest.mark.parametrize("kind", ["normalized", "combinatorial"])
def test_heat_on_a_large_graph_is_scipys_matrix_exponential(kind):
    laplacian = Laplacian(large_graph(), kind)
    x = noise(laplacian)
    expected = expm_multiply(-0.8 * laplacian.matrix, x)
    assert_allclose(filters.apply(laplacian, response("heat"), x), expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize("name", filters.FILTERS)
def test_a_hubs_wide_spectrum_does_not_blur_a_large_graphs_filter(name):
    laplacian, g = Laplacian(synthetic.star(5001), "combinatorial"), response(name)
    x, hub = noise(laplacian), np.r_[5000, -np.ones(5000)]
    flat, peaked = x.mean(), hub * (hub @ x) / (hub @ hub)  # The parts at λ = 0 and at λ = n.
    expected = g(0) * flat + g(1) * (x - flat - peaked) + g(5001) * peaked
    assert_allclose(filters.apply(laplacian, g, x), expected, atol=1e-5, rtol=0)
