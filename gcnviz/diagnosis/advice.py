"""The words for what was tried and what was not. They cite runs as findings.py does."""

from gcnviz.diagnosis import phrases
from gcnviz.diagnosis.controls import depth_name
from gcnviz.diagnosis.depth_curve import STOPS
from gcnviz.diagnosis.depth_evidence import DepthEvidence
from gcnviz.diagnosis.evidence import Evidence
from gcnviz.graph import counted, joined


def offers(e: Evidence, most: int | None = None) -> list[str]:
    """The names of the best remedies, and for a network that is too deep, of the better depth."""
    return [*list(e.helpful)[:most], *([depth_name(e.curve.rival.depth)] * e.is_too_deep)]


def gain(e: Evidence, name: str) -> str:
    """What the offer of this name did."""
    return f"{e.advice(name)}: validation {e.run.shown} → {e.trials[name].shown}"


def no_remedy(e: Evidence) -> str:
    if not e.changes:
        return "We tried no change that keeps its depth and its hops."
    ending = "It did not clearly help" if len(e.changes) == 1 else "Not one clearly helped"
    return f"We tried {counted(len(e.changes), 'change')} at this depth. {ending}."


def afresh(e: Evidence) -> str:
    """The default network is no remedy for another one, but it may be all that its user needs."""
    is_new = "gcn" in e.controls and e.controls["gcn"].beats(e.curve.best)
    return f"You could start again: {phrases.default_gcn(e)}." if e.changes and is_new else ""


def coverage(e: Evidence) -> str:
    """What an all-clear rests on, and what it does not cover."""
    if not e.is_complete:
        return ""
    networks = len(e.networks) + sum(trial is not e.run for trial in e.simple_networks)
    done = {
        "slower training": "gentle" in e.training,
        "short cuts": bool(e.shortcuts),
        counted(networks, "other network") if networks else "other networks": bool(networks),
    }
    deepest = e.curve.trials[-1].depth
    depths = [f"depths above {deepest}"] * (deepest < STOPS[-1]) if e.depths else ["other depths"]
    tried = [words for words, is_done in done.items() if is_done]
    untried = [*depths, *(words for words in done if words not in tried)]
    parts = {(t.experiment["norm"], t.experiment["skip"]) for t in (e.run, *e.networks.values())}
    untried.append("norms or skips at other depths" if len(parts) > 1 else "other norms or skips")
    gains = f"We also tried {joined(tried)}, with no clear gain. " if tried else ""
    return f"{gains}This verdict does not cover {joined(untried)}."


def left_out(e: Evidence) -> str:
    names = "; ".join(e.words[name] for name in e.left_out)
    limits = f"about {e.budget} seconds of training, and within the free memory"
    return f"To stay within {limits}, we left out these runs: {names}." if names else ""


def not_run(e: DepthEvidence) -> str:
    said = (f"One run could not be made: {e.words[name]}. {why}" for name, why in e.not_run.items())
    return " ".join(said)
