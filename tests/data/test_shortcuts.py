"""Short cuts, against networkx."""

import json

import networkx as nx
import numpy as np
import pytest

import gcnviz
from gcnviz import Experiment, Graph, UserError
from gcnviz.cli import main
from gcnviz.data.shortcuts import with_shortcuts
from gcnviz.experiment.editing import toggle_edge
from gcnviz.exports.script import to_script
from gcnviz.runs import cost, limits
from gcnviz.runs.result import Result
from gcnviz.runs.sweep import Sweep

KARATE = Experiment("karate", shortcuts=0.25, epochs=3)
NETWORKS = {
    "one component": nx.karate_club_graph(),
    "many components": nx.gnm_random_graph(200, 130, seed=0),
    "small components": nx.disjoint_union_all([nx.path_graph(4)] * 40),
    "directed": nx.gnm_random_graph(30, 60, seed=0, directed=True),
}


def graph_of(network, **extras):
    return Graph.from_edges("test", len(network), *np.reshape(network.edges, (-1, 2)).T, **extras)


def pairs(graph):
    return {tuple(pair) for pair in graph.shortcuts.tolist()}


def edges(graph):
    return {tuple(sorted(edge)) for edge in nx.Graph(graph.adjacency).edges}


@pytest.mark.parametrize("share", [0.1, 1.0])
@pytest.mark.parametrize("name", NETWORKS)
def test_short_cuts_are_new_edges_inside_components(name, share):
    network = nx.Graph(NETWORKS[name])
    graph = graph_of(NETWORKS[name])
    wider = with_shortcuts(graph, share, 0)
    assert len(pairs(wider)) == len(wider.shortcuts) > 0
    for one, other in pairs(wider):
        assert one < other and not network.has_edge(one, other) and nx.has_path(network, one, other)
    assert edges(wider) == edges(graph) | pairs(wider)
    assert wider.original is graph and wider.components == graph.components


@pytest.mark.parametrize("share", [0.05, 0.1, 0.5, 1.0])
@pytest.mark.parametrize("name", ["one component", "small components", "directed"])
def test_their_number_is_the_share_of_the_edges(name, share):
    graph = graph_of(NETWORKS[name])
    assert with_shortcuts(graph, share, 0).edges == graph.edges + round(share * graph.edges)


def test_each_component_gets_its_own_share():
    graph = with_shortcuts(Experiment("bridges").load_graph(), 0.1, 0)
    assert set(np.bincount(graph.shortcuts[:, 0] // 16)) == {5, 6}  # A pair has 57 edges.


def test_a_graph_gets_only_as_many_as_it_has_room_for():
    nearly = nx.complete_graph(30)
    nearly.remove_edges_from([(0, 1), (2, 9)])
    assert pairs(with_shortcuts(graph_of(nearly), 1.0, 0)) == {(0, 1), (2, 9)}
    for network in (nx.complete_graph(6), nx.empty_graph(6), nx.path_graph(2)):
        graph = graph_of(network)
        wider = with_shortcuts(graph, 1.0, 0)
        assert not pairs(wider) and wider.digest == graph.digest


def test_a_short_cut_has_the_median_weight():
    graph = graph_of(nx.path_graph(6), weights=np.array([1, 2, 3, 50, 900.0]))
    wider = with_shortcuts(graph, 0.4, 0)
    assert wider.adjacency[*wider.shortcuts.T].tolist() == [3, 3]
    assert (wider.adjacency * (graph.adjacency > 0) != graph.adjacency).nnz == 0


def test_the_seed_chooses_them_and_no_cache_mixes_them_up(monkeypatch):
    choices = [
        KARATE,
        KARATE.change(seed=1),
        KARATE.change(shortcuts=0.3),
        KARATE.change(cut="0-1"),
    ]
    choices.append(KARATE.change(shortcuts=0))
    digests = [each.load_graph().digest for each in choices]
    assert len(set(digests)) == len({each.digest for each in choices}) == len(choices)
    monkeypatch.setattr("gcnviz.data.shortcuts.DERIVED.obtain", lambda key, make: make())
    assert [each.load_graph().digest for each in choices] == digests


def test_they_leave_the_classes_and_the_split_alone():
    wider = KARATE.change(classes="detected")
    plain = wider.change(shortcuts=0)
    assert np.array_equal(wider.load_graph().labels, plain.load_graph().labels)
    assert all(map(np.array_equal, wider.load_split(), plain.load_split()))


def test_edits_move_no_short_cut():
    before = KARATE.load_graph()
    joined = min({*map(tuple, np.argwhere(np.tri(34, k=-1).T).tolist())} - edges(before))
    after = toggle_edge(toggle_edge(KARATE, 0, 1), *joined).load_graph()
    assert pairs(after) == pairs(before)
    assert edges(after) == edges(before) - {(0, 1)} | {joined}


def test_a_join_on_a_short_cut_is_one_edge_and_can_be_undone():
    pair = min(pairs(KARATE.load_graph()))
    joined = KARATE.change(join=[pair])
    assert joined.load_graph().adjacency[pair] == 1 and pair not in pairs(joined.load_graph())
    assert toggle_edge(joined, *pair).digest == KARATE.digest
    with pytest.raises(UserError, match="short cut"):
        toggle_edge(KARATE, *pair)


def test_a_run_is_that_of_a_graph_built_with_them_and_its_script_repeats_it():
    joined = KARATE.change(shortcuts=0, join=KARATE.load_graph().shortcuts)
    run, names = gcnviz.train(KARATE), {}
    assert run.history == gcnviz.train(joined).history
    assert run.history != gcnviz.train(KARATE.change(shortcuts=0)).history
    exec(to_script(KARATE), names)
    assert names["run"].history == run.history


def test_the_commands_count_them(capsys):
    def answer(command):
        with pytest.raises(SystemExit):
            main([command, "--graph", "karate", "--shortcuts", "0.25", "--seed", "1", "--json"])
        return json.loads(capsys.readouterr().out)

    assert answer("info")["edges"] == 78 + 20
    network = nx.Graph(KARATE.change(seed=1).load_graph().adjacency)
    network.add_edges_from((node, node) for node in network)
    expected = nx.normalized_laplacian_spectrum(network)
    assert answer("spectrum")["eigenvalues"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("graph", ["karate", "communities"])
def test_a_runs_price_counts_them(graph):
    wider = Experiment(graph, shortcuts=1.0)
    real = cost.estimate(wider.load_graph(), wider.settings).seconds
    plain = cost.estimate(wider.given_graph(), wider.settings).seconds
    gain = limits.price(wider).seconds - limits.price(wider.change(shortcuts=0)).seconds
    assert gain == pytest.approx(real - plain, rel=0.05) and gain > 0


def test_a_sweep_ranks_shares_of_short_cuts_against_each_other():
    sweep = Sweep(KARATE, {"shortcuts": [0, 0.5]}, 2)
    graphs = [each.load_graph() for each in sweep.experiments]
    assert sorted(graph.edges for graph in graphs) == [78, 78, 117, 117]
    assert len({graph.digest for graph in graphs}) == 3
    ranks = sweep.ranking([Result(1, score, score, score) for score in (0.5, 0.9, 0.4, 0.7)])
    assert [(rank.place, rank.cell.values["shortcuts"]) for rank in ranks] == [(1, 0.5), (2, 0)]
