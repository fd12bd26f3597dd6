"""The knobs that the Spectrum views share: which Laplacian, and which signal on the nodes."""

from collections.abc import Callable, Collection, Generator, Mapping
from dataclasses import replace
from functools import wraps
from typing import Any, NamedTuple

import numpy as np

from gcnviz.analysis.layout import drawn_nodes, layout
from gcnviz.drawing import Panel, charts, palette, panels
from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS, Experiment
from gcnviz.graph import MAX_NODES, Graph, dense
from gcnviz.runs.run import shared_run
from gcnviz.serving.steps import Steps
from gcnviz.spectral import bands
from gcnviz.spectral.laplacians import Laplacian
from gcnviz.views.view import GRAPH_SETTINGS, Knob, View

LAPLACIANS: dict[str, tuple[Any, float]] = {
    "combinatorial": ("combinatorial", 0.0),
    "normalized": ("normalized", 0.0),
    "random-walk": ("random-walk", 0.0),
    "renormalized": ("normalized", 1.0),
}
LAPLACIAN = Knob(
    "Laplacian",
    "A is the adjacency matrix and D holds the degrees. S is A scaled by both ends' degrees, "
    "and Â is the same with self-loops. Your choice carries over to this page's other views.",
    LAPLACIANS,
    titles={
        "combinatorial": "Plain: D − A",
        "normalized": "Normalised: I − S",
        "random-walk": "Walk: I − D⁻¹A",
        "renormalized": "The GCN's: I − Â",
    },
    default="normalized",
    sticky=True,
)
SIGNALS = {
    "feature": "A feature",
    "class": "A class",
    "impulse": "An impulse",
    "noise": "Noise",
    "layer": "A trained unit",
    "picture": "A picture",
}
PICTURE_NOISE = 0.25
NODE = Knob(
    "Node",
    "A node's number, from 0. You can also click a node.",
    low=0,
    high=MAX_NODES,
    default=0,
    most=lambda experiment: experiment.load_graph().nodes - 1,
)
SIGNAL_KNOBS = {
    "signal": Knob(
        "Signal",
        "One number on each node. A trained unit is one of the network's last hidden layer. "
        "The picture is drawn from the nodes' positions, and is clearest on the graph Pixels.",
        SIGNALS,
        default="noise",
        resets=("which",),
    ),
    "which": Knob(
        "Which one",
        "The number of the feature, the class or the unit, from 1.",
        low=1,
        high=MAX_NODES,
        default=1,
        when=lambda values: values["signal"] in ("feature", "class", "layer"),
    ),
    "node": replace(NODE, when=lambda values: values["signal"] == "impulse"),
}
PAINT_HELP = "A signal is one number on each node: blue is negative, red positive and grey zero."


class Signal(NamedTuple):
    name: str
    values: np.ndarray


def laplacian_of(graph: Graph, name: str) -> Laplacian:
    return Laplacian(graph, *LAPLACIANS[name])


def with_own_laplacian(view: View, used: Callable[[Mapping[str, Any]], Collection[str]]) -> View:
    """For a view that offers no choice of Laplacian. `used` names its own, given its knobs.

    A choice that was made in another view stays in the link, and the lead says if it is not used.
    """

    def lead(experiment: Experiment, laplacian: str | None, **values: Any) -> str:
        text, own = view.lead_for(experiment, values), used(values)
        if laplacian is None or laplacian in own:
            return text
        graph = experiment.load_graph()
        symbols = " and ".join(laplacian_of(graph, name).symbol for name in own)
        chosen = laplacian_of(graph, laplacian).symbol
        return f"{text}\n\nThis view uses **{symbols}**, not the {chosen} that you chose."

    @wraps(view.reel)
    def reel(experiment: Experiment, laplacian: str | None, **values: Any) -> Generator:
        return view.reel(experiment, **values)

    carried = replace(LAPLACIAN, default=None, hidden=True)
    return replace(view, lead=lead, reel=reel, knobs={**view.knobs, "laplacian": carried})


