"""The control runs: an experiment with one thing changed, so that a difference has one cause."""

from typing import Any

from gcnviz.experiment import Experiment
from gcnviz.experiment.settings import NETWORK_SETTINGS

CONTROLS = {
    "shallow": "depth 2",
    "few": "few hops",
    "easy-few": "easy to train, with few hops",
    "easy": "easy to train",
    "gcn": "the default two-layer GCN",
    "mlp": "a two-layer MLP",
    "gcn-b": "that GCN with a second seed",
    "mlp-b": "that MLP with a second seed",
    "gcn-c": "that GCN with a third seed",
    "mlp-c": "that MLP with a third seed",
}
"""The words for each control, by its name."""


def two_layers(experiment: Experiment) -> Experiment:
    """The default GCN on the same graph and split, scored in the same way."""
    defaults: dict[str, Any] = {name: getattr(Experiment, name) for name in NETWORK_SETTINGS}
    kept = {name: experiment[name] for name in ("seed", "device", "metric", "normalize")}
    return experiment.change(**defaults | kept)


def few_hops(experiment: Experiment) -> Experiment | None:
    """The same weights with only two layers on the graph. None if the model cannot be cut so."""
    if experiment.architecture.counts_steps:
        return experiment.change(depth=2)
    if not experiment.applies("propagating"):
        return None
    if not experiment.propagation.layer.hops(experiment.settings):
        return experiment
    return experiment.change(propagating=min(2, experiment["propagating"]))


def can_be_eased(experiment: Experiment) -> bool:
    return experiment.applies("propagating") and experiment.applies("init")


def easing(experiment: Experiment) -> dict[str, str]:
    """The settings that would make its layers easy to train, and that it does not have yet.

    Identity weights keep the signal's size, and an ELU unit cannot die. Neither is a norm or a
    skip, which would change what the hops do.
    """
    if not can_be_eased(experiment):
        return {}
    easy = {"init": "identity", "activation": "elu"}
    return {name: value for name, value in easy.items() if experiment[name] != value}


def easing_in_words(experiment: Experiment) -> str:
    words = {"init": "identity weights", "activation": "ELU"}
    return " and ".join(words[name] for name in easing(experiment))


def depth_controls(experiment: Experiment) -> dict[str, Experiment]:
    """With the experiment itself, these are few hops or all, as it is or made easy to train."""
    if (few := few_hops(experiment)) is None:
        return {}
    if experiment.architecture.is_opaque:
        return {"few": few}
    easy = easing(experiment)
    return {"few": few, "easy-few": few.change(**easy), "easy": experiment.change(**easy)}


def graph_controls(experiment: Experiment) -> dict[str, Experiment]:
    """The default GCN, and for a run with a fixed filter, an MLP that shows what the edges add."""
    gcn, settings = two_layers(experiment), experiment.settings
    has_fixed_filter = settings.propagation.smooths and not settings.architecture.learns_filter
    may_smooth = has_fixed_filter or settings.architecture.is_opaque
    mlp = {"mlp": gcn.change(rule="mlp")} if may_smooth and settings.hops else {}
    return {"gcn": gcn, **mlp}


def repeats(experiment: Experiment) -> dict[str, Experiment]:
    """The graph's controls with two other seeds, for when one seed leaves their gap in doubt."""
    seeds = [seed for seed in range(3) if seed != experiment.seed]
    return {
        f"{name}-{letter}": control.change(seed=seed)
        for letter, seed in zip("bc", seeds, strict=False)
        for name, control in graph_controls(experiment).items()
    }
