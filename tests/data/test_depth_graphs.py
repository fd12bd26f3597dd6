"""The two graphs that need depth, against searches by networkx."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

from gcnviz.data import synthetic
from gcnviz.graph import UNLABELLED, dense


@pytest.mark.parametrize("seed", [0, 1])
def test_a_node_has_the_class_of_its_nearest_beacon_and_a_tie_has_none(seed):
    graph = synthetic.beacons(seed=seed)
    network, features = nx.Graph(graph.adjacency), dense(graph.features)
    spots, classes = features.nonzero()
    assert len(set(spots)) == 12 and np.bincount(classes).tolist() == [3] * 4
    hops = [nx.single_source_shortest_path_length(network, spot) for spot in spots]
    for node in network:
        away = np.array([each[node] for each in hops])
        nearest = set(classes[away == away.min()])
        assert graph.labels[node] == (nearest.pop() if len(nearest) == 1 else UNLABELLED)


def test_beacons_is_a_lattice_that_two_hops_cannot_cover_and_eight_can():
    graph = synthetic.beacons()
    network = nx.Graph(graph.adjacency)
    named = nx.relabel_nodes(network, dict(enumerate(map(tuple, np.abs(graph.positions)))))
    assert nx.utils.edges_equal(named.edges, nx.grid_2d_graph(28, 28).edges)
    spots = set(dense(graph.features).nonzero()[0])
    hops = np.array([*nx.multi_source_dijkstra_path_length(network, spots).values()])
    assert (hops <= 2).mean() < 0.25 and (hops <= 8).mean() > 0.97


def test_a_fifth_of_the_labelled_nodes_of_beacons_train_and_a_fifth_validate():
    graph = synthetic.beacons()
    (split,) = graph.splits
    assert np.array_equal(np.sort(np.r_[*split]), np.flatnonzero(graph.labels != UNLABELLED))
    shares = [len(part) / graph.labelled for part in split]
    assert shares == pytest.approx([0.2, 0.2, 0.6], abs=0.01)


def test_bridges_is_barbells_whose_classes_are_written_on_the_other_side():
    graph = synthetic.bridges()
    network = nx.Graph(graph.adjacency)
    crossings = list(nx.bridges(network))
    assert len(crossings) == nx.number_connected_components(network) == 100
    network.remove_edges_from(crossings)
    for ends in crossings:
        cliques = [list(nx.node_connected_component(network, end)) for end in ends]
        for own, other in (cliques, cliques[::-1]):
            assert (len(own), network.subgraph(own).size()) == (8, 28)
            assert set(graph.labels[own]) == {dense(graph.features)[other].mean(axis=0).argmax()}


def test_the_split_of_bridges_keeps_pairs_whole_and_a_cliques_own_features_give_no_hint():
    graph = synthetic.bridges()
    (split,) = graph.splits
    assert np.array_equal(np.sort(np.r_[*split]), np.arange(1600))
    for part, count in zip(split, (60, 20, 20), strict=True):
        assert len(part) == 16 * count == 16 * len(set(graph.component_of[part]))
        seen = Counter(map(tuple, graph.labels[part].reshape(-1, 16)[:, [0, 8]].tolist()))
        assert len(seen) == 16 and max(seen.values()) - min(seen.values()) <= 1
