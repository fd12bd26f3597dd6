"""The words for what was tried and what was not. They cite runs as findings.py does."""

from gcnviz.diagnosis import phrases
from gcnviz.diagnosis.controls import depth_name
from gcnviz.diagnosis.depth_curve import STOPS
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
        return "No remedy that keeps its depth and hops was tried."
    return f"No remedy clearly helps, of the {len(e.changes)} tried at this depth."


def afresh(e: Evidence) -> str:
    """The default network is no remedy for another one, but it may be all that its user needs."""
    is_new = "gcn" in e.controls and e.controls["gcn"].beats(e.curve.best)
    return f"Starting afresh: {phrases.default_gcn(e)}." if e.changes and is_new else ""


def coverage(e: Evidence) -> str:
    """What an all-clear rests on, and what it does not cover."""
    if not e.is_complete:
        return ""
    networks = len(e.networks) + sum(trial is not e.run for trial in e.simple_networks)
    done = {
        "a gentler training": "gentle" in e.training,
        "short cuts": bool(e.shortcuts),
        counted(networks, "other network") if networks else "other networks": bool(networks),
    }
    deepest = e.curve.trials[-1].depth
    depths = [f"depths above {deepest}"] * (deepest < STOPS[-1]) if e.depths else ["other depths"]
    tried = [words for words, is_done in done.items() if is_done]
    untried = [*depths, *(words for words in done if words not in tried)]
    parts = {(t.experiment["norm"], t.experiment["skip"]) for t in (e.run, *e.networks.values())}
    untried.append("norms or skips at other depths" if len(parts) > 1 else "other norms or skips")
    gains = f"Also tried, with no clear gain: {joined(tried)}. " if tried else ""
    return f"{gains}This verdict does not cover {joined(untried)}."


def left_out(e: Evidence) -> str:
    names = "; ".join(e.words[name] for name in e.left_out)
    budget = f"about {e.budget} seconds of training"
    return f"Left out, to keep to {budget} and to the free memory: {names}." if names else ""


def not_run(e: Evidence) -> str:
    said = (f"Could not be run: {e.words[name]}. {why}" for name, why in e.not_run.items())
    return " ".join(said)
