"""The checks of lab 2, in which a student diagnoses three deep networks, and cures them."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor

from gcnviz.analysis import projection, smoothness
from gcnviz.analysis.projection import ROUNDING
from gcnviz.api import Run, train
from gcnviz.diagnosis.layer_measures import dead_units
from gcnviz.diagnosis.outcome import GROWTH
from gcnviz.experiment import OPTIONS, Experiment
from gcnviz.labs import modules
from gcnviz.labs.comparing import DOZEN, agree, compare, edges_of, result
from gcnviz.labs.modules import EXPERIMENT, PASS_MARK
from gcnviz.labs.verdict import Answer, Wrong, check
from gcnviz.tracing.layer_finder import trace
from gcnviz.tracing.recorder import record
from gcnviz.tracing.withholding import Withholding, inlets_of

DEPTHS = {"A": 5, "B": 6, "C": 16}
CAUSES = ("dead-units", "vanishing", "over-smoothed")


@check
def dead_share(answer: Answer) -> str:
    # Two units are dead, and one node is zero throughout. The other units are alive in ways that
    # are easily missed: by being tiny, being negative, summing to zero, or firing for one node.
    h = torch.zeros(6, 13)
    h[1:, 2:] = 1 + torch.rand(5, 11)
    h[:, 2] *= 1e-20
    h[:, 3:5] *= -1
    h[1:, 5:9] = torch.tensor([1.0, -1, 2, -2, 0])[:, None]
    h[2:, 9] = 0
    is_zero = h == 0
    dead = is_zero.all(dim=0)
    counted = {
        "That is the share of entries that are zero. A unit is a whole column.": is_zero,
        "That is the share of nodes whose row is zero. A unit is a column.": is_zero.all(dim=1),
        "It counts units that are zero for some node. A dead one is zero for all.": is_zero.any(0),
        "That is the share of units that are alive.": ~dead,
        "It counts tiny units as dead. Their signal has vanished, which is another fault: test for "
        "exactly zero.": (h.abs() < 1e-15).all(dim=0),
        "It counts negative units as dead, but a tanh or an ELU gives those.": (h <= 0).all(dim=0),
        "It counts units whose sum is zero, but positive and negative can cancel.": h.sum(0) == 0,
    }
    mistakes = {message: marks.float().mean() for message, marks in counted.items()}
    mistakes["That is the number of dead units, and not their share."] = dead.float().sum()
    compare(result(answer, h), dead.float().mean(), "With 2 dead units of 13", mistakes)
    return "A unit is dead only if no node wakes it."


@check
def spread(answer: Answer) -> str:
    h = (1 + torch.randn(12, 5)) * torch.linspace(0.5, 4, 12)[:, None]
    rows = h / h.norm(dim=1, keepdim=True)
    distances = _distances(rows)
    mistakes = {
        "The rows are not scaled to unit length, so a signal that only shrinks would look as if it "
        "were smoothed.": _root_mean_square(_distances(h)),
        "The columns are scaled to unit length, and not the rows.": (
            _root_mean_square(_distances(h / h.norm(dim=0)))
        ),
        "The mean is taken within each row. It should be the mean row, over all nodes.": (
            _root_mean_square((rows - rows.mean(dim=1, keepdim=True)).norm(dim=1))
        ),
        "The mean row is not subtracted.": torch.tensor(1.0),
        "The square root is missing.": distances.square().mean(),
        "That is the mean of the distances, and not their root mean square.": distances.mean(),
        "The squares are averaged over the units too. A squared distance is their sum.": (
            _root_mean_square(rows - rows.mean(dim=0))
        ),
        "It divides by one less than the number of nodes, as `var` and `std` do by default.": (
            rows.var(dim=0).sum().sqrt()
        ),
    }
    compare(result(answer, h), _spread(h), "With 12 random rows", mistakes)
    if not agree(result(answer, 1e-10 * h), _spread(h)):
        raise Wrong(
            "It changes when all rows shrink by a factor of 10¹⁰, and it must not. Is a small "
            "number added to their lengths?"
        )
    h[0] = 0
    if_nan = "Such a row has no length to divide by, and should stay zero."
    compare(result(answer, h), _spread(h), "With a row of zeros", {}, if_nan)
    return "It is the spread that gcnviz shows beside its PCA at true scale."


@check
def control(answer: Answer) -> str:
    for depth in DEPTHS.values():
        given = EXPERIMENT.change(depth=depth, seed=depth)
        if not isinstance(found := answer(given), Experiment):
            raise Wrong("It should return an Experiment, as `experiment.change(...)` does.")
        changed = [name for name in OPTIONS if found[name] != given[name]]
        if "depth" in changed:
            raise Wrong(
                "It changes the depth, which takes away weights and activations along with the "
                "hops. If that helped, you could not tell which had been at fault."
            )
        if others := [name for name in changed if name != "propagating"]:
            raise Wrong(f"It changes `{others[0]}`. A control changes one thing, here the hops.")
        if (hops := found.settings.hops) != 2:
            raise Wrong(f"{hops} of its {depth} layers use the graph, and it should be two.")
    return "Only the hops differ, so only they can explain a difference in the score."


@check
def diagnosis(causes: Any, runs: Mapping[str, Run]) -> str:
    """Each claim is tested on its network's run. No list of the right answers is kept."""
    if not isinstance(causes, Mapping) or causes.keys() != runs.keys():
        raise Wrong(f"It should be a dictionary with the keys {', '.join(map(repr, runs))}.")
    for name, cause in causes.items():
        if cause not in CAUSES:
            raise Wrong(f"{name}: {cause!r} is not one of {', '.join(map(repr, CAUSES))}.")
        if objection := _objection(cause, runs[name]):
            raise Wrong(f"{name}: {objection}")
    return "The measures and the controls bear out all three."


