"""Every setting, declared once: its default, title, help and range, and when it applies.

The Experiment's keywords, the sidebar, links, flags and sweeps are all built from this file. A link
omits defaults, so a released default never changes. The defaults are Kipf and Welling's, except
that training runs to the end.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import TYPE_CHECKING, Any

from gcnviz.choice import Choice
from gcnviz.data.catalog import GRAPHS
from gcnviz.data.splits import SPLITS
from gcnviz.errors import UserError
from gcnviz.experiment import edit_lists
from gcnviz.experiment.option import Option
from gcnviz.experiment.tables import ACTIVATIONS, INITS, METRICS, MODELS, NORMS, RULES, SKIPS
from gcnviz.graph import OWN_GRAPH, Graph, is_graph_object
from gcnviz.nn.settings import MAX_DEPTH, Settings

if TYPE_CHECKING:
    from gcnviz.experiment.experiment import Experiment

MAIN, MODEL, PARTS, TRAINING, GRAPH = "Main", "Model", "More parts", "Training", "Graph options"
EDITS = "Edits"

When = Callable[["Experiment", str], bool]


def always(experiment: "Experiment", name: str) -> bool:
    return True


def if_listed(experiment: "Experiment", name: str) -> bool:
    """Whether the experiment's own graph, rule or model lists the setting among its options."""
    entries: list[Any] = [GRAPHS.get(str(experiment.graph))]
    if experiment.may_depend_on_network(name):
        entries += experiment.propagation, experiment.architecture
    return any(entry and name in entry.options for entry in entries)


def if_it_trains(experiment: "Experiment", name: str) -> bool:
    return experiment.architecture.trains


def if_it_reaches_the_layers(experiment: "Experiment", name: str) -> bool:
    """A user's own module makes its layers by itself."""
    return experiment.architecture.trains and not experiment.architecture.is_opaque


@dataclass(frozen=True, kw_only=True)
class Setting(Option):
    group: str
    default: Any
    applies: When

    def parse(self, name: str, value: Any) -> Any:
        if self.choices is GRAPHS and is_graph_object(value):
            raise UserError(f"For a {type(value).__name__} as the graph, pass gcnviz.load(it).")
        text = str(value).strip().lower()
        is_own_graph = self.choices is GRAPHS and re.fullmatch(OWN_GRAPH + "[0-9a-f]{20}", text)
        return text if is_own_graph else super().parse(name, value)


def setting(
    default: Any,
    label: str,
    group: str,
    help: str,
    allowed: Any = (),
    applies: When = always,
    optional: bool = True,
    titles: Mapping[str, str] | None = None,
) -> Any:
    """`allowed` is the choices, or (low, high) and perhaps a slider's step. A switch has neither.

    An `optional` setting is None until it is chosen, so that a model or a graph can prefer another
    default. `titles` is for choices whose entries have none.
    """
    choices: Collection[str] = allowed if isinstance(default, str) else ()
    limits = () if choices else allowed
    more: dict[str, Any] = {"group": group, "applies": applies, "titles": titles or {}}
    declared = Setting(label, help, choices, *limits, default=default, **more)
    return field(default=None if optional else default, metadata={"setting": declared})


@dataclass(frozen=True, kw_only=True)
class Edit(Setting):
    """A list of edits. It is kept as text, in the one spelling that equal lists share."""

    form: edit_lists.Form

    @property
    def allowed(self) -> str:
        return self.form.allowed

    def parse(self, name: str, value: Any) -> str:
        return self.form.write(self.form.read(name.replace("_", "-"), value))


def edit(label: str, help: str, form: edit_lists.Form) -> Any:
    declared = Edit(label, help, group=EDITS, default="", applies=always, form=form)
    return field(default=None, metadata={"setting": declared})


