"""The experiments that a diagnosis tries, before any is trained."""

import pytest

from gcnviz.diagnosis.controls import depth_controls, two_layers
from gcnviz.diagnosis.remedies import other_networks, other_training
from gcnviz.experiment import Experiment
from gcnviz.nn.network import Network
from gcnviz.runs import cost
from tests.nn.small import COMBINATIONS, small_graph

ODD = {"stopping": "patience", "dropout": 0.1, "norm": "layer", "propagating": 3, "hidden": 4}


def hops(experiment):
    return Network(small_graph(), experiment.load_split(), experiment.settings).model.hops()


@pytest.mark.parametrize("more", [{}, ODD], ids=["default", "odd"])
def test_every_change_is_another_valid_run_with_the_same_task_depth_and_hops(more):
    for rule, model in COMBINATIONS:
        own = Experiment(small_graph(), rule=rule, model=model, depth=5, seed=3, **more)
        tried = [*other_training(own, True).values(), *other_networks(own, True).values()]
        changes = [change.experiment for change in tried]
        assert len({own.digest, *(each.digest for each in changes)}) == len(changes) + 1
        for each in changes:
            cost.check(each.load_graph(), each.settings)
            assert (each.load_graph(), each.seed, each["depth"]) == (small_graph(), 3, 5)
            assert hops(each) == hops(own) or rule == "mlp", (own, each)


def test_a_change_is_named_for_what_it_adds_or_replaces():
    changes = other_networks(Experiment(depth=16, norm="layer", init="identity"), True)
    words = [change.words for change in changes.values()]
    assert words[:2] == ["Use BatchNorm", "Add residual skip"]
    assert "Use ELU" in words


def test_the_easy_controls_add_no_norm_or_skip_and_keep_the_layers():
    controls = depth_controls(Experiment(depth=16), layers=2)
    chosen = {name: control.experiment.chosen for name, control in controls.items()}
    easy = {"depth": 16, "init": "identity", "activation": "elu"}
    assert chosen == {
        "few": {"depth": 16, "propagating": 2},
        "easy-few": easy | {"propagating": 2},
        "easy": easy,
    }


def test_the_two_layer_control_keeps_the_task_and_drops_the_network():
    task = {"homophily": 0.4, "labels": 3, "seed": 4, "metric": "roc-auc"}
    odd = Experiment(model="gcnii", rule="sum", depth=9, epochs=7, learning_rate=1, **task)
    assert two_layers(odd).digest == Experiment(**task).digest
