"""The playground: one run as it trains."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from gcnviz.analysis.layout import MAX_DRAWN, drawn_nodes, layout
from gcnviz.analysis.projection import fixed_scale
from gcnviz.data.catalog import GRAPHS
from gcnviz.diagnosis.controls import can_be_eased, easing
from gcnviz.drawing import Frame, Header, Panel, charts, palette, panels
from gcnviz.drawing.formula import in_words
from gcnviz.drawing.layer_pictures import LayerPictures, Strip
from gcnviz.drawing.response import response_chart
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.experiment.plugins import plugins_of
from gcnviz.experiment.settings import MAX_DEPTH
from gcnviz.graph import counted
from gcnviz.nn.description import is_as_described
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.runs.run import LiveRun, shared_run
from gcnviz.serving.steps import Progress, Steps, finish
from gcnviz.views.verdict import diagnosis
from gcnviz.views.view import Knob, View

_UPRIGHT: dict[str, Any] = {"tickangle": 0, "nticks": 4}
GRAPH_HELP = (
    "Each mark is a node, and each line an edge. Nodes are placed by the graph's edges or its own "
    "drawing, never by their classes. Click one to see its reach and its sums, or to edit it. "
    "Scroll to zoom, and then drag to pan. If only a few nodes have features, they are marked as "
    "beacons. A node has no answer if all its class scores are equal, as when no features reach "
    "it. Accuracy counts that as a guess of the first class."
)
CURVES_HELP = (
    "An epoch is one training step. The loss is the cross-entropy, −mean log p(true class), "
    "without dropout. The network learns from the training nodes alone; the validation nodes "
    "choose the epoch whose test score is reported."
)


class Screen:
    """The playground's panels for one run, at one key epoch after another."""

    def __init__(self, run: LiveRun, layer: int | None) -> None:
        graph, places = run.graph, layout(run.graph)
        in_tsne = np.isin(drawn_nodes(graph), drawn_nodes(graph, MAX_DRAWN))
        self.run, self.pictures = run, LayerPictures(run, run.layer_if_any(layer), places[in_tsne])
        # A large lattice is drawn whole, while its t-SNE shows a sample.
        self.all_nodes = None if in_tsne.all() else panels.drawn(graph, run.split.train)
        self.strip, self.places = Strip(run, self.pictures.asked), panels.packed(places)
        self.unedited = None
        if any(run.experiment.edits):
            with suppress(UserError):  # Its refusal takes only the comparison away.
                self.unedited = shared_run(run.experiment.unedited())

    def header(self, bar: dict[str, Any] | None = None) -> Header:
        run, asked = self.run, str(self.pictures.asked)
        names = {str(number): run.layer_name(number) for number in range(run.output + 1)}
        menu = {"knob": "layer", "label": "Layer", "value": asked, "options": names}
        return Header("epoch", run.schedule, story=run.experiment.digest, menu=menu, bar=bar)

    def training_the_unedited(self, epoch: int) -> Steps[None]:
        """Bring the run that an edited one is compared with as far as `epoch`."""
        for key in self.unedited.key_epochs() if self.unedited else ():
            if key is not None and key >= epoch:
                return
            yield None

    def panels(self, epoch: int) -> list[Panel]:
        run, pictures = self.run, self.pictures
        embedding, fixed = pictures.draw(epoch, self.strip.layers)
        layer, activations = pictures.layer, pictures.activations
        if self.all_nodes:
            fixed["caption"] += ", in a sample"
        return panels.named(
            nodes=embedding | self._on_the_graph(epoch),
            fixed=fixed,
            curves=curves_chart(run, epoch),
            response=response_chart(run, epoch, layer, activations, "chart gv-response"),
            key=panels.key(),
            strip=self.strip.panel(activations, pictures),
        )

    def _on_the_graph(self, epoch: int) -> Panel:
        """What the player needs to draw the nodes in their places in the graph."""
        run, pictures = self.run, self.pictures
        caption = f"Epoch {epoch}. {panels.sampling(run.graph)}"
        graph: Panel = {"help": GRAPH_HELP, "caption": caption}
        parts = {
            "size": "main gv-wide",
            "places": self.places,
            "graph": graph,
            "layerName": run.layer_name(pictures.layer),
            "reach": run.network.reach(),
        }
        if self.all_nodes:
            ids = self.all_nodes["ids"]
            graph |= self._answers(epoch, ids) | {"tones": self._tones(ids)}
        return parts | self._answers(epoch, pictures.ids) | {"allNodes": self.all_nodes}

    def _answers(self, epoch: int, ids: np.ndarray) -> Panel:
        """What the network says of these nodes, unless it has overflowed."""
        if (scores := self.pictures.activations.get(self.run.output)) is None:
            return {}
        predicted = panels.answers(scores)
        confidence = np.rint(250 * self.run.chances(scores[ids]).max(axis=1)).astype(np.uint8)
        said = {"predicted": predicted[ids], "confidence": confidence}
        return said | self._changes(epoch, predicted, ids)

    def _changes(self, epoch: int, predicted: np.ndarray, ids: np.ndarray) -> Panel:
        """The predictions that differ from the unedited run's, at the same epoch if it was kept."""
        if (other := self.unedited) is None:
            return {}
        finish(self.training_the_unedited(epoch))
        kept = other.kept_near(epoch)
        if (scores := other.layers(kept, [other.output]).get(other.output)) is None:
            return {}
        changed = panels.answers(scores) != predicted
        when = "" if kept == epoch else f" at its epoch {kept}"
        words = f"{counted(int(changed.sum()), 'prediction')} changed from the unedited run{when}."
        return {"changed": np.flatnonzero(changed[ids]), "changes": words}

    def _tones(self, ids: np.ndarray) -> np.ndarray:
        """These nodes' places in the fixed-scale view, which colour them by their activations."""
        pictures = self.pictures
        xy = fixed_scale(pictures.activations[pictures.layer][ids])
        assert pictures.fixed is not None
        turn = np.linalg.lstsq(xy[pictures.ids], pictures.fixed)[0]
        return panels.packed(xy @ turn)


