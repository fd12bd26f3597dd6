"""A run's filter: the Laplacian's spectrum, the response over it, and a layer's own spectrum."""

import numpy as np

from gcnviz.analysis.smoothness import fitting_axis
from gcnviz.cache import DERIVED
from gcnviz.drawing import charts, palette
from gcnviz.drawing.reel import Panel
from gcnviz.graph import Matrix
from gcnviz.runs.run import LiveRun
from gcnviz.spectral import bands, eigen
from gcnviz.spectral.laplacians import Laplacian, reciprocal

Titled = tuple[str, list[charts.Trace]]

_ESTIMATED = "spectrum (est.)", "spectrum (estimated)"
SPECTRUM_HELP = (
    "An eigenvalue λ is a frequency: at the end of the axis marked smooth, neighbours agree. "
    "Grey bars count the eigenvalues. Orange bars are √energy of the real activations. Each set of "
    "bars is scaled to its own peak. On a large graph, both are estimates."
)
HELP = (
    f"{SPECTRUM_HELP} The line is the gain at each λ of the propagation alone, without weights or "
    "activations. With a skip, the weights decide how much each layer adds to what skips it, so "
    "the line is for identity weights, scaled to its peak, and a trained network can differ from "
    "it. A learned filter is a matrix at each λ, and the line is its norm. Where no formula gives "
    "the gain, as with a norm or attention, the line is measured: √(output energy / input energy)."
)


def response_chart(
    run: LiveRun, epoch: int, layer: int, activations: dict[int, Matrix], size: str = "chart"
) -> Panel:
    """`activations` holds `layer`, and the output unless it overflowed."""
    laplacian, output = run.network.laplacian, activations.get(run.output)
    if run.experiment.architecture.is_opaque and output is not None:
        laplacian = fitting_axis(run.graph, output)
    title, response = _response(run, laplacian, epoch, output)
    chart = spectrum_chart(title, laplacian, activations[layer], run.layer_name(layer), *response)
    return chart | {"help": HELP, "size": size}


def spectrum_chart(
    title: str, laplacian: Laplacian, h: Matrix, name: str, *response: charts.Trace
) -> Panel:
    """The graph's spectrum and that of the layer `h`, under a `response` if there is one."""
    exact = bands.is_instant(laplacian)
    density = bands.density(laplacian, exact)
    low, high = bands.axis(laplacian)
    spectrum, full = ("spectrum", "graph's spectrum") if exact else _ESTIMATED
    own = _peaked(amplitude(laplacian, h))
    traces = [
        charts.bars(density.centres, _peaked(density.share), spectrum, palette.SPECTRUM)
        | {"meta": {"full": full}},
        charts.bars(density.centres, own, name, palette.SIGNAL, width=(high - low) / 90),
        *response,
    ]
    dips = response and np.nanmin(response[0]["y"], initial=0) < -0.02
    x = charts.frequency_axis(laplacian)
    y = charts.axis("relative size", -1.05 if dips else 0, 1.05, hoverformat=".2f")
    return charts.plain(charts.chart(title, traces, x, y, help=SPECTRUM_HELP), "λ")


def support(laplacian: Laplacian) -> tuple[float, float]:
    """From the least eigenvalue to the greatest. A response means nothing outside them."""
    if eigen.is_exact(laplacian) or not laplacian.is_normalized:
        return eigen.extremes(laplacian)
    density = bands.density(laplacian, False)
    return 0.0, float(density.centres[density.share > 1e-4].max())


@np.errstate(over="ignore", invalid="ignore")
def _response(run: LiveRun, laplacian: Laplacian, epoch: int, output: Matrix | None) -> Titled:
    """A title and a line: the fixed response, or else the learned one, or else a measured one."""
    rule, settings = run.network.rule, run.settings
    if not (rule.has_response and run.network.is_as_described):
        return _measured(run, laplacian, output)
    free = rule.layer.per_eigenvector
    at = eigen.basis(laplacian).values if free else np.linspace(*support(laplacian), 161)
    g = rule.response(laplacian)(at)
    if rule.has_fixed_response and (gain := run.network.model.response(g, settings)) is not None:
        hops = settings.hops
        is_power = np.array_equal(gain, g**hops) and rule.gain != "1"
        base = rule.gain if len(rule.gain) == 1 else f"({rule.gain})"
        formula = f"{base}{charts.raised(hops)}" if is_power else ""
        peak = np.abs(gain).max()
        if not np.isfinite(peak):
            return "The response overflows", []
        title = "Spectrum and filter response"
        if "skip" in run.network.model.parts_in_force(settings):
            title, gain = "Response with identity weights", _peaked(gain)
        elif not 0.2 < peak <= 1.001:
            gain, formula = _peaked(gain), f"{formula} ÷ {peak:.3g}"
        full = " ".join(["response", *formula.split()])
        name = formula if is_power else full
        return title, [charts.line(at, gain, name, palette.RESPONSE, meta={"full": full})]
    if len(at) * max(settings.hidden, run.graph.classes) ** 2 < 4_000_000:
        with run.rewound(epoch) as network:
            gain = network.model.learned_response(g)
        if gain is not None:
            name = "response" if network.model.learns_filter else "‖response‖"
            trace = charts.line(at, _peaked(gain), name, palette.RESPONSE)
            if free:  # Inside a repeated eigenvalue the basis is arbitrary, so no curve joins them.
                trace = charts.dots(at, _peaked(gain), name, palette.RESPONSE, 3)
            return "Spectrum and learned filter", [trace]
    return _measured(run, laplacian, output)


def _measured(run: LiveRun, laplacian: Laplacian, output: Matrix | None) -> Titled:
    if output is None:
        return "No fixed response", []
    key = "input spectrum", run.experiment.digest, laplacian.kind, laplacian.self_loop
    before = DERIVED.obtain(key, lambda: amplitude(laplacian, run.network.input))
    gain = np.where(before > 0.02, amplitude(laplacian, output) * reciprocal(before), np.nan)
    centres = np.linspace(*bands.axis(laplacian), bands.BANDS)
    trace = charts.line(centres, _peaked(gain), "gain", palette.RESPONSE, connectgaps=True)
    return "Spectrum and measured gain", [trace]


def amplitude(laplacian: Laplacian, h: Matrix) -> np.ndarray:
    """√(share of energy) in each band. An estimate takes a few random mixtures of the columns."""
    nodes, width = h.shape
    exact = bands.is_instant(laplacian)
    most = 256 if exact else 16 if nodes < 30_000 else 2
    if width > most:
        h = h @ np.random.default_rng(0).standard_normal((width, most))
    centres, share, _ = bands.energy(laplacian, h, exact)
    # An estimate leaks a little past the last eigenvalue, and the square root would show it.
    return np.sqrt(share) * (centres - (centres[1] - centres[0]) / 2 <= support(laplacian)[1])


def _peaked(values: np.ndarray) -> np.ndarray:
    return values / (np.nanmax(np.abs(values), initial=0) or 1)
