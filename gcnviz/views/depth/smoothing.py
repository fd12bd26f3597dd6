"""Smoothing alone: the features after k hops, with no weights and no training."""

from collections.abc import Generator
from typing import Any

import numpy as np

from gcnviz.analysis import smoothness
from gcnviz.analysis.decay import Decay
from gcnviz.analysis.layout import drawn_nodes
from gcnviz.analysis.projection import fixed_scale, unit_rows
from gcnviz.diagnosis.baselines import probe_score, smoothed_features
from gcnviz.drawing import Frame, Header, Note, Notes, Panel, charts, palette, panels
from gcnviz.drawing.probe_chart import probe_chart
from gcnviz.drawing.response import amplitude
from gcnviz.experiment import OPTIONS, Experiment
from gcnviz.graph import Graph
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.nn.rules import RULES
from gcnviz.spectral import bands, eigen
from gcnviz.views.view import GRAPH_SETTINGS, OPERATOR_SETTINGS, SPLIT_SETTINGS, Knob, View

HOPS = (*range(13), 14, 16, 20, 24, 28, 32, 40, 48, 64, 80, 96, 128, 160, 192, 256)
TICKS = (0, 4, 8, 16, 32, 64, 128, 256)
FLOOR = 1e-12
_USED = (*GRAPH_SETTINGS, *SPLIT_SETTINGS, *OPERATOR_SETTINGS, "center", "normalize", "seed")


def smoothing(experiment: Experiment, hops: int) -> Generator:
    graph, rule = experiment.load_graph(), experiment.propagation
    if not rule.smooths:
        yield from _without_fixed_smoothing(experiment)
        return
    L, ids = rule.laplacian(graph, experiment.settings), drawn_nodes(graph)
    stops = sorted({*HOPS, hops})
    yield Header("hops", stops, stops.index(hops), f"smoothing {graph.digest}")
    start, _ = next(smoothed_features(experiment))
    decay, colours = Decay(L, rule.response(L), start), Colours(experiment)
    yield None
    reached, nodes = receptive_share(graph, stops), panels.drawn(graph)
    is_mixed = start.shape != graph.features.shape
    mixed = f"{start.shape[1]} random mixtures of the features. " if is_mixed else ""
    measured, probed, xy, metric = [], [], None, experiment["metric"]
    for hop, (x, size) in zip(range(HOPS[-1] + 1), smoothed_features(experiment), strict=False):
        if hop not in stops:
            yield None
            continue
        measured.append(decay.measured(x, size, hop))
        if graph.classes > 1 and graph.labelled > 2:
            probed.append(probe_score(experiment, x))
        xy = fixed_scale(x[ids], xy)
        drawing = panels.drawing(
            "Each node's features, as a colour",
            graph,
            help="The three principal components of a node's features set its red, green and "
            "blue, at one scale for all hops. Grey is the average. Shapes are the classes.",
            size="main",
            caption=mixed,
            rgb=colours.of(x[ids]),
        )
        centres = np.linspace(*bands.axis(L), bands.BANDS)
        spectrum = charts.chart(
            "Spectrum",
            [charts.bars(centres, amplitude(L, x), "signal", palette.SIGNAL)],
            charts.frequency_axis(L, narrow=True),
            charts.axis("√energy" + ("" if bands.is_instant(L) else ", est."), 0, 1),
            help=f"λ is an eigenvalue of {L.symbol}. "
            f"Each hop multiplies the part at λ by {rule.gain}, "
            "which squeezes the signal into the smoothest frequency.",
            size="side",
        )
        row = panels.named(
            graph=drawing,
            fixed=panels.fixed(nodes, xy, x[ids]),
            energy=_decay_chart(decay, measured, stops),
            spectrum=spectrum,
            probe=_reach_chart(reached, probed, stops, hop, metric),
            key=panels.key(),
        )
        status = [
            "probe: no reading" if np.isnan(score) else f"probe {show_score(score, metric)}"
            for score in probed[-1:]
        ]
        if L.is_normalized:
            status.append(f"mean frequency {smoothness.rayleigh_quotient(L, x):.3g}")
        yield Frame(row, hop, " · ".join(status))


def _without_fixed_smoothing(experiment: Experiment) -> Generator:
    menu = OPTIONS["rule"]
    fixed = ", ".join(menu.words(name) for name in menu.offered() if RULES[name].smooths)
    text = (
        f"The layer type {menu.words(experiment.rule)} does not smooth in one fixed way, "
        f"so this view cannot show it. Choose one that does ({fixed}), or measure how much it "
        "smooths inside a trained network."
    )
    yield Header()
    yield Frame([])
    yield Notes([Note(text, button="Measure it", action=panels.set_knobs(view="layers"))])


