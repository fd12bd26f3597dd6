"""The filter bench, and a filter's Chebyshev approximation."""

import math
from collections.abc import Collection, Generator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial

from gcnviz.analysis.layout import drawn_nodes
from gcnviz.analysis.smoothness import reach
from gcnviz.drawing import Frame, Header, Note, Notes, charts, palette, panels
from gcnviz.drawing.response import support
from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS, Experiment
from gcnviz.graph import counted
from gcnviz.spectral import bands, eigen, filters
from gcnviz.spectral.filters import FILTERS, Response
from gcnviz.spectral.laplacians import Laplacian
from gcnviz.views.spectrum import signals
from gcnviz.views.spectrum.transform import AMPLITUDE_HELP, amplitude_trace
from gcnviz.views.view import OPERATOR_SETTINGS, Knob, View

MOST_TERMS = 12
CUTOFF_STEP = 0.05
ORDERS = (*range(13), 14, 16, 20, 24, 30)
RESPONSE_HELP = "Filtering multiplies the part of the signal at each frequency λ by the gain g(λ)."


def chosen_filter(
    experiment: Experiment, laplacian: str, filter: str, cutoff: float, time: float, terms: str = ""
) -> tuple[Laplacian, Response]:
    graph = experiment.load_graph()
    if filter == "rule":
        rule = experiment.propagation
        if not rule.has_fixed_response:
            raise UserError(
                f"The layer type {OPTIONS['rule'].words(experiment.rule)} has no fixed response, "
                "and the playground shows what it learns. Choose one that has, such as GCN, or "
                "set a polynomial's coefficients by hand."
            )
        own = rule.laplacian(graph, experiment.settings)
        peak = np.abs(rule.response(own)(np.array(bands.axis(own)))).max()
        if peak > 1e300 ** (1 / experiment["depth"]):
            raise UserError(
                f"Each layer multiplies by up to {peak:.3g}, so the response overflows at depth "
                f"{experiment['depth']}. Lower the depth, or choose a layer type that normalises."
            )
        return own, lambda at: rule.response(own)(at) ** experiment["depth"]
    L = signals.laplacian_of(graph, laplacian)
    if filter == "polynomial":
        return L, Polynomial(coefficients(terms))
    return L, lambda at: FILTERS[filter].gain(at, time if filter == "heat" else cutoff)


def coefficients(terms: str) -> list[float]:
    try:
        values = [float(word) for word in terms.replace("−", "-").replace(",", " ").split()]
    except ValueError:
        values = []
    if not 0 < len(values) <= MOST_TERMS or not all(abs(value) <= 1e6 for value in values):
        raise UserError(
            f"terms must be 1 to {MOST_TERMS} numbers within ±1,000,000, such as 1, -1, 0.25."
        )
    return values


def frequencies(low: float, high: float, cutoff: float) -> np.ndarray:
    """Where a response is drawn. D − A has a wide spectrum, and filters turn near its low end or
    their cut-off."""
    spans = (low, high), (low, 3), (cutoff - 1, cutoff + 1)
    return np.unique(np.clip([np.linspace(start, end, 200) for start, end in spans], low, high))


def _highest_frequency(experiment: Experiment, given: Mapping[str, Any]) -> float:
    """The end of the chosen Laplacian's spectrum, rounded up to a step of the cut-off's slider."""
    name = signals.LAPLACIAN.find(str(given.get("laplacian")))
    if name != "combinatorial":
        return 2.0
    L = signals.laplacian_of(experiment.load_graph(), name)
    return round(math.ceil(bands.axis(L)[1] / CUTOFF_STEP - 1e-6) * CUTOFF_STEP, 9)