def playground(
    experiment: Experiment, layer: int | None = None, only: float | None = None
) -> Generator:
    run = shared_run(experiment)
    yield from training_frames(run, layer, only)
    yield from diagnosis(run)


def training_frames(
    run: LiveRun, layer: int | None, only: float | None = None
) -> Iterator[Header | Frame | Progress]:
    screen = Screen(run, layer)
    yield screen.header()
    yield from epoch_frames(run, screen.panels, only)


def epoch_frames(
    run: LiveRun, draw: Callable[[int], list[Panel]], only: float | None = None
) -> Iterator[Frame | Progress]:
    """A frame for each key epoch as it is trained, and then a landmark at the scored epoch.

    With `only`, there is one frame: that of the first key epoch from there on, or of the last.
    """
    for epoch in run.key_epochs():
        yield progress(run)
        if epoch is None:
            continue
        if only is None:
            yield frame_of(run, epoch, draw(epoch))
        elif epoch >= only or run.is_last(epoch):
            yield frame_of(run, epoch, draw(epoch))
            return
    if run.history:
        yield frame_of(run, run.reported, draw(run.reported), scored(run))


def progress(run: LiveRun) -> Progress:
    done, planned = max(len(run.history) - 1, 0), run.schedule[-1]
    if done >= planned:
        return Progress("Drawing…")
    return Progress(f"Training: epoch {done} of {planned}…", done / planned)


def trained(run: LiveRun) -> Generator[Progress, None, LiveRun]:
    """For a view that has nothing to show until training ends."""
    for _ in run.key_epochs():
        yield progress(run)
    return run


def frame_of(run: LiveRun, epoch: int, shown: list[Panel], landmark: str = "") -> Frame:
    device = run.network.device.type.upper()
    return Frame(shown, epoch, standing(run, epoch), landmark=landmark, device=device)


def standing(run: LiveRun, epoch: int) -> str:
    """The validation score of this very epoch."""
    if not run.history:
        return "overflowed"
    metric = run.settings.metric
    score = show_score(run.history[epoch].validation_score, metric)
    ending = " · then it overflowed" if run.diverged and run.is_last(epoch) else ""
    return f"validation {METRIC_NAMES[metric]} {score}{ending}"


def scored(run: LiveRun) -> str:
    """A finished run's test score, with the epoch that it belongs to."""
    metric = run.settings.metric
    score = show_score(run.score("test"), metric, 1)
    untrained = " (untrained)" if run.network.parameters and not run.reported else ""
    return f"Scored at epoch {run.reported}{untrained}: test {METRIC_NAMES[metric]} {score}"


