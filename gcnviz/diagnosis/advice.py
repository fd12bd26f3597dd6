"""The words for what was tried and what was not. They cite runs as findings.py does."""

from gcnviz.diagnosis.controls import CONTROLS
from gcnviz.diagnosis.evidence import Evidence


def gain(e: Evidence, name: str) -> str:
    """What the change of this name did."""
    return f"{e.words[name]}: validation {e.run.shown} → {e.changes[name].shown}"


def no_remedy(e: Evidence) -> str:
    if not e.changes:
        return "No remedy that keeps its depth and hops was tried."
    return f"No remedy clearly helps, of the {len(e.changes)} tried at this depth."


def shallower(e: Evidence) -> str:
    """A shallow network is no remedy for a deep one, but it may be all that its user needs."""
    if e.beats("shallow"):
        layers = "steps" if e.run.experiment.architecture.counts_steps else "layers"
        return f"With fewer {layers}: [depth 2 scores {e.controls['shallow'].shown}](shallow)."
    return f"Starting afresh: {default_gcn(e)}." if e.changes and e.beats("gcn") else ""


def left_out(e: Evidence) -> str:
    names = "; ".join(e.words[name] for name in e.left_out)
    budget = f"about {e.budget} seconds of training"
    return f"Left out, to keep to {budget} and to the free memory: {names}." if names else ""


def not_run(e: Evidence) -> str:
    said = (f"Could not be run: {e.words[name]}. {why}" for name, why in e.not_run.items())
    return " ".join(said)


def caveats(e: Evidence) -> list[str]:
    return list(filter(None, (e.remark, not_run(e), left_out(e))))


def default_gcn(e: Evidence) -> str:
    return f"[{CONTROLS['gcn']} scores {e.controls['gcn'].shown}](gcn)"