def bench(experiment: Experiment, signal: str, which: int, node: int, **knobs: Any) -> Generator:
    L, response = chosen_filter(experiment, **knobs)
    name, x = yield from signals.make_signal(experiment, signal, which, node)
    y = filters.apply(L, response, x)
    at, axis = frequencies(*support(L), knobs["cutoff"]), charts.frequency_axis(L)
    gain = charts.line(at, response(at), "g(λ)", palette.RESPONSE)
    spectra = [
        amplitude_trace(L, x, "before", palette.NEUTRAL),
        amplitude_trace(L, y, "after", palette.SIGNAL),
    ]
    style: dict[str, Any] = {
        "size": "half" if signal == "picture" else "medium",
        "knob": "node" if signal == "impulse" else None,
        "tiles": experiment.graph == "pixels",
    }
    amplitude = charts.axis("amplitude |x̂|", rangemode="tozero")
    chart, gains = partial(charts.chart, size="low"), charts.axis("gain g(λ)", rangemode="tozero")
    titles = "The response: what each frequency is multiplied by", "The spectrum, before and after"
    shown = panels.named(
        signal=signals.signal_drawing(f"The signal: {name}", L.graph, x, **style),
        filtered=signals.signal_drawing("Filtered, on a scale of its own", L.graph, y, **style),
        response=chart(titles[0], [gain], axis, gains, help=RESPONSE_HELP),
        spectrum=chart(titles[1], spectra, axis, amplitude, help=AMPLITUDE_HELP),
    )
    yield Header()
    yield Frame(shown)
    notes = [_picture_note(experiment, signal, knobs["filter"])]
    if not eigen.is_exact(L):
        order = filters.long_series(L, response).degree()
        text = f"This graph is large, so the filter is a Chebyshev series of order {order:,}."
        notes.insert(0, Note(text))
    yield Notes(notes)


def _picture_note(experiment: Experiment, signal: str, filter: str) -> Note:
    """The way to the picture and, once there, to the opposite filter."""
    if (experiment.graph, signal) != ("pixels", "picture"):
        # The view is named because the button can also be pressed in a lesson.
        action = panels.set_knobs(view="filters", graph="pixels", signal="picture")
        text = "An image is a signal too, on a grid of pixels."
        return Note(text, button="Filter a picture", action=action)
    other = "low-pass" if filter == "high-pass" else "high-pass"
    text = "The shapes lie in the low frequencies. The outlines and most noise lie in the rest."
    return Note(text, button=f"Try {other}", action=panels.set_knobs(filter=other))


def chebyshev(experiment: Experiment, node: int, **knobs: Any) -> Generator:
    L, response = chosen_filter(experiment, **knobs)
    graph, at = L.graph, frequencies(*bands.axis(L), knobs["cutoff"])
    impulse, hops = np.eye(1, graph.nodes, node)[0], reach(graph, node)
    ring = [int(i) for i in np.flatnonzero(drawn_nodes(graph) == node)]
    target = charts.line(at, response(at), "the filter", palette.NEUTRAL, "dash")
    yield Header("order K", ORDERS, 2, f"chebyshev {L.digest}")
    for order in ORDERS:
        series = filters.approximation(L, response, order)
        y = filters.apply_series(L, series, impulse)
        farthest = hops[y != 0].max(initial=0)
        drawing = signals.signal_drawing(
            f"An impulse has spread {counted(math.floor(farthest), 'hop')}",
            graph,
            y,
            caption=f"{np.count_nonzero(y):,} of {graph.nodes:,} nodes are not zero, "
            "and all are tinted.",
            rings=ring,
            tint=True,
            knob="node",
        )
        chart = charts.chart(
            "The polynomial closes in on the filter",
            [target, charts.line(at, series(at), f"order {order}", palette.RESPONSE)],
            charts.frequency_axis(L),
            charts.axis("gain g(λ)", -0.3, 1.3),
            help=f"g(λ) ≈ Σ c_k T_k({'λ − 1' if L.is_normalized else '2λ/λ_max − 1'}), "
            "with T₀ = 1, T₁ = z and T_k = 2z T_(k−1) − T_(k−2).",
        )
        error = np.abs(series(at) - response(at)).max()
        yield Frame(
            panels.named(graph=drawing, response=chart), order, f"largest error {error:.2g}"
        )


