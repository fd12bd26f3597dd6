import numpy as np
import pytest
from numpy.testing import assert_allclose

from gcnviz.data import synthetic
from gcnviz.spectral import eigen, fourier
from gcnviz.spectral.laplacians import Laplacian
from tests.spectral.dense import AXES, awkward, dense_matrix, noise

CHANNELS = [(), (3,)]


def node_weights(laplacian):
    """Random-walk eigenvectors are orthogonal once nodes are weighted by their degrees."""
    degrees = laplacian.graph.adjacency.toarray().sum(axis=1) + laplacian.self_loop
    return np.diag(np.where((degrees > 0) & (laplacian.kind == "random-walk"), degrees, 1))


@pytest.mark.parametrize("channels", CHANNELS)
@pytest.mark.parametrize("axis", AXES)
def test_the_transform_keeps_energy_and_can_be_undone(axis, channels):
    laplacian = awkward(*axis)
    x = noise(laplacian, *channels)
    coefficients, energy = fourier.transform(laplacian, x), np.vdot(x, node_weights(laplacian) @ x)
    assert (coefficients**2).sum() == pytest.approx(energy)
    assert (fourier.amplitudes(laplacian, x)[1] ** 2).sum() == pytest.approx(energy)
    assert_allclose(fourier.inverse(laplacian, coefficients), x, atol=1e-12)


@pytest.mark.parametrize("channels", CHANNELS)
@pytest.mark.parametrize("axis", [axis for axis in AXES if axis[0] != "adjacency"])
def test_total_variation_over_edges_and_over_frequencies_is_the_quadratic_form(axis, channels):
    laplacian = awkward(*axis)
    x = noise(laplacian, *channels)
    expected = np.vdot(x, node_weights(laplacian) @ dense_matrix(laplacian) @ x)
    assert fourier.variation_over_edges(laplacian, x) == pytest.approx(expected)
    assert fourier.variation_over_frequencies(laplacian, x) == pytest.approx(expected)


def test_an_eigenvectors_total_variation_is_its_eigenvalue():
    laplacian = awkward("normalized", 0.0)
    values, U = eigen.basis(laplacian)
    assert_allclose([fourier.variation_over_edges(laplacian, u) for u in U.T], values, atol=1e-12)


def test_on_a_ring_the_amplitudes_are_the_dfts():
    laplacian = Laplacian(synthetic.ring(16), "combinatorial")
    x = noise(laplacian)
    values, amplitudes = fourier.amplitudes(laplacian, x)
    repeats = np.array([1, *[2] * 7, 1])
    assert_allclose(values, 2 - 2 * np.cos(2 * np.pi * np.arange(9) / 16), atol=1e-12)
    assert_allclose(amplitudes, np.abs(np.fft.rfft(x, norm="ortho")) * np.sqrt(repeats))
    assert_allclose(fourier.eigenspace_ends(eigen.eigenvalues(laplacian)), repeats.cumsum())
