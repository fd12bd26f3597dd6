import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import wasserstein_distance

from gcnviz.data import synthetic
from gcnviz.data.catalog import named_graph
from gcnviz.spectral import bands, eigen, filters
from gcnviz.spectral.laplacians import Laplacian
from tests.spectral.dense import AXES, awkward, noise


def test_a_stars_eigenvalues_fall_in_the_first_middle_and_last_band():
    centres, share, exact = bands.density(Laplacian(synthetic.star(10)), True)
    assert exact
    assert dict(zip(centres[share > 0], share[share > 0], strict=True)) == {0: 0.1, 1: 0.8, 2: 0.1}


@pytest.mark.parametrize(("name", "self_loop"), [("cora", 0.0), ("citeseer", 1.0)])
def test_the_estimated_density_is_within_a_hundredth_of_the_exact_one(real_data, name, self_loop):
    laplacian = Laplacian(named_graph(name), self_loop=self_loop)
    centres, share, exact = bands.density(laplacian, False, 101)
    assert not exact
    assert wasserstein_distance(centres, eigen.eigenvalues(laplacian), share) < 0.01
    # The default bands are 0.05 wide, so they are held against the same bands, filled exactly.
    rough, binned = (bands.density(laplacian, exact) for exact in (False, True))
    assert wasserstein_distance(rough.centres, binned.centres, rough.share, binned.share) < 0.01


def test_a_long_rings_estimated_density_is_its_closed_form():
    centres, share, _ = bands.density(Laplacian(synthetic.ring(20_000)), False, 101)
    values = 1 - np.cos(2 * np.pi * np.arange(20_000) / 20_000)
    assert wasserstein_distance(centres, values, share) < 0.01


@pytest.mark.parametrize("exact", [True, False])
def test_a_waves_energy_lies_in_the_band_of_its_frequency(exact):
    wave = np.cos(2 * np.pi * np.arange(24) / 6)
    centres, share, _ = bands.energy(Laplacian(synthetic.ring(24)), wave, exact)
    assert centres[share.argmax()] == pytest.approx(1 - np.cos(2 * np.pi / 6))
    assert share.max() > 0.8


@pytest.mark.parametrize("axis", AXES)
def test_estimated_energy_is_within_half_a_band_of_the_exact_one(axis):
    laplacian = awkward(*axis)
    rough, exact = (bands.energy(laplacian, noise(laplacian, 3), e) for e in (False, True))
    assert_allclose([rough.share.sum(), exact.share.sum()], 1)
    distance = wasserstein_distance(rough.centres, exact.centres, rough.share, exact.share)
    assert distance < (exact.centres[1] - exact.centres[0]) / 2


@pytest.mark.parametrize("exact", [True, False])
def test_a_signal_of_zeros_has_no_energy_in_any_band(exact):
    assert not bands.energy(Laplacian(synthetic.ring(16)), np.zeros(16), exact).share.any()


@pytest.mark.parametrize("kind", ["normalized", "adjacency"])
def test_a_large_graph_never_gets_an_n_by_n_array(kind):
    laplacian = Laplacian(synthetic.communities(8000, 8.0, 0.75, 1.0), kind, 1.0)
    x = noise(laplacian)
    tracemalloc.start()
    try:
        bands.density(laplacian, False)
        bands.energy(laplacian, x, False)
        filters.apply(laplacian, np.cos, x)
        eigen.lowest(laplacian, 6)
        eigen.extremes_off_limit(laplacian)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8000**2 / 2  # In bytes: half of what even an array of booleans would take.
