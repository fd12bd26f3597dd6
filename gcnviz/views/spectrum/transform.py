"""One signal, seen on the nodes and by frequency."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np

from gcnviz.drawing import Frame, Header, Note, Notes, Panel, charts, palette, panels
from gcnviz.experiment import Experiment
from gcnviz.graph import counted
from gcnviz.spectral import bands, eigen, fourier
from gcnviz.spectral.laplacians import Laplacian
from gcnviz.views.spectrum import signals
from gcnviz.views.spectrum.eigenvectors import FEW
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


class LowestParts:
    """A signal, rebuilt from its `counts` lowest frequencies.

    Part of an eigenspace would depend on its arbitrary basis, so each count ends a whole one. Of a
    large graph, only the lowest few are known. That of λ = 0 has a closed form, at any size.
    """

    def __init__(self, L: Laplacian, x: np.ndarray) -> None:
        self.L, self.x, self.zeros = L, x, 0
        y = L.forward(x)
        if eigen.is_exact(L):
            (values, self.vectors), self.limit = eigen.basis(L), 0 * y
        else:
            values, self.vectors = eigen.lowest_above_zero(L, FEW)
            self.zeros, self.limit = eigen.zero_count(L), y - eigen.off_limit(L, y)
        self.values, self.coefficients = np.r_[np.zeros(self.zeros), values], self.vectors.T @ y
        ends = fourier.eigenspace_ends(self.values)
        kept = ends[np.unique(np.geomspace(1, len(ends), 40).round().astype(int)) - 1]
        self.counts = sorted({*map(int, kept), L.graph.nodes} - {0})

    def rebuilt(self, count: int) -> np.ndarray:
        if count == self.L.graph.nodes:
            return self.x
        more = slice(count - self.zeros)
        return self.L.backward(self.limit + self.vectors[:, more] @ self.coefficients[more])


def _kept_chart(parts: LowestParts, whole: charts.Trace, count: int) -> Panel:
    """A large graph's bands each hold many eigenvectors, so no line can part kept from dropped."""
    L, is_all = parts.L, count == parts.L.graph.nodes
    axis, up = charts.frequency_axis(L), charts.axis("amplitude |x̂|", rangemode="tozero")
    if eigen.is_exact(L):
        span = {
            "x0": axis["range"][0],
            "x1": axis["range"][1] if is_all else parts.values[count - 1],
        }
        shade = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}, **span}
        shapes = [{**shade, "fillcolor": palette.faded(palette.RESPONSE), "layer": "below"}]
        title = "By frequency: the shaded part is kept"
        return charts.chart(title, [whole], axis, up, help=AMPLITUDE_HELP, shapes=shapes)
    caption = "This graph is large, so only its lowest eigenvectors are computed."
    kept = amplitude_trace(L, parts.rebuilt(count), "kept", palette.SIGNAL)
    if not is_all:
        more, last = count - parts.zeros, parts.values[count - 1]
        caption = f"It keeps the {counted(parts.zeros, 'eigenvector')} of λ = 0"
        caption += f" and {more} more, up to λ = {last:.2g}." if more else "."
        # An estimate leaks into the bands above.
        kept["y"] *= kept["x"] - (kept["x"][1] - kept["x"][0]) / 2 <= last
    title = "By frequency: the coloured part is kept"
    return charts.chart(title, [whole, kept], axis, up, help=AMPLITUDE_HELP, caption=caption)


def transform(experiment: Experiment, laplacian: str, **which: Any) -> Generator:
    graph = experiment.load_graph()
    L = signals.laplacian_of(graph, laplacian)
    name, x = yield from signals.make_signal(experiment, **which)
    parts = LowestParts(L, x)
    yield Header("lowest frequencies", parts.counts, len(parts.counts) - 1, f"fourier {L.digest}")
    colour = palette.SIGNAL if eigen.is_exact(L) else palette.SPECTRUM
    whole = amplitude_trace(L, x, "the whole signal", colour)
    total, limit = (L.forward(x) ** 2).sum() or 1, signals.saturation(x)
    knob = "node" if which["signal"] == "impulse" else None
    for k in parts.counts:
        is_all, rebuilt = k == graph.nodes, parts.rebuilt(k)
        title = f"On the nodes: {name}" + ("" if is_all else f", from {k:,} of {graph.nodes:,}")
        drawing = signals.signal_drawing(title, graph, rebuilt, limit, knob=knob)
        share = 1.0 if is_all else (L.forward(rebuilt) ** 2).sum() / total
        shown = panels.named(graph=drawing, spectrum=_kept_chart(parts, whole, k))
        yield Frame(shown, k, f"{share:.1%} of the energy")
    text = "It measures how much neighbours differ. "
    text += f"Summed over the edges, it is {fourier.variation_over_edges(L, x):.5g}."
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
