"""The formula and the grid say what the network's parts really do."""

import pytest

from gcnviz import Experiment, train
from gcnviz.drawing.formula import formula, in_words
from gcnviz.drawing.reel import Frame
from gcnviz.runs.sweep import Sweep
from gcnviz.views.catalog import VIEWS


@pytest.mark.parametrize(
    ("settings", "lines"),
    [
        ({}, [r"H' = \sigma(\hat A H W)"]),
        ({"skip": "residual"}, [r"H' = \sigma(\hat A H W) + H"]),
        ({"model": "residual"}, [r"H' = \sigma(\hat A H W) + H"]),
        ({"root": True}, [r"Z = \hat A H W + H W_\text{root}", r"H' = \sigma(Z)"]),
        (
            {"norm": "layer", "skip": "initial"},
            [r"Z = \hat A H W", r"H' = \sigma(\operatorname{LayerNorm}(Z)) + H_\text{first}"],
        ),
        ({"model": "sgc", "norm": "batch"}, ["Z = P^{K} X W", r"P = \hat A "]),
    ],
    ids=str,
)
def test_the_formula_has_the_parts_in_force(settings, lines):
    assert formula(Experiment(depth=4, **settings))[:-1] == lines


def test_the_formula_of_the_degree_dial_has_its_powers():
    experiment = Experiment(rule="degree-power", left_power=1, right_power=0.25)
    assert r"\tilde D^{-1} \tilde A \tilde D^{-0.25}" in formula(experiment)[0]


def test_a_skip_that_no_layer_can_have_is_left_out_and_explained():
    shallow = Experiment(depth=2, skip="residual")
    assert train(shallow.change(epochs=2)).history == train(Experiment(epochs=2)).history
    assert (formula(shallow), in_words(shallow)) == (formula(Experiment()), "")
    assert "no layer can have a skip" in shallow.idle_note
    assert not shallow.change(depth=3).idle_note + shallow.change(dense_ends=True).idle_note
    sweep = Sweep(Experiment(), {"skip": ["none", "residual", "initial"], "depth": [2, 3]}, 1)
    assert sweep.summary([None] * 6).count(shallow.idle_note) == 1


def test_a_grid_that_would_take_long_waits_for_start():
    view, experiment = VIEWS["norms"], Experiment(nodes=4000, epochs=2000)
    items = list(view.reel(experiment, **view.values(experiment, {})))
    (frame,) = (item for item in items if isinstance(item, Frame))
    assert frame.button["text"] == "Start" and frame.status.startswith("0 of 180 runs")
