"""A small awkward graph, and networks on it."""

from dataclasses import replace
from functools import cache

import numpy as np
import torch

from gcnviz.experiment import Experiment
from gcnviz.graph import Graph, Split
from gcnviz.nn.device import reproducible
from gcnviz.nn.models import MODELS
from gcnviz.nn.network import Network
from gcnviz.nn.rules import RULES
from gcnviz.nn.training import Trainer
from tests.nn import formulas

NODES = 30
SPLIT = Split(*np.split(np.arange(NODES), [9, 21]))
FIXED = [name for name, rule in RULES.items() if rule.has_fixed_response]
SMOOTHING = [name for name, rule in RULES.items() if rule.smooths]
PARTS = {"norm": "batch", "skip": "residual", "root": True, "dense_ends": True}
PARTS |= {"dropout_on": "all", "center": True}
COMBINATIONS = [
    (rule, name) for name, model in MODELS.items() for rule in RULES if model.takes(RULES[rule])
]


@cache
def small_graph(sparse=False):
    """Weighted, with one large component, one pair and one isolated node."""
    random = np.random.default_rng(0)
    extra = random.integers(NODES - 3, size=(2, 25))
    sources = np.r_[np.arange(NODES - 4), extra[0], NODES - 3]
    targets = np.r_[np.arange(1, NODES - 3), extra[1], NODES - 2]
    features = random.standard_normal((NODES, 11))
    if sparse:
        features *= random.random(features.shape) < 0.15
    weights, labels = random.uniform(0.5, 1.5, len(sources)), np.arange(NODES) % 3
    return Graph.from_edges(
        "small", NODES, sources, targets, weights, features=features, labels=labels
    )


def settings_of(device="cpu", **chosen):
    """`device` may be one that users cannot choose, such as meta."""
    return replace(Experiment(**chosen).settings, device=device)


def network(graph=None, **chosen):
    return Network(graph or small_graph(), SPLIT, settings_of(**{"hidden": 5, **chosen}))


def shaken(net):
    """Move every parameter off its start, where a zero bias or a θ of 1 would hide a mistake."""
    weights = net.model.snapshot()
    noise = torch.randn(weights.shape, generator=torch.Generator().manual_seed(0))
    net.model.restore(weights + 0.2 * noise.to(weights.device))
    return net


def trained(net, split=SPLIT):
    with reproducible():
        trainer = Trainer(net, split)
        while not trainer.done:
            trainer.step()
    return trainer


def assert_close(found, expected, tolerance=2e-5):
    """Relative to the largest entry, since entries that cancel keep its rounding error."""
    found, expected = (x.numpy(force=True) if torch.is_tensor(x) else x for x in (found, expected))
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def assert_is_its_formula(net, tolerance=2e-5):
    """Every stage, and the gradient of every parameter."""
    found, expected = list(net.stages()), formulas.stages(net)
    assert len(found) == net.settings.depth + (net.model.head or net.settings.dense_ends)
    for pair in zip(found, expected, strict=True):
        assert_close(*pair, tolerance)
    if net.parameters:
        losses = (stages[-1].square().sum() for stages in (found, expected))
        gradients = (torch.autograd.grad(loss, net.parameters) for loss in losses)
        flat = (torch.cat([part.ravel() for part in parts]) for parts in gradients)
        assert_close(*flat, tolerance)
