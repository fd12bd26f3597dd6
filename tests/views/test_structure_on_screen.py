"""What the pictures mark: short cuts, beacons, bridges, and nodes that have no answer."""

import networkx as nx
import numpy as np
import pytest

import gcnviz
from gcnviz import Experiment
from gcnviz.analysis.layout import MAX_DRAWN, layout
from gcnviz.drawing import panels
from gcnviz.graph import dense
from gcnviz.views.catalog import VIEWS
from gcnviz.views.playground import Screen


def pairs(rows):
    return {tuple(sorted(pair)) for pair in np.reshape(list(rows), (-1, 2)).tolist()}


def test_short_cuts_and_edits_are_each_drawn_as_what_they_are_and_move_no_node():
    plain = Experiment("karate")
    graph = plain.change(shortcuts=0.1, cut="0-1", join="0-33").load_graph()
    nodes = panels.drawn(graph)
    assert pairs(nodes["shortcuts"]) == pairs(graph.shortcuts)
    assert (pairs(nodes["cut"]), pairs(nodes["joined"])) == ({(0, 1)}, {(0, 33)})
    assert pairs(nodes["edges"]) == pairs(nx.karate_club_graph().edges) - {(0, 1)} | {(0, 33)}
    assert np.array_equal(layout(graph), layout(plain.load_graph()))


def test_equal_graphs_made_by_short_cuts_and_by_hand_are_drawn_differently():
    random = Experiment("karate", shortcuts=0.1).load_graph()
    by_hand = Experiment("karate", join=random.shortcuts).load_graph()
    assert random.digest == by_hand.digest
    assert [len(panels.drawn(each)["shortcuts"]) for each in (random, by_hand)] == [8, 0]


@pytest.mark.parametrize("name", [name for name in VIEWS if name not in ("by-hand", "paper")])
def test_a_view_sees_the_same_short_cuts_as_the_playground(name):
    view, experiment = VIEWS[name], Experiment("karate", shortcuts=0.1, seed=3)
    subject = view.subject(experiment, view.values(experiment, {}))
    assert subject.load_graph().digest == experiment.load_graph().digest


def test_bridges_stay_marked_beside_short_cuts_and_edits():
    true = pairs(nx.bridges(nx.Graph(Experiment("bridges").load_graph().adjacency)))
    graph = Experiment("bridges", shortcuts=0.1, cut=[min(true)], join="17-30").load_graph()
    assert pairs(panels.drawn(graph)["bridges"]) == true - {min(true)}


@pytest.mark.parametrize(
    "network", [nx.ring_of_cliques(10, 8), nx.lollipop_graph(20, 2), nx.path_graph(3)], ids=str
)
def test_only_true_bridges_between_groups_are_marked(network):
    assert not len(panels.drawn(gcnviz.load(network))["bridges"])


@pytest.mark.parametrize("depth", [1, 4])
def test_on_beacons_only_the_nodes_within_reach_of_a_beacon_are_painted_as_a_class(depth):
    run = gcnviz.train(Experiment("beacons", depth=depth, epochs=1))
    main = Screen(run, None).panels(1)[0]
    spots = set(dense(run.graph.features).nonzero()[0])
    assert set(main["nodes"]["beacons"]) == spots
    near = nx.multi_source_dijkstra_path_length(nx.Graph(run.graph.adjacency), spots, depth)
    assert set(np.flatnonzero(main["predicted"] != panels.NO_ANSWER)) == set(near)


@pytest.mark.parametrize("classes", [2, 128, 129, 256])
def test_every_class_can_be_an_answer(classes):
    scores = np.r_[np.eye(classes), np.ones((1, classes))]
    assert panels.answers(scores).tolist() == [*range(classes), panels.NO_ANSWER]


def test_a_large_lattice_is_whole_on_the_graph_and_a_sample_in_the_tsne(real_data, monkeypatch):
    monkeypatch.setattr("gcnviz.runs.run.flat_picture", lambda rows, *_: dense(rows)[:, :2])
    run = gcnviz.train(Experiment("minesweeper", epochs=1))
    main = Screen(run, None).panels(1)[0]
    whole, sample = main["graph"], main["nodes"]["ids"]
    assert len(sample) == MAX_DRAWN and "sample" in main["caption"]
    assert len(main["allNodes"]["ids"]) == len(whole["predicted"]) == 10_000
    assert "sample" not in whole["caption"]
    for name in ("predicted", "confidence"):
        assert np.array_equal(whole[name][sample], main[name])
