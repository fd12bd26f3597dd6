"""What went wrong in a run, as a pure function of the evidence.

A cause is named where a control run that removes it is clearly better. A sentence cites such a
run as [its words](its name), and a number outside those brackets is the diagnosed run's own.
"""

import re
from math import sqrt
from typing import NamedTuple, Self

from gcnviz.diagnosis import own_model_findings, phrases
from gcnviz.diagnosis.advice import default_gcn
from gcnviz.diagnosis.controls import easing_in_words, few_hops
from gcnviz.diagnosis.evidence import Evidence
from gcnviz.diagnosis.remedies import Remedy
from gcnviz.diagnosis.trials import CLEAR_GAP, CLEAR_NODES, GROWTH
from gcnviz.graph import counted

HEALTHY = "no fault found"
CITATION = re.compile(r"\[(.+?)\]\((.+?)\)")


class _Pair(NamedTuple):
    kind: str
    evidence: str


class Finding(_Pair):
    """The pair (kind, evidence). `remedy` is the best change that clearly helped, or None."""

    remedy: Remedy | None = None

    def with_remedy(self, remedy: Remedy | None) -> Self:
        self.remedy = remedy
        return self


def findings(e: Evidence) -> list[Finding]:
    """The faults in plain text, each with the best remedy."""
    best = next(iter(e.remedies), None)
    return [Finding(kind, uncited(text)).with_remedy(best) for kind, text in faults(e).items()]


def verdict(e: Evidence) -> str:
    """The first fault or the all-clear, in plain text."""
    kind, sentence = next(iter(faults(e).items()), None) or all_clear(e)
    return f"{kind}: {uncited(sentence)}"


def uncited(sentence: str) -> str:
    return CITATION.sub(r"\1", sentence)


def faults(e: Evidence) -> dict[str, str]:
    """A sentence for each kind of fault that holds, the verdict first. A healthy run has none."""
    found = {"exploding": _exploding(e)}
    if e.is_own_module:
        found |= own_model_findings.faults(e)
    elif e.easy_control_works:
        found |= _faults_of_depth(e)
    found["low-pass-hurts"] = _low_pass_hurts(e)
    if not e.beats("shallow"):
        found |= _fault_of_training(e)
    if not any(found.values()):
        found["underpowered"] = _underpowered(e)
    return {kind: sentence for kind, sentence in found.items() if sentence}


def all_clear(e: Evidence) -> tuple[str, str]:
    """A verdict and a sentence, for a run with no fault."""
    scores = phrases.own_score(e)
    guess = f"{phrases.shown(e, e.guess)} of guessing the commonest class"
    lead = e.run.score - e.guess
    if e.run.nodes < CLEAR_NODES:
        few = f"On {counted(e.run.nodes, 'node')} no gap can be clear, so no other run was tried."
        return "uncertain", f"{scores}, against the {guess}. {few}"
    if e.beats("shallow"):
        return "cause unknown", f"{scores}, and {phrases.shallow(e)}. {_why_no_cause(e)}"
    if lead < CLEAR_GAP:
        return "near chance", f"{scores}, not clearly above the {guess}."
    if lead < sqrt(2 / e.run.nodes):  # Twice the most that such a gap's standard error can be.
        few = f"{counted(e.run.nodes, 'node')} cannot tell that"
        return "uncertain", f"{scores}, but {few} from the {guess}."
    scores += f", against the {guess}."
    if e.left_out or e.not_run:
        return "partly checked", scores
    tried = f" No change that was tried gains a clear {_least_gap(e)}." if e.changes else ""
    return HEALTHY, scores + tried


def _exploding(e: Evidence) -> str:
    if e.run.overflow is not None:
        return (
            f"The numbers overflowed at epoch {e.run.overflow}, so training stopped. "
            "The picture is the last finite one."
        )
    if e.run.signal < GROWTH or not (better := phrases.better_network(e)):
        return ""
    return f"{phrases.signal(e)} It scores {e.run.shown}, and {better}."


def _faults_of_depth(e: Evidence) -> dict[str, str]:
    """Training's cost is measured with few hops, and the hops' cost in the easy network."""
    smoothed = {"over-smoothed": _over_smoothed(e)}
    if e.beats("easy-few", "few"):
        return {"fails-to-train": _fails_to_train(e), **_symptoms(e, "easy-few"), **smoothed}
    if not e.beats("easy"):
        return smoothed
    # Few hops train well, but with all of them the weights or the activation do harm too.
    both = {"fails-to-train": "" if smoothed["over-smoothed"] else _fails_with_all_hops(e)}
    return smoothed | both | _symptoms(e, "easy")


