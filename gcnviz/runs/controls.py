"""Measuring a run for its diagnosis, with the control runs that this takes."""

from collections.abc import Iterator
from dataclasses import fields, replace
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np
import torch

from gcnviz.analysis import smoothness
from gcnviz.analysis.diagnosis import ALIGNED, Finding, Measurements, diagnose
from gcnviz.cache import MB, Cache
from gcnviz.experiment import Experiment
from gcnviz.graph import Matrix, dense
from gcnviz.nn.metrics import METRICS
from gcnviz.nn.network import input_features
from gcnviz.nn.rules import RULES
from gcnviz.nn.settings import Settings
from gcnviz.runs.run import Run, shared_run
from gcnviz.runs.steps import Steps

DENSE_ENTRIES = 4_000_000
_SCORES = Cache(4 * MB)


class Diagnosis(NamedTuple):
    measurements: Measurements
    findings: list[Finding]


def examine(run: Run) -> Steps[Diagnosis]:
    yield from run.training()
    experiment, history, settings = run.experiment, run.history, run.settings
    losses = [epoch.validation_loss for epoch in history] or [0.0]
    m = Measurements(
        settings.metric,
        len(run.split.validation),
        run.score("validation"),
        guessing_score(experiment, "validation"),
        max(epoch.train_score for epoch in history) if len(history) > 1 else None,
        len(history) if run.diverged else None,
        _signal(run),
        min(losses),
        median(losses[max(len(losses) - 10, int(np.argmin(losses))) :]),
    )
    shallow = two_layers(experiment)
    score, fit = yield from _control(shallow)
    m = replace(m, shallow=score, shallow_fit=fit, repeats=3 if m.nodes < 1000 else 1)
    rule, hops = RULES[settings.rule], settings.hops
    if rule.smooths and hops and settings.model != "gpr":  # gpr can learn any filter.
        mlp = yield from _mean_score(shallow.change(rule="mlp"), m.repeats)
        m = replace(m, mlp=mlp, low_pass=(yield from _mean_score(shallow, m.repeats)))
    if rule.smooths and hops > 2 and m.impaired and not run.diverged and run.network.parameters:
        for hop, (x, _) in enumerate(smoothed_features(experiment)):
            yield None
            if hop == hops:
                variety = smoothness.variety(run.network.laplacian, x)
                m = replace(m, smoothing=probe_score(experiment, x), variety=variety)
                break
        every = experiment.change(init="identity")
        two = every.change(**{"propagating" if every.applies("propagating") else "depth": 2})
        if variety <= ALIGNED:
            m = replace(m, two=(yield from _mean_score(two, m.repeats)))
            m = replace(m, every=(yield from _mean_score(every, m.repeats)))
        else:
            m = replace(m, every=(yield from _control(every))[0])
    return Diagnosis(m, diagnose(m))


def two_layers(experiment: Experiment) -> Experiment:
    """The default GCN on the same graph and split, scored in the same way."""
    defaults: dict[str, Any] = {s.name: getattr(Experiment, s.name) for s in fields(Settings)}
    kept = {name: experiment[name] for name in ("seed", "device", "metric", "normalize")}
    return experiment.change(**defaults | kept)


def remedy(experiment: Experiment, kind: str) -> tuple[str, Experiment]:
    """What to try for a finding: the button's words, and an experiment that differs."""
    return next(each for each in _remedies(experiment, kind) if each[1].digest != experiment.digest)


