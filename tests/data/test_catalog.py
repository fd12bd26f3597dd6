"""The named graphs, against published facts."""

import numpy as np
import pytest
import scipy.sparse as sp

from gcnviz import Experiment
from gcnviz.data import synthetic
from gcnviz.data.catalog import GRAPHS, at_hand, named_graph, read_nell
from gcnviz.data.downloads import CHECKSUMS
from gcnviz.data.files import load
from gcnviz.data.planetoid import PARTS, read_planetoid
from gcnviz.diagnosis.baselines import smoothed_features
from gcnviz.graph import UNLABELLED, dense
from gcnviz.runs.run import LiveRun
from gcnviz.sweeps.paper import Reproduction
from tests.data.writers import noted, planetoid, tarred


def counts(graph):
    return graph.nodes, graph.edges, graph.features.shape[1], graph.classes, graph.components


@pytest.mark.parametrize(
    ("name", "facts", "train"),
    [("cora", (2708, 5278, 1433, 7, 78), 140), ("citeseer", (3327, 4552, 3703, 6, 438), 120)],
)
def test_citation_graphs_have_their_published_counts_and_split(real_data, name, facts, train):
    graph = named_graph(name)
    assert counts(graph) == facts
    assert [len(part) for part in graph.splits[0]] == [train, 500, 1000]
    assert {*np.bincount(graph.labels[graph.splits[0].train])} == {20}
    assert graph.scaling == "rows" and sp.issparse(graph.features)


def test_coras_shuffled_test_rows_reach_their_own_nodes(real_data):
    assert named_graph("cora").homophily == pytest.approx(0.81, abs=0.005)


def test_citeseers_fifteen_bare_nodes_are_unlabelled_and_not_class_zero(real_data):
    graph = named_graph("citeseer")
    bare = graph.features.sum(axis=1) == 0
    assert bare.sum() == 15
    assert np.array_equal(bare, graph.labels == UNLABELLED)


def test_citeseer_loses_its_loops_and_keeps_its_isolated_nodes(real_data):
    graph = named_graph("citeseer")
    assert noted(graph, "self-loops") and not graph.adjacency.diagonal().any()
    assert (graph.adjacency.sum(axis=1) == 0).sum() == 48


def test_planetoid_files_load_by_path_too(real_data):
    graph, cora = load(*real_data.glob("ind.cora.*")), named_graph("cora")
    assert counts(graph) == counts(cora) and np.array_equal(graph.labels, cora.labels)


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("texas", (183, 279, 1703, 5, 1)),
        ("wisconsin", (251, 450, 1703, 5, 1)),
        ("chameleon", (890, 8854, 2325, 5, 1)),
        ("minesweeper", (10_000, 39_402, 7, 2, 1)),
        ("tolokers", (11_758, 519_000, 10, 2, 1)),
    ],
)
def test_heterophilous_graphs_have_their_published_counts_and_ten_splits(real_data, name, facts):
    graph = named_graph(name)
    assert (graph.name, counts(graph), len(graph.splits)) == (name, facts, 10)


def generated(nodes, known, test):
    random = np.random.default_rng(0)
    features = dense(sp.random_array((nodes, 20), density=0.1, rng=random, dtype=np.float32))
    neighbours = {node: [(node + 1) % nodes, (node - 1) % nodes] for node in range(nodes)}
    labels = np.arange(nodes) % 3
    return features, labels, planetoid(features, labels, neighbours, 60, known, test)


def test_files_in_pubmeds_layout_keep_their_real_valued_features(tmp_path):
    test = np.random.default_rng(0).permutation(np.arange(700, 800))
    features, labels, files = generated(800, 700, test)
    for part, content in files.items():
        (tmp_path / part).write_bytes(content)
    graph = GRAPHS["pubmed"].build([tmp_path / part for part in PARTS])
    assert np.array_equal(dense(graph.features), features)
    assert np.array_equal(graph.labels, labels)
    assert [len(part) for part in graph.splits[0]] == [60, 500, 100]