def _lead(experiment: Experiment, filter: str, laplacian: str, signal: str, **_: Any) -> str:
    formula = FILTERS[filter].latex if filter in FILTERS else r"\sum_k c_k \lambda^k"
    gain = f"$g(\\lambda) = {formula}$"
    if filter == "rule":
        rule, gain = experiment.propagation, "the layer type's own response"
        gain += f", ({rule.gain}) to the power of the depth" if rule.has_fixed_response else ""
    text = (
        f"A **filter** multiplies each frequency by a gain, here {gain}. "
        "Low-pass smooths a signal, "
        "and high-pass keeps the differences between neighbours. "
        f"**Try both{' on noise' if signal == 'noise' else ''}.**"
    )
    if filter == "rule" and rule.has_fixed_response:
        graph = experiment.load_graph()
        own = rule.laplacian(graph, experiment.settings).symbol
        if own != (chosen := signals.laplacian_of(graph, laplacian).symbol):
            text += " A layer type has its own matrix, "
            text += f"so this view uses **{own}**, not {chosen}."
    return text


def _settings(values: Mapping[str, Any]) -> Collection[str]:
    own = (*OPERATOR_SETTINGS, "depth") if values["filter"] == "rule" else ()
    return (*signals.signal_settings(values), *own)


_TITLES = {
    "low-pass": "Low-pass",
    "high-pass": "High-pass",
    "band-pass": "Band-pass",
    "heat": "Spreading heat",
    "rule": "The sidebar's layer",
    "polynomial": "Your polynomial",
}
_FILTER = Knob("Filter", RESPONSE_HELP, FILTERS, titles=_TITLES, default="low-pass")
_SHAPE = {
    "cutoff": Knob(
        "Cut-off c",
        "The frequency at the filter's edge, or at its centre.",
        low=0.0,
        high=2.0,
        step=CUTOFF_STEP,
        widened=_highest_frequency,
        default=0.4,
        when=lambda values: values["filter"].endswith("pass"),
    ),
    "time": Knob(
        "Time t",
        "How long the heat has spread.",
        low=0.0,
        high=20.0,
        step=0.5,
        default=3.0,
        when=lambda values: values["filter"] == "heat",
    ),
    "laplacian": replace(signals.LAPLACIAN, when=lambda values: values["filter"] != "rule"),
}
FILTER_BENCH = View(
    "Filters",
    _lead,
    bench,
    {
        "filter": replace(_FILTER, choices=(*FILTERS, "rule", "polynomial")),
        "terms": Knob(
            "Coefficients c₀, c₁ …",
            "g(λ) = c₀ + c₁λ + c₂λ² + …",
            text=True,
            default="1, -1, 0.25",
            when=lambda values: values["filter"] == "polynomial",
        ),
        **_SHAPE,
        **signals.SIGNAL_KNOBS,
    },
    more=r"""
A filter takes the Fourier transform, multiplies by its **response** $g(\lambda)$ and transforms
back: $y = U g(\Lambda) U^\top x$. Choose **The sidebar's layer** to see a layer as one:
the GCN's multiplies by $1 - \lambda$, which keeps the lowest frequencies. That is the sense in
which a GCN is a **low-pass** filter. It describes the propagation alone,
without weights or activations.
""",
    uses=_settings,
)
CHEBYSHEV = View(
    "Chebyshev",
    "A polynomial of **order** K in the Laplacian needs no eigenvectors, and reaches exactly K "
    "**hops** (edges) from a node. **Drag the order** to trade locality for a sharper filter.",
    chebyshev,
    {"filter": _FILTER, **_SHAPE, "node": signals.NODE},
    more=r"""
An **impulse** is 1 on one node and 0 elsewhere. Each product with $L$ moves it one hop, so $L^K$
cannot reach further than $K$. **Chebyshev polynomials** $T_k$ are a well-behaved basis for such a
polynomial, and each takes one more sparse product: $T_k = 2z\,T_{k-1} - T_{k-2}$. Order $K$ has
$K + 1$ terms.
""",
    uses=signals.graph_only,
    place="at",
)