# fmt: off
@dataclass(frozen=True, repr=False)
class SettingFields:
    """The fields of an Experiment."""

    graph: str | Graph = setting(  # noqa: RUF009 (it returns a field)
        "communities", "Graph", MAIN, "The data: nodes with features and classes, joined by edges.",
        GRAPHS, optional=False)
    _: KW_ONLY
    depth: int | None = setting(
        2, "Depth", MAIN,
        "The number of graph layers. For SGC, APPNP, GPR and label propagation, it is the number "
        "of propagation steps.",
        (1, MAX_DEPTH, 1))
    rule: str = setting(
        "renormalized", "Layer type", MAIN,
        "The propagation rule: how one layer mixes the features of a node and its neighbours.",
        RULES, lambda e, _: e.architecture.own_rule is None, optional=False)
    norm: str | None = setting(
        "none", "Norm", MAIN,
        "The normalisation that rescales each hidden layer's values, before its activation.",
        NORMS, if_listed, titles={"none": "None"})
    skip: str | None = setting(
        "none", "Skip", MAIN,
        "A skip connection adds an earlier layer's output to a hidden layer, after its activation. "
        "The first layer, the output and a two-unit last layer have none.",
        SKIPS, if_listed,
        titles={"none": "None", "residual": "Residual", "initial": "Initial"})
    model: Any = setting(  # noqa: RUF009 (it returns a field)
        "gcn", "Model", MAIN, "How the layers are put together.", MODELS, optional=False)

    left_power: float | None = setting(
        0.5, "Own degree's power a", MODEL,
        "A node divides its sum by its degree (its number of neighbours) to this power.",
        (0.0, 1.0, 0.05), if_listed)
    right_power: float | None = setting(
        0.5, "Neighbour's degree's power b", MODEL,
        "Each neighbour's features are divided by that neighbour's degree to this power.",
        (0.0, 1.0, 0.05), if_listed)
    heads: int | None = setting(
        8, "Heads", MODEL,
        "The number of attention heads in each hidden layer. Each has as many units as Width says. "
        "The output layer has one head.",
        (1, 16, 1), if_listed)
    self_loop: float | None = setting(
        1.0, "Self-loop weight w", PARTS,
        "A self-loop is an edge from a node to itself. Its weight says how much the node's own "
        "features count: Ã = A + wI.",
        (0.0, 10.0, 0.1), if_listed)
    order: int | None = setting(
        2, "Order K", MODEL,
        "The degree of the filter's polynomial. One layer reaches nodes up to K hops (edges) away.",
        (1, 10, 1), if_listed)
    alpha: float | None = setting(
        0.1, "Teleport α", MODEL,
        "The share of each node's starting embedding that is mixed back in at every step.",
        (0.0, 1.0, 0.05), if_listed)
    edge_dropout: float | None = setting(
        0.3, "Edges dropped", MODEL, "The share of edges that are left out in each epoch.",
        (0.0, 0.95, 0.05), if_listed)
    propagating: int | None = setting(
        MAX_DEPTH, "Layers that propagate", MODEL,
        "Only this many of the first layers use the graph. The later ones see each node alone, so "
        "they add depth but no hops.",
        (0, MAX_DEPTH, 1), if_listed)

    root: bool | None = setting(
        False, "Root weights", PARTS,
        "In each graph layer, the node's own features get a separate weight matrix.",
        applies=lambda e, name: if_listed(e, name) and not e.propagation.layer.has_root)
    dense_ends: bool | None = setting(
        False, "Dense ends", PARTS,
        "Adds a dense layer, which ignores the edges, before the graph layers and another after "
        "them. Depth does not count these two.",
        applies=if_listed)
    dropout_on: str | None = setting(
        "ends", "Dropout on", PARTS,
        "Where dropout is applied: to the inputs of the first graph layer and the output layer, or "
        "to those of every graph layer too, and to any attention.",
        {"ends": Choice("First and last layers", "Only the inputs of these two layers."),
         "all": Choice("Every layer", "Every graph layer's input, and any attention.")},
        if_listed)
    center: bool | None = setting(
        False, "Centre the features", PARTS, "Subtract each feature's mean over all nodes.",
        applies=if_it_trains)

    hidden: int | None = setting(
        16, "Width", TRAINING,
        "The number of units in each hidden layer. With attention, it is the number in each head.",
        (1, 512), if_listed)
    bottleneck: bool | None = setting(
        False, "Two-unit last layer", TRAINING,
        "Gives the last hidden layer only two units, so that it can be drawn without t-SNE.",
        applies=if_listed)
    learning_rate: float | None = setting(
        0.01, "Learning rate", TRAINING, "The step size of the optimiser, Adam.",
        (1e-6, 10.0), if_it_trains)
    dropout: float | None = setting(
        0.5, "Dropout", TRAINING,
        "The share of a layer's inputs that are set to zero, at random, in each training step.",
        (0.0, 0.95, 0.05), if_it_reaches_the_layers)
    weight_decay: float | None = setting(
        5e-4, "Weight decay", TRAINING,
        "The strength c of a penalty on large weights, c‖W‖²/2.", (0.0, 1.0), if_it_trains)
    decay_on: str | None = setting(
        "first", "Weight decay on", TRAINING,
        "Whether weight decay applies to the first layer's weights, or to all parameters.",
        {"first": Choice("First layer", "Only its weights are penalised, as in the GCN paper."),
         "all": Choice("All parameters", "Everything that is learned is penalised.")},
        if_it_reaches_the_layers)
    epochs: int | None = setting(
        200, "Epochs", TRAINING, "The number of training steps. Each uses the whole graph.",
        (1, 2000), if_it_trains)
    stopping: str | None = setting(
        "off", "Early stopping", TRAINING,
        "Whether training ends early, judged by its loss on the validation nodes, which are held "
        "out from training. The GCN paper stops once that loss is above its recent mean, and "
        "reports that last epoch. Otherwise the best epoch is reported.",
        {"off": Choice("Off", "Trains to the end, and reports the best epoch."),
         "paper": Choice(
             "As in the GCN paper", "Stops when validation loss exceeds its recent mean."),
         "patience": Choice("With patience", "Stops when validation loss no longer falls.")},
        if_it_trains)
    patience: int | None = setting(
        10, "Patience", TRAINING, "How many epochs early stopping looks back.",
        (1, 1000), lambda e, _: e["stopping"] != "off")
    metric: str | None = setting(
        "accuracy", "Metric", TRAINING,
        "How predictions are scored, which also decides the best epoch. Accuracy misleads when one "
        "class is rare.", METRICS)
    init: str | None = setting(
        "glorot", "Initialisation", TRAINING,
        "How the weights are set before training. Identity weights pass their input on unchanged.",
        INITS, if_it_reaches_the_layers)
    activation: str | None = setting(
        "relu", "Activation", TRAINING, "The function σ that is applied after each hidden layer.",
        ACTIVATIONS, if_listed)
    bias: bool | None = setting(
        False, "Bias", TRAINING, "Add a learned constant in each layer.",
        applies=if_it_reaches_the_layers)
    normalize: bool | None = setting(
        True, "Normalise features", TRAINING,
        "Scale each node's counts, or PubMed's or NELL's word weights, to sum to 1. In your own "
        "graph, standardise raw measurements. Other features stay as they are.",
        applies=if_it_trains)
    seed: int = setting(
        0, "Seed", TRAINING,
        "The random seed. It decides the starting weights, the dropout, a random split and any "
        "short cuts.",
        (0, 2**31 - 1), optional=False)

    nodes: int | None = setting(
        800, "Nodes", GRAPH, "The number of nodes in the graph.", (20, 200_000), if_listed)
    degree: float | None = setting(
        6.0, "Mean degree", GRAPH, "How many neighbours a node has, on average.",
        (1.0, 30.0, 0.5), if_listed)
    homophily: float | None = setting(
        0.75, "Homophily", GRAPH,
        "The share of edges that join two nodes of the same class. Random edges give 0.2.",
        (0.0, 1.0, 0.05), if_listed)
    noise: float | None = setting(
        1.0, "Feature noise", GRAPH, "The standard deviation of the noise in the features.",
        (0.0, 5.0, 0.1), if_listed)
    shortcuts: float | None = setting(
        0.0, "Short cuts", GRAPH,
        "Adds random edges inside each connected part of the graph: 0.1 means 10% more edges. The "
        "seed chooses them.",
        (0.0, 1.0, 0.05))
    classes: str | None = setting(
        "given", "Classes", GRAPH,
        "What the network predicts: the graph's own classes, or communities detected in it.",
        {"given": Choice("The graph's own", "The classes that came with the graph."),
         "detected": Choice("Detected communities", "Groups found from the edges, by Louvain.")})
    split: str | None = setting(
        "public", "Split", GRAPH,
        "How the nodes are divided. The network learns from the training nodes. Validation and "
        "test nodes are held out: the first choose the best epoch, and the second only score it.",
        SPLITS)
    labels: int | None = setting(
        10, "Labels per class", GRAPH, "The number of training nodes in each class.",
        (1, 10_000), lambda e, _: e["split"] == "per-class")

    cut: str | None = edit("Cut", "Edges that are removed.", edit_lists.EDGES)
    join: str | None = edit("Join", "Edges that are added.", edit_lists.EDGES)
    train_on: str | None = edit("Train on", "Nodes that are made training nodes.", edit_lists.NODES)
    relabel: str | None = edit(
        "Relabel", "Training nodes that are given another class.", edit_lists.CLASSES)

    device: str = setting(
        "auto", "Device", TRAINING, "Where it trains. By default, on a GPU if one works.",
        {"auto": Choice("Automatic", "A GPU if one works, or else the CPU."),
         "cpu": Choice("CPU", "The processor, even if there is a GPU."),
         "cuda": Choice("GPU (CUDA)", "An NVIDIA GPU. It needs a CUDA build of PyTorch.")},
        optional=False)
# fmt: on


OPTIONS: dict[str, Setting] = {
    each.name: each.metadata["setting"] for each in fields(SettingFields)
}
SEEDS = Option("Seeds", "Repeats, each with the next seed.", low=1, high=10**9)
EDIT_SETTINGS = {name: option for name, option in OPTIONS.items() if isinstance(option, Edit)}
NETWORK_SETTINGS = tuple(each.name for each in fields(Settings) if each.name in OPTIONS)
