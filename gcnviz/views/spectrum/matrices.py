"""The Laplacian, worked out on a graph small enough to edit by hand."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from gcnviz.analysis.layout import layout
from gcnviz.drawing import Frame, Header, Note, Notes, Panel, actions, charts, palette, panels
from gcnviz.experiment import Experiment
from gcnviz.graph import UNLABELLED, Graph, compact, counted, small_piece
from gcnviz.spectral import eigen
from gcnviz.spectral.laplacians import Laplacian
from gcnviz.views.spectrum import signals
from gcnviz.views.view import View

LONGEST_HEAD = 3


def matrices(experiment: Experiment, laplacian: str) -> Generator:
    whole = experiment.load_graph()
    nodes = small_piece(whole.original)
    is_piece = len(nodes) < whole.nodes
    names = tuple(whole.node_name(node) for node in nodes)
    heads = names if max(map(len, names)) <= LONGEST_HEAD else tuple(map(str, range(len(nodes))))
    graph = replace(shown_graph(whole, nodes), node_names=heads)
    small, large = (signals.laplacian_of(each, laplacian) for each in (graph, whole))
    values = eigen.eigenvalues(small)
    size = "low-third" if is_piece else "low"
    title = f"A piece of {experiment.graph_title}" if is_piece else "The graph"
    drawing = panels.drawing(title, graph, help="Each node has a row in the matrices.", size=size)
    stems = charts.chart(
        "Its spectrum: the eigenvalues of L",
        [charts.dots(np.arange(1, graph.nodes + 1), values, "eigenvalue", palette.RESPONSE, 9)],
        charts.axis("eigenvalue number"),
        charts.axis(
            "λ", -0.06 * (top := 2 if small.is_normalized else max(values[-1], 1)), 1.06 * top
        ),
        help="L u = λ u. A graph of n nodes has n eigenvalues, and they are its frequencies.",
        size=size,
        caption=f"The second is {values[1]:.3g}, and the largest {values[-1]:.4g}."
        if len(values) > 1
        else "",
    )
    tables = _tables(small, nodes)
    notes = [Note(properties(small), "the piece" if is_piece else "read off")]
    if heads != names:
        pairs = ", ".join(f"{head} is {name}" for head, name in zip(heads, names, strict=True))
        notes.insert(0, Note(f"In the whole graph and in edits, {pairs}.", "renumbered"))
    if whole.shortcuts is not None:
        count = counted(len(whole.shortcuts), "short cut")
        words = f"The graph has {count}. A short cut counts as an edge in A and in the spectrum"
        notes.append(Note(f"{words}, but a click cannot remove it.", "short cuts"))
    yield Header()
    yield Notes(notes)
    if not is_piece:
        yield Frame([*panels.named(graph=drawing, spectrum=stems), *tables])
        return
    for exact in (False, True) if eigen.is_exact(large) else (False,):
        density = charts.chart(
            "The whole graph's spectrum" + ("" if exact else " (estimated)"),
            [signals.density_bars(large, exact)],
            charts.frequency_axis(large),
            charts.axis("share of eigenvalues", tickformat=".0%"),
            help="How many eigenvalues lie in each band. An estimate uses Chebyshev moments.",
            size=size,
        )
        yield Frame([*panels.named(graph=drawing, spectrum=stems, density=density), *tables])
    yield Notes([*notes, Note(properties(large), "the whole graph")])


def properties(laplacian: Laplacian) -> str:
    """What the spectrum says of the graph, beside a count made from the edges."""
    graph = laplacian.graph
    isolated = int((laplacian.degrees == 0).sum()) if laplacian.is_normalized else 0
    parts = counted(graph.components, "connected component")
    if isolated:
        parts += f", less {counted(isolated, 'isolated node')}, whose eigenvalue is 1"
    if not eigen.is_exact(laplacian):
        return f"Too large to solve in full. It has a zero eigenvalue for each of its {parts}."
    values = eigen.eigenvalues(laplacian)
    text = f"{counted(int((values < 1e-9).sum()), 'eigenvalue')} at 0, for {parts}. "
    if not laplacian.is_normalized:
        return text + f"The largest is {values[-1]:.3g}, at most twice the largest degree."
    if laplacian.self_loop:
        return text + f"The largest is {values[-1]:.3g}: with self-loops, none can reach 2."
    if values[-1] < 2 - 1e-9:
        return text + f"The largest is {values[-1]:.4g}: only a bipartite component reaches 2."
    twos = counted(int((values > 2 - 1e-9).sum()), "eigenvalue")
    sides = counted(bipartite_components(graph), "bipartite component")
    return text + f"{twos} at 2, for {sides}: one whose edges all run between two sides."


def bipartite_components(graph: Graph) -> int:
    """Those with an edge. In the double cover, a bipartite component falls into two."""
    cover = sp.block_array([[None, graph.adjacency], [graph.adjacency, None]])
    isolated = int((np.diff(graph.adjacency.indptr) == 0).sum())
    return int(connected_components(cover, directed=False)[0]) - graph.components - isolated


def shown_graph(whole: Graph, nodes: np.ndarray) -> Graph:
    """These nodes alone, with no names or classes."""

    def of(graph: Graph) -> Graph:
        block = compact(graph.adjacency[nodes][:, nodes])
        return Graph(whole.name, block, np.ones((len(nodes), 1)), np.full(len(nodes), UNLABELLED))

    original = of(whole.original)
    positions = layout(whole if len(nodes) == whole.nodes else original)
    shortcuts = whole.shortcuts_among(nodes)
    return replace(of(whole), positions=positions, edited_from=original, shortcuts=shortcuts)


def _tables(laplacian: Laplacian, nodes: np.ndarray) -> list[Panel]:
    graph = laplacian.graph
    adjacency, identity = graph.adjacency.toarray(), np.eye(graph.nodes)
    L = laplacian.backward(laplacian.matrix @ laplacian.forward(identity))

    def table(title: str, matrix: np.ndarray, help: str) -> Panel:
        def cell(i: int, j: int, value: float) -> dict:
            click = actions.toggling(nodes[i], nodes[j]) if matrix is adjacency and i != j else None
            return panels.cell(_short(value), value / (np.abs(matrix).max() or 1), click)

        rows = [
            [graph.node_name(i), *(cell(i, j, value) for j, value in enumerate(row))]
            for i, row in enumerate(matrix)
        ]
        return panels.table(
            title, ["", *graph.node_names], rows, help=help, size="third", matrix=True
        )

    degrees = np.diag(adjacency.sum(axis=1))
    return panels.named(
        adjacency=table("A: click a cell", adjacency, "A is 1 where two nodes are joined."),
        degrees=table("D: the degrees", degrees, "A degree is a row's sum in A."),
        laplacian=table(f"L = {laplacian.symbol}", L, "(Lx)ᵢ compares node i with its neighbours."),
    )


def _short(value: float) -> str:
    text = f"{value:.2g}" if abs(value) >= 1 else f"{value:.2f}".rstrip("0").replace("0.", ".")
    return "0" if text in (".", "-.") else text.replace("-", "−")


MATRICES = View(
    "Laplacian",
    "The **Laplacian** L compares each node with its neighbours. It is built from the adjacency "
    "matrix A and the degrees D. **Click a cell of A** to add or remove an edge, and try to cut "
    "the graph in two.",
    matrices,
    {"laplacian": replace(signals.LAPLACIAN, default="combinatorial")},
    more=r"""
With $S = D^{-1/2} A D^{-1/2}$, and $\hat A$ the same matrix after adding a self-loop to every node:

| Laplacian | formula | eigenvalues |
|---|---|---|
| Plain (combinatorial) | $D - A$ | from 0 to at most twice the largest degree |
| Normalised | $I - S$ | from 0 to 2 |
| Walk (random walk) | $I - D^{-1} A$ | the same as the normalised one's |
| The GCN's (renormalised) | $I - \hat A$ | from 0 to below 2 |

An **eigenvector** $u$ is a signal that $L$ only rescales: $Lu = \lambda u$. The factor $\lambda$ is
its **eigenvalue**, and all of them together are the **spectrum**.

Some tutorials call $\hat A$ or $S$ "the normalised Laplacian". They are normalised *adjacency*
matrices, and the Laplacian is $I$ minus one of them. The graphs Path, Ring, Star, Complete,
Bipartite and Barbell are small enough to be shown whole.
""",
    uses=signals.graph_only,
)
