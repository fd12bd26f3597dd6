"""Edits to a graph and its split, against networkx and against graphs built with them."""

import io
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gcnviz
from gcnviz import Experiment, UserError
from gcnviz.analysis.layout import drawn_nodes, layout
from gcnviz.cli import main
from gcnviz.experiment.editing import teach, toggle_edge
from gcnviz.exports.script import to_script
from gcnviz.exports.tables import predictions_csv

KARATE = Experiment("karate", epochs=10)


def test_random_clicks_on_edges_give_the_graph_that_networkx_gives():
    random, club, experiment = np.random.default_rng(0), nx.karate_club_graph(), KARATE
    for _ in range(60):
        pair = random.choice(7, 2, replace=False).tolist()
        (club.remove_edge if club.has_edge(*pair) else club.add_edge)(*pair)
        experiment = toggle_edge(experiment, *pair)
        found = Experiment.from_params(experiment.params).load_graph().adjacency.toarray()
        assert (found == nx.to_numpy_array(club, weight=None)).all()


def test_an_edited_run_is_that_of_a_graph_built_with_the_edits():
    edited, club = KARATE.change(cut="0-31", join="4-30"), nx.karate_club_graph()
    club.remove_edge(0, 31)
    club.add_edge(4, 30)
    labels = KARATE.load_graph().labels
    built = gcnviz.Graph.from_edges("built", 34, *np.array(club.edges).T, labels=labels)
    twin = Experiment(built, split="per-class", labels=1, epochs=10)
    assert gcnviz.train(edited).history == gcnviz.train(twin).history
    assert gcnviz.train(edited).history != gcnviz.train(KARATE).history


def test_equal_edits_are_spelled_alike_and_their_reversal_leaves_nothing():
    forms = ["31-0, 2-8,0-31", [(8, 2), (0, 31)], np.array([[0, 31], [2, 8]])]
    assert {Experiment(cut=form).params["cut"] for form in forms} == {"0-31,2-8"}
    assert Experiment(train_on=[9, 5], relabel={5: 1}).params == {
        "train-on": "5,9",
        "relabel": "5:1",
    }
    assert toggle_edge(toggle_edge(KARATE, 0, 1), 1, 0).digest == KARATE.digest
    node = int(KARATE.load_split().train[0])
    true = int(KARATE.load_graph().labels[node])
    assert teach(teach(KARATE, node, 1 - true), node, true).digest == KARATE.digest
    assert teach(teach(KARATE, 5, 0), 5, -1).digest == KARATE.digest


@pytest.mark.parametrize("seed", range(5))
def test_a_new_training_node_leaves_the_scored_ones_and_no_other_node_moves(seed):
    plain = KARATE.change(seed=seed)
    before, after = plain.load_split(), teach(teach(plain, 5, 1), 9, 1).load_split()
    assert set(after.train) == {*before.train, 5, 9}
    assert [set(part) for part in after[1:]] == [set(part) - {5, 9} for part in before[1:]]


def test_a_wrong_class_is_learned_and_exported_beside_the_true_one():
    run = gcnviz.train(teach(Experiment("karate", stopping="paper", patience=1000), 16, 1))
    row = pd.read_csv(io.StringIO(predictions_csv(run))).loc[16]
    assert list(row[["part", "class", "taught_as", "predicted"]]) == [
        *("train", "Mr. Hi", "Officer", "Officer")
    ]
    assert Experiment.from_json(run.experiment.to_json()).digest == run.experiment.digest
    exec(to_script(run.experiment), names := {})
    assert names["run"].history == run.history


def test_nodes_keep_their_places_their_sample_and_their_detected_classes():
    edited = Experiment(nodes=6000, join="0-1", train_on="7", relabel="7:0").load_graph()
    assert (drawn_nodes(edited) == drawn_nodes(Experiment(nodes=6000).load_graph())).all()
    plain = KARATE.change(classes="detected")
    graphs = [each.load_graph() for each in (plain, plain.change(cut="0-11,0-1,0-2"))]
    assert (layout(graphs[0]) == layout(graphs[1])).all()
    assert (graphs[0].labels == graphs[1].labels).all()


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"cut": "0-9"}, "no such edge"),
        ({"join": "0-1"}, "has that edge"),
        ({"join": "0-34"}, "run from 0 to 33"),
        ({"join": "3-3"}, "two nodes"),
        ({"cut": "0"}, "such as 0-31"),
        ({"train_on": "-1"}, "train-on must be"),
        ({"train_on": range(34)}, "every validation node"),
        ({"train_on": range(501)}, "up to 500"),
        ({"relabel": "5:1"}, "not a training node"),
        ({"train_on": "5", "relabel": "5:2"}, "has 2 classes"),
        ({"train_on": "5", "relabel": "5:0,5:1"}, "two classes"),
    ],
    ids=str,
)
def test_an_edit_that_does_not_fit_is_refused(edits, words):
    with pytest.raises(UserError, match=words):
        KARATE.change(**edits).load_split()


def test_a_list_of_edits_is_no_axis_of_a_sweep(capsys):
    words = "sweep --graph karate --cut 0-31,2-8 --epochs 2 --seeds 1 --json"
    with pytest.raises(SystemExit, match=r"^0$"):
        main(words.split())
    assert len(json.loads(capsys.readouterr().out)["cells"]) == 1
