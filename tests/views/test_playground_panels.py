"""The task, the diagram and the t-SNE of the first screen are true of the run."""

import json

import numpy as np
import pytest
import torch

import gcnviz
from gcnviz import Experiment
from gcnviz.drawing import Reel
from gcnviz.drawing.layer_pictures import warning
from gcnviz.graph import dense
from gcnviz.nn.models import MODELS
from gcnviz.nn.rules import RULES
from gcnviz.serving.steps import finish
from gcnviz.views import depth_stops
from gcnviz.views.playground import Screen, training_frames
from gcnviz.views.task import task
from tests.own_models.modules import Net

KARATE = Experiment("karate", epochs=3, depth=4)


@pytest.fixture
def no_tsne(monkeypatch):
    monkeypatch.setattr("gcnviz.runs.run.flat_picture", lambda rows, *_: dense(rows)[:, :2])


def diagram(run):
    return next(p for p in Screen(run, None).panels(run.last_kept) if p["kind"] == "network")


NETWORKS = [
    *({"model": name} for name in MODELS),
    *({"rule": name} for name in RULES),
    {"dense_ends": True, "skip": "initial", "norm": "pair"},
    {"depth": 1},
    {"depth": 24},
]


@pytest.mark.parametrize("settings", NETWORKS, ids=str)
def test_the_diagram_has_each_layers_real_width_signal_and_dead_units(settings, no_tsne):
    run = gcnviz.train(KARATE.change(**settings))
    shown = diagram(run)
    layers = [dense(h) for h in run.layers(run.last_kept, range(run.output + 1)).values()]
    assert [layer["width"] for layer in shown["layers"]] == [h.shape[1] for h in layers]
    sizes = [np.sqrt(np.mean(h.astype(float) ** 2)) for h in layers]
    assert shown["signal"] == pytest.approx(sizes, rel=0.01)
    units = ["unit" in layer["holds"] for layer in shown["layers"]]
    dead = [(~h.any(axis=0)).sum() * has for h, has in zip(layers, units, strict=True)]
    assert shown["dead"] == dead
    assert all(layer["steps"] for layer in shown["layers"][1:])
    assert not sum(dead) or f"{sum(dead)} of " in shown["caption"]


@pytest.mark.parametrize("dense_ends", [False, True])
@pytest.mark.parametrize("skip", ["none", "residual", "initial"])
def test_a_silenced_layer_gives_just_what_its_arcs_bring(skip, dense_ends, no_tsne):
    run = gcnviz.train(KARATE.change(skip=skip, dense_ends=dense_ends))
    arcs = [layer["skips"] for layer in diagram(run)["layers"]]
    assert any(arcs) == (skip != "none")
    for number in range(2, len(run.network.model.blocks) + 1):
        with run.rewound(0) as network, torch.no_grad():
            weights = list(network.model.blocks[number - 1].layer.parameters())
            kept = [each.clone() for each in weights]
            for each in weights:
                each.zero_()
            stages = [None, *network.stages()]
            for each, value in zip(weights, kept, strict=True):
                each.copy_(value)
        if 0 in arcs[number]:  # The entry is no stage, but it is not silent either.
            assert stages[number].any()
        else:
            brought = sum((stages[source] for source in arcs[number]), 0 * stages[number])
            assert torch.equal(stages[number], brought)


def test_a_layer_names_its_steps_in_their_order(no_tsne):
    shown = diagram(gcnviz.train(KARATE.change(norm="batch", activation="elu")))
    steps = [list(layer["steps"]) for layer in shown["layers"][1:]]
    assert steps == [["mix", "weights", "BatchNorm", "ELU"]] * 3 + [["mix", "weights"]]
    assert "mix" not in repr(diagram(gcnviz.train(KARATE.change(rule="mlp")))["layers"])
    few = diagram(gcnviz.train(KARATE.change(propagating=2)))["layers"][1:]
    assert ["mix" in layer["steps"] for layer in few] == [True, True, False, False]


def test_a_users_module_shows_the_layers_that_were_found(no_tsne):
    run = gcnviz.train(KARATE.change(model=Net, depth=3))
    found = [(*layer["steps"], layer["width"]) for layer in diagram(run)["layers"][1:]]
    assert found == [("convs.0", 16), ("convs.1", 16), ("convs.2", 2)]


def test_playing_to_the_end_and_dragging_to_a_depth_give_the_same_pictures_and_score():
    def at_rest(items):
        panels = {}
        for item in items:
            for place, changes in enumerate(item.get("panels", ())):
                panels[place] = panels.get(place, {}) | changes
        return [{k: v for k, v in p.items() if v is not None} for p in panels.values()], items[-1]

    experiment, reel = KARATE.change(epochs=12), Reel(4)
    for item in training_frames(gcnviz.train(experiment), None):
        reel.add(item)
    dragged = finish(depth_stops.items(experiment, None))
    assert at_rest(json.loads(reel.since(0)[0])) == at_rest(json.loads(dragged))


def test_the_tsne_owns_up_to_a_spot_that_hides_most_nodes():
    rows = np.r_[np.eye(4), np.zeros((6, 4))]
    assert warning(rows, rows[:, :2] + rows[:, 2:] * 3).startswith("6 nodes")
    assert not warning(rows[:5], rows[:5, :2] + rows[:5, 2:] * 3)


def test_the_task_counts_the_labelled_nodes_and_is_the_same_at_every_depth():
    assert "from 50 labelled nodes?" in task(Experiment()).question
    assert "from 3 labelled nodes?" in task(KARATE.change(train_on="5")).question
    assert task(Experiment(depth=1, propagating=2)) == task(Experiment(depth=16, propagating=2))


@pytest.mark.parametrize(
    "fixed", [{"propagating": 2}, {"propagating": 0}, {"rule": "mlp"}], ids=str
)
def test_the_task_promises_that_colours_spread_only_if_depth_adds_hops(fixed):
    beacons = Experiment("beacons", depth=16)
    assert "spread" in task(beacons).advice
    assert "spread" not in task(beacons.change(**fixed)).advice


def test_a_run_that_is_scored_where_it_stops_does_not_call_that_its_best_epoch(no_tsne):
    run = gcnviz.train(KARATE.change(stopping="paper"))
    header, *_, rest, _ = training_frames(run, None)
    assert header.task.measured.endswith("last epoch") and rest.landmark == "Last epoch: 3"