def graph_only(_: Mapping[str, Any]) -> Collection[str]:
    return GRAPH_SETTINGS


def signal_settings(values: Mapping[str, Any]) -> Collection[str]:
    return OPTIONS if values["signal"] == "layer" else GRAPH_SETTINGS


def make_signal(experiment: Experiment, signal: str, which: int, node: int) -> Steps[Signal]:
    graph = experiment.load_graph()
    if signal == "impulse":
        return Signal(f"an impulse at {graph.node_name(node)}", np.eye(1, graph.nodes, node)[0])
    if signal == "noise":
        return Signal("noise", np.random.default_rng(0).standard_normal(graph.nodes))
    if signal == "picture":
        return Signal("a noisy picture", picture(graph))
    if signal == "class":
        _check(which, graph.classes, "classes")
        return Signal(f"class {graph.class_names[which - 1]}", 1.0 * (graph.labels == which - 1))
    columns, name = graph.features, f"feature {which}"
    if signal == "layer":
        run = yield from shared_run(experiment).training()
        layer = run.last_finite(run.reported, run.last_hidden)
        columns = run.layers(run.reported, [layer])[layer]
        name = f"unit {which} of {run.layer_name(layer)}"
    _check(which, columns.shape[1], "units" if signal == "layer" else "features")
    return Signal(name, dense(columns[:, [which - 1]])[:, 0].astype(np.float64))


def picture(graph: Graph) -> np.ndarray:
    """A smiling face of 1 on a ground of −1, read off at each node's place, with some noise."""
    if len(drawn_nodes(graph)) < graph.nodes:
        raise UserError(
            "A picture needs a place for every node, and this graph is drawn as a sample. "
            "Choose another signal, or the graph Pixels."
        )
    x, y = layout(graph).T
    head = np.hypot(x, y) < 0.88
    eyes = np.hypot(np.abs(x) - 0.33, y - 0.3) < 0.19
    mouth = (np.hypot(x, y + 0.08) < 0.55) & (y < -0.2)
    noise = PICTURE_NOISE * np.random.default_rng(0).standard_normal(graph.nodes)
    return np.where(head & ~eyes & ~mouth, 1.0, -1.0) + noise


def signal_drawing(
    title: str, graph: Graph, values: np.ndarray, limit: float | None = None, **more: Any
) -> Panel:
    shown = values[drawn_nodes(graph)]
    more.setdefault("help", PAINT_HELP)
    return panels.drawing(title, graph, **panels.painted(shown, limit or saturation(shown)), **more)


def saturation(values: np.ndarray) -> float:
    """Where the colours end. Among many nodes, a few extreme ones would leave the rest grey."""
    sizes = np.abs(values[np.abs(values) > 1e-9 * np.abs(values).max()])
    return float(np.quantile(sizes, 0.92 if len(sizes) > 200 else 1)) if len(sizes) else 1.0


def density_bars(laplacian: Laplacian, exact: bool, name: str = "eigenvalues") -> charts.Trace:
    density = bands.density(laplacian, exact)
    name += "" if exact else " (estimated)"
    return charts.bars(density.centres, density.share, name, palette.SPECTRUM)


def _check(which: int, count: int, things: str) -> None:
    if not count:
        raise UserError(f"This graph has no {things}. Choose another signal.")
    if which > count:
        raise UserError(f"which must be from 1 to {count:,}, the number of {things}, not {which}.")


def isolated_share(laplacian: Laplacian, signal: np.ndarray) -> str:
    """The sentence that owns up to the part of the total variation that lies on no edge."""
    share = (signal[laplacian.degrees == 0] ** 2).sum() * laplacian.is_normalized
    sentence = f" That includes {share:.3g} on isolated nodes, whose frequency is 1."
    return sentence if share > 1e-9 else ""
