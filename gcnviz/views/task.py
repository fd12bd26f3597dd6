"""The words above the playground: what the network is asked, how it works and what to try."""

from gcnviz.data.catalog import GRAPHS, Source
from gcnviz.diagnosis.controls import can_be_eased, easing
from gcnviz.diagnosis.phrases import epoch_in_words
from gcnviz.drawing.formula import in_words
from gcnviz.drawing.reel import Task
from gcnviz.experiment import Experiment
from gcnviz.experiment.plugins import plugins_of
from gcnviz.experiment.settings import MAX_DEPTH
from gcnviz.graph import counted
from gcnviz.nn.description import is_as_described
from gcnviz.nn.metrics import METRIC_NAMES


def task(experiment: Experiment) -> Task:
    """It is the same at every depth, so that nothing moves while the slider does."""
    known = counted(len(experiment.load_split().train), "labelled node")
    source = GRAPHS.get(str(experiment.graph)) if experiment["classes"] == "given" else None
    sought = source.task if source else Source.task
    if experiment["classes"] == "detected":
        sought = "each node's detected community"
    hops = experiment.propagation.layer.hops(experiment.settings)
    has_own_advice = hops and not (experiment["shortcuts"] or _few_hops(experiment))
    trains = experiment.architecture.trains
    return Task(
        f"Can the network find {sought} from {known}?",
        about(experiment),
        source.advice if source and has_own_advice else Source.advice,
        f"Validation {METRIC_NAMES[experiment['metric']]}",
        "on held-out nodes" + f", at the {epoch_in_words(experiment)}" * trains,
    )


def about(experiment: Experiment) -> str:
    """What a viewer should know of this network."""
    is_possible = experiment.architecture.takes(experiment.propagation)
    if is_possible and not (experiment.own_code or is_as_described(experiment.settings)):
        return "Its source code was edited. The formula and the diagram's steps are the original's."
    few_hops = _few_hops(experiment)
    if words := in_words(experiment):
        saving = "Saving its file trains it again." if plugins_of(experiment) else ""
        return " ".join(filter(None, (words, few_hops, saving)))
    if can_be_eased(experiment) and not easing(experiment):
        why = few_hops or "No unit can die."
        return f"It has identity weights and ELU, which make it easy to train. {why}"
    if few_hops:
        return few_hops
    if experiment["shortcuts"]:
        return "Short cuts are random extra edges, which bring distant nodes closer."
    mixed = "every node with its" if experiment["self_loop"] else "every node's"
    return (
        f"Each {'graph layer' if experiment['dense_ends'] else 'layer'} mixes {mixed} neighbours."
    )


def _few_hops(experiment: Experiment) -> str:
    """A sentence, if the hops stop growing at some depth."""
    most, settings = experiment["propagating"], experiment.settings
    if most == MAX_DEPTH or not experiment.propagation.layer.hops(settings):
        return ""
    if not most:
        return "No layer uses the graph, so a greater depth adds layers, but no hops."
    first = "layer uses" if most == 1 else f"{most} layers use"
    return f"Only the first {first} the graph, so a depth above {most} adds no hops."
