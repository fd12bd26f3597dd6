"""What the view of reach says is true of the run that it draws."""

import numpy as np
import pytest

from gcnviz import Experiment
from gcnviz.drawing import Frame, Notes
from gcnviz.drawing.colour_scale import WARM, shaded
from gcnviz.graph import Graph
from gcnviz.views.depth.reach import REACH
from tests.nn.small import small_graph
from tests.views.test_every_view import is_output


def shown(experiment, **knobs):
    """The pictures by name, and all the notes as one text."""
    items = list(filter(is_output, REACH.reel(experiment, **REACH.values(experiment, knobs))))
    (frame,) = (item for item in items if isinstance(item, Frame))
    (notes,) = (item for item in items if isinstance(item, Notes))
    return {panel["name"]: panel for panel in frame.panels}, str(notes)


def test_exactly_the_nodes_out_of_reach_are_grey():
    pictures, notes = shown(Experiment("karate", activation="tanh", epochs=2), node=0)
    assert list(pictures) == ["influence", "resistance", "hops", "scatter"]
    rgb, hops = pictures["influence"]["rgb"], pictures["influence"]["chosen"]["hops"]
    grey = shaded(np.zeros(1), WARM, log=True).rgb
    assert ((rgb == grey).all(axis=1) == (hops > 2)).all()
    assert "All 26 nodes within reach of node 0" in notes


def test_a_norm_that_joins_the_nodes_is_owned_up_to():
    assert "BatchNorm are held fixed" in shown(Experiment("karate", norm="batch", epochs=2))[1]


def test_a_graph_of_many_pieces_shows_the_piece_of_the_chosen_node(monkeypatch):
    monkeypatch.setattr("gcnviz.runs.influence.SECONDS", 0.01)
    pictures, _ = shown(Experiment("bridges", depth=3, epochs=1, hidden=4), node=20)
    assert pictures["resistance"]["nodes"]["ids"].tolist() == list(range(16, 32))


def test_a_dead_network_gets_a_reason_and_no_picture():
    small = small_graph()
    graph = Graph("blank", small.adjacency, np.zeros((30, 2), np.float32), small.labels)
    pictures, notes = shown(Experiment(graph, epochs=1))
    assert not pictures and "influence is zero" in notes


@pytest.mark.parametrize(
    ("values", "key"),
    [
        ([0, 1, 10, 100], "Yellow is 1%, orange 10% and red 100%."),
        ([1e-9, 100], "Yellow is 0.01% or less, orange 1% and red 100%."),
    ],
)
def test_the_key_of_a_log_scale_names_its_ends_and_its_middle(values, key):
    assert shaded(np.array(values, float), WARM, log=True, unit="%").key == key