def _remedies(experiment: Experiment, kind: str) -> Iterator[tuple[str, Experiment]]:
    """The most fitting first."""
    change, rule = experiment.change, RULES[experiment.rule]
    if kind == "low-pass-hurts":
        yield "Try a learned filter", change(rule="renormalized", model="gpr", depth=None)
    if kind == "overfit":
        if experiment["stopping"] == "off":
            yield "Stop early", change(stopping="patience")
        decay = max(0.01, experiment["weight_decay"])
        yield "Add weight decay", change(weight_decay=decay, decay_on="all")
    if kind == "exploding" and rule.gain not in ("1", "1 − λ"):  # Those never amplify.
        yield "Normalise", change(rule="renormalized")
    if experiment["learning_rate"] > experiment.default("learning_rate"):
        yield "Lower the learning rate", change(learning_rate=None)
    # Only a stack of layers has the square weights that start as the identity.
    if kind == "vanishing" and experiment.applies("propagating"):
        yield "Start from identity weights", change(init="identity")
    if rule.smooths and experiment.model != "gcnii" and experiment["depth"] > 2:
        yield "Try GCNII", change(model="gcnii", depth=experiment["depth"], init=None)
    yield "Try the default GCN", two_layers(experiment)
    yield "Try another seed", change(seed=0 if experiment.seed else 1)


def smoothed_features(experiment: Experiment) -> Iterator[tuple[np.ndarray, float]]:
    """P^k X for k = 0, 1, 2 ..., as `smoothed` gives it: the run's hops with no weights."""
    graph, rule = experiment.load_graph(), RULES[experiment.rule]
    operator = rule.operator(rule.laplacian(graph, experiment["self_loop"]))
    return smoothness.smoothed(operator, holdable(input_features(graph, experiment["normalize"])))


def holdable(x: Matrix) -> np.ndarray:
    """Dense, in float64. Features too many for that become random mixtures that keep lengths."""
    if np.prod(x.shape) <= DENSE_ENTRIES or x.shape[1] <= 64:
        return dense(x).astype(np.float64)
    columns = min(max(DENSE_ENTRIES // x.shape[0], 32), x.shape[1])
    mixing = np.random.default_rng(0).standard_normal((x.shape[1], columns), np.float32)
    return (x @ mixing).astype(np.float64) / np.sqrt(columns)


def probe_score(experiment: Experiment, h: Matrix, part: str = "validation") -> float:
    """How well a linear probe reads the classes from `h`."""
    graph, split = experiment.load_graph(), experiment.load_split()
    nodes = getattr(split, part)[:5000]
    return _score(experiment, smoothness.probe_scores(h, graph, split, nodes), graph.labels[nodes])


def guessing_score(experiment: Experiment, part: str) -> float:
    """The score of always answering the commonest class of the training and validation nodes."""
    graph, split = experiment.load_graph(), experiment.load_split()
    known = graph.labels[np.r_[split.train, split.validation]]
    labels = graph.labels[getattr(split, part)]
    scores = np.tile(np.bincount(known, minlength=graph.classes), (len(labels), 1))
    return _score(experiment, scores.astype(np.float64), labels)


def _score(experiment: Experiment, scores: np.ndarray, labels: np.ndarray) -> float:
    return float(METRICS[experiment["metric"]](torch.tensor(scores), torch.tensor(labels)))


def _control(experiment: Experiment) -> Steps[tuple[float, float]]:
    """A control's validation score, and its best training score."""
    if (known := _SCORES.get(experiment.digest)) is None:
        run = yield from shared_run(experiment).training()
        known = run.score("validation"), max((e.train_score for e in run.history), default=0.0)
        _SCORES.put(experiment.digest, known)
    return known


def _mean_score(experiment: Experiment, repeats: int) -> Steps[float]:
    """Over the first seeds, whatever the run's own, so that all its seeds share these controls."""
    scores = []
    for seed in range(repeats):
        scores.append((yield from _control(experiment.change(seed=seed)))[0])
    return fmean(scores)


def _signal(run: Run) -> float:
    """The untrained network's last hidden layer over its first, in root mean square."""
    ends = run.layers(0, {1, run.last_hidden})
    sizes = [smoothness.norm(h) / np.sqrt(np.prod(h.shape)) for h in ends.values()]
    return float(sizes[-1] / sizes[0]) if sizes and sizes[0] else 1.0
