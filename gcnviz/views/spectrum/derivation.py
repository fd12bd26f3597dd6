"""The road from the convolution theorem to the GCN layer, one step at a time."""

import inspect
import textwrap
from collections.abc import Generator
from timeit import repeat
from typing import NamedTuple

import numpy as np
import torch

from gcnviz.data.synthetic import ring
from gcnviz.drawing import Frame, Header, Note, Notes, Panel, charts, palette, panels
from gcnviz.drawing.curves import curves_chart
from gcnviz.drawing.reel import Link
from gcnviz.drawing.response import response_chart
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.nn.device import reproducible
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.nn.rules import RULES
from gcnviz.runs.run import LiveRun, shared_run
from gcnviz.serving.steps import Progress
from gcnviz.spectral import eigen, filters
from gcnviz.spectral.laplacians import Laplacian
from gcnviz.views.playground import score, trained
from gcnviz.views.spectrum.labels import mean_frequency
from gcnviz.views.view import GRAPH_SETTINGS, SPLIT_SETTINGS, Knob, View, stamp


class Stage(NamedTuple):
    title: str
    rule: str
    idea: str
    gives_up: str
    laplacian: str = "normalized"


STAGES = {
    "convolution": Stage(
        "Convolution",
        "spectral",
        "Convolving is multiplying in the Fourier basis. On a ring this is the ordinary DFT. "
        "On any other graph it is the definition.",
        "sliding a kernel along, since a graph has no left or right",
        "combinatorial",
    ),
    "spectral": Stage(
        "Free filter",
        "spectral",
        "Learn the gain of every eigenvector.",
        "nothing yet, but it needs all N eigenvectors, is not local, and can fit any labels",
    ),
    "polynomial": Stage(
        "Polynomial",
        "polynomial",
        "Make the gain a polynomial in λ. The eigenvectors cancel, and a layer reaches K hops. "
        "Powers of λ are largest on rough signals, so training favours those. The next step "
        "removes that bias.",
        "sharp responses",
    ),
    "chebyshev": Stage(
        "Chebyshev",
        "chebyshev",
        "Write the polynomial in Chebyshev's basis, whose terms all stay within ±1. It can express "
        "the same filters, but it trains differently, since no term favours the rough end.",
        "no filter at all, but it must know the largest eigenvalue",
    ),
    "first-order": Stage(
        "One hop",
        "first-order",
        "Stop at K = 1, and take the largest eigenvalue to be 2. Stacked layers give more hops.",
        "every response of one layer but a straight line",
    ),
    "single-parameter": Stage(
        "Shared weights",
        "single-parameter",
        "Use the same weights for both terms.",
        "learning the response, which is now 2 − λ and doubles the smoothest signal at each layer",
    ),
    "renormalized": Stage(
        "The GCN",
        "renormalized",
        "Add the self-loops before normalising. No gain exceeds 1, and this is the GCN.",
        "the original spectrum: λ now belongs to I − Â",
        "renormalized",
    ),
}

_BASES = ("polynomial", "chebyshev")
_CLEAR_GAP = 0.05


def derivation(experiment: Experiment, stage: str) -> Generator:
    own = experiment.change(rule=STAGES[stage].rule)
    yield Header()
    action = panels.open_run(own)
    if stage == "convolution":
        shown, gap = ring_panels()
        yield Frame(shown)
        text = f"The two ways differ by at most {gap:.0e}. Next, let a network learn the gains."
        yield Notes([Note(text, button="Train a free filter", action=action)])
        return
    run = yield from trained(shared_run(own))
    last = len(run.history) - 1
    activations = run.layers(run.reported, {0, run.output})
    shown = panels.named(
        response=response_chart(run, run.reported, 0, activations, "low"),
        curves=curves_chart(run, last, "low"),
    )
    shown = [panel | {"source": stamp(own)} for panel in shown]
    yield Frame(shown)
    scores = [show_score(run.score(part), run.settings.metric) for part in ("train", "validation")]
    text = (
        f"At their best epoch, two such layers score {scores[1]} on the validation nodes, which "
        f"they did not train on, and {scores[0]} on the training nodes."
    )
    text = text if run.history else "Two such layers overflow at once, so they have no score."
    notes = [Note(text, button="Open this run in the playground", action=action)]
    if stage in _BASES:
        notes.append((yield from _two_bases(experiment)))
    yield Notes(notes)
    rows = []
    for name, step in list(STAGES.items())[1:]:
        cells = _cost(experiment.change(rule=step.rule))
        head = panels.cell(step.title, 0.4 * (name == stage), panels.set_knobs(stage=name))
        rows.append([head, *cells])
        yield None
    hidden = experiment["hidden"]
    columns = ["step", "parameters", "multiplications by the graph", "measured time"]
    about = "A dense basis costs 2N² for each unit, and a sparse product one for each stored entry."
    title = f"What one layer of {hidden} × {hidden} units costs on this graph"
    yield Frame([*shown, *panels.named(cost=panels.table(title, columns, rows, help=about))])


def _two_bases(experiment: Experiment) -> Generator[Progress, None, Note]:
    """Why two ways to write one polynomial can score differently, with both runs' own figures."""
    powers = yield from trained(shared_run(experiment.change(rule="polynomial")))
    chebyshev = yield from trained(shared_run(experiment.change(rule="chebyshev")))
    links = [Link(score(r).text, panels.open_run(r.experiment)) for r in (powers, chebyshev)]
    why = (
        ". Both can express the same filters, but they start and learn differently. The terms λ "
        "and λ² are 0 at the smooth end of the spectrum and largest at the rough end, so powers "
        "favour rough signals. Chebyshev's terms are equally large at both ends."
    )
    if powers.history and chebyshev.history:
        tilts = [_tilt(run) for run in (powers, chebyshev)]
        why += (
            " After training, the gain at the rough end is {:.3g} times that at the smooth end "
            "with powers, and {:.3g} times with Chebyshev's terms."
        ).format(*tilts)
        is_behind = score(powers).share < score(chebyshev).share - _CLEAR_GAP
        if is_behind and tilts[0] > max(tilts[1], 1) and mean_frequency(powers.graph) < 1:
            why += " Powers are at a disadvantage here, since the classes are a smooth signal."
    opening = f"With powers of λ, validation {METRIC_NAMES[experiment['metric']]} is "
    return Note([opening, links[0], ". With Chebyshev's terms it is ", links[1], why], "two bases")


