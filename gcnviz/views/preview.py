"""A graph as it was read: its drawing, its counts, and all that was changed on the way in."""

from collections.abc import Generator

from gcnviz.drawing import Frame, Header, Note, Notes, panels
from gcnviz.experiment import Experiment
from gcnviz.views.view import GRAPH_SETTINGS, View


def preview(experiment: Experiment) -> Generator:
    graph = experiment.load_graph()
    homophily = "none" if graph.homophily is None else f"{graph.homophily:.2f}"
    rows = [
        ["nodes", f"{graph.nodes:,}", "the things to classify"],
        ["edges (undirected)", f"{graph.edges:,}", "links between two nodes"],
        ["connected components", f"{graph.components:,}", "parts with no edge between them"],
        ["features", f"{graph.features.shape[1]:,}", "numbers that describe each node"],
        ["classes", f"{graph.classes:,}", "the possible answers"],
        ["labelled nodes", f"{graph.labelled:,}", "nodes whose class is known"],
        ["homophily", homophily, "the share of edges within a class"],
    ]
    about, size = "Nodes are placed by their edges alone.", "medium gv-roomy"
    drawing = panels.drawing(experiment.graph_title, graph, help=about, size=size)
    yield Header()
    yield Frame([drawing, panels.table("What it holds", [], rows, size=size), panels.key()])
    yield Notes([Note(text, "note") for text in graph.notes])


PREVIEW = View("Preview", "", preview, uses=lambda _: GRAPH_SETTINGS)
