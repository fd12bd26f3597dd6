"""The depth slider's stops are real runs, and the screen's marks are true of them."""

import json
from base64 import b64decode
from itertools import islice

import networkx as nx
import numpy as np
import pytest

import gcnviz
from gcnviz import Experiment, UserError
from gcnviz.cache import MB, Cache, cache_folder
from gcnviz.drawing import actions, panels
from gcnviz.drawing.reel import Frame, Recording
from gcnviz.experiment.editing import without_last
from gcnviz.serving.steps import Pace
from gcnviz.views import depth_stops, verdict
from gcnviz.views.catalog import VIEWS
from gcnviz.views.chosen_node import chosen_node

KARATE = Experiment("karate", epochs=30)


@pytest.fixture(autouse=True)
def restart(monkeypatch, tmp_path):
    """Each test starts with nothing kept. Calling this forgets what is in memory."""
    monkeypatch.setenv("GCNVIZ_CACHE", str(tmp_path))

    def restart():
        monkeypatch.setattr(depth_stops, "DERIVED", Cache(MB))

    restart()
    return restart


def shown(experiment, layer=None):
    """A stop's header and score, its frame and its main panel, as the player gets them."""
    *_, recording = depth_stops.stop(experiment, layer, True)
    header, _, frame, score = json.loads(recording.items)
    return header["header"] | score, frame["frame"], frame["panels"][0]


def array(typed):
    return np.frombuffer(b64decode(typed["bdata"]), typed["dtype"])


def scores(experiment):
    run = gcnviz.train(experiment)
    return run.layers(run.reported, [run.output])[run.output]


def trains(experiment, layer=None):
    return len(list(depth_stops.stop(experiment, layer, True))) > 1


@pytest.mark.parametrize("depth", [1, 5, 16])
def test_a_stop_is_the_best_epoch_of_that_depths_run(depth):
    experiment = KARATE.change(depth=depth)
    header, frame, main = shown(experiment)
    predicted = scores(experiment).argmax(axis=1)
    run = gcnviz.train(experiment)
    right = max(epoch.validation_score for epoch in run.history)
    assert (header["depth"], frame["at"], main["reach"]) == (depth, run.reported, depth)
    assert header["score"] == {"share": pytest.approx(right), "text": f"{right:.0%}"}
    assert (array(main["predicted"]) == predicted).all()
    raised = np.exp(scores(experiment))
    confidence = raised.max(axis=1) / raised.sum(axis=1)
    assert array(main["confidence"]) / 250 == pytest.approx(confidence, abs=0.003)


def test_a_stop_outlives_a_restart_and_stands_for_no_other(restart):
    first = shown(KARATE)
    restart()
    assert list(depth_stops.kept_stops(KARATE.change(depth=7), None)) == [2]
    assert not trains(KARATE) and shown(KARATE) == first
    others = {"seed": 1}, {"cut": "0-1"}, {"train_on": "5"}, {"depth": 3}, {"rule": "sum"}
    assert all(trains(KARATE.change(**other)) for other in others)
    assert trains(KARATE, layer=0)
    for path in (cache_folder() / "runs").iterdir():
        path.write_text(path.read_text()[:100])
    restart()
    assert shown(KARATE) == first


def test_a_users_own_graph_never_reaches_the_disk():
    own = Experiment(gcnviz.load(nx.karate_club_graph(), label="club"), epochs=2)
    assert trains(own) and not trains(own)
    assert not list(cache_folder().iterdir())


def test_training_ahead_gives_way_before_it_starts_and_is_left_out_where_it_is_slow():
    first, *_, last = depth_stops.stop(KARATE, None, False)
    assert first is Pace.AHEAD and isinstance(last, Recording)
    assert list(depth_stops.stop(Experiment(nodes=20_000), None, False)) == []


def test_an_edit_marks_and_counts_the_predictions_that_changed_and_moves_no_node():
    edited = KARATE.change(cut="0-31", train_on="5", relabel="5:1")
    differing = np.flatnonzero(scores(edited).argmax(axis=1) != scores(KARATE).argmax(axis=1))
    main = shown(edited)[2]
    assert list(array(main["changed"])) == list(differing) != []
    assert main["changes"].startswith(f"{len(differing)} prediction")
    assert main["places"] == shown(KARATE)[2]["places"]
    assert list(array(main["nodes"]["cut"])) == [0, 31]