def _tilt(run: LiveRun) -> float:
    """The learned gain at the highest frequency, over that at the lowest."""
    L = run.network.laplacian
    ends = run.network.rule.response(L)(np.array(eigen.extremes(L)))
    with run.rewound(run.reported) as network:
        gains = network.model.learned_response(ends)
    assert gains is not None
    return float(gains[1] / max(gains[0], 1e-30))


def ring_panels(nodes: int = 16) -> tuple[list[Panel], float]:
    """One smoothing on a ring: by the graph Fourier transform, and by sliding a kernel."""
    L, at = Laplacian(ring(nodes), "combinatorial"), np.arange(nodes)
    x = 1.0 * (abs(at - nodes // 3) < 2)
    frequencies = 2 - 2 * np.cos(2 * np.pi * at / nodes)
    kernel = np.fft.ifft(np.exp(-frequencies)).real
    slid = sum(weight * np.roll(x, shift) for shift, weight in enumerate(kernel))
    filtered = filters.apply_exactly(L, lambda value: np.exp(-value), x)
    values = np.linalg.eigvalsh(L.matrix.toarray())
    signal = [
        charts.bars(at, x, "signal", palette.SPECTRUM),
        charts.line(at, slid, "kernel slid around", palette.SIGNAL),
        charts.dots(at, filtered, "U g(Λ) Uᵀ x", palette.RESPONSE, 9),
    ]
    response = [
        charts.dots(frequencies, np.fft.fft(kernel).real, "the kernel's DFT", palette.SIGNAL, 14),
        charts.dots(values, np.exp(-values), "g at the ring's eigenvalues", palette.RESPONSE),
    ]
    return panels.named(
        signal=charts.chart(
            f"On a ring of {nodes} nodes, both ways agree",
            signal,
            charts.axis("node"),
            charts.axis("value"),
            help="Circular convolution: yᵢ = Σ kernel_s x_(i−s).",
            size="medium",
        ),
        response=charts.chart(
            "The response is the kernel's DFT",
            response,
            charts.axis("frequency λ (eigenvalues of D − A)"),
            charts.axis("gain g(λ)"),
            help="A ring's eigenvalues are 2 − 2 cos(2πk/n). Here g(λ) = exp(−λ).",
            size="medium",
        ),
    ), float(np.abs(slid - filtered).max())


def counts(experiment: Experiment) -> tuple[int, int]:
    """The parameters of a layer between hidden units, and its multiplications by the graph."""
    graph, width = experiment.load_graph(), experiment["hidden"]
    kind = experiment.propagation.layer
    dense = kind.per_eigenvector
    parameters = kind.terms(experiment.settings) * width**2 + dense * graph.nodes
    entries = kind.hops(experiment.settings) * (2 * graph.edges + graph.nodes)
    return parameters, (2 * graph.nodes**2 if dense else entries) * width


def _cost(experiment: Experiment) -> list[str]:
    """The time is that of the middle layer of three."""
    graph, width = experiment.load_graph(), experiment["hidden"]
    parameters, products = counts(experiment)
    kind = "dense" if experiment.propagation.layer.per_eigenvector else "sparse"
    cells = [f"{parameters:,}", f"{products:,} ({kind})"]
    try:
        network = LiveRun(experiment.change(depth=3)).network
    except UserError:
        return [*cells, "too large to run"]
    with reproducible(), torch.no_grad():
        h, layer = torch.ones(graph.nodes, width, device=network.device), network.model.layers[1]
        times = repeat(lambda: float(layer(network.operator, h)[0, 0]), number=1, repeat=5)
    return [*cells, f"{1000 * min(times):.2g} ms"]


def _lead(experiment: Experiment, stage: str) -> str:
    step, rule = STAGES[stage], RULES[STAGES[stage].rule]
    formula, code = rule.latex, inspect.getsource(rule.layer.filter)
    if stage == "convolution":
        formula = r"g \star x = U\, g(\Lambda)\, U^\top x"
        code = inspect.getsource(filters.apply_exactly)
    number = list(STAGES).index(stage) + 1
    return (
        f"**Step {number} of {len(STAGES)}.** {step.idea} **It gives up** {step.gives_up}.\n\n"
        f"$\\displaystyle {formula}$\n\n```python\n{textwrap.dedent(code)}```"
    )


DERIVATION = View(
    "To the GCN",
    _lead,
    derivation,
    {"stage": Knob("Step", "", STAGES, default="convolution", stepper=True)},
    more=r"""
$H$ holds each node's **features**, or after a layer its **embedding**, and the **weights** $W$ mix
them. A **gain** is the factor by which a filter multiplies one frequency. The code is the layer
that gcnviz trains: `dot(P, h, W)` is $P H W$. The last two steps run the same line, with another
operator $P$: first $I + S$, then $\hat A$. The steps follow Bruna et al. (2014), Defferrard et al.
(2016), and Kipf and Welling (2017).
""",
    uses=lambda values: (
        (() if values["stage"] == "convolution" else (*SPLIT_SETTINGS, "seed", "device", "metric"))
        + GRAPH_SETTINGS
    ),
)
