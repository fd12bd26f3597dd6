import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigvalsh

from gcnviz.data import synthetic
from gcnviz.data.catalog import named_graph
from gcnviz.errors import UserError
from gcnviz.graph import Graph
from gcnviz.spectral import eigen
from gcnviz.spectral.laplacians import Laplacian
from tests.spectral.dense import AXES, awkward, dense_matrix, large_graph

N = 12
K = np.arange(N)


def count(values, value):
    return int((np.abs(values - value) < 1e-8).sum())


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("path", "combinatorial", 2 - 2 * np.cos(np.pi * K / N)),
        ("path", "normalized", 1 - np.cos(np.pi * K / (N - 1))),
        ("path", "adjacency", 2 * np.cos(np.pi * (K + 1) / (N + 1))),
        ("ring", "combinatorial", 2 - 2 * np.cos(2 * np.pi * K / N)),
        ("ring", "random-walk", 1 - np.cos(2 * np.pi * K / N)),
        ("star", "combinatorial", [0, *[1] * (N - 2), N]),
        ("star", "normalized", [0, *[1] * (N - 2), 2]),
        ("complete", "combinatorial", [0, *[N] * (N - 1)]),
        ("complete", "normalized", [0, *[N / (N - 1)] * (N - 1)]),
    ],
)
def test_spectra_are_their_closed_forms(name, kind, expected):
    laplacian = Laplacian(getattr(synthetic, name)(N), kind)
    assert_allclose(eigen.eigenvalues(laplacian), np.sort(expected), atol=1e-12)


@pytest.mark.parametrize("axis", AXES)
def test_the_basis_is_orthonormal_and_diagonalises_the_textbook_matrix(axis):
    laplacian = awkward(*axis)
    values, U = eigen.basis(laplacian)
    assert_allclose(values, np.sort(np.linalg.eigvals(dense_matrix(laplacian)).real), atol=1e-10)
    assert_allclose(U.T @ U, np.eye(len(U)), atol=1e-12)
    vectors = laplacian.backward(U)
    assert_allclose(dense_matrix(laplacian) @ vectors, vectors * values, atol=1e-10)


def test_an_isolated_node_has_eigenvalue_one_in_i_minus_s_alone():
    lone = Graph.from_edges("lone", 1, [], [])
    axes = [("normalized", 0.0), ("normalized", 1.0), ("combinatorial", 0.0)]
    assert [eigen.eigenvalues(Laplacian(lone, *axis))[0] for axis in axes] == [1, 0, 0]


def test_self_loops_shrink_the_largest_eigenvalue_of_a_bipartite_graph_from_two():
    graph = synthetic.bipartite()
    largest = [eigen.extremes(Laplacian(graph, self_loop=w))[1] for w in (0.0, 0.5, 1.0, 4.0)]
    assert largest[0] == pytest.approx(2)
    assert (np.diff(largest) < -0.1).all()


@pytest.mark.parametrize(
    ("name", "zeros", "gap", "largest"),
    [("cora", 78, 0.00362064, 1.482631), ("citeseer", 438, 0.00125617, 1.502208)],
)
def test_citation_spectra_are_a_dense_solvers(real_data, name, zeros, gap, largest):
    laplacian = Laplacian(named_graph(name), self_loop=1.0)
    A = laplacian.graph.adjacency.toarray() + np.eye(laplacian.graph.nodes)
    scale = A.sum(axis=1) ** -0.5
    values = eigen.eigenvalues(laplacian)
    assert_allclose(values, 1 - eigvalsh(scale[:, None] * A * scale)[::-1], atol=1e-6, rtol=0)
    assert (values == 0).sum() == zeros
    for ends in (values[[zeros, -1]], eigen.extremes_off_limit(laplacian)):
        assert_allclose(ends, [gap, largest], rtol=2e-6)


