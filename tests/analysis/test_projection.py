import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from gcnviz.analysis.projection import fixed_scale, spread


def clusters(width):
    random = np.random.default_rng(0)
    means = random.standard_normal((3, width))
    return (means[np.arange(90) % 3] + 0.5 * random.standard_normal((90, width))).astype(np.float32)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("width", [2, 16, 300])
def test_the_picture_is_scikit_learns_pca_of_the_unit_rows(width, form):
    h = clusters(width)
    expected, found = PCA(2, svd_solver="full").fit_transform(normalize(h)), fixed_scale(form(h))
    assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=1e-4)


def test_the_size_of_a_row_does_not_move_it():
    h, sizes = clusters(16), np.logspace(-30, 30, 90, dtype=np.float32)
    assert_allclose(pdist(fixed_scale(h * sizes[:, None])), pdist(fixed_scale(h)), atol=1e-5)


def test_rows_that_nearly_agree_are_drawn_nearly_as_one_spot():
    assert 0 < np.abs(fixed_scale(1 + 1e-3 * clusters(16))).max() < 2e-3


@pytest.mark.parametrize("value", [0.0, 0.3])
@pytest.mark.parametrize("width", [1, 16, 300])
def test_equal_rows_lie_at_the_origin_with_no_spread(width, value):
    h = np.full((40, width), value)
    assert_allclose(fixed_scale(h), np.zeros((40, 2)), atol=1e-7)
    assert_allclose(fixed_scale(h, like=clusters(2)[:40]), 0, atol=1e-7)
    assert spread(h) == pytest.approx(0, abs=1e-7)


def test_a_picture_is_turned_to_match_the_one_before():
    before = fixed_scale(clusters(16)) @ np.array([[0.6, 0.8], [0.8, -0.6]])
    assert_allclose(fixed_scale(clusters(16), like=before), before, atol=1e-6)


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_spread_is_the_root_of_the_unit_rows_total_variance(form):
    h = clusters(16)
    assert spread(form(h)) == pytest.approx(np.sqrt(normalize(h).var(axis=0).sum()))
    assert spread(form(np.array([[5.0, 0], [-1, 0]]))) == 1
