"""Layouts against shapes that are known, and samples against class shares."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from gcnviz.analysis.layout import MAX_DRAWN, drawn_nodes, layout
from gcnviz.data.planetoid import PARTS, read_planetoid
from gcnviz.data.synthetic import communities
from gcnviz.graph import UNLABELLED, Graph


def graph_of(network, **extras):
    network = nx.convert_node_labels_to_integers(network)
    edges = np.array(network.edges).reshape(-1, 2)
    return Graph.from_edges("test", len(network), *edges.T, **extras)


def edge_to_pair_ratio(graph):
    """The mean length of a drawn edge, over the mean distance between nodes."""
    nodes, positions = drawn_nodes(graph), layout(graph)
    one, other = graph.adjacency[nodes][:, nodes].nonzero()
    lengths = np.linalg.norm(positions[one] - positions[other], axis=1)
    return lengths.mean() / pdist(positions[:: len(nodes) // 500 + 1]).mean()


@pytest.mark.parametrize(
    "network",
    [
        nx.path_graph(2),
        nx.path_graph(3),
        nx.empty_graph(50),
        nx.complete_graph(6),
        nx.star_graph(12),
        nx.balanced_tree(2, 4),
        nx.karate_club_graph(),
    ],
    ids=str,
)
def test_nodes_lie_apart_and_fill_the_square(network):
    positions = layout(graph_of(network))
    assert (positions.shape, positions.dtype) == ((len(network), 2), np.float32)
    assert np.abs(positions).max() == 1
    assert pdist(positions).min() > 1 / len(network)


def test_the_leaves_of_a_large_star_spread_out_though_they_have_the_same_neighbour():
    positions = layout(graph_of(nx.star_graph(400)))
    gaps = KDTree(positions).query(positions, 2)[0][:, 1]
    # How near the one closest pair lies is chance, and differs between processors.
    assert gaps.min() > 0
    assert np.median(gaps) > 0.04  # 400 random points in this disc have 0.042.


def test_a_lone_node_is_at_the_origin():
    assert layout(graph_of(nx.empty_graph(1))).tolist() == [[0, 0]]


def test_a_ring_is_a_circle():
    positions = layout(graph_of(nx.cycle_graph(12)))
    radii = np.linalg.norm(positions - positions.mean(axis=0), axis=1)
    assert radii == pytest.approx(radii.mean(), rel=0.02)


def test_a_path_is_straight_with_even_steps():
    positions = layout(graph_of(nx.path_graph(7)))
    steps = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    assert steps == pytest.approx(np.linalg.norm(positions[6] - positions[0]) / 6, rel=0.02)


def test_components_do_not_overlap():
    graph = graph_of(nx.disjoint_union_all(map(nx.complete_graph, [9, 1, 9, 3, 2, 5, 1, 4] * 3)))
    parts = [layout(graph)[graph.component_of == c] for c in range(graph.components)]
    centres = np.array([part.mean(axis=0) for part in parts])
    radii = np.array([cdist(part, [part.mean(axis=0)]).max() for part in parts])
    one, other = np.triu_indices(len(parts), 1)
    assert (pdist(centres) > radii[one] + radii[other]).all()


def test_given_positions_keep_their_shape():
    plain = graph_of(nx.path_graph(3))
    layout(plain)
    placed = replace(plain, positions=np.array([[10, 5], [14, 5], [14, 7]]))
    assert layout(placed).tolist() == [[-1, -0.5], [1, -0.5], [1, 0.5]]


@pytest.mark.parametrize("nodes", [30, 400])
def test_the_edges_alone_decide_the_positions(nodes):
    network = nx.connected_watts_strogatz_graph(nodes, 4, 0.1, seed=0)
    labelled = graph_of(network, labels=np.arange(nodes) % 3)
    assert (layout(labelled) == layout(graph_of(network))).all()


def test_a_layout_is_made_once_and_cannot_be_changed():
    first, second = (layout(graph_of(nx.cycle_graph(5))) for _ in range(2))
    assert first is second
    assert not first.flags.writeable


@pytest.mark.parametrize("name", ["cora", "citeseer"])
def test_edges_of_citation_graphs_are_short(real_data, name):
    files = {part: (real_data / f"ind.{name}.{part}").read_bytes() for part in PARTS}
    assert edge_to_pair_ratio(read_planetoid(name, files)) < 0.15


def planted(homophily):
    """The default graph's classes and positions, at this homophily."""
    graph = communities(800, 6, homophily, 1.0)
    return graph.labels, layout(graph)


def test_the_default_graph_is_five_separate_groups():
    labels, positions = planted(0.75)
    nearest = KDTree(positions).query(positions, 11)[1][:, 1:]
    assert (labels[nearest] == labels[:, None]).mean() > 0.85
    assert silhouette_score(positions, labels) > 0.42  # Five slices of one disc have 0.33.


def test_a_graph_without_communities_is_drawn_without_islands():
    labels, positions = planted(0.2)
    assert silhouette_score(positions, labels) < 0.02
    # Even points in a disc score about 0.37, whichever way they are cut.
    for count in (3, 5, 8, 20):
        groups = KMeans(count, random_state=0).fit_predict(positions)
        assert silhouette_score(positions, groups) < 0.45


@pytest.mark.parametrize("homophily", [0.2, 0.75, 0.95])
def test_nodes_do_not_pile_up_in_a_community(homophily):
    positions = planted(homophily)[1]
    gaps = KDTree(positions).query(positions, 2)[0][:, 1]
    assert np.quantile(gaps, 0.05) > 0.015  # That is 4 pixels, in a picture 530 wide.


def test_a_sampled_grid_is_not_tangled():
    assert edge_to_pair_ratio(graph_of(nx.grid_2d_graph(80, 80))) < 0.04


def test_a_sample_shows_communities_though_it_keeps_few_edges():
    n, random = 30_000, np.random.default_rng(0)
    sources, targets = random.integers(n, size=(2, 5 * n))
    targets = np.where(random.random(5 * n) < 0.8, targets // 3 * 3 + sources % 3, targets)
    graph = Graph.from_edges("communities", n + 500, sources, targets)
    nodes, positions = drawn_nodes(graph), layout(graph)
    assert len(nodes) == len(positions) == MAX_DRAWN
    nodes, positions = nodes[nodes < n], positions[nodes < n]
    nearest = KDTree(positions).query(positions, 2)[1][:, 1]
    assert (nodes % 3 == nodes[nearest] % 3).mean() > 0.95


def test_every_node_is_drawn_up_to_the_limit():
    assert drawn_nodes(graph_of(nx.path_graph(9)), 9).tolist() == list(range(9))


def test_a_sample_keeps_class_shares_and_the_rarest_class():
    labels = np.repeat([UNLABELLED, 0, 1, 2], [300, 599, 100, 1])
    nodes = drawn_nodes(graph_of(nx.empty_graph(1000), labels=labels), 100)
    assert len(nodes) == 100
    assert (np.diff(nodes) > 0).all()
    counts = np.bincount(labels[nodes] + 1)
    assert counts[:3] == pytest.approx([30, 60, 10], abs=1)
    assert counts[3] == 1
