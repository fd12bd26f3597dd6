"""One signal, seen on the nodes and by frequency."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np

from gcnviz.drawing import Frame, Header, Note, Notes, charts, palette, panels
from gcnviz.experiment import Experiment
from gcnviz.spectral import bands, eigen, fourier
from gcnviz.spectral.laplacians import Laplacian
from gcnviz.views.spectrum import signals
from gcnviz.views.spectrum.eigenvectors import known_basis
from gcnviz.views.view import View

AMPLITUDE_HELP = (
    "x̂ = Uᵀx says how much of each eigenvector the signal holds. Where an eigenvalue repeats, "
    "the line is the length of all its coefficients together. A large graph shows an estimate "
    "for each band."
)


def amplitude_trace(L: Laplacian, x: np.ndarray, name: str, colour: str) -> charts.Trace:
    """A stem for each eigenvalue, or for a large graph a bar for each band."""
    if not eigen.is_exact(L):
        energy = bands.energy(L, x, False)
        heights = np.sqrt(energy.share) * np.linalg.norm(L.forward(x))
        return charts.bars(energy.centres, heights, f"{name} (estimated)", colour)
    at, heights = fourier.amplitudes(L, x)
    # Plotly makes an element of each piece between gaps, so many stems are joined along the axis.
    width, between = (6, np.nan) if len(at) < 40 else (1.2, 0)
    stems = np.c_[0 * heights, heights, between * heights].ravel()
    style = {"color": colour, "width": width, "simplify": False}
    return charts.line(at.repeat(3), stems, name, colour, line=style)


def transform(experiment: Experiment, laplacian: str, **which: Any) -> Generator:
    graph = experiment.load_graph()
    L = signals.laplacian_of(graph, laplacian)
    name, x = yield from signals.make_signal(experiment, **which)
    values, vectors = known_basis(L)
    # Part of an eigenspace would depend on its arbitrary basis, so the slider stops at whole ones.
    ends = fourier.eigenspace_ends(values)
    kept = ends[np.unique(np.geomspace(1, len(ends), 40).round().astype(int)) - 1]
    stops = sorted({*map(int, kept), graph.nodes})
    yield Header("lowest frequencies", stops, len(stops) - 1, f"fourier {L.digest}")
    traces = [amplitude_trace(L, x, "amplitude", palette.SIGNAL)]
    coefficients, total = vectors.T @ L.forward(x), (L.forward(x) ** 2).sum() or 1
    axis, limit = charts.frequency_axis(L), signals.saturation(x)
    knob = "node" if which["signal"] == "impulse" else None
    for k in stops:
        is_all = k == graph.nodes
        rebuilt = x if is_all else L.backward(vectors[:, :k] @ coefficients[:k])
        title = f"On the nodes: {name}" + ("" if is_all else f", from {k} of {graph.nodes:,}")
        drawing = signals.signal_drawing(title, graph, rebuilt, limit, knob=knob)
        span = {"x0": axis["range"][0], "x1": axis["range"][1] if is_all else values[k - 1]}
        shade = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}, **span}
        chart = charts.chart(
            "By frequency: the shaded part is kept",
            traces,
            axis,
            charts.axis("amplitude |x̂|", rangemode="tozero"),
            help=AMPLITUDE_HELP,
            shapes=[{**shade, "fillcolor": palette.faded(palette.RESPONSE), "layer": "below"}],
        )
        share = 1.0 if is_all else (coefficients[:k] ** 2).sum() / total
        yield Frame(panels.named(graph=drawing, spectrum=chart), k, f"{share:.1%} of the energy")
    text = f"Summed over the edges, it is {fourier.variation_over_edges(L, x):.5g}."
    text += signals.isolated_share(L, x) + " "
    if eigen.is_exact(L):
        variation = fourier.variation_over_frequencies(L, x)
        text += f"Summed over the frequencies, Σ λ x̂², it is {variation:.5g}."
    else:
        energy = bands.energy(L, x, False)
        variation = total * energy.share @ energy.centres
        text += f"Over the bands, Σ λ x̂² is estimated at {variation:.3g}."
    yield Notes([Note(text, "total variation")])


FOURIER = View(
    "Fourier",
    "A **signal** is one number on each node. The **graph Fourier transform** writes it as a sum "
    "of eigenvectors. **Drag the slider left** to rebuild it from its lowest frequencies alone.",
    transform,
    {
        **signals.SIGNAL_KNOBS,
        "signal": replace(signals.SIGNAL_KNOBS["signal"], default="class"),
        "laplacian": signals.LAPLACIAN,
    },
    more=r"""
With $L = U \Lambda U^\top$, the transform is $\hat x = U^\top x$ and its inverse is $x = U \hat x$.
The **energy** $\lVert x \rVert^2$ is the same in both views (Parseval's identity), and the
**total variation** is $x^\top L x = \sum_k \lambda_k \hat x_k^2$.

The random-walk Laplacian's eigenvectors are not orthogonal, so for it $D^{1/2} x$ is transformed in
the basis of $I - S$.
""",
    uses=signals.signal_settings,
    place="at",
)