def test_the_chosen_node_has_its_reach_and_a_sheet_for_every_epoch_of_the_player():
    header, *items = filter(None, chosen_node(KARATE, 16, 1, 1))
    hops = nx.single_source_shortest_path_length(nx.karate_club_graph(), 16)
    assert list(header.chosen["hops"]) == [hops[node] for node in range(34)]
    assert header.chosen["within"][2] == sum(count <= 2 for count in hops.values())
    run = gcnviz.train(KARATE)
    assert [frame.at for frame in items] == [*run.schedule, run.reported]
    assert all(f"at epoch {frame.at}:" in frame.status for frame in items)


def test_a_node_is_found_by_its_name_before_its_number():
    graph = gcnviz.load(nx.path_graph(["Éa", "Anna", "Ann", "0", "Bo"]))
    found = [actions.find_node(graph, wanted) for wanted in ("ea", "ann", "nna", "0", 0, " b ")]
    assert [graph.node_name(node) for node in found[:4]] == ["Éa", "Ann", "Anna", "0"]
    assert found[4:] == [0, graph.node_names.index("Bo")]
    for wanted, words in (("an", "2 names have"), ("Cy", "No node"), (5, "from 0 to 4")):
        with pytest.raises(UserError, match=words):
            actions.find_node(graph, wanted)


def test_edits_from_a_link_can_be_taken_back_one_by_one():
    experiment = KARATE.change(cut="0-1,0-2", join="4-30", train_on="5,9", relabel="5:1")
    for left in range(5, 0, -1):
        assert len(experiment.edits.in_words(KARATE.load_graph())) == left
        experiment = without_last(experiment)
    assert experiment.digest == KARATE.digest


def test_a_click_on_the_small_piece_cuts_the_whole_graphs_edge():
    def adjacency(experiment):
        view = VIEWS["laplacian"]
        items = view.reel(experiment, **view.values(experiment, {}))
        rows = next(item for item in items if isinstance(item, Frame)).panels[-3]["rows"]
        return [row[1:] for row in rows]

    for j in (1, 8):
        changes = actions.as_settings(adjacency(KARATE)[0][j]["action"], KARATE)
        edited = Experiment.from_params(KARATE.params | changes)
        assert abs(edited.load_graph().edges - 78) == 1
        assert adjacency(edited)[0][j]["text"] != adjacency(KARATE)[0][j]["text"]


def test_the_small_piece_calls_its_nodes_as_the_list_of_edits_does_or_gives_a_key():
    def piece(experiment):
        view = VIEWS["laplacian"]
        _, notes, frame = islice(view.reel(experiment, **view.values(experiment, {})), 3)
        adjacency = frame.panels[-3]
        assert frame.panels[0]["nodes"]["names"] == adjacency["columns"][1:]
        ends = [*map(str, adjacency["rows"][0][2]["action"].values())]
        return adjacency["columns"][1:3], ends, repr(notes)

    heads, ends, notes = piece(KARATE)
    assert heads == ends and "renumbered" not in notes
    heads, ends, notes = piece(Experiment(nodes=3000))
    assert heads == ["0", "1"] and f"0 is {ends[0]}, 1 is {ends[1]}," in notes


def test_a_verdict_says_where_a_run_ends_if_that_is_not_its_best_epoch():
    run = gcnviz.train(Experiment("karate", depth=12, rule="symmetric"))
    scored, last = (f"{run.history[at].validation_score:.0%}" for at in (run.reported, 200))
    *_, notes = verdict.diagnosis(run)
    assert scored != last
    assert scored in repr(notes.notes) and "test" not in repr(notes.notes)
    details = notes.folded[-1].text
    assert f"{run.reported}, this run has test accuracy {run.accuracy:.1%}" in details
    assert f"By epoch 200, validation is at {last}." in details


def test_a_picture_says_how_many_edges_it_leaves_out():
    graph = Experiment(nodes=1000, degree=30).load_graph()
    nodes = panels.drawn(graph)
    assert nodes["thinned"] == f"{len(nodes['edges']):,} of the {graph.edges:,} edges are drawn."
    assert not panels.drawn(KARATE.load_graph())["thinned"]
