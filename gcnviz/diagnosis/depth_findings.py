"""What the depth curve says: too shallow, about right or too deep, or that no depth is enough."""

from gcnviz.diagnosis import phrases
from gcnviz.diagnosis.controls import depth_name
from gcnviz.diagnosis.depth_evidence import DepthEvidence
from gcnviz.diagnosis.evidence import Evidence


def position(e: DepthEvidence) -> str:
    """Where the run lies on its depth curve. Every verdict opens with this."""
    curve, own = e.curve, e.run.shown
    if not e.depths:
        return ""
    tried = f"the best of the {len(curve.trials)} depths compared"
    at = f"[depth {curve.best.depth}, at {curve.best.shown}]({depth_name(curve.best.depth)})"
    best = f"it scores {own}, " + (tried if curve.best is e.run else f"and {tried} is {at}")
    if curve.rival is not curve.best:
        best = f"it scores {own}, but {phrases.at_depth(curve.rival)}, and {tried} is {at}"
    side = "too shallow" if curve.rival.depth > e.run.depth else "too deep"
    if e.better_depth:
        more = ", and no depth is enough" * bool(e.bottleneck)
        more = " for the way it is trained" if e.cure else more
        agreed = " Two other random seeds agree." if e.is_lead_repeated else ""
        return f"This network is {side}{more}: {best}.{agreed}"
    if e.bottleneck:
        return f"No depth is enough for this network: {best}."
    if curve.is_near_chance:
        return f"No depth clearly helps this network: {best}."
    if e.has_doubtful_lead:
        return f"This network may be {side}: {best}. That difference could be luck."
    if 2 * curve.enough.depth < e.run.depth:
        fewer = f" Even {phrases.at_depth(curve.enough)}." * (curve.enough is not curve.best)
        lead = ", which is no clear lead" * (curve.best is not e.run)
        return f"This network has more layers than it needs: {best}{lead}.{fewer}"
    if curve.best is e.run:
        return f"This network's depth is about right: {best}."
    return f"This network's depth is about right: {best}, which is not clearly better."


def opened_with_position(e: DepthEvidence, faults: dict[str, str]) -> dict[str, str]:
    """The verdict, which comes first, and `too-shallow` open with the run's place on the curve."""
    return {
        kind: f"{position(e)} {said}".strip() if place == 0 or kind == "too-shallow" else said
        for place, (kind, said) in enumerate(faults.items())
    }


def bottleneck(e: Evidence) -> str:
    if not (name := e.bottleneck):
        return ""
    trial = e.shortcuts[name]
    return (
        f"[With {trial.experiment['shortcuts']:.0%} more edges as random short cuts, depth "
        f"{trial.depth} scores {trial.shown}]({name}). So the graph has a bottleneck: what a node "
        "needs to know must pass through too few edges."
    )