class Colours:
    """A fixed map from rows to colours, fitted where two hops have removed most of the noise."""

    def __init__(self, experiment: Experiment) -> None:
        x = next(x for hop, (x, _) in enumerate(smoothed_features(experiment)) if hop == 2)
        rows = self._centred(x[drawn_nodes(experiment.load_graph())])
        sketch = rows.T @ np.random.default_rng(0).standard_normal((len(rows), 8))
        for _ in range(3):
            sketch = np.linalg.qr(rows.T @ (rows @ sketch)).Q
        axes = sketch @ np.linalg.svd(rows @ sketch, full_matrices=False).Vh.T
        self.axes = np.pad(axes, ((0, 0), (0, 3)))[:, :3]
        self.axes *= 70 / max(float((rows @ self.axes).std()), 1e-3)

    def of(self, x: np.ndarray) -> np.ndarray:
        return (150 + self._centred(x) @ self.axes).clip(20, 240).astype(np.uint8)

    @staticmethod
    def _centred(x: np.ndarray) -> np.ndarray:
        rows = np.asarray(unit_rows(x))
        return rows - rows.mean(axis=0)


def receptive_share(graph: Graph, stops: list[int]) -> list[float]:
    """The share of the graph within so many hops of a node: the median over a few nodes."""
    starts = drawn_nodes(graph, 15 if graph.edges < 200_000 else 3)
    hops = np.array([smoothness.reach(graph, int(node)) for node in starts])
    return [float(np.median((hops <= k).mean(axis=1))) for k in stops]


def _hop_axis(stops: list[int]) -> dict:
    """The slider's own spacing: even at first, then ever wider."""
    places = [stops.index(tick) for tick in TICKS]
    return charts.axis(
        "hops", -0.5, len(stops) - 0.5, tickvals=places, ticktext=list(map(str, TICKS))
    )


def _decay_chart(decay: Decay, measured: list[float], stops: list[int]) -> Panel:
    places, hops = np.arange(len(stops)), np.array(stops)
    names: dict[str, Any] = {
        "text": list(map(str, stops)),
        "hovertemplate": "%{text} hops: %{y:.3g}",
    }
    traces = [
        charts.line(places, decay.bound(hops), "upper bound", palette.NEUTRAL, "dash", **names)
    ]
    if eigen.is_exact(decay.laplacian):
        traces.append(
            charts.line(places, decay.spectral_sum(hops), "by formula", palette.RESPONSE, **names)
        )
    traces.append(
        charts.dots(places[: len(measured)], measured, "measured", palette.SIGNAL, **names)
    )
    name = "Dirichlet energy" if decay.laplacian.is_normalized else "distance² from limit"
    lowest = np.clip(min(np.min(trace["y"]) for trace in traces[:-1]), FLOOR, 0.01)
    return charts.chart(
        "Differences between neighbours die away",
        traces,
        _hop_axis(stops),
        charts.axis(name, lowest / 2, 2, log=True, nticks=4),
        help="The Dirichlet energy adds up how much neighbours differ. It is shown relative to hop "
        "0, and with the layer's overall growth divided out. After k hops it is exactly "
        "Σ λ g(λ)^2k x̂², and at most μ^2k, where μ is the largest gain apart from the limit's. "
        "The formula's line is left out if the graph is too large to solve in full.",
        size="chart",
    )


def _reach_chart(
    reached: list[float], probed: list[float], stops: list[int], hop: int, metric: str
) -> Panel:
    return probe_chart(
        "Can the classes still be read?",
        probed,
        f"probe's {METRIC_NAMES[metric]}",
        [charts.line(range(len(stops)), reached, "nodes in reach", palette.NEUTRAL)],
        _hop_axis(stops),
        charts.score_axis("share", metric),
        help="The grey line is the share of the graph within that many hops of a typical node.",
        size="chart",
        marker=stops.index(hop),
    )


def _lead(experiment: Experiment, hops: int) -> str:
    text = "Nothing trains here. Each **hop** mixes every node with its neighbours."
    if not experiment.propagation.smooths:
        return text
    return (
        f"{text} **Drag the hops.** A few remove noise. Many make all nodes alike: that is "
        "**over-smoothing**. The **probe** is a simple classifier."
    )


SMOOTHING = View(
    "Smoothing alone",
    _lead,
    smoothing,
    {"hops": Knob("Hops", "Where it starts.", low=0, high=HOPS[-1], default=0, hidden=True)},
    more=r"""
The **Dirichlet energy** $\operatorname{tr}(X^\top L X)$ adds up how much neighbours differ. It also
falls when $X$ merely shrinks, so the **Rayleigh quotient** divides it by $\lVert X \rVert^2$.
That is the signal's mean frequency.

The **limit** is what endless smoothing leaves. With the GCN's layer, all the nodes of a component
end with the same features, times $\sqrt{1 + \text{degree}}$. The **spectral gap**, the smallest
eigenvalue above 0, bounds how slowly that can happen. The first hops are much faster than that.

Smoothing shrinks the differences between nodes long before it erases them. "The nodes look alike"
and "the classes are lost" are two claims, so watch the probe as well as the colours. It reads small
differences that a deep network is slow to learn from. It has no reading once they are as small as
the computer's rounding errors.
""",
    uses=lambda _: _USED,
    place="hops",
    stops=HOPS,
)
