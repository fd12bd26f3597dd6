"""Splits, and classes for graphs that have none."""

from itertools import product

import numpy as np
import pytest

from gcnviz.data.catalog import named_graph
from gcnviz.data.splits import SPLITS, make_split, with_detected_classes
from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, Graph


def labelled(*sizes):
    """A graph with classes of these sizes, and two unlabelled nodes."""
    labels = [*np.repeat(range(len(sizes)), sizes), UNLABELLED, UNLABELLED]
    return Graph.from_edges("g", len(labels), [0], [1], labels=labels)


def is_valid(graph, split):
    nodes = np.concatenate(split)
    disjoint = len(set(nodes)) == len(nodes)
    return disjoint and all(map(len, split)) and UNLABELLED not in graph.labels[nodes]


@pytest.mark.parametrize("sizes", [(1, 2), (1, 1, 1), (2, 2), (1, 1, 9), (1,) * 9, (3, 0, 40)])
def test_tiny_classes_get_a_valid_split(sizes):
    graph = labelled(*sizes)
    for kind, labels, seed in product(("random", "per-class"), (1, 20), range(3)):
        assert is_valid(graph, make_split(graph, kind, labels, seed))


@pytest.mark.parametrize("kind", SPLITS)
def test_texas_splits_despite_its_class_of_one_node(real_data, kind):
    texas = named_graph("texas")
    assert np.bincount(texas.labels).min() == 1
    for seed in range(10):
        split = make_split(texas, kind, 20, seed)
        assert is_valid(texas, split)
        assert kind == "public" or len(set(texas.labels[split.train])) == 5


def test_per_class_trains_on_as_many_labels_as_asked_for():
    graph = labelled(30, 50, 70)
    assert list(np.bincount(graph.labels[make_split(graph, "per-class", 7, 0).train])) == [7] * 3


def test_a_random_split_is_60_20_20():
    assert [len(part) for part in make_split(labelled(50, 50), "random", 1, 0)] == [60, 20, 20]


def test_a_random_split_of_cora_has_the_public_sizes(real_data):
    split = make_split(named_graph("cora"), "random", 1, 0)
    assert [len(part) for part in split] == [140, 500, 1000]


def test_the_seed_alone_decides_the_split():
    first, again, other = (make_split(labelled(50, 50), "random", 1, s).train for s in (1, 1, 2))
    assert list(first) == list(again) != list(other)


def test_the_seed_picks_among_public_splits(real_data):
    texas = named_graph("texas")
    assert make_split(texas, "public", 1, 13) is texas.splits[3]


@pytest.mark.parametrize(
    ("sizes", "kind", "message"),
    [
        ((5, 5), "public", "no public split"),
        ((9,), "random", "two classes.*detected"),
        ((1, 1), "random", "three labelled nodes"),
        ((2,) * 300, "random", "300 classes. The limit"),
    ],
)
def test_an_impossible_split_gets_a_message(sizes, kind, message):
    with pytest.raises(UserError, match=message):
        make_split(labelled(*sizes), kind, 1, 0)


def test_detected_communities_are_called_what_they_are():
    graph = with_detected_classes(named_graph("barbell"))
    assert list(graph.labels) == [0] * 6 + [1] * 6
    assert graph.class_names == ("Detected community 1", "Detected community 2")