def curves_chart(run: LiveRun, epoch: int, size: str = "chart") -> Panel:
    """Loss and score up to `epoch`, side by side."""
    metric = run.settings.metric
    history = np.array(run.history[: epoch + 1]).reshape(-1, 4)
    at = np.arange(len(history))
    traces = []
    for column, (name, colour) in enumerate(
        (("train", palette.TRAIN), ("validation", palette.VALIDATION))
    ):
        style: dict[str, Any] = {"legendgroup": name, "mode": "lines" if epoch else "markers"}
        second: dict[str, Any] = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
        traces.append(charts.line(at, history[:, column], name, colour, **style))
        traces.append(charts.line(at, history[:, column + 2], name, colour, **style, **second))
    last, worst = max(run.schedule[-1], 1), history[:, :2].max(initial=0)
    loss = charts.axis("loss", 0, 1.05 * worst or 1)
    if worst > 30:
        loss = charts.axis("loss", log=True, dtick=np.ceil(np.log10(worst) / 3))
    return charts.chart(
        "Is it learning?",
        traces,
        charts.axis("epoch", 0, last, domain=[0, 0.38], **_UPRIGHT),
        loss,
        help=CURVES_HELP,
        size=size,
        xaxis2=charts.axis("epoch", 0, last, domain=[0.64, 1], anchor="y2", **_UPRIGHT),
        yaxis2=charts.score_axis(METRIC_NAMES[metric], metric, anchor="x2"),
    )


def _lead(experiment: Experiment, layer: int | None) -> str:
    """It is the same at every depth, since the slider moves without it."""
    is_possible = experiment.architecture.takes(experiment.propagation)
    if is_possible and not (experiment.own_code or is_as_described(experiment.settings)):
        return "**Its source code was edited.** The sidebar's formula is still the original one."
    few_hops = _few_hops(experiment)
    if words := in_words(experiment):
        saving = "Saving its file trains it again." if plugins_of(experiment) else ""
        return " ".join(filter(None, (words, few_hops, saving)))
    if can_be_eased(experiment) and not easing(experiment):
        if few_hops:
            return f"**Made easy to train**, with identity weights and ELU. {few_hops}"
        return (
            "**Made easy to train.** Identity weights keep the signal's size, and no ELU unit can "
            "die. **Drag Depth** to see what the hops do."
        )
    if words := few_hops or _about_the_graph(experiment):
        return words
    averaged = "every node with its" if experiment["self_loop"] else "every node's"
    layer_kind = "graph layer" if experiment["dense_ends"] else "layer"
    return f"Each {layer_kind} averages {averaged} neighbours. **Drag Depth**, or click a node."


def _few_hops(experiment: Experiment) -> str:
    """A sentence, if the hops stop growing at some depth."""
    most, settings = experiment["propagating"], experiment.settings
    if most == MAX_DEPTH or not experiment.propagation.layer.hops(settings):
        return ""
    if not most:
        return "No layer uses the graph, so a greater **Depth** adds layers, but no hops."
    first = "layer uses" if most == 1 else f"{most} layers use"
    return f"Only the first {first} the graph, so a **Depth** above {most} adds no hops."


def _about_the_graph(experiment: Experiment) -> str:
    """What to look for on a built-in graph, as long as it has its own edges and classes."""
    source = GRAPHS.get(str(experiment.graph))
    if experiment["shortcuts"]:
        return (
            "**Short cuts** are random extra edges, which bring distant nodes closer. "
            "**Drag Depth**, or click a node."
        )
    is_changed = any(experiment.edits) or experiment["classes"] != "given"
    return source.lead if source and not is_changed else ""


LAYER = Knob(
    "Layer",
    "0 is the input.",
    low=0,
    high=MAX_DEPTH + 1,
    default=None,
    most=lambda experiment: experiment.architecture.stages(experiment.settings),
    hidden=True,
)
LOOKS = {
    "picture": Knob("Picture", "", ("graph", "tsne"), default="graph"),
    "colour": Knob(
        "Colour",
        "By default, the predicted class on the graph and the true one in the t-SNE.",
        ("class", "predicted", "confidence", "activations"),
        default=None,
    ),
}
PLAYGROUND = View("Playground", _lead, playground, {"layer": LAYER}, place="epoch", looks=LOOKS)