def test_in_nells_layout_each_node_without_a_row_gets_a_feature_of_its_own(tmp_path):
    test = [790, 650, 701]
    features, _, files = generated(800, 600, test)
    members = {f"nell_data/ind.nell.0.001.{part}": content for part, content in files.items()}
    members["nell_data/ind.nell.0.01.graph"] = b"another label rate"
    (tmp_path / "nell.tar.gz").write_bytes(tarred(members))
    graph = read_nell([tmp_path / "nell.tar.gz"])
    bare = graph.labels == UNLABELLED
    assert graph.features.shape == (800, 20 + 197)
    assert np.array_equal(dense(graph.features)[bare, 20:], np.eye(197))
    assert np.array_equal(dense(graph.features)[test, :20], features[test])


@pytest.mark.parametrize("name", ["pubmed", "nell"])
def test_the_papers_word_weights_are_row_normalised_and_a_users_are_not(name, monkeypatch):
    _, _, files = generated(800, 600, np.arange(700, 800))
    graph = read_planetoid(name, files, one_hot=name == "nell")
    monkeypatch.setattr("gcnviz.experiment.experiment.named_graph", lambda _: graph)
    features = dense(graph.features)
    sums = features.sum(axis=1, keepdims=True)
    scaled = features / np.where(sums > 0, sums, 1)
    assert not np.allclose(scaled, features)
    gcn = next(c.experiment for c in Reproduction([name], 1).cells([]) if c.row.title == "GCN")
    for experiment, expected in [
        (gcn, scaled),
        (gcn.change(normalize=False), features),
        (Experiment(graph), features),
    ]:
        network = LiveRun(experiment).network
        assert np.allclose(dense(network.input), expected)
        assert np.allclose(network.x.values, expected[expected > 0])
    controls = (next(smoothed_features(each))[0] for each in (gcn, Experiment(graph)))
    assert not np.allclose(*controls)


def test_every_file_to_download_has_a_checksum():
    files = {file for s in GRAPHS.values() if s.download for file in s.download.files}
    assert files == set(CHECKSUMS)


@pytest.mark.parametrize(
    ("name", "nodes", "edges"),
    [
        ("karate", 34, 78),
        ("path", 16, 15),
        ("ring", 16, 16),
        ("grid", 144, 264),
        ("star", 12, 11),
        ("complete", 8, 28),
        ("bipartite", 12, 16),
        ("barbell", 12, 31),
    ],
)
def test_small_graphs_are_connected_unweighted_and_need_no_download(name, nodes, edges):
    graph = named_graph(name)
    assert at_hand(name)
    assert counts(graph) == (nodes, edges, nodes, 2, 1)
    assert {*graph.adjacency.data} == {1}
    assert name == "karate" or len(np.unique(graph.positions, axis=0)) == nodes


def test_digits_are_mostly_joined_to_their_own_kind():
    graph = named_graph("digits")
    assert (graph.nodes, graph.classes) == (1797, 10)
    assert graph.adjacency.sum(axis=1).min() >= 5 and graph.homophily > 0.95


@pytest.mark.parametrize("homophily", [0, 0.3, 0.75, 1])
def test_communities_have_the_degree_and_homophily_asked_for(homophily):
    graph = synthetic.communities(803, 6, homophily, 1)
    assert 2 * graph.edges / graph.nodes == pytest.approx(6, abs=0.25)
    assert graph.homophily == pytest.approx(homophily, abs=0.03)


def test_the_edge_settings_of_communities_leave_the_features_alone():
    one, other = synthetic.communities(100, 4, 0.9, 1), synthetic.communities(100, 8, 0.1, 1)
    assert np.array_equal(one.features, other.features)
    assert one.digest == synthetic.communities(100, 4, 0.9, 1).digest
