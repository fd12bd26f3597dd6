"""What went wrong in a run, as a pure function of the evidence.

A cause is named where a control run that removes it is clearly better. A sentence cites such a
run as [its words](its name), and a number outside those brackets is the diagnosed run's own.
"""

import re
from math import isnan
from typing import NamedTuple, Self

from gcnviz.diagnosis import advice, depth_findings, own_model_findings, phrases
from gcnviz.diagnosis.controls import easing_in_words, easing_words, few_hops, training_in_words
from gcnviz.diagnosis.evidence import Evidence, Stage
from gcnviz.diagnosis.outcome import GROWTH
from gcnviz.diagnosis.remedies import Remedy
from gcnviz.diagnosis.trials import CLEAR_NODES
from gcnviz.graph import counted, joined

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
    """The faults in plain text, each with its own remedy, or else the best one at this depth."""
    remedies = dict(zip(e.helpful, e.remedies, strict=True))
    usual = next((name for name in remedies if name in e.changes), next(iter(remedies), ""))
    own = {"too-shallow": e.deeper, "bottleneck": e.bottleneck}
    return [
        Finding(kind, uncited(text)).with_remedy(remedies.get(own.get(kind, usual)))
        for kind, text in faults(e).items()
    ]


def verdict(e: Evidence) -> str:
    """The first fault or the all-clear, in plain text."""
    kind, sentence = next(iter(faults(e).items()), None) or all_clear(e)
    return f"{kind}: {uncited(sentence)}"


def uncited(sentence: str) -> str:
    return CITATION.sub(r"\1", sentence)


def faults(e: Evidence) -> dict[str, str]:
    """The sentences for each kind of fault that holds. A healthy run has none.

    The verdict comes first, and opens with the run's place on the depth curve.
    """
    found = _causes(e)
    if e.is_too_shallow and not (e.cure or e.bottleneck):
        found["too-shallow"] = e.reason
    # Two layers are seldom too many for a network that suits its graph.
    if not (found or e.needs_cause) and (sentence := _underpowered(e)):
        found["underpowered"] = sentence
    if not found and e.is_too_deep:
        found["too-deep"] = _why_no_cause(e)
    return depth_findings.opened_with_position(e, found)


def all_clear(e: Evidence) -> tuple[str, str]:
    """A verdict and its sentences, for a run with no fault."""
    guess = f"{phrases.shown(e, e.guess)} of guessing the commonest class"
    scores, nodes = phrases.own_score(e), counted(e.run.nodes, "node")
    if e.run.nodes < CLEAR_NODES:
        few = f"With only {nodes}, no other run could be clearly better, so we tried none."
        return "uncertain", f"{scores}, against the {guess}. {few}"
    position = depth_findings.position(e)
    if e.run.score - e.guess < e.run.gap:
        kind, said = "near chance", f"{scores}, which is not clearly above the {guess}."
    elif e.run.is_near(e.guess):
        doubt = f"with only {nodes} that is not clearly above the {guess}"
        kind, said = "uncertain", f"{scores}, but {doubt}."
    else:
        kind = "partly checked" if e.left_out or e.not_run else HEALTHY
        kind = "uncertain" if e.has_doubtful_lead else kind
        said = f"Guessing the commonest class scores {phrases.shown(e, e.guess)}."
        said = said if position else f"{scores}, against the {guess}."
    return kind, _sentences(position, said, e.flaw or e.reason, advice.coverage(e))


def caveats(e: Evidence) -> list[str]:
    """What stands beside any verdict. An all-clear names a flaw of the features by itself."""
    flaw = e.flaw if faults(e) else ""
    return list(filter(None, (flaw, e.remark, advice.not_run(e), advice.left_out(e))))


def hops_do_harm(e: Evidence) -> bool:
    """Whether, easy to train, it is clearly worse with all its hops, and its nodes align."""
    return e.beats("easy-few", "easy") and e.controls["easy"].has_aligned(e.controls["easy-few"])


def _sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _causes(e: Evidence) -> dict[str, str]:
    """Only those that survive another training, which may cure the run by itself."""
    found = {"exploding": _exploding(e)}
    if not e.cure:
        found["bottleneck"] = depth_findings.bottleneck(e)
        if e.survives_gentle_training and e.is_own_module:
            found |= own_model_findings.faults(e)
        elif e.survives_gentle_training and e.easy_control_works:
            found |= _faults_of_depth(e)
        found["low-pass-hurts"] = _low_pass_hurts(e)
    if e.cure or not e.is_too_deep:
        found |= _fault_of_training(e)
    return {kind: sentence for kind, sentence in found.items() if sentence}


def _exploding(e: Evidence) -> str:
    if e.run.overflow is not None:
        return (
            f"The numbers overflowed at epoch {e.run.overflow}, so training stopped. "
            "The pictures show the last values that were still finite."
        )
    if e.run.signal < GROWTH or e.cure or not (better := phrases.better_network(e)):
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
    easing = easing_in_words(e.run.experiment)
    if few.hops == e.run.hops:
        return (
            f"These layers are hard to train. They score {e.run.shown}, "
            f"but [with {easing} they score {easy.shown}](easy-few)."
        )
    return (
        f"These layers are hard to train. "
        f"[With all {few.depth} layers but only {few.reach}, the network scores {few.shown}](few). "
        f"It [scores {easy.shown} if it also has {easing}](easy-few)."
    )


