"""Why a score is low, on graphs that are built to have one reason."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.far_labels import rings
from gcnviz.diagnosis import reasons
from gcnviz.diagnosis.trials import Trials
from gcnviz.experiment import Experiment
from gcnviz.runs.run import shared_run


def trained(*graph, **settings):
    run = shared_run(Experiment(*graph, **{"epochs": 20, **settings})).train()
    return run, Trials(run).own


def with_features(change):
    generated = Experiment(nodes=300)
    graph = generated.load_graph()
    return replace(graph, features=change(graph.features), splits=(generated.load_split(),))


@pytest.mark.parametrize(("depth", "is_short"), [(2, True), (3, False)])
def test_labels_are_out_of_reach_until_the_hops_get_to_them(depth, is_short):
    said = reasons.out_of_reach(*trained(rings(hops=3, count=40), depth=depth))
    assert ("100% of the validation nodes" in said) == bool(said) == is_short


def test_hops_average_away_noise_only_if_no_node_stands_out():
    def with_a_beacon(x):
        return x * np.where(np.arange(len(x)) == 7, 20, 1)[:, None]

    assert "averaging away noise" in reasons.gain_of_hops(*trained(noise=4), guess=0.2)
    assert not reasons.gain_of_hops(*trained(with_features(with_a_beacon)), guess=0.2)


def test_constant_features_are_named():
    said = reasons.flaw_of_features(*trained(with_features(np.ones_like)), guess=0.2)
    assert said.startswith("Every node has the same features")


def test_unequal_scales_are_named_only_if_standardising_helps():
    def with_a_loud_column(x):
        return np.c_[x, 1e4 * np.random.default_rng(0).standard_normal(len(x))].astype(x.dtype)

    run, own = trained(with_features(with_a_loud_column), normalize=False)
    assert "very different scales: feature 33 varies" in reasons.flaw_of_features(run, own, 0.2)
    assert not reasons.flaw_of_features(run, replace(own, score=0.95), 0.2)
    assert not reasons.flaw_of_features(*trained(nodes=300), guess=0.2)
