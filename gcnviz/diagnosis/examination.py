"""The order of a diagnosis: first the controls that name a cause, and then the remedies."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from gcnviz.diagnosis import controls, remedies
from gcnviz.diagnosis.baselines import guessing_score, probe_score, smoothed_features
from gcnviz.diagnosis.evidence import Evidence
from gcnviz.diagnosis.findings import faults
from gcnviz.diagnosis.trials import CLEAR_GAP, CLEAR_NODES, Trials
from gcnviz.experiment import Experiment
from gcnviz.runs.run import LiveRun
from gcnviz.serving.steps import Steps


def examine(run: LiveRun) -> Evidence:
    """Train the run, its controls and its remedies."""
    (evidence,) = deque(examining(run), maxlen=1)
    return evidence


def examining(run: LiveRun) -> Iterator[Any]:
    """Steps, and among them the Evidence so far whenever it gives a verdict that will stand."""
    yield from run.training()
    run.check_code()
    experiment, trials = run.experiment, Trials(run)
    guess = guessing_score(experiment, "validation")
    e = Evidence(trials.own, guess, budget=trials.budget, remark=run.network.model.remark)
    if e.run.nodes < CLEAR_NODES:  # No run could be clearly better.
        yield replace(e, is_complete=True)
        return

    def adding(table: str, experiments: Mapping[str, Experiment]) -> Steps[Evidence]:
        found = dict(getattr(e, table))
        for name, each in experiments.items():
            if trial := (yield from trials.of(name, each)):
                found[name] = trial
        missing = {"left_out": tuple(trials.left_out), "not_run": {**e.not_run, **trials.not_run}}
        return replace(e, **{table: found}, **missing)  # type: ignore[arg-type]

    is_deep = experiment["depth"] > 2
    if is_deep:
        e = yield from adding("controls", {"shallow": experiment.change(depth=2)})
    if _ignores_depth(e):
        why = f"{experiment.architecture.title} gives the same network at every depth."
        e = replace(e, controls={}, not_run={"shallow": why})
    needs_cause = e.beats("shallow") and not e.depth_adds_only_hops
    for name, control in controls.depth_controls(experiment).items() if needs_cause else ():
        if faults(e) and not e.is_own_module:  # Its one control of depth can still name a cause.
            yield e
        e = yield from adding("controls", {name: control})
    if "over-smoothed" in faults(e) and experiment.propagation.smooths:
        e = replace(e, probe=(yield from _probe_after_hops(experiment)))
    if faults(e):
        yield e
    e = yield from adding("controls", controls.graph_controls(experiment))
    if e.leads("mlp", "gcn") and not e.beats("mlp", "gcn"):
        e = yield from adding("controls", controls.repeats(experiment))
    for name, change in remedies.other_training(experiment).items():
        e = replace(e, words={**e.words, name: change.words})
        e = yield from adding("training", {name: change.experiment})
    rivals = (each for each in e.controls.values() if each.experiment.seed == experiment.seed)
    is_behind = any(each.score - e.run.score >= CLEAR_GAP for each in rivals)
    for name, change in remedies.other_networks(experiment, is_deep and is_behind).items():
        if faults(e):
            yield e
        e = replace(e, words={**e.words, name: change.words})
        e = yield from adding("networks", {name: change.experiment})
    yield replace(e, is_complete=True)


def _ignores_depth(e: Evidence) -> bool:
    if not e.depth_adds_only_hops:
        return False
    run, shallow = e.run, e.controls["shallow"]
    return (run.hops, run.loss, run.variety) == (shallow.hops, shallow.loss, shallow.variety)


def _probe_after_hops(experiment: Experiment) -> Steps[float]:
    steps = smoothed_features(experiment)
    for _ in range(experiment.settings.hops + 1):
        x, _ = next(steps)
        yield None
    return probe_score(experiment, x)
