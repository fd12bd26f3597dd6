"""Inside a trained network: measures of every layer, epoch by epoch."""

from collections.abc import Generator

import numpy as np

from gcnviz.diagnosis import layer_measures
from gcnviz.diagnosis.baselines import guessing_score
from gcnviz.drawing import Header, Panel, charts, palette, panels
from gcnviz.drawing.layer_pictures import Strip
from gcnviz.drawing.probe_chart import probe_chart
from gcnviz.experiment import Experiment
from gcnviz.nn.metrics import METRIC_NAMES
from gcnviz.runs.layer_table import gradient_norms
from gcnviz.runs.run import LiveRun, shared_run
from gcnviz.views.playground import epoch_frames
from gcnviz.views.verdict import diagnosis
from gcnviz.views.view import Knob, View

MEASURES = {
    "nothing": "Nothing more",
    "dirichlet-energy": "Dirichlet energy",
    "effective-rank": "Effective rank",
    "norms": "Signal and gradient",
    "singular-values": "Singular values",
    "dead-units": "Dead units",
}
_KNOWN_LIMIT = (
    "How far each layer is from being fully smoothed",
    "ΠH is what endless smoothing by this layer type would leave of H, in each component.",
)
_MEASURED_LIMIT = (
    "Distance from collapse (no fixed limit, so it is measured)",
    "ΠH is the nearest matrix in which the embeddings are parallel within each component. "
    "It is fitted, since a norm, attention or a learned filter has no limit in closed form.",
)


def layers(experiment: Experiment, measure: str, only: float | None = None) -> Generator:
    run = shared_run(experiment)
    yield Header("epoch", run.schedule, story=experiment.digest)
    strip, metric = Strip(run), experiment["metric"]
    guess = guessing_score(experiment, "validation")
    size = "medium" if measure == "nothing" else "low"
    title, about = _KNOWN_LIMIT if layer_measures.has_known_limit(run) else _MEASURED_LIMIT

    def draw(epoch: int) -> list[Panel]:
        table = layer_measures.measure_layers(run, epoch)
        kept = [charts.line(table.layer, table.variety, "distance", palette.SIGNAL, mode=_MARKED)]
        guessed = charts.line(
            [0, run.output], [guess] * 2, "commonest class", palette.NEUTRAL, "dash"
        )
        first = panels.named(
            distance=charts.chart(
                title,
                kept,
                _layer_axis(run),
                charts.axis("distance (0 is collapsed)", 0, 1.03),
                help=f"‖H − ΠH‖ / ‖H‖, where H holds the nodes' embeddings: the numbers that the "
                f"layer gives them. {about} The distance does not depend on the size of H.",
                size=size,
            ),
            probe=probe_chart(
                "How well the classes can still be read",
                table.probe,
                "probe",
                [guessed],
                _layer_axis(run),
                charts.score_axis(f"validation {METRIC_NAMES[metric]}", metric),
                size=size,
            ),
        )
        more = dict(zip(("measure", "second"), _more(run, epoch, table, measure), strict=False))
        return [*first, *panels.named(**more), strip.panel(epoch)]

    yield from epoch_frames(run, draw, only)
    yield from diagnosis(run)


_MARKED = "lines+markers"


def _layer_axis(run: LiveRun) -> dict:
    every = 1 if run.output <= 8 else None
    return charts.axis(
        f"{run.layer_noun} (0 is the input)", -0.03 * run.output, 1.03 * run.output, dtick=every
    )


