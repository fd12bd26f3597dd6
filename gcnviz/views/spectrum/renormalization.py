"""The renormalisation trick: what self-loops do to the spectrum."""

from collections.abc import Generator
from itertools import accumulate

import numpy as np

from gcnviz.data.synthetic import bipartite
from gcnviz.drawing import Frame, Header, charts, palette, panels
from gcnviz.drawing.response import support
from gcnviz.experiment import Experiment
from gcnviz.graph import Graph
from gcnviz.spectral import bands, eigen
from gcnviz.spectral.laplacians import Laplacian
from gcnviz.views.spectrum import signals
from gcnviz.views.view import Knob, View

WEIGHTS = (0, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10)
HOPS = 40


def renormalization(experiment: Experiment, power: int) -> Generator:
    graph = experiment.load_graph()
    plain = Laplacian(graph)
    exact = bands.is_instant(plain)
    sides = graph if graph.nodes <= 200 and support(plain)[1] > 2 - 1e-9 else bipartite()
    where = experiment.graph_title if sides is graph else "a small bipartite graph"
    before = signals.density_bars(plain, exact, "without self-loops")
    at = np.linspace(*support(plain), 200)
    explodes = charts.line(at, (2 - at) ** power, f"(2 − λ){charts.raised(power)}", palette.TEST)
    swings = charts.line(range(HOPS + 1), echo(sides, 0), "no self-loops", palette.NEUTRAL, "dot")
    axis = charts.frequency_axis(Laplacian(graph, self_loop=1.0))  # The same for every weight.
    yield Header("self-loop weight w", WEIGHTS, 0, f"self-loops {graph.digest}")
    for weight in WEIGHTS:
        L = Laplacian(graph, self_loop=float(weight))
        largest, density = support(L)[1], bands.density(L, exact)
        at = np.linspace(0, largest, 200)
        now = charts.bars(
            density.centres, density.share, f"w = {weight}", palette.RESPONSE, width=0.025
        )
        name = f"|1 − λ|{charts.raised(power)}, renormalised"
        spectrum = charts.chart(
            "Self-loops shrink the spectrum",
            [before, now],
            axis,
            charts.axis("share of eigenvalues", tickformat=".0%"),
            help="Ã = A + wI, and Â = D̃^(−1/2) Ã D̃^(−1/2). "
            "The dotted line is the largest eigenvalue.",
            size="full-low",
            marker=largest,
        )
        powers = charts.chart(
            f"{power} layers: one gain explodes",
            [explodes, charts.line(at, np.abs(1 - at) ** power, name, palette.RESPONSE)],
            charts.axis("frequency λ, each in its own Laplacian", 0, 2),
            charts.axis("gain", 1e-3, 3 * 2.0**power, log=True),
            help="I + S has the response 2 − λ. Its growth is scale alone: (I + S)/2 has none.",
            size="low",
        )
        swinging = charts.chart(
            "With no self-loops, a bipartite graph never settles",
            [
                swings,
                charts.line(
                    range(HOPS + 1), echo(sides, weight), f"w = {weight}", palette.RESPONSE
                ),
            ],
            charts.axis(f"hops, on {where}"),
            charts.axis("an impulse, at its own node", 0, 0.6),
            help="At λ = 2 the gain 1 − λ is −1, "
            "so that part flips its sign at every hop for ever.",
            size="low",
        )
        about = "" if eigen.is_exact(L) else "about "
        row = panels.named(spectrum=spectrum, gains=powers, impulse=swinging)
        yield Frame(row, weight, f"largest eigenvalue {about}{largest:.3f}")


def echo(graph: Graph, weight: float) -> list[float]:
    """An impulse's value at its own node, hop after hop."""
    settings = Experiment(self_loop=weight).settings
    operator = settings.propagation.operator(graph, settings)
    walk = accumulate(range(HOPS), lambda x, _: operator @ x, initial=np.eye(1, graph.nodes)[0])
    return [float(x[0]) for x in walk]


RENORMALIZATION = View(
    "Self-loops",
    "The **renormalisation trick** adds a **self-loop**, an edge from each node to itself, before "
    "normalising. **Drag its weight up from 0**, and the spectrum pulls away from 2.",
    renormalization,
    {"power": Knob("Layers", "How many are stacked.", low=1, high=32, step=1, default=8)},
    more=r"""
A graph is **bipartite** if its nodes split into two sides with edges only between them. Exactly
then $I - S$ has the eigenvalue 2, where the layer type **Symmetric, no loops**
has the gain $-1$. So it is not a low-pass filter. The renormalised response belongs over the
spectrum of $I - \hat A$, not of $I - S$: the difference between the two spectra is the trick.
""",
    uses=signals.graph_only,
    place="at",
)
