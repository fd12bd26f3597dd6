"""A diagnosis in one sentence, under a title. It cites runs as findings.py does."""

from typing import NamedTuple

from gcnviz.diagnosis import findings, phrases
from gcnviz.diagnosis.evidence import Evidence
from gcnviz.graph import counted


class Kind(NamedTuple):
    """`cause` is a clause that holds whenever a finding of this kind does."""

    title: str
    cause: str = ""


KINDS = {
    "too-shallow": Kind("Too shallow"),
    "too-deep": Kind("Too deep"),
    "bottleneck": Kind("Bottleneck", "messages must squeeze through too few edges"),
    "over-smoothed": Kind("Over-smoothed", "so much mixing makes the nodes alike"),
    "fails-to-train": Kind("Fails to train", "its layers are hard to train"),
    "dead-units": Kind("Dead units", "many of its units are zero for every node"),
    "vanishing": Kind("Vanishing signal", "the signal fades from layer to layer"),
    "exploding": Kind("Exploding signal", "its numbers grow out of hand"),
    "low-pass-hurts": Kind("The edges do harm", "averaging over these edges does harm"),
    "overfit": Kind("Overfitting", "it fits its training nodes at the cost of the others"),
    "aligned-rows": Kind("The nodes have become alike"),
    "non-finite-input": Kind("NaN or infinity in the input"),
    "underpowered": Kind("A stronger network does better"),
    findings.HEALTHY: Kind("No fault found"),
    "partly checked": Kind("Partly checked"),
    "near chance": Kind("Near chance"),
    "uncertain": Kind("Uncertain"),
}


def title(kind: str) -> str:
    """What a reader is shown for a finding's kind, which is a name for programs."""
    return KINDS[kind].title


def sentence(e: Evidence, kind: str) -> str:
    """The gist of the verdict of this kind. Its evidence has the rest."""
    own, cause = e.run.shown, KINDS[kind].cause
    if kind == "bottleneck":
        return f"No depth is enough for this network, because {cause}."
    if kind == "too-shallow" and e.better_depth and e.better_depth.hops > e.run.hops > 0:
        return f"With only {e.run.reach} it scores {own}, but {phrases.at_depth(e.better_depth)}."
    if kind in ("too-shallow", "too-deep") and e.better_depth:
        return f"At depth {e.run.depth} it scores {own}, but {phrases.at_depth(e.better_depth)}."
    if e.better_depth:
        side = "too deep" if e.is_too_deep else "too shallow"
        side += " for the way it is trained" * bool(e.cure)
        why = f", and {cause}" if cause and not e.cure else ""
        return (
            f"The network is {side}{why}: it scores {own}, but {phrases.at_depth(e.better_depth)}."
        )
    if kind == "fails-to-train" and not e.is_own_module:
        return f"It scores {own}, and the same layers do better when trained in another way."
    if cause:
        return f"It scores {own}, and {cause}."
    if kind == "underpowered":
        return f"It scores {own}, and {phrases.better_network(e) or 'another network does better'}."
    return _all_clear(e, kind)


def _all_clear(e: Evidence, kind: str) -> str:
    own, guess = e.run.shown, phrases.shown(e, e.guess)
    if kind == "near chance":
        return f"It scores {own}, which is not clearly above the {guess} of guessing."
    if e.has_doubtful_lead:
        return f"It scores {own} and {phrases.at_depth(e.curve.rival)}, but that could be luck."
    if kind == "uncertain":
        return f"It scores {own} and a constant guess {guess}, but on too few nodes to judge."
    others = counted(len(e.depths), "other depth")
    depths = f", and we tried {others} with no clear gain" * bool(e.depths)
    return f"It scores {own} where a constant guess scores {guess}{depths}."