def _fails_to_train(e: Evidence) -> str:
    few, easy = e.controls["few"], e.controls["easy-few"]
    cure = f"[with {easing_in_words(e.run.experiment)}"
    if few.hops == e.run.hops:
        return (
            f"These layers are hard to train. They score {e.run.shown}, "
            f"but {cure} they score {easy.shown}](easy-few)."
        )
    return (
        f"These layers are hard to train, even with few hops. "
        f"[Cut to {few.reach} they score {few.shown}](few), "
        f"but {cure} as well they score {easy.shown}](easy-few)."
    )


def _fails_with_all_hops(e: Evidence) -> str:
    return (
        f"These layers are hard to train with all their hops. They score {e.run.shown}, but "
        f"[with {easing_in_words(e.run.experiment)} the same hops score "
        f"{e.controls['easy'].shown}](easy)."
    )


def _symptoms(e: Evidence, name: str) -> dict[str, str]:
    """What is wrong inside the layers, and is not in the easier control that beats them."""
    found, easy = {}, e.controls[name]
    control = f"Made easy, with {easy.reach},"
    if phrases.dead_units(e) and not easy.dead.units:
        found["dead-units"] = f"{phrases.dead_units(e)} [{control} it has none]({name})."
    if e.run.signal <= 1 / GROWTH < easy.signal:
        found["vanishing"] = f"{phrases.signal(e)} [{control} that is {easy.signal:.2g}]({name})."
    return found


def _over_smoothed(e: Evidence) -> str:
    if not e.beats("easy-few", "easy"):
        return ""
    few, every = e.controls["easy-few"], e.controls["easy"]
    if not every.has_aligned(few):
        return ""
    subject = "Made easy to train, it" if easing_in_words(e.run.experiment) else "It"
    return (
        f"{phrases.SMOOTHED} {subject} scores [{few.shown} with {few.reach}](easy-few) but "
        f"[{every.shown} with all {every.hops}](easy).{_probed(e)}"
    )


def _probed(e: Evidence) -> str:
    if e.probe is None:
        return ""
    probe = f"[a linear probe after the same hops scores {phrases.shown(e, e.probe)}](probe)"
    if e.probe - e.guess < CLEAR_GAP:
        return f" The classes are erased: even {probe}."
    return f" The classes can still be read: {probe}."


def _low_pass_hurts(e: Evidence) -> str:
    """An MLP beats the two-layer GCN, with this seed or else with two others, and this run too."""
    is_repeated = e.beats("mlp-b", "gcn-b") and e.beats("mlp-c", "gcn-c")
    if not (e.beats("mlp", "gcn") or is_repeated):
        return ""
    mlp, gcn = e.controls["mlp"], e.controls["gcn"]
    if e.run.score > gcn.score and not e.beats("mlp"):
        return ""
    return (
        f"Averaging over these edges does harm. [An MLP that ignores them scores {mlp.shown}](mlp)"
        f", and [a two-layer GCN {gcn.shown}](gcn)."
        + (" With two other seeds its lead is clear." if is_repeated else "")
    )


def _fault_of_training(e: Evidence) -> dict[str, str]:
    """The same network does better when trained otherwise. Which fits its training nodes closer?"""
    name = next((name for name in e.helpful if name in e.training), None)
    if name is None:
        return {}
    other = e.training[name]
    losses = (
        f"It scores {e.run.shown}, with a training loss of {e.run.loss:.2g}. "
        f"[{e.words[name]}, and it scores {other.shown} with a loss of {other.loss:.2g}]({name})."
    )
    if e.run.loss < other.loss:
        return {"overfit": f"It fits its training nodes at the cost of the others. {losses}"}
    return {"fails-to-train": f"Its training falls short. {losses}"}


def _underpowered(e: Evidence) -> str:
    scores = phrases.own_score(e)
    why = f" {_why_no_cause(e)}" if e.beats("shallow") else ""
    for name, other in e.helpful.items():
        is_replaced = e.is_own_module and not other.experiment.architecture.is_opaque
        subject = "a built-in network of this depth" if is_replaced else "with a cheap change it"
        return f"{scores}, but [{subject} scores {other.shown}]({name}).{why}"
    if e.beats("gcn") and not why:
        return f"{scores}, but {default_gcn(e)}."
    return ""


def _why_no_cause(e: Evidence) -> str:
    easy = e.controls.get("easy-few")
    if easy and not e.easy_control_works:
        return f"No cause is named, since [even the easiest control scores {easy.shown}](easy-few)."
    if "easy" in e.controls or e.depth_adds_only_hops or (e.is_own_module and "few" in e.controls):
        return "The controls single out no cause."
    if "few" in e.not_run:
        return "No cause is named, since the control with few hops could not be run."
    if few_hops(e.run.experiment) is None:
        return "No cause is named, since this model cannot keep its layers with fewer hops."
    return "No cause is named, since its controls were left out."


def _least_gap(e: Evidence) -> str:
    is_share = e.run.experiment["metric"] != "roc-auc"
    return f"{100 * CLEAR_GAP:.0f} points" if is_share else phrases.shown(e, CLEAR_GAP)
