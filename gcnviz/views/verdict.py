"""A diagnosis on screen: the verdict, the four scores behind it, and the remedies that helped."""

from collections.abc import Collection, Iterator
from typing import Any

from gcnviz.diagnosis import advice, findings
from gcnviz.diagnosis.controls import can_be_eased, easing
from gcnviz.diagnosis.depth_findings import position
from gcnviz.diagnosis.evidence import Evidence, Stage
from gcnviz.diagnosis.examination import examining
from gcnviz.diagnosis.trials import Trial
from gcnviz.drawing import Action, Link, Note, Notes
from gcnviz.drawing.panels import open_run, set_knobs
from gcnviz.experiment.presets import PRESETS
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.runs.run import LiveRun
from gcnviz.serving.steps import Pace

OFFERED = 3
DOING = {
    Stage.DEPTHS: "Trying more depths…",
    Stage.CAUSES: "Training control runs…",
    Stage.REMEDIES: "Trying other networks…",
}


def diagnosis(run: LiveRun) -> Iterator[Any]:
    """The end of a reel. Its runs give way to pictures, and its later runs to first verdicts."""
    shown = Notes([Note(DOING[Stage.DEPTHS])], is_busy=True)
    yield shown
    yield Pace.BACKGROUND
    for item in examining(run):
        if not isinstance(item, Evidence):
            yield item
        elif (latest := notes(item, _ending(run))) != shown:
            yield (shown := latest)
            if latest.notes[0].label and not item.is_complete:
                yield Pace.SPARE


def _ending(run: LiveRun) -> str:
    """The verdict is of the scored epoch, and playing stops at the last. This owns up to a gap."""
    if not run.history:
        return ""
    scored, last = (
        show_score(run.history[epoch].validation_score, run.settings.metric)
        for epoch in (run.reported, run.last_kept)
    )
    if scored == last:
        return ""
    return f" This run ends at {last}, after {scored} at epoch {run.reported}."


def notes(e: Evidence, ending: str = "") -> Notes:
    faults = findings.faults(e)
    if not (faults or e.is_complete):
        so_far = "" if e.stage is Stage.DEPTHS else position(e)
        return Notes([Note(_linked(e, f"{so_far} {DOING[e.stage]}".strip()))], is_busy=True)
    (label, sentence), *others = faults.items() or [findings.all_clear(e)]
    tone = "bad" if faults else "good" if label == findings.HEALTHY else "plain"
    verdict = _linked(e, sentence)
    scores = _four_scores(e, ending)
    shown = [Note(verdict if scores else [*verdict, ending], label, tone)]
    if faults:
        shown.append(Note([*_remedies(e), *_smoothing_alone(e, dict(others))]))
    shown += map(Note, findings.caveats(e))
    folded = [Note(_linked(e, text), kind, "bad") for kind, text in others]
    summary = f"Also found: {', '.join(dict(others))}" if others else "What was tried"
    return Notes(shown, summary, folded + _tried(e), scores, not e.is_complete)


def _smoothing_alone(e: Evidence, also_found: Collection[str]) -> list[str | Link]:
    """A way to the same network made easy to train, at a depth where it is over-smoothed."""
    own, demo = e.run.experiment, PRESETS["over-smoothing"].experiment
    if not easing(own) or "easy" not in e.controls:
        return []
    words = "Show over-smoothing alone"
    if "over-smoothed" in also_found:
        return [" The hops do harm too. ", Link(words, _opening(e, e.controls["easy"]), True)]
    if own.change(depth=demo["depth"], **easing(own)).digest == demo.digest:
        return [" ", Link(f"{words}, at depth {demo['depth']}", open_run(demo, None), True)]
    return []


def _linked(e: Evidence, sentence: str) -> list[str | Link]:
    """A sentence in which each run that it cites can be opened."""
    first, *rest = findings.CITATION.split(sentence)
    parts: list[str | Link] = [first]
    for words, name, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        action = _opening_probe(e) if name == "probe" else _opening(e, e.trials[name])
        parts += [Link(words, action), after]
    return parts


def _opening(e: Evidence, trial: Trial) -> Action | None:
    return None if trial is e.run else open_run(trial.experiment, None)


def _opening_probe(e: Evidence) -> Action:
    knobs = set_knobs(view="smoothing", hops=e.run.experiment.settings.hops)
    return open_run(e.run.experiment, "depth") | knobs


def _remedies(e: Evidence) -> list[str | Link]:
    parts: list[str | Link] = []
    for name in advice.offers(e, OFFERED):
        trial = e.trials[name]
        before = Link(f"{e.run.shown} before", open_run(e.run.experiment, None))
        gain = Note(
            [f"{e.advice(name)}: validation rose to {trial.shown}, from ", before, "."], "remedy"
        )
        sequel = {"story": trial.experiment.digest, "note": gain}
        parts += [Link(advice.gain(e, name), _opening(e, trial), True, sequel), " "]
    if not e.is_complete:
        return [*parts, DOING[e.stage]]
    return [*parts, "" if e.helpful else f"{advice.no_remedy(e)} ", *_linked(e, advice.afresh(e))]


def _tried(e: Evidence) -> list[Note]:
    """Every other run with its score, whether it helped or not."""
    tried, depths = [], dict(sorted(e.depths.items(), key=lambda pair: pair[1].depth))
    tables = {"Depths": depths, "Controls": e.controls, "Changes": {**e.changes, **e.shortcuts}}
    for title, trials in tables.items():
        others = {name: trial for name, trial in trials.items() if trial is not e.run}
        links = [Link(f"{e.words[name]}: {t.shown}", _opening(e, t)) for name, t in others.items()]
        listed = [part for link in links for part in (" · ", link)][1:]
        tried += [Note([f"{title}, on the validation nodes. ", *listed])] if links else []
    return tried


def _four_scores(e: Evidence, ending: str) -> dict[str, Any] | None:
    """Few hops or all, as it is or made easy to train. Equal runs are shown once."""
    if "few" not in e.controls:
        return None
    own = e.controls["few"], e.run
    rows: dict[str, tuple[Trial | None, ...]] = {"as it is": own}
    if easing(e.run.experiment):
        rows["made easy"] = e.controls.get("easy-few"), e.controls.get("easy")
    elif can_be_eased(e.run.experiment):
        rows = {"already easy": own}
    columns = [trial.reach for trial in own]
    start = int(columns[0] == columns[1])

    def bar(trial: Trial | None) -> dict[str, Any]:
        if trial is None:
            return {"text": "left out" if e.is_complete else "…"}
        look = {"share": trial.score, "is_own": trial is e.run}
        return {"text": trial.shown, "action": _opening(e, trial), **look}

    kept = f" with {e.run.depth} layers" * (e.controls["few"].depth == e.run.depth)
    metric = METRIC_NAMES[e.run.experiment["metric"]]
    return {
        "title": f"Best validation {metric}{kept}.{ending}",
        "columns": columns[start:],
        "rows": {name: [bar(trial) for trial in row[start:]] for name, row in rows.items()},
    }
