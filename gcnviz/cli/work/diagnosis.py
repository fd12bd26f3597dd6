"""A diagnosis on the command line, as text or as JSON."""

from typing import Any

from gcnviz.cli.output import note
from gcnviz.diagnosis import advice, findings, headline
from gcnviz.diagnosis.evidence import Evidence
from gcnviz.diagnosis.examination import examine
from gcnviz.diagnosis.remedies import Remedy
from gcnviz.diagnosis.trials import Trial
from gcnviz.experiment import OPTIONS, spelled
from gcnviz.runs.run import LiveRun


def examined(run: LiveRun) -> Evidence:
    note("Training other depths and control runs for the diagnosis. --no-findings skips this.")
    return examine(run)


def lines(e: Evidence) -> list[str]:
    faults, seed = findings.faults(e), e.run.experiment.seed
    verdicts = faults.items() or [findings.all_clear(e)]
    text = [f"Diagnosis of seed {seed}, by validation scores"]
    text += [f"{headline.title(kind)}: {sentence}" for kind, sentence in verdicts]
    if faults:
        offers = [f"{advice.gain(e, n)} ({_flags(e, e.trials[n])})" for n in advice.offers(e)]
        text += ["", *offers, *([] if e.helpful else [advice.no_remedy(e)])]
    # The model's remark was given before it was trained.
    caveats = (each for each in findings.caveats(e) if each != e.remark)
    text += filter(None, (advice.afresh(e), *caveats))
    return list(map(findings.uncited, text))


def _flags(e: Evidence, trial: Trial) -> str:
    """What to add to the command to get this run."""
    own, other = e.run.experiment, trial.experiment
    names = [n for n in OPTIONS if other.applies(n) and own.chosen.get(n) != other.chosen.get(n)]
    return " ".join(f"--{spelled(name)} {OPTIONS[name].format(other[name])}" for name in names)


def in_json(e: Evidence | None) -> dict[str, Any]:
    if e is None:
        lists = "findings", "depths", "remedies", "controls", "left_out"
        return {**{name: [] for name in lists}, "not_run": {}}
    # The depth that it is compared with is a control too.
    rival = {name: trial for name, trial in e.depths.items() if trial is e.curve.rival}
    compared = rival | {**e.controls, **e.shortcuts}
    controls = [Remedy(e.words[name], t.experiment, t.validation) for name, t in compared.items()]
    return {
        "findings": [
            {"kind": each.kind, "evidence": each.evidence, "remedy": _described(each.remedy)}
            for each in findings.findings(e)
        ],
        "depths": [{"depth": t.depth, "validation": t.validation} for t in e.curve.trials],
        "remedies": list(map(_described, e.remedies)),
        "controls": list(map(_described, controls)),
        "left_out": [e.words[name] for name in e.left_out],
        "not_run": {e.words[name]: why for name, why in e.not_run.items()},
    }


def _described(run: Remedy | None) -> dict[str, Any] | None:
    return run and {"words": run.words, "settings": run.settings, "validation": run.validation}
