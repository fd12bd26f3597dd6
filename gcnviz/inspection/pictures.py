"""A Report in the player, whose clock goes through the layers, and a Record as heat maps."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gcnviz.analysis.layout import MAX_DRAWN, drawn_nodes
from gcnviz.analysis.measures import MEASURES, SHARES, WORDS
from gcnviz.analysis.projection import fixed_scale, flat_picture
from gcnviz.analysis.smoothness import fitting_axis
from gcnviz.diagnosis import headline
from gcnviz.diagnosis.findings import Finding
from gcnviz.drawing import Frame, Header, Note, Notes, Panel, charts, palette, panels
from gcnviz.drawing.collapse import PERCENTAGES, table_chart
from gcnviz.drawing.layer_pictures import TSNE_HELP, spaced_layers, warning, zoom
from gcnviz.drawing.response import spectrum_chart
from gcnviz.graph import capitalised
from gcnviz.runs.run import THUMBNAIL_NODES

if TYPE_CHECKING:
    from gcnviz.inspection.report import Report

_HEALTHY = (
    "Nothing in these layers marks a fault by itself. Only control runs can show whether the depth "
    "is right, and gcnviz.diagnose(build, fit) makes them."
)
_NO_CAUSE = (
    "These are symptoms. gcnviz.diagnose(build, fit) looks for their cause, with control runs that "
    "your own function trains."
)
_BY_STEP = ("effective_rank", "distance", "size", "gradient", "dead_units", "mean_average_distance")


def frames(report: "Report") -> Iterator[Header | Frame | Notes]:
    """Layers are numbered from 1. The pictures end before one that overflowed, or was pooled."""
    graph = report.graph
    has_all_nodes = [len(h) == graph.nodes for h in report.activations.values()]
    is_drawn = (np.isfinite(report.layers["size"]) & np.array(has_all_nodes)).cummin()
    layers = dict(enumerate(report.layers["name"][is_drawn], start=1))
    yield Header("layer" if layers else "", list(layers), start=0 if len(layers) == 1 else None)
    nodes = panels.drawn(graph, report.split and report.split.train, MAX_DRAWN)
    ids = nodes["ids"]
    rows = {number: report.activations[name][ids] for number, name in layers.items()}
    fixed: dict[int, np.ndarray] = {}
    for number in layers:
        fixed[number] = fixed_scale(rows[number], fixed.get(number - 1))
    xy, table = None, _table("Every layer", report.layers)
    for number, name in layers.items():
        h, xy = rows[number], flat_picture(rows[number], start=xy)
        is_direct = h.shape[1] == 2
        main = panels.points(
            f"{name}, drawn directly" if is_direct else f"t-SNE of {name}: similar nodes are close",
            nodes,
            xy,
            help=TSNE_HELP,
            size="main",
            caption=panels.sampling(graph, MAX_DRAWN) + warning(h, xy),
            zoom=zoom(h),
            axes=["unit 1", "unit 2"] if is_direct else None,
        )
        whole = report.activations[name]
        axis = fitting_axis(graph, whole)
        spectrum = spectrum_chart("Which frequencies it holds", axis, whole, name)
        shown = [
            main,
            panels.fixed(nodes, fixed[number], h),
            _shares(report, number),
            spectrum | {"size": "chart gv-across"},
            panels.key(),
            _strip(report, layers, fixed, number),
            table,
        ]
        yield Frame(shown, number, name)
    if not layers:
        yield Frame([table])
    yield _verdict(report.findings, report.notes)


def training_frames(
    layers: pd.DataFrame, findings: Sequence[Finding], notes: Sequence[str]
) -> list[Header | Frame | Notes]:
    """`layers` has a row for each step and layer."""
    if layers.empty:
        return [Header(), Frame([]), Notes([*map(Note, notes)])]
    shown = [name for name in _BY_STEP if layers[name].notna().any()]
    last = layers["step"].max()
    table = _table(f"Every layer at step {last:,}", layers[layers["step"] == last])
    maps = [table_chart(layers, name, "step", size="half") for name in shown]
    return [Header(), Frame([*maps, table]), _verdict(findings, notes)]


def _verdict(findings: Sequence[Finding], notes: Sequence[str]) -> Notes:
    found = [Note(evidence, headline.title(kind), "bad") for kind, evidence in findings]
    verdict = [*found, Note(_NO_CAUSE)] if found else [Note(_HEALTHY, "No clear fault", "good")]
    return Notes([*verdict, *[Note(" ".join(notes))] * bool(notes)])


def _measure_line(report: "Report", measure: str, colour: str) -> charts.Trace:
    values = report.layers[measure].replace(np.inf, np.nan).to_numpy()
    names = list(map(charts.text, report.layers["name"]))
    at = np.arange(len(values)) + 1
    name = measure.replace("_", " ")
    return charts.line(at, values, name, colour, mode="lines+markers", text=names)


def _layer_axis(report: "Report") -> dict:
    count = len(report.layers)
    return charts.axis("layer", 0.7, count + 0.3, dtick=1 if count <= 8 else None)


def _measured(report: "Report", measures: Sequence[str]) -> list[str]:
    return [name for name in measures if np.isfinite(report.layers[name]).any()]


def _shares(report: "Report", number: int) -> Panel:
    colours = dict(zip(SHARES, (palette.SIGNAL, palette.NEUTRAL, palette.VALIDATION), strict=True))
    return charts.chart(
        "Collapse, dead units and the probe",
        [_measure_line(report, name, colours[name]) for name in _measured(report, SHARES)],
        _layer_axis(report),
        charts.axis("share", -0.03, 1.03),
        help=_explained(SHARES),
        size="chart",
        marker=number,
    )


def _strip(
    report: "Report", layers: dict[int, str], fixed: dict[int, np.ndarray], chosen: int
) -> Panel:
    ids = drawn_nodes(report.graph, THUMBNAIL_NODES)
    places = np.searchsorted(drawn_nodes(report.graph, MAX_DRAWN), ids)
    views = [
        panels.thumbnail(layers[n], fixed[n][places], {"seek": n - 1}, n == chosen)
        for n in spaced_layers(len(layers), 1)[1:]
    ]
    title = "Layer by layer, in a PCA at true scale"
    return panels.strip(title, panels.describe(report.graph, ids), views)


def _table(title: str, layers: pd.DataFrame) -> Panel:
    names = [name for name in MEASURES if layers[name].notna().any()]

    def shown(name: str, value: float) -> str:
        is_share = name in PERCENTAGES
        return "" if np.isnan(value) else f"{value:.0%}" if is_share else f"{value:.3g}"

    rows = [
        [number, layer["name"], *(shown(name, layer[name]) for name in names)]
        for number, layer in enumerate(layers.to_dict("records"), start=1)
    ]
    columns = ["", "layer", *(WORDS[name] for name in names)]
    return panels.table(title, columns, rows, help=_explained(names), size="text gv-last")


def _explained(measures: Sequence[str]) -> str:
    return " ".join(f"{capitalised(WORDS[name])}: {MEASURES[name]}" for name in measures)
