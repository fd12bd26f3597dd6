"""Graph files as people really have them, against their known counts."""

import json
import warnings

import pytest

import gcnviz
from gcnviz.data.files import ReadingWarning
from gcnviz.errors import UserError
from tests.data.writers import noted

LABELLED = [
    "adjacency-sample", "csv-paris-metro", "csv-quakers", "gexf-lesmis", "gml-football",
    "graphml-got", "json-miserables", "linqs-cornell", "npz-cora", "snap-email-eu",
    "xlsx-transmilenio",
]  # fmt: skip
COUNTS = ("nodes", "edges", "classes", "labelled", "components")


@pytest.fixture(scope="module")
def expected(graph_files):
    return json.loads((graph_files / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def graphs(graph_files, expected):
    with warnings.catch_warnings(action="ignore", category=ReadingWarning):
        return {
            case: gcnviz.load(*(graph_files / case / f for f in fact["files"]), label=fact["label"])
            for case, fact in expected.items()
        }


def test_only_a_guessed_weight_is_warned_of(graphs):
    assert [case for case, graph in graphs.items() if graph.warnings] == ["csv-paris-metro"]
    assert all("weight" in warning for warning in graphs["csv-paris-metro"].warnings)


def test_every_public_file_gives_its_known_counts(graphs, expected):
    found = {case: [getattr(graph, count) for count in COUNTS] for case, graph in graphs.items()}
    assert found == {case: [facts[count] for count in COUNTS] for case, facts in expected.items()}
    assert sorted(case for case in graphs if graphs[case].classes) == LABELLED


@pytest.mark.parametrize("case", LABELLED)
def test_every_labelled_public_file_trains(graphs, case):
    assert 0 <= gcnviz.train(gcnviz.Experiment(graph=graphs[case], epochs=5)).accuracy <= 1


def test_a_graph_without_labels_trains_on_detected_communities(graphs):
    experiment = gcnviz.Experiment(graph=graphs["mtx-dolphins"], classes="detected", epochs=5)
    assert 0 <= gcnviz.train(experiment).accuracy <= 1


def test_a_folder_is_read_as_its_files(graph_files, graphs):
    assert gcnviz.load(graph_files / "snap-email-eu").digest == graphs["snap-email-eu"].digest


def test_an_ambiguous_class_lists_its_candidates(graph_files):
    with pytest.raises(UserError, match=r'"status", "house".*--label'):
        gcnviz.load(graph_files / "graphml-got")


def test_what_was_changed_is_listed(graphs):
    assert noted(graphs["gml-football"], "Merged 3 repeated edges")
    assert noted(graphs["snap-email-eu"], "Dropped 642 self-loops")
    assert noted(graphs["csv-paris-metro"], "written two ways")
    assert noted(graphs["graphml-got"], "23 nodes with no class")


def test_numbered_nodes_are_shown_by_their_names(graphs):
    assert "Valjean" in graphs["gexf-lesmis"].node_names
    assert "Valjean" in graphs["json-miserables"].node_names
