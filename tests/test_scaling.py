"""Measurements train alike from every format, and features that need nothing get nothing."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.preprocessing import StandardScaler, normalize

from gcnviz import Experiment
from gcnviz.graph import dense
from gcnviz.nn.network import input_features
from gcnviz.scaling import scaling_for, standardised
from tests.data.writers import graph_of, noted, npz

R, N = np.random.default_rng(0), 200
WORDS = R.poisson(30 / np.arange(1, 501), (N, 500))
FLAGS = np.eye(12)[R.integers(12, size=N)]
MEASUREMENTS = {
    "whole numbers on three scales": R.integers(1, [5, 90, 90_000], (N, 3)),
    "fractions on three scales": R.normal(size=(N, 3)) * [0.01, 1, 1000],
    "scores from 1 to 5": R.integers(1, 6, (N, 8)),
    "temperatures in kelvin": R.normal(290, 3, (N, 4)),
    "levels that vary little": R.normal(2, 0.05, (N, 4)),
    "shares": R.random((N, 5)),
    "one small column among many": R.normal(size=(N, 20)) * [0.001, *[1] * 19],
    "timestamps within a minute": R.integers(60, size=(N, 2)) + 1_700_000_000,
    "sparse fractions": R.random((N, 9)) * (R.random((N, 9)) < 0.4) * [1e-3, *[1] * 8],
    "small tallies": R.poisson(1.5, (N, 24)),
    "waiting times": R.exponential(size=(N, 6)),
    "tiny numbers": R.normal(size=(N, 4)) / 1e6,
    "flags beside an age": np.column_stack([FLAGS, R.integers(18, 80, N)]),
    "amounts that are mostly zero": R.integers(1, [9, 900, 90_000], (N, 3))
    * (R.random((N, 3)) < 0.3),
}
READY = {
    "word counts": (WORDS, "rows"),
    "counts of a few words": (R.poisson(0.4, (N, 5)), "rows"),
    "flags": (FLAGS, "rows"),
    "a constant": (np.ones((N, 1)), "rows"),
    "word weights": (normalize(WORDS), ""),
    "embeddings": (R.normal(size=(N, 64)) / 10, ""),
    "standard scores beside flags": (np.column_stack([R.normal(size=N), FLAGS, 1 - FLAGS]), ""),
}
RING = np.array([np.arange(N), (np.arange(N) + 1) % N])


def trained_on(graph, **settings):
    return dense(input_features(graph, Experiment(graph, **settings).settings.scaling(graph)))


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_measurements_reach_the_network_standardised_from_arrays_and_from_tables(name):
    x = MEASUREMENTS[name]
    arrays = graph_of({"g.npz": npz(edge_index=RING, x=x)})
    nodes = pd.DataFrame(x).add_prefix("x").to_csv(index_label="id")
    tables = graph_of(
        {"e.csv": pd.DataFrame(RING.T).to_csv(index=False, header=False), "n.csv": nodes}, label=""
    )
    for graph in (arrays, tables):
        assert np.allclose(trained_on(graph), StandardScaler().fit_transform(x), atol=1e-4)
    assert noted(arrays, "training standardises them")
    assert np.allclose(trained_on(arrays, normalize=False), x) != noted(arrays, "the precision")


@pytest.mark.parametrize("name", READY)
def test_counts_are_scaled_by_rows_and_ready_features_not_at_all(name):
    x, scaling = READY[name]
    assert scaling_for(x) == scaling_for(sp.csr_array(x)) == scaling


def test_a_wide_matrix_keeps_its_zeros_when_one_column_is_a_measurement():
    words, year = R.random((N, 300)) < 0.05, R.integers(1990, 2020, (N, 1))
    x = sp.csr_array(np.hstack([words[:, :9], year, words[:, 9:]]))
    scaled = standardised(x).toarray()
    assert scaling_for(x) == "columns"
    assert np.array_equal(np.delete(scaled, 9, axis=1), words)
    assert np.allclose(scaled[:, [9]], StandardScaler().fit_transform(year), atol=1e-5)


def test_a_built_in_graph_keeps_its_own_units():
    graph = Experiment("dozen").load_graph()
    assert (graph.scaling, Experiment("dozen").settings.scaling(graph)) == ("columns", "")