def _fails_with_all_hops(e: Evidence) -> str:
    return (
        f"These layers are hard to train when all of them use the graph. They score {e.run.shown}, "
        f"but [with {easing_in_words(e.run.experiment)} they score "
        f"{e.controls['easy'].shown}](easy)."
    )


def _symptoms(e: Evidence, name: str) -> dict[str, str]:
    """What is wrong inside the layers, and is not in the easier control that beats them."""
    found, easy = {}, e.controls[name]
    control = f"With {joined([easy.reach, *easing_words(e.run.experiment)])},"
    if phrases.dead_units(e) and not easy.dead.units:
        found["dead-units"] = f"{phrases.dead_units(e)} [{control} no unit is dead]({name})."
    if e.run.signal <= 1 / GROWTH < easy.signal:
        ratio = f"that ratio is {easy.signal:.2g}"
        found["vanishing"] = f"{phrases.signal(e)} [{control} {ratio}]({name})."
    return found


def _over_smoothed(e: Evidence) -> str:
    if not (hops_do_harm(e) and "easy-gentle" in e.controls):
        return ""
    few, every, gentle = (e.controls[name] for name in ("easy-few", "easy", "easy-gentle"))
    if gentle.wins_back(every, few):
        return ""
    slowly = f"[Trained with {training_in_words(gentle.experiment)}, it scores {gentle.shown}]"
    still = f" {slowly}(easy-gentle)." * (gentle is not every)
    easing = easing_in_words(e.run.experiment)
    subject = f"With {easing}, it" if easing else "It"
    return (
        f"{phrases.SMOOTHED} {subject} scores [{few.shown} with {few.reach}](easy-few) but "
        f"[{every.shown} with all {every.hops}](easy).{still}{_probed(e)}"
    )


def _probed(e: Evidence) -> str:
    if e.probe is None or isnan(e.probe):
        return ""
    score = phrases.shown(e, e.probe)
    probe = f"[a linear classifier (the probe) scores {score} on the smoothed features](probe)"
    if e.probe - e.guess < e.run.gap:
        return f" The classes are erased: {probe}, which is near chance."
    return f" The classes can still be read: {probe}."


def _low_pass_hurts(e: Evidence) -> str:
    """An MLP beats the two-layer GCN, with this seed or else with two others, and this run too."""
    is_repeated = e.beats("mlp-b", "gcn-b") and e.beats("mlp-c", "gcn-c")
    if not (e.beats("mlp", "gcn") or is_repeated):
        return ""
    mlp, gcn = e.controls["mlp"], e.controls["gcn"]
    if e.run.score > gcn.score and not e.beats("mlp"):
        return ""
    if (remedy := e.bottleneck or e.deeper) and not e.beats("mlp", remedy):
        return ""  # The edges help once there are enough hops along them.
    return (
        "Averaging over these edges does harm. "
        f"[An MLP, a network that ignores them, scores {mlp.shown}](mlp), "
        f"and [a two-layer GCN scores {gcn.shown}](gcn)."
        + (" With two other random seeds, the MLP is clearly better." if is_repeated else "")
    )


def _fault_of_training(e: Evidence) -> dict[str, str]:
    """The same network does better when trained otherwise. Which fits its training nodes closer?"""
    if not (name := next((name for name in e.helpful if name in e.training), "")):
        return {}
    other = e.training[name]
    cure = f"{e.words[name]}, and it scores {other.shown}"
    if e.run.loss < other.loss and e.run.train_score > other.score:
        fit = f"It scores {phrases.shown(e, e.run.train_score)} on its training nodes"
        return {"overfit": f"{fit}, but less on held-out nodes. [{cure}]({name})."}
    opening = "The same layers can do better." if e.better_depth else "It is not trained well."
    return {"fails-to-train": f"{opening} [{cure}]({name})."}


def _underpowered(e: Evidence) -> str:
    for name, other in e.helpful.items():
        is_replaced = e.is_own_module and not other.experiment.architecture.is_opaque
        subject = "A built-in network of this depth" if is_replaced else "With a simple change, it"
        return f"[{subject} scores {other.shown}]({name}), against {e.run.shown} now."
    if e.beats("gcn") and not e.is_too_deep:
        return f"{phrases.own_score(e)}, but {phrases.default_gcn(e)}."
    if e.beats("mlp") and not e.is_too_deep:
        mlp = f"an MLP, which ignores the edges, scores {e.controls['mlp'].shown}"
        return f"{phrases.own_score(e)}, but [{mlp}](mlp)."
    return ""


def _why_no_cause(e: Evidence) -> str:
    easy = e.controls.get("easy-few")
    if e.stage < Stage.REMEDIES or not e.needs_cause:
        return ""
    if easy and not e.easy_control_works:
        control = f"with {joined([easy.reach, *easing_words(e.run.experiment)])}"
        return f"We found no cause: [even {control}, it scores only {easy.shown}](easy-few)."
    if "few" in e.not_run:
        return "We found no cause, because the control run with few hops could not be made."
    if few_hops(e.run.experiment, 2) is None:
        return "We found no cause, because this model cannot keep its layers with fewer hops."
    if {"gentle", "few", "easy-few", "easy", "easy-gentle"} & {*e.left_out}:
        return "We found no cause, because some control runs were left out."
    return "The control runs, which each change one thing, do not point to a single cause."
