"""Where the labels live: the classes as a signal, by frequency."""

from collections.abc import Generator

import numpy as np

from gcnviz.analysis.smoothness import rayleigh_quotient
from gcnviz.data.catalog import GRAPHS, at_hand
from gcnviz.drawing import Frame, Header, Note, Notes, charts, palette, panels
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.graph import UNLABELLED, Graph
from gcnviz.spectral import bands
from gcnviz.spectral.laplacians import Laplacian
from gcnviz.views.spectrum import signals
from gcnviz.views.view import View

MOST_CLASSES = 32


def class_signal(graph: Graph) -> np.ndarray:
    """One column for each of the commonest classes, less its mean, and 0 on unlabelled nodes."""
    known = graph.labels != UNLABELLED
    commonest = np.argsort(-np.bincount(graph.labels[known]), kind="stable")[:MOST_CLASSES]
    members = 1.0 * (graph.labels[:, None] == commonest)
    return (members - members[known].mean(axis=0)) * known[:, None]


def mean_frequency(graph: Graph) -> float:
    return rayleigh_quotient(Laplacian(graph), class_signal(graph))


def labels(experiment: Experiment) -> Generator:
    graph = experiment.load_graph()
    if graph.classes < 2 or not graph.labelled:
        raise UserError(
            f"{experiment.graph_title} has no classes. Under Graph options, set Classes to "
            "Detected communities."
        )
    L = Laplacian(graph)
    exact = bands.is_instant(L)
    energy, mean = bands.energy(L, class_signal(graph), exact), mean_frequency(graph)
    name = "the classes" + ("" if exact else " (estimated)")
    chart = charts.chart(
        f"The classes' energy has a mean frequency of {mean:.2f}",
        [
            signals.density_bars(L, exact, "random classes"),
            charts.bars(energy.centres, energy.share, name, palette.SIGNAL, width=0.025),
        ],
        charts.frequency_axis(L),
        charts.axis("share of energy", tickformat=".0%"),
        help="Each class is a signal: 1 on its members, less its mean. Random classes would spread "
        "their energy as the eigenvalues are spread, with a mean frequency of 1.",
        marker=mean,
    )
    about = "Nodes are placed by their edges alone."
    yield Header()
    yield Frame(
        [panels.drawing("The classes on the graph", graph, help=about), chart, panels.key()]
    )
    others = {GRAPHS[name].title: Experiment(name) for name in ("cora", "texas") if at_hand(name)}
    others["planted communities with homophily 0"] = Experiment(homophily=0)
    notes = []
    for name, other in others.items():
        if other.digest != experiment.digest:
            text = f"On {name}, the mean frequency is {mean_frequency(other.load_graph()):.2f}."
            notes.append(Note(text, button="Show it", action=panels.open_run(other, None)))
    yield Notes(notes)


LABELS = View(
    "Labels",
    "A low-pass filter helps when the classes are themselves a low-frequency signal, as they are "
    "when neighbours tend to share a class (**homophily**). **Compare another graph** below.",
    labels,
    uses=signals.graph_only,
)
