"""The response of a stack with a skip, against the network itself."""

import numpy as np
import pytest
import torch

from gcnviz import Experiment
from gcnviz.cli.work.spectrum import describe
from gcnviz.drawing.response import response_chart
from gcnviz.graph import Graph, dense
from gcnviz.runs.run import LiveRun
from tests.nn.small import NODES, assert_close, network, small_graph

G = np.linspace(-1, 1, 9)


@pytest.mark.parametrize("skip", ["residual", "initial"])
@pytest.mark.parametrize(
    "more", [{}, {"dense_ends": True}, {"propagating": 2}, {"rule": "single-parameter"}], ids=str
)
def test_the_response_is_that_of_the_linear_network_with_identity_weights(skip, more):
    small = small_graph()
    graph = Graph("three features", small.adjacency, small.features[:, :3].copy(), small.labels)
    net = network(graph, depth=5, hidden=3, skip=skip, init="identity", activation="linear", **more)
    g, U = np.linalg.eigh(dense(net.rule.operator(graph, net.settings)))
    gain = net.model.response(g, net.settings)
    assert gain.shape == (NODES,) and net.is_as_described
    with torch.no_grad():
        assert_close(net.scores(), U @ (gain[:, None] * (U.T @ graph.features)))


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({"skip": "residual"}, G * (1 + G) ** 3 * G),
        ({"skip": "initial"}, G * (1 + G + G**2 + G**3) * G),
        ({"skip": "residual", "dense_ends": True}, (1 + G) ** 5),
        ({"skip": "residual", "bottleneck": True}, G * (1 + G) ** 2 * G**2),
    ],
)
def test_the_first_layer_and_the_output_have_no_skip(chosen, expected):
    settings = Experiment(depth=5, **chosen).settings
    assert_close(settings.architecture.response(G, settings), expected, 1e-12)


@pytest.mark.parametrize("part", [{"norm": "layer"}, {"root": True}])
def test_a_skip_with_a_norm_or_a_root_has_no_fixed_response(part):
    settings = Experiment(depth=5, skip="residual", **part).settings
    assert settings.architecture.response(G, settings) is None


def test_the_screen_and_the_terminal_say_that_the_weights_are_the_identity(capsys):
    experiment = Experiment("karate", depth=4, skip="residual", epochs=1)
    run = LiveRun(experiment)
    assert "identity weights" in response_chart(run, 0, 3, run.layers(0, [3, 4]))["title"]
    describe(experiment, as_json=True)
    assert "identity weights" in capsys.readouterr().out
