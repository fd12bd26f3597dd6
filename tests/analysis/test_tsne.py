"""t-SNE against its dense formulas and against scikit-learn."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE, trustworthiness
from threadpoolctl import threadpool_limits

from gcnviz.analysis.affinities import affinities, conditional_probabilities, nearest_neighbours
from gcnviz.analysis.tsne import MAX_POINTS, tiled, tsne
from gcnviz.analysis.tsne_kernels import repulsion, slopes
from gcnviz.errors import UserError


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def trust(points, picture):
    return trustworthiness(points, picture, n_neighbors=10)


def at_unit_radius(picture):
    return picture / np.sqrt(picture.var(axis=0).sum())


@pytest.fixture(scope="module")
def digits():
    return load_digits().data[:500]


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(("n", "d", "k"), [(2, 1, 1), (61, 3, 60), (700, 18, 60), (300, 200, 7)])
def test_nearest_neighbours_are_those_of_a_full_sort(form, n, d, k):
    points = normal(n, d)
    exact = cdist(points, points, "sqeuclidean") + np.diag(np.full(n, np.inf))
    columns, distances = nearest_neighbours(form(points), k)
    assert (np.sort(columns) == np.sort(np.argsort(exact)[:, :k])).all()
    assert distances == pytest.approx(np.take_along_axis(exact, columns, axis=1), rel=1e-4)


def test_tied_distances_make_no_point_a_hub():
    columns, _ = nearest_neighbours(sp.eye_array(600, format="csr"), 20)
    assert all(len(set(row) - {i}) == 20 for i, row in enumerate(columns))
    assert np.bincount(columns.ravel()).max() < 60


@pytest.mark.parametrize("spread", [1, 4])
def test_each_row_is_a_gaussian_of_the_asked_perplexity(spread):
    distances = np.exp(spread * normal(50, 60))
    p = conditional_probabilities(distances, 30).astype(float)
    assert p.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert np.exp(entropy(p, axis=1)) == pytest.approx(30, rel=0.01)
    for row, gaps in zip(p, distances, strict=True):
        heavy = row > 1e-4
        line = np.polyval(np.polyfit(gaps[heavy], np.log(row[heavy]), 1), gaps[heavy])
        assert np.log(row[heavy]) == pytest.approx(line, abs=0.01)


def test_affinities_are_a_symmetric_distribution_over_pairs(digits):
    p = affinities(digits).toarray()
    assert p.sum() == pytest.approx(1, abs=1e-5)
    assert (p == p.T).all()
    assert not p.diagonal().any()


@pytest.mark.parametrize("n", [2, 16, 203])
def test_repulsion_is_exact_when_no_cell_is_merged(n):
    y = 10 * normal(2, n).astype(np.float32)
    w = 1 / (1 + cdist(y.T, y.T, "sqeuclidean")) - np.eye(n)
    force = np.empty_like(y)
    assert repulsion(y, tiled(y), 1e6, force) == pytest.approx(w.sum(), rel=1e-4)
    assert force == pytest.approx(y * (w**2).sum(axis=1) - y @ w**2, abs=1e-5)


@pytest.mark.parametrize("radius", [0.1, 1, 20])
@pytest.mark.parametrize("exaggeration", [1, 12])
def test_the_gradient_is_close_to_the_dense_formula(digits, radius, exaggeration):
    p, y = affinities(digits), radius * normal(2, 500).astype(np.float32)
    w = 1 / (1 + cdist(y.T, y.T, "sqeuclidean")) - np.eye(500)
    springs = (exaggeration * p.toarray() - w / w.sum()) * w
    exact = 4 * (y * springs.sum(axis=1) - y @ springs)
    arrays = p.indptr.view(np.uint32), p.indices.view(np.uint32), p.data
    error = slopes(arrays, y, tiled(y), float(exaggeration)) - exact
    assert np.linalg.norm(error) < 0.05 * np.linalg.norm(exact)


def test_fresh_and_warm_pictures_are_as_trustworthy_as_scikit_learns(digits):
    with threadpool_limits(1):
        peer = trust(digits, TSNE(random_state=0).fit_transform(digits))
    assert trust(digits, tsne(digits)) > peer - 0.005
    unrelated = np.random.default_rng(0).permutation(tsne(digits))
    assert trust(digits, tsne(digits, start=unrelated)) > peer - 0.02


def test_a_warm_start_on_similar_points_moves_them_little(digits):
    before = tsne(digits)[:, ::-1]
    after = tsne(digits + 0.3 * normal(*digits.shape), start=before)
    assert np.linalg.norm(at_unit_radius(after) - at_unit_radius(before), axis=1).mean() < 0.2


def test_a_start_at_the_origin_is_a_fresh_run(digits):
    assert (tsne(digits, start=np.zeros((500, 2))) == tsne(digits)).all()


def test_the_seed_alone_decides_the_picture_even_among_threads(digits):
    with ThreadPoolExecutor(3) as pool:
        first, again, other = pool.map(lambda seed: tsne(digits, seed), [0, 0, 1])
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize(
    "change",
    [
        lambda x: (x * 1e-30).astype(np.float32),
        lambda x: (x * 1e30).astype(np.float32),
        lambda x: x * 1e300,
        lambda x: 1 + x * 1e-12,
        lambda x: x.astype(np.float16),
        lambda x: x.astype(int).tolist(),
        lambda x: sp.coo_matrix(np.pad(x, ((0, 0), (0, 500))) * 1e-30),
    ],
)
def test_scale_offset_and_storage_do_not_matter(digits, change):
    assert trust(digits, tsne(change(digits))) > 0.985


def test_one_huge_row_does_not_blur_the_rest(digits):
    assert trust(digits, tsne(np.vstack([digits, np.full(64, 1e18)]))[:-1]) > 0.985


def test_nearly_rank_one_points_keep_their_neighbours():
    points = np.exp(normal(400, 1)) * normal(1, 16) + 1e-6 * normal(400, 16)
    assert trust(points, tsne(points)) > 0.99


@pytest.mark.parametrize("n", [2, 3, 4, 7, 29, 61])
@pytest.mark.parametrize("d", [1, 5])
def test_fewer_points_than_the_perplexity_are_still_drawn_apart(n, d):
    fresh = tsne(normal(n, d))
    for picture in (fresh, tsne(normal(n, d, seed=1), start=fresh)):
        assert (picture.shape, picture.dtype) == ((n, 2), np.float32)
        assert np.isfinite(picture).all()
        assert len(np.unique(picture, axis=0)) == n


def test_two_small_groups_are_drawn_apart():
    picture = tsne(normal(10, 4) + 20 * (np.arange(10) < 5)[:, None])
    distances = cdist(picture, picture)
    assert distances[:5, 5:].min() > max(distances[:5, :5].max(), distances[5:, 5:].max())


@pytest.mark.parametrize(
    "points", [np.ones((1, 3)), np.zeros((40, 3)), np.tile([0.1, 7], (99, 1)), sp.csr_array((9, 4))]
)
def test_equal_rows_all_lie_at_the_origin(points):
    n = points.shape[0]
    assert (tsne(points) == np.zeros((n, 2))).all()
    assert not tsne(points, start=normal(n, 2)).any()


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_repeated_rows_share_a_spot(digits, form):
    picture = tsne(form(np.vstack([digits[:100], np.tile(digits[0], (300, 1))])))
    assert (picture[100:] == picture[0]).all()
    assert trust(digits[:100], picture[:100]) > 0.95


def test_one_hot_rows_are_drawn_with_no_trace_of_their_order():
    picture = at_unit_radius(tsne(sp.eye_array(600, 60_000)))
    assert np.linalg.norm(np.diff(picture, axis=0), axis=1).mean() > 1


def test_the_input_is_left_unchanged():
    points, start = normal(30, 3), normal(30, 2)
    tsne(points, start=start)
    assert (points == normal(30, 3)).all()
    assert (start == normal(30, 2)).all()


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([[0, np.nan]], {}, "finite"),
        (sp.csr_array([[0, np.inf]]), {}, "finite"),
        (np.ones(5), {}, "shape"),
        (np.ones((0, 3)), {}, "shape"),
        (np.ones((3, 0)), {}, "shape"),
        ([[1, 2], [3]], {}, "table"),
        ([["a"]], {}, "real numbers"),
        (np.eye(3) * 1j, {}, "real numbers"),
        (np.ones((MAX_POINTS + 1, 1)), {}, "20,000"),
        (np.eye(3), {"start": np.ones((4, 2))}, "start"),
        (np.eye(3), {"start": np.full((3, 2), np.nan)}, "start"),
        (np.eye(3), {"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(points, options, message):
    with pytest.raises(UserError, match=message):
        tsne(points, **options)


def test_rounding_error_is_not_magnified_but_the_same_differences_in_float64_are_drawn():
    points = 1 + 2e-7 * np.random.default_rng(0).standard_normal((50, 8))
    assert not tsne(points.astype(np.float32)).any()
    assert len(np.unique(tsne(points), axis=0)) == 50
