"""Each preset is what its words say."""

from urllib.parse import parse_qsl

import numpy as np
import pytest

from gcnviz import train
from gcnviz.experiment import Experiment, setting_name
from gcnviz.experiment.presets import PRESETS
from gcnviz.sweeps.paper import Reproduction


@pytest.mark.parametrize("preset", PRESETS.values(), ids=PRESETS)
def test_every_setting_of_a_preset_applies_and_survives_a_link(preset):
    experiment = preset.experiment
    assert all(map(experiment.applies, map(setting_name, dict(parse_qsl(preset.link)))))
    assert Experiment.from_params(experiment.params).settings == experiment.settings


def test_the_papers_preset_is_a_cell_of_its_tables():
    digests = {experiment.digest for experiment in Reproduction(["cora"], 1).experiments}
    assert PRESETS["paper"].experiment.digest in digests


def test_the_karate_demo_learns_four_communities_from_four_labels_through_two_units():
    run = train(PRESETS["karate"].experiment)
    layers = run.layers(run.reported, [1, 2, 3])
    assert [layers[number].shape for number in (1, 2, 3)] == [(34, 4), (34, 4), (34, 2)]
    assert run.last_hidden == 3
    assert np.abs(layers[3]).max() <= 1
    assert sorted(run.graph.labels[run.split.train]) == [0, 1, 2, 3]
    assert run.accuracy > 0.7


def test_pygcns_variant_learns_cora(real_data):
    assert train(PRESETS["pygcn"].experiment).accuracy > 0.79


def mean_accuracy(experiment, seeds=3):
    return np.mean([train(experiment.change(seed=seed)).accuracy for seed in range(seeds)])


def test_batchnorm_carries_sixteen_layers():
    assert mean_accuracy(Experiment(depth=16, norm="batch")) >= 0.85


@pytest.mark.parametrize(("rule", "least"), [("sage", 0.79), ("gin", 0.73)])
def test_sage_and_gin_learn_cora(real_data, rule, least):
    assert mean_accuracy(Experiment("cora", rule=rule)) >= least


def test_the_attention_preset_learns_cora(real_data):
    """Its first epochs alone. docs/results.md has the mean of five whole runs."""
    assert train(PRESETS["gat"].experiment.change(epochs=100)).accuracy >= 0.8
