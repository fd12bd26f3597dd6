"""A graph as it was read: its drawing, its counts, and all that was changed on the way in."""

from collections.abc import Generator

from gcnviz.drawing import Frame, Header, Note, Notes, panels
from gcnviz.experiment import Experiment
from gcnviz.views.view import GRAPH_SETTINGS, View


def preview(experiment: Experiment) -> Generator:
    graph = experiment.load_graph()
    homophily = "no labelled edge" if graph.homophily is None else f"{graph.homophily:.2f}"
    counts = {
        "nodes": graph.nodes,
        "edges (undirected)": graph.edges,
        "connected components": graph.components,
        "features": graph.features.shape[1],
        "classes": graph.classes,
        "labelled nodes": graph.labelled,
    }
    rows = [[name, f"{count:,}"] for name, count in counts.items()]
    rows.append(["homophily", homophily])
    about = "Homophily is the share of edges that join two nodes of the same class."
    drawing = panels.drawing(
        graph.name, graph, help="Nodes are placed by their edges alone.", size="medium"
    )
    yield Header()
    yield Frame(
        [drawing, panels.table("What it holds", [], rows, help=about, size="medium"), panels.key()]
    )
    yield Notes([Note(text, "note") for text in graph.notes])


PREVIEW = View("Preview", "", preview, uses=lambda _: GRAPH_SETTINGS)
