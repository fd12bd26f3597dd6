"""The parts of sentences that several findings share."""

from gcnviz.diagnosis.controls import DEFAULT_GCN, depth_name
from gcnviz.diagnosis.depth_evidence import DepthEvidence
from gcnviz.diagnosis.evidence import Evidence
from gcnviz.diagnosis.outcome import Outcome
from gcnviz.experiment import Experiment
from gcnviz.graph import two_digits
from gcnviz.nn.metrics import show_score

SMOOTHED = (
    "Each hop averages a node with its neighbours. After so many, the differences between nodes "
    "are too small for this network, compared with what all nodes share."
)


def epoch_in_words(experiment: Experiment) -> str:
    """The epoch whose scores count. The GCN paper's early stopping takes the one it ends at."""
    return "last epoch" if experiment["stopping"] == "paper" else "best epoch"


def own_score(e: Evidence) -> str:
    own = e.run.experiment
    when = f"At its {epoch_in_words(own)}, {e.run.epoch}, it" if own.architecture.trains else "It"
    return f"{when} scores {e.run.shown} on the validation nodes"


def signal(e: DepthEvidence) -> str:
    times = two_digits(e.run.signal)
    return (
        f"Before training, the signal in the last hidden layer is {times} times as large as in "
        "the first."
    )


def dead_units(e: DepthEvidence) -> str:
    units, width, layer = e.run.dead
    if 2 * units < width or e.run.overflow is not None:
        return ""
    return (
        f"By the last epoch, {units} of the {width} units in layer {layer} are dead: "
        "they are zero for every node."
    )


def at_depth(trial: Outcome) -> str:
    return f"[depth {trial.depth} scores {trial.shown}]({depth_name(trial.depth)})"


def default_gcn(e: DepthEvidence) -> str:
    return f"[{DEFAULT_GCN} scores {e.controls['gcn'].shown}](gcn)"


def better_network(e: DepthEvidence) -> str:
    """A plainer network that is clearly better, if there is one."""
    return at_depth(e.curve.rival) if e.is_too_deep else default_gcn(e) if e.beats("gcn") else ""


def shown(e: Evidence, score: float) -> str:
    return show_score(score, e.run.experiment["metric"])