def _more(run: LiveRun, epoch: int, table: layer_measures.Layers, measure: str) -> list[Panel]:
    def chart(title: str, y: str, help: str, lines: dict, log: bool = True) -> Panel:
        styles = [(palette.SIGNAL, "solid"), (palette.RESPONSE, "dash")]
        traces = [
            charts.line(np.arange(len(values)), values, name, *style, mode=_MARKED)
            for (name, values), style in zip(lines.items(), styles, strict=False)
        ]
        up = charts.decades(y, *lines.values()) if log else charts.axis(y, rangemode="tozero")
        return charts.chart(title, traces, _layer_axis(run), up, help=help, size="low")

    wide = {"size": "full-low"}
    if measure == "dirichlet-energy":
        formula = "tr(Hᵀ(I − Â)H), with the GCN's Laplacian, whatever the layer type"
        title = "The Dirichlet energy falls if H merely shrinks"
        energy = chart(title, "energy", f"{formula}.", {"energy": table.energy})
        title, about = "The Rayleigh quotient does not", f"{formula}, over ‖H‖²."
        return [energy, chart(title, "quotient", about, {"quotient": table.rayleigh})]
    if measure == "effective-rank":
        title = "How many directions each layer uses"
        about = (
            "The exponential of the entropy of H's singular values. It is 1 if all nodes' "
            "embeddings are parallel."
        )
        return [chart(title, "effective rank", about, {"rank": table.rank}, False) | wide]
    if measure == "dead-units" and (counts := layer_measures.dead_units(run, epoch)):
        title = f"Dead units, of {counts[0][1]} in a layer"
        about = "A unit is dead if it is zero for every node. Then its weights get no gradient."
        lines = {"dead": np.array([np.nan, *(dead for dead, _ in counts)])}
        return [chart(title, "units", about, lines, False) | wide]
    if measure == "norms":
        title, about = "The signal's size, going forward", "The Frobenius norm."
        forward = chart(title, "‖H‖", about, {"activations": table.norm})
        title, about = "The gradient's size, coming back", "Of the training loss, without dropout."
        gradients = gradient_norms(run, epoch)
        return [forward, chart(title, "‖∂loss/∂H‖", about, {"gradient": gradients})]
    if measure != "singular-values":
        return []
    if run.counts_steps or run.network.model.is_opaque:
        about = "This model does not have one matrix of weights for each layer."
        return [panels.table("No singular values", [], [], caption=about)]
    largest, smallest, factors = layer_measures.singular_values(run, epoch)
    about = "s is the most that W can stretch an embedding. Several matrices in a layer count as "
    about += "one. Of the two in a GIN layer's MLP, this is the first."
    lines = {"largest, s": largest, "smallest": smallest}
    values = chart("The weights' singular values", "singular value", about, lines, False)
    verdict, lines = "does not cover this network", {"measured": table.distance}
    if factors is not None:
        lines["bound"] = table.distance[0] * np.cumprod(factors)
        verdict = "promises collapse" if factors[1:].prod() < 1 else "promises no collapse"
    about = (
        "In a plain stack with one fixed operator, ReLU and no bias, a layer multiplies the "
        "distance from the limit by at most sμ, where μ is the largest gain off the limit."
    )
    return [values, chart(f"The Oono-Suzuki bound {verdict}", "‖H − ΠH‖", about, lines)]


LAYERS = View(
    "Inside the network",
    "Each point is one layer of the network in the sidebar. **Set Depth to 16**, and see in which "
    "layer the classes are lost. Click a small picture to open that layer in the playground.",
    layers,
    {"measure": Knob("Also show", "More measures of each layer.", MEASURES, default="nothing")},
    more=r"""
A deep network can fail in several ways at once, and they look alike in the accuracy:

| fault | what is seen | what tells it apart |
|---|---|---|
| over-smoothing | embeddings become alike | with identity weights and ELU, few hops work |
| failing to train | units die, or the signal shrinks | without those two, few hops fail too |
| exploding | the signal grows at every layer | its size before training |

A node's **embedding** is the numbers that a layer gives it. A **hop** is one step along an edge.
**Identity weights** keep the signal's size, and **ELU** is an activation whose units cannot die, so
together they make a network easy to train. The first two faults are not separate, since each hop
also smooths the gradients. A lower learning rate and more epochs can win back much of what the hops
seem to cost.

The **effective rank** counts the directions that a layer's embeddings use. The **Dirichlet energy**
sums how much neighbours differ. The rank is the better sign of collapse, since the energy also
falls when a layer merely shrinks.

A **probe** is a simple classifier fitted to one layer, to see what can still be read from it.
""",
    place="epoch",
)
