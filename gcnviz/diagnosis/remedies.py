"""Changes that are worth a trial. None is offered until it has been trained, and has helped."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gcnviz.diagnosis.controls import Change, easing, easing_in_words, gently, training_in_words
from gcnviz.experiment import Experiment
from gcnviz.nn.parts import PART_WORDS

Idea = tuple[str, dict[str, Any]]
"""The words for a change, and the settings that it changes."""


class Remedy(NamedTuple):
    """A change that was trained on the run's own graph and split, and its score there."""

    words: str
    experiment: Experiment
    validation: float

    @property
    def settings(self) -> dict[str, str]:
        """The whole experiment, as in a link."""
        return self.experiment.params


def other_training(experiment: Experiment, with_gentle: bool) -> dict[str, Change]:
    """The same network, with some of its training put back to the defaults, or trained gently."""
    rate, epochs = experiment.default("learning_rate"), experiment.default("epochs")
    penalties = "dropout and weight decay" if experiment.applies("dropout") else "weight decay"
    ideas: list[Idea] = [
        (f"Set the learning rate to {rate:g}", {"learning_rate": None}),
        (f"Train for {epochs} epochs", {"epochs": max(epochs, experiment["epochs"])}),
        ("Switch early stopping off", {"stopping": "off"}),
        (f"Use the default {penalties}", {"dropout": None, "weight_decay": None}),
    ]
    found, gentle = _applied(experiment, ideas), gently(experiment)
    if with_gentle and gentle.digest != experiment.digest:
        words = f"Use {training_in_words(gentle)}"
        others = {name: c for name, c in found.items() if c.experiment.digest != gentle.digest}
        return {**others, "gentle": Change(words, gentle)}
    return found


def other_networks(experiment: Experiment, is_too_deep: bool) -> dict[str, Change]:
    """The likeliest to help come first, since a budget may leave out the rest."""
    width = experiment.default("hidden")
    ideas = list(_for_depth(experiment)) if is_too_deep else []
    if experiment.propagation.amplifies and experiment.propagation.smooths:
        ideas.append(("Use the GCN's normalised layer", {"rule": "renormalized"}))
    if _reach(experiment) and not experiment.architecture.is_opaque:
        ideas.append(("Add root weights", {"root": True}))
        # GPR has two layers of weights, so it would only make a deep stack shallow.
        if experiment.architecture.counts_steps or experiment["depth"] == 2:
            ideas.append(("Use learned hops (GPR)", {"model": "gpr"}))
    if experiment["hidden"] < width:
        ideas.append((f"Widen to {width} units", {"hidden": None}))
    return _applied(experiment, ideas)


def _for_depth(experiment: Experiment) -> Iterator[Idea]:
    batch, residual = {"norm": "batch"}, {"skip": "residual"}
    if experiment.architecture.counts_steps:
        yield "Use PageRank (APPNP)", {"model": "appnp", "alpha": None}
    elif not experiment.applies("norm"):
        which = "built-in GCN" if experiment.architecture.is_opaque else "GCN"
        yield f"Use the {which} with BatchNorm", {"model": "gcn", **batch}
    else:
        yield _adding(experiment, batch)
        yield _adding(experiment, {"norm": "layer", **residual})
        yield _adding(experiment, {"skip": "initial"})
        yield "Use GCNII", {"model": "gcnii", "init": None, "activation": None}
        yield _adding(experiment, {**batch, **residual, "root": True})
        yield f"Use {easing_in_words(experiment)}", easing(experiment)
    yield "Centre the features", {"center": True}


def _adding(experiment: Experiment, parts: dict[str, Any]) -> Idea:
    """Its words name only the parts that are new."""
    new = {k: v for k, v in parts.items() if experiment.applies(k) and experiment[k] != v}
    names = [PART_WORDS[pair] for pair in new.items()]
    verb = "Use" if new.keys() & experiment.chosen.keys() else "Add"
    return f"{verb} {' + '.join(names)}", new


def _applied(experiment: Experiment, ideas: list[Idea]) -> dict[str, Change]:
    """Those that give another run which works and keeps the hops, named for what they set."""
    seen, found = {experiment.digest}, {}
    for words, settings in ideas:
        other = experiment.change(**settings, depth=experiment["depth"])
        works = other.architecture.takes(other.propagation)
        if works and other.digest not in seen and _reach(other) == _reach(experiment):
            seen.add(other.digest)
            name = ",".join(f"{setting}={value}" for setting, value in settings.items())
            found[name] = Change(words, other)
    return found


def _reach(experiment: Experiment) -> int:
    return experiment.settings.hops * experiment.propagation.layer.hops(experiment.settings)
