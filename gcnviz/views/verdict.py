"""A diagnosis on screen: the verdict, the four scores behind it, and the remedies that helped."""

from collections.abc import Iterator
from typing import Any

from gcnviz.diagnosis import advice, findings
from gcnviz.diagnosis.controls import can_be_eased, easing_in_words
from gcnviz.diagnosis.evidence import Evidence
from gcnviz.diagnosis.examination import examining
from gcnviz.diagnosis.trials import Trial
from gcnviz.drawing import Action, Link, Note, Notes, panels
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.runs.run import LiveRun
from gcnviz.serving.steps import Pace

OFFERED = 3


def diagnosis(run: LiveRun) -> Iterator[Any]:
    """The end of a reel. Its control runs give way to pictures, and its remedies to verdicts."""
    yield Notes([Note("Training control runs to compare this one with…")], is_busy=True)
    yield Pace.BACKGROUND
    for item in examining(run):
        yield notes(item, _ending(run)) if isinstance(item, Evidence) else item
        if isinstance(item, Evidence) and not item.is_complete:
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
    (label, sentence), *others = faults.items() or [findings.all_clear(e)]
    tone = "bad" if faults else "good" if label == findings.HEALTHY else "plain"
    verdict = _linked(e, sentence)
    if "over-smoothed" in dict(others) and easing_in_words(e.run.experiment):
        easy = _opening(e, e.controls["easy"])
        verdict += [" The hops do harm too. ", Link("Show over-smoothing alone", easy, True)]
    scores = _four_scores(e, ending)
    shown = [Note(verdict if scores else [*verdict, ending], label, tone)]
    if faults or e.beats("shallow"):
        shown.append(Note(_remedies(e)))
    shown += map(Note, advice.caveats(e))
    folded = [Note(_linked(e, text), kind, "bad") for kind, text in others]
    summary = f"Also found: {', '.join(dict(others))}" if others else "What was tried"
    return Notes(shown, summary, folded + _tried(e), scores, not e.is_complete)


def _linked(e: Evidence, sentence: str) -> list[str | Link]:
    """A sentence in which each run that it cites can be opened."""
    first, *rest = findings.CITATION.split(sentence)
    parts: list[str | Link] = [first]
    for words, name, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        action = _opening_probe(e) if name == "probe" else _opening(e, e.trials[name])
        parts += [Link(words, action), after]
    return parts


def _opening(e: Evidence, trial: Trial) -> Action | None:
    return None if trial is e.run else panels.open_run(trial.experiment, None)


def _opening_probe(e: Evidence) -> Action:
    knobs = panels.set_knobs(view="smoothing", hops=e.run.experiment.settings.hops)
    return panels.open_run(e.run.experiment, "depth") | knobs


def _remedies(e: Evidence) -> list[str | Link]:
    parts: list[str | Link] = []
    for name, trial in list(e.helpful.items())[:OFFERED]:
        before = Link(f"{e.run.shown} before", panels.open_run(e.run.experiment, None))
        gain = Note(
            [f"{e.words[name]}: validation rose to {trial.shown}, from ", before, "."], "remedy"
        )
        sequel = {"story": trial.experiment.digest, "note": gain}
        parts += [Link(advice.gain(e, name), _opening(e, trial), True, sequel), " "]
    if not e.is_complete:
        return [*parts, "Trying more remedies…" if parts else "Trying remedies…"]
    return [*(parts or [advice.no_remedy(e)]), " ", *_linked(e, advice.shallower(e))]


def _tried(e: Evidence) -> list[Note]:
    """Every other run with its score, whether it helped or not."""
    tried = []
    for title, trials in (("Controls", e.controls), ("Changes", e.changes)):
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
    if easing_in_words(e.run.experiment):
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

    metric = METRIC_NAMES[e.run.experiment["metric"]]
    return {
        "title": f"Validation {metric}, at each scored epoch.{ending}",
        "columns": columns[start:],
        "rows": {name: [bar(trial) for trial in row[start:]] for name, row in rows.items()},
    }
