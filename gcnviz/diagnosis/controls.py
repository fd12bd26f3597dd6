"""The control runs: an experiment with one thing changed, so that a difference has one cause."""

from typing import Any, NamedTuple

from gcnviz.experiment import Experiment
from gcnviz.experiment.settings import NETWORK_SETTINGS

GENTLE_RATE, GENTLE_EPOCHS = 0.001, 1000
SHORTCUTS = 0.1
DEFAULT_GCN = "the default two-layer GCN"


class Change(NamedTuple):
    """An experiment to try, and what a reader is told of it."""

    words: str
    experiment: Experiment


def two_layers(experiment: Experiment) -> Experiment:
    """The default GCN on the same graph and split, scored in the same way."""
    defaults: dict[str, Any] = {name: getattr(Experiment, name) for name in NETWORK_SETTINGS}
    kept = {name: experiment[name] for name in ("seed", "device", "metric", "normalize")}
    return experiment.change(**defaults | kept)


def at_depth(experiment: Experiment, depth: int) -> dict[str, Change]:
    return {depth_name(depth): Change(f"depth {depth}", experiment.change(depth=depth))}


def depth_name(depth: int) -> str:
    return f"depth={depth}"


def gently(experiment: Experiment) -> Experiment:
    """With a lower learning rate and more epochs. It is the same run if it has them already."""
    epochs = experiment["epochs"]
    return experiment.change(
        learning_rate=min(experiment["learning_rate"], GENTLE_RATE),
        epochs=max(epochs, min(5 * epochs, GENTLE_EPOCHS)),
        stopping="off",
    )


def with_shortcuts(experiment: Experiment, depth: int) -> dict[str, Change]:
    words = "Add short cuts" + (f" and go to depth {depth}" * (depth != experiment["depth"]))
    change = Change(words, experiment.change(depth=depth, shortcuts=SHORTCUTS))
    return {f"shortcuts,{depth_name(depth)}": change}


def few_hops(experiment: Experiment, layers: int) -> Experiment | None:
    """The same weights with only so many `layers` on the graph. None if it cannot be cut so."""
    if experiment.architecture.counts_steps:
        return experiment.change(depth=layers)
    if not experiment.applies("propagating"):
        return None
    if not experiment.propagation.layer.hops(experiment.settings):
        return experiment
    return experiment.change(propagating=min(layers, experiment["propagating"]))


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


def easing_words(experiment: Experiment) -> list[str]:
    words = {"init": "identity weights", "activation": "ELU"}
    return [words[name] for name in easing(experiment)]


def easing_in_words(experiment: Experiment) -> str:
    return " and ".join(easing_words(experiment))


def training_in_words(experiment: Experiment) -> str:
    rate, epochs = experiment["learning_rate"], experiment["epochs"]
    return f"a learning rate of {rate:g} for {epochs:,} epochs"


def depth_controls(experiment: Experiment, layers: int) -> dict[str, Change]:
    """With the experiment itself, these are few hops or all, as it is or made easy to train."""
    if (few := few_hops(experiment, layers)) is None:
        return {}
    found, easy = {"few": Change("few hops", few)}, easing(experiment)
    if not experiment.architecture.is_opaque:
        eased = f", with {easing_in_words(experiment)}" if easy else ""
        found["easy-few"] = Change(f"few hops{eased}", few.change(**easy))
        found["easy"] = Change(f"all hops{eased}", experiment.change(**easy))
    return found


def graph_controls(experiment: Experiment) -> dict[str, Change]:
    """The default GCN, and for a run with a fixed filter, an MLP that shows what the edges add."""
    gcn, settings = two_layers(experiment), experiment.settings
    has_fixed_filter = settings.propagation.smooths and not settings.architecture.learns_filter
    found = {"gcn": Change(DEFAULT_GCN, gcn)}
    if (has_fixed_filter or settings.architecture.is_opaque) and settings.hops:
        found["mlp"] = Change("a two-layer MLP", gcn.change(rule="mlp"))
    return found


def repeats(controls: dict[str, Change]) -> dict[str, Change]:
    """The controls with two other seeds, for when one seed leaves their gap in doubt."""
    found = {}
    for place, (letter, ordinal) in enumerate((("b", "second"), ("c", "third"))):
        for name, (words, control) in controls.items():
            seed = [seed for seed in range(3) if seed != control.seed][place]
            repeat = Change(f"{words} with a {ordinal} seed", control.change(seed=seed))
            found[f"{name}-{letter}"] = repeat
    return found
