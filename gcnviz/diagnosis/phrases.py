"""The parts of sentences that several findings share."""

from gcnviz.diagnosis.controls import DEFAULT_GCN, depth_name
from gcnviz.diagnosis.evidence import Evidence
from gcnviz.diagnosis.trials import Trial
from gcnviz.graph import two_digits
from gcnviz.nn.metrics import show_score

SMOOTHED = (
    "The hops shrink the nodes' differences until, beside what the nodes share, they are too "
    "small for this network."
)


def own_score(e: Evidence) -> str:
    when = f"At epoch {e.run.epoch} it" if e.run.experiment.architecture.trains else "It"
    return f"{when} scores {e.run.shown} on the validation nodes"


def signal(e: Evidence) -> str:
    times = two_digits(e.run.signal)
    return f"Before training, the last hidden layer is {times} times the size of the first."


def dead_units(e: Evidence) -> str:
    units, width, layer = e.run.dead
    if 2 * units < width or e.run.overflow is not None:
        return ""
    return (
        f"By the last epoch, {units} of the {width} units in layer {layer} are dead: "
        "zero for every node."
    )


def at_depth(trial: Trial) -> str:
    return f"[depth {trial.depth} scores {trial.shown}]({depth_name(trial.depth)})"


def default_gcn(e: Evidence) -> str:
    return f"[{DEFAULT_GCN} scores {e.controls['gcn'].shown}](gcn)"


def better_network(e: Evidence) -> str:
    """A plainer network that is clearly better, if there is one."""
    return at_depth(e.curve.rival) if e.is_too_deep else default_gcn(e) if e.beats("gcn") else ""


def shown(e: Evidence, score: float) -> str:
    return show_score(score, e.run.experiment["metric"])
