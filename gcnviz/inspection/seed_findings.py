"""What a user's own training shows, in the kinds and the words of a built-in run's diagnosis."""

import math

from gcnviz.diagnosis import advice, depth_findings, own_model_findings, phrases
from gcnviz.diagnosis.findings import HEALTHY, uncited
from gcnviz.diagnosis.outcome import BEST_OF_MANY, GROWTH
from gcnviz.graph import counted
from gcnviz.inspection.seed_runs import SeedEvidence


def faults(e: SeedEvidence) -> dict[str, str]:
    """The verdict comes first, and opens with the network's place on the depth curve."""
    found = {"exploding": _exploding(e)}
    if e.cure:
        found["fails-to-train"] = f"The same layers can do better. {_gentle(e)}"
    else:
        found |= own_model_findings.faults(e) if e.is_too_deep else {}
        found["low-pass-hurts"] = _low_pass_hurts(e)
    found = {kind: sentence for kind, sentence in found.items() if sentence}
    if e.is_too_shallow and not e.cure:
        found["too-shallow"] = ""
    if e.is_too_deep and not found:
        found["too-deep"] = _why_no_cause(e)
    found = depth_findings.opened_with_position(e, found)
    return {kind: uncited(sentence) for kind, sentence in found.items()}


def all_clear(e: SeedEvidence) -> tuple[str, str]:
    """A verdict and its sentences, for a network with no fault."""
    kind = "partly checked" if e.not_run or not e.depths else HEALTHY
    kind = "uncertain" if e.has_doubtful_lead else kind
    said = uncited(depth_findings.position(e)) or f"It scores {e.run.shown}."
    guess = "With its weights held at zero, so that it can only guess, it scores"
    said += f" {guess} {e.guess:.3g}." * math.isfinite(e.guess)
    if e.run.is_near(e.guess):
        said += " So it is not clearly better than a guess."
        sign = " If fit returns a loss or an error, return its negative."
        return "near chance", said + sign * (e.guess - e.run.score >= e.run.gap)
    depths = f"depths above {e.curve.trials[-1].depth}" if e.depths else "other depths"
    return kind, f"{said} This verdict does not cover {depths}, or other norms, skips or training."


def caveats(e: SeedEvidence) -> list[str]:
    """What stands beside any verdict: what it rests on, and what was not tried."""
    scores = e.run.scores
    basis = f"Each score is the mean over {counted(len(scores), 'seed')}."
    if len(scores) == 1:
        basis = "Each score comes from one seed, so luck cannot be ruled out."
    elif e.run.repeats:
        basis = (
            "Every seed gave the very same run, as when build or fit sets a seed of its own. So "
            "luck cannot be ruled out."
        )
    gentle = f"{_gentle(e)} " if "gentle" in e.controls and not e.cure else ""
    unseen = (
        "fit was not seen to train any graph layer of the model that it was given. If it trains "
        "another model, such as a global one, these scores say nothing about depth."
    ) * (not e.run.hops)
    impossible = (
        "We could not try longer training, extra edges or layers that are easier to train, since "
        "only your own code can change those."
    )
    return list(filter(None, [unseen, gentle + basis, advice.not_run(e), impossible]))


def _gentle(e: SeedEvidence) -> str:
    score = e.controls["gentle"].shown
    return f"Trained for as long with a tenth of the learning rate, it scores {score}."


def _exploding(e: SeedEvidence) -> str:
    if e.run.overflow is not None:
        return "In training, its numbers overflowed."
    if e.run.signal < GROWTH or e.cure or not e.is_too_deep or e.curve.rival.signal >= GROWTH:
        return ""
    return phrases.signal(e)


def _low_pass_hurts(e: SeedEvidence) -> str:
    none = e.controls.get("none")
    if none is None or not none.beats(e.curve.best, BEST_OF_MANY):
        return ""
    return (
        f"Using these edges does harm. With the edges withheld from every layer, depth "
        f"{none.depth} scores {none.shown}, against {e.curve.best.shown} for the best depth."
    )


def _why_no_cause(e: SeedEvidence) -> str:
    if few := e.controls.get("few"):
        return (
            f"With all its layers, and edges in only {few.hops} of them, it scores {few.shown}. "
            "The control runs do not point to a single cause."
        )
    if "few" in e.not_run:
        return "We found no cause, because the control run with few hops could not be made."
    return "We found no cause."