@check
def cure(answer: Answer, name: str) -> str:
    """`name` is "A", "B" or "C", and says how deep the network must be."""
    depth, graph = DEPTHS[name], EXPERIMENT.load_graph()
    layers, hops = _layers_and_hops(answer, graph.features.shape[1], graph.classes, depth)
    if layers < depth:
        raise Wrong(
            f"It has {layers} graph layers, and must keep all {depth}. A shallow network avoids "
            "the fault, and does not cure it."
        )
    run, passes, words = modules.trial(EXPERIMENT.change(model=answer, depth=depth), EXPERIMENT)
    if not passes:
        raise Wrong(f"{words} {_symptom(run)}")
    if hops < depth:
        raise Wrong(
            f"It scores well, but the edges make a difference in only {hops} of its {depth} "
            "layers. The others get no edges or have no effect, so in truth it is shallow."
        )
    return words


def _distances(rows: Tensor) -> Tensor:
    return (rows - rows.mean(dim=0)).norm(dim=1)


def _root_mean_square(values: Tensor) -> Tensor:
    return values.square().mean().sqrt()


def _spread(h: Tensor) -> Tensor:
    return torch.tensor(projection.spread(h.numpy()))


class _Untrained(NamedTuple):
    """The worst layer's share of dead units, and two ratios of the last layer to the first."""

    dead: float
    size: float
    spread: float


def _untrained(run: Run) -> _Untrained:
    layers = list(run.layers(0, range(1, run.output)).values())
    first, last = layers[0], layers[-1]
    size, variety = (f(last) / (f(first) or 1) for f in (smoothness.norm, projection.spread))
    return _Untrained(max(units / width for units, width in dead_units(run, 0)), size, variety)


def _objection(cause: str, run: Run) -> str:
    """The evidence against this cause, or nothing if the run bears it out."""
    dead, size, _ = _untrained(run)
    if cause == "dead-units" and dead < 0.5:
        return f"Before training, at most {dead:.0%} of any layer's units are dead."
    if cause == "vanishing" and size > 1 / GROWTH:
        return f"Its signal does not vanish: the last layer is {size:.2g} times the first in size."
    if cause == "vanishing" and dead >= 0.5:
        return "Its signal does not just shrink, but becomes exactly zero. What cuts it off?"
    if cause == "over-smoothed":
        few = train(run.experiment.change(propagating=2)).score("validation")
        if run.score("validation") >= PASS_MARK * few:
            return f"With only two hops it still scores {few:.0%}, so the hops are not to blame."
    return ""


def _symptom(run: Run) -> str:
    if any(getattr(part, "track_running_stats", False) for part in run.network.model.modules()):
        return (
            "Outside training, its BatchNorm uses running statistics, which lag behind the "
            "weights. The batch is always the whole graph, so try `track_running_stats=False`."
        )
    dead, size, variety = _untrained(run)
    if dead >= 0.5:
        return f"Before training, {dead:.0%} of a layer's units are dead."
    if not 1 / GROWTH < size < GROWTH:
        fault = "vanishes" if size < 1 else "explodes"
        return (
            f"Its signal {fault}: untrained, the last layer is {size:.2g} times the first in size."
        )
    if variety < 0.5:
        return (
            "Its nodes grow alike. "
            f"Untrained, the last layer has {variety:.0%} of the first layer's spread."
        )
    return "Untrained, it shows no symptom. Look at its curves, and try your control on it."


@torch.no_grad()
def _layers_and_hops(build: Answer, features: int, classes: int, depth: int) -> tuple[int, int]:
    """Its graph layers, and how many of them change the result when they are given the edges."""
    network = modules.built(build, features, classes, depth)
    modules.randomise(network, 0.1)
    x, edges = torch.randn(DOZEN.nodes, features), edges_of(DOZEN)
    layers = trace(record(network, lambda: network(x, edges), x, [edges])).layers
    results = []
    for kept in range(len(layers) + 1):
        with Withholding(inlets_of(layers), kept).applied(network):
            results.append(network(x, edges))
    changes = [(new - old).abs().max() / old.abs().max() for old, new in pairwise(results)]
    return len(layers), sum(bool(change > ROUNDING) for change in changes)