def test_coras_i_minus_s_keeps_its_repeated_eigenvalues_within_range(real_data):
    values = eigen.eigenvalues(Laplacian(named_graph("cora")))
    assert [count(values, value) for value in (0, 1, 2)] == [78, 300, 62]
    assert 0 <= values.min() < values.max() <= 2


@pytest.mark.parametrize(("kind", "zeros"), [("normalized", 390), ("combinatorial", 438)])
def test_citeseers_isolated_nodes_are_zeros_of_d_minus_a_but_not_of_i_minus_s(
    real_data, kind, zeros
):
    assert (eigen.eigenvalues(Laplacian(named_graph("citeseer"), kind)) == 0).sum() == zeros


@pytest.mark.parametrize("axis", AXES)
@pytest.mark.parametrize(
    "graph",
    [synthetic.complete(8), synthetic.star(210), synthetic.communities(250, 12.0, 0.75, 1.0)],
    ids=repr,
)
def test_the_extremes_are_the_ends_of_the_spectrum_with_and_without_the_limit(graph, axis):
    laplacian = Laplacian(graph, *axis)
    values = np.sort(np.linalg.eigvals(dense_matrix(laplacian)).real)
    rest = values[:-1] if laplacian.kind == "adjacency" else values[1:]
    assert_allclose(eigen.extremes(laplacian), values[[0, -1]], atol=1e-7)
    assert_allclose(eigen.extremes_off_limit(laplacian), rest[[0, -1]], atol=1e-7)


@pytest.mark.parametrize("axis", AXES)
@pytest.mark.parametrize("nodes", [3, 300])
def test_a_graph_without_edges_has_one_eigenvalue(nodes, axis):
    laplacian = Laplacian(Graph.from_edges("dust", nodes, [], []), *axis)
    ends = [*eigen.extremes(laplacian), *eigen.extremes_off_limit(laplacian)]
    assert_allclose(ends, dense_matrix(laplacian)[0, 0], atol=1e-9)


@pytest.mark.parametrize("solve", [eigen.basis, eigen.eigenvalues])
def test_the_full_spectrum_of_a_large_graph_is_refused_with_the_limit(solve):
    with pytest.raises(UserError, match=r"up to 5,000 nodes.*6,000"):
        solve(Laplacian(large_graph()))


def test_a_large_graphs_lowest_eigenvectors_each_lie_in_one_component():
    laplacian = Laplacian(large_graph(), self_loop=1.0)
    values, U = eigen.lowest(laplacian, 12)
    assert (values == 0).sum() == 4
    assert_allclose(U.T @ U, np.eye(12), atol=1e-8)
    assert_allclose(laplacian.matrix @ U, U * values, atol=1e-4)
    assert [len(set(laplacian.graph.component_of[u != 0])) for u in U.T] == [1] * 12


def test_a_large_grids_lowest_eigenvalues_come_with_their_repeats():
    path = 2 - 2 * np.cos(np.pi * np.arange(72) / 72)
    values, U = eigen.lowest(Laplacian(synthetic.grid(72), "combinatorial"), 12)
    assert_allclose(values, np.sort(np.add.outer(path, path), axis=None)[:12], atol=1e-5)
    assert_allclose(U.T @ U, np.eye(12), atol=1e-5)  # The solver's tolerance at this size.


def test_a_long_rings_zero_is_found_though_the_gap_is_tiny():
    values, U = eigen.lowest(Laplacian(synthetic.ring(6000)), 2)
    assert values[0] == 0 < values[1] < 1e-5
    assert_allclose(U[:, 0], 6000**-0.5)


@pytest.mark.parametrize("wanted", [1, 5, 300])
def test_the_lowest_few_are_the_start_of_the_full_spectrum(wanted):
    laplacian = Laplacian(synthetic.ring(210))
    expected = np.sort(1 - np.cos(2 * np.pi * np.arange(210) / 210))[:wanted]
    assert_allclose(eigen.lowest(laplacian, wanted).values, expected, atol=1e-8)
