"""Eigenvectors, painted on the graph."""

from collections.abc import Generator

import numpy as np

from gcnviz.drawing import Frame, Header, charts, palette, panels
from gcnviz.experiment import Experiment
from gcnviz.graph import MAX_NODES
from gcnviz.spectral import eigen, fourier
from gcnviz.views.spectrum import signals
from gcnviz.views.view import Knob, View

FEW = 12


def eigenvectors(experiment: Experiment, laplacian: str, number: int | None) -> Generator:
    graph = experiment.load_graph()
    L = signals.laplacian_of(graph, laplacian)
    values, vectors = eigen.basis(L) if (exact := eigen.is_exact(L)) else eigen.lowest(L, FEW)
    count = len(values)
    first = min(int((values < 1e-6).sum()) + 1, count)
    chosen = min(number or first, count)
    spaced = np.linspace(1, count, min(count, 24)).round().astype(int)
    stops = sorted({*map(int, spaced), *range(first, min(first + 12, count)), chosen})
    yield Header("eigenvector", stops, stops.index(chosen), f"{L.digest} {chosen}")
    numbers = np.arange(1, count + 1)
    shown = np.unique(np.r_[numbers[:: 1 + count // 300], stops])
    spectrum = charts.dots(
        shown, values[shown - 1], "eigenvalue", palette.RESPONSE, 9 if count < 50 else 5
    )
    traces = [charts.clickable(spectrum, [panels.set_knobs(number=int(k)) for k in shown])]
    about = (
        f"This graph is large, so only the {count} lowest eigenvectors of its largest components "
        "are computed, approximately, and numbered."
    )
    for k in stops:
        vector = L.backward(vectors[:, k - 1])
        repeats = int((np.abs(values - values[k - 1]) < fourier.SAME_EIGENVALUE).sum())
        is_zero = values[k - 1] == 0
        repeats = eigen.zero_count(L) if is_zero and not exact else repeats
        variation = round(fourier.variation_over_edges(L, vector), 15)
        caption = f"Total variation over the edges: {variation:.3g}."
        caption += signals.isolated_share(L, vector)
        if repeats > 1:
            times = f"{'' if exact or is_zero else 'at least '}{repeats:,} times"
            caption += f" This λ occurs {times}, so the vector is one choice of many."
        title = f"Eigenvector {k}: λ = {values[k - 1]:.3g}"
        chart = charts.chart(
            "Higher eigenvalues, rougher vectors",
            traces,
            charts.axis("eigenvector number"),
            charts.axis(f"eigenvalue λ of {L.symbol}"),
            help="For an eigenvector of length 1, the total variation uᵀLu is λ. Click a point.",
            caption="" if exact else about,
            marker=k,
        )
        drawing = signals.signal_drawing(title, graph, vector, caption=caption)
        yield Frame(panels.named(graph=drawing, spectrum=chart), k)


EIGENVECTORS = View(
    "Eigenvectors",
    "An **eigenvector** of the Laplacian is a wave on the graph. "
    "Its **eigenvalue** λ says how much "
    "neighbours differ, so it is a frequency. **Drag the slider** from smooth to rough.",
    eigenvectors,
    {
        "laplacian": signals.LAPLACIAN,
        "number": Knob(
            "Go to eigenvector",
            "Its number, from 1. The slider stops only at some.",
            low=1,
            high=MAX_NODES,
            default=None,
            seeks=True,
            most=lambda e: n if (n := e.load_graph().nodes) <= eigen.MAX_EXACT_NODES else FEW,
        ),
    },
    more=r"""
The **total variation** of a signal $x$ is $x^\top L x$. For $L = D - A$ it is
$\sum (x_i - x_j)^2$ over the edges; the normalised Laplacians first divide each $x_i$ by
$\sqrt{d_i}$. For an eigenvector of length 1 it equals $\lambda$. On the graphs Ring and Path, the
eigenvectors are sampled sines and cosines.
""",
    uses=signals.graph_only,
    place="at",
)
