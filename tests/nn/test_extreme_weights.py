"""Edge weights far outside float32's range."""

from itertools import product

import networkx as nx
import numpy as np
import pytest

import gcnviz
from gcnviz import Experiment, Graph
from gcnviz.graph import dense
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.models import MODELS
from gcnviz.nn.rules import RULES
from gcnviz.runs.run import LiveRun
from gcnviz.views.catalog import VIEWS
from tests.views.test_every_view import watch

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ENDS = np.array(nx.karate_club_graph().edges).T
MIXED = [1e-300, 1, 1e100, 1e-50, 2, 1e50]


def weighted(weights):
    weights = np.resize(weights, ENDS.shape[1])
    return Graph.from_edges("weighted", 34, *ENDS, weights, labels=np.arange(34) // 17)


def trained(weights, rule, **settings):
    """A run of each model that takes the rule."""
    models = [name for name, model in MODELS.items() if model.takes(RULES[rule])]
    experiment = Experiment(weighted(weights), rule=rule, epochs=3, **settings)
    return [gcnviz.train(experiment.change(model=model)) for model in models]


@pytest.mark.parametrize("rule", RULES)
def test_only_rules_that_add_up_the_weights_overflow(rule):
    assert not any(run.diverged for run in trained([1e-50, 1, 1e-300], rule))
    assert {run.diverged for run in trained(MIXED, rule)} == {rule in ("sum", "gin")}


@pytest.mark.parametrize("rule", sorted(RULES.keys() - {"sum", "gin", "spectral"}))
def test_without_self_loops_a_normalised_rule_ignores_the_scale_of_the_weights(rule):
    def losses(scale):
        runs = trained(scale * np.array([0.25, 0.5, 1]), rule, self_loop=0)
        return [run.history[-1].train_loss for run in runs]

    expected = losses(1)
    for scale in (1e-300, 1e-50, 1e50, 1e100):
        assert losses(scale) == pytest.approx(expected, rel=1e-3), scale


@pytest.mark.parametrize(("rule", "loop"), [*product(["renormalized", "random-walk"], [0, 1])])
def test_dropedge_that_drops_nothing_gives_the_rules_own_operator(rule, loop):
    graph = weighted(MIXED)
    experiment = Experiment(graph, rule=rule, model="dropedge", self_loop=loop, edge_dropout=0)
    sampled = LiveRun(experiment).network._edges.sample(Dropout(seed=0))
    found = np.zeros((34, 34))
    found[tuple(end.numpy() for end in sampled.ends())] = sampled.values
    assert np.allclose(found, dense(RULES[rule].operator(graph, experiment.settings)), atol=1e-6)


@pytest.mark.parametrize("weights", [[1e-50], [1e100], MIXED])
@pytest.mark.parametrize("rule", ["renormalized", "sum"])
def test_smoothing_and_filters_are_drawn(weights, rule):
    for name in ("smoothing", "filters"):
        experiment = Experiment(weighted(weights), rule=rule)
        assert isinstance(watch(VIEWS[name], experiment, filter="rule"), list)


def test_a_response_beyond_float64_is_said_to_overflow():
    experiment = Experiment(weighted([1e100]), rule="sum", depth=5, epochs=1)
    assert "The response overflows" in str(watch(VIEWS["playground"], experiment))
    assert "overflows at depth 5" in watch(VIEWS["filters"], experiment, filter="rule")
