"""The playground: one run as it trains."""

from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np

from gcnviz.analysis.layout import drawn_nodes
from gcnviz.analysis.projection import ROUNDING, fixed_scale, has_collapsed, spread
from gcnviz.analysis.tsne import turned_towards
from gcnviz.diagnosis.controls import easing
from gcnviz.experiment import Experiment
from gcnviz.experiment.settings import MAX_DEPTH
from gcnviz.graph import Matrix
from gcnviz.nn.metrics import METRIC_NAMES, show_score
from gcnviz.runs import run as runs
from gcnviz.runs.run import THUMBNAIL_NODES, Run, shared_run
from gcnviz.views import charts, palette, panels
from gcnviz.views.formula import in_words
from gcnviz.views.reel import Frame, Header, Panel
from gcnviz.views.response import response_chart
from gcnviz.views.verdict import diagnosis
from gcnviz.views.view import Knob, View

STRIP = 8
MAGNIFIED = 0.15
TSNE_HELP = (
    "Each mark is a node. t-SNE places nodes close together when their activations in this layer "
    "are alike. Its axes mean nothing, and it enlarges even tiny differences, so read it beside "
    "the fixed-scale view. It is drawn smaller as the rows align, and as one spot once only "
    "rounding parts them. Click a node to inspect it."
)
CURVES_HELP = (
    "An epoch is one training step. The loss is the cross-entropy, −mean log p(true class), "
    "without dropout. The network learns from the training nodes alone; the validation nodes "
    "choose the epoch whose test score is reported."
)


class LayerPictures:
    """Draws one layer of a run, epoch after epoch, so that its points move smoothly."""

    def __init__(self, run: Run, layer: int | None) -> None:
        self.run, self.asked = run, run.check_layer(layer)
        self.layer = self.asked
        self.ids = drawn_nodes(run.graph)
        self.nodes = panels.describe(run.graph, self.ids, run.split.train)
        self.activations: dict[int, Matrix] = {}
        self.frame: runs.Frame | None = None
        self.fixed: np.ndarray | None = None

    def draw(
        self, epoch: int, also: list[int], leader: "LayerPictures | None" = None
    ) -> tuple[Panel, Panel]:
        """The t-SNE and the fixed-scale view, turned to match a `leader`'s.

        The layers in `also` are left in `activations`.
        """
        run = self.run
        self.layer = self.asked if run.history else run.last_finite(epoch, self.asked)
        self.activations = run.layers(epoch, {self.layer, run.output, *also})
        before, self.frame = self.frame, run.frame(epoch, self.activations[self.layer], self.frame)
        rows, name = self.frame.activations, run.layer_name(self.layer)
        if before is None or self.layer:
            self.fixed = fixed_scale(rows, (leader or self).fixed)
        assert self.fixed is not None
        scores = self.activations.get(run.output)
        shared: dict[str, Any] = {"knob": "node", "epoch": epoch}
        if scores is not None:
            shared["predicted"] = scores[self.ids].argmax(axis=1).astype(np.uint8)
        title, more = f"{name.capitalize()}: alike nodes lie together (t-SNE)", {}
        if rows.shape[1] == 2:
            title, more = f"{name.capitalize()}, drawn directly", {"axes": ["unit 1", "unit 2"]}
        instead = (
            f"Later layers overflowed, so this is {name}. " if self.layer != self.asked else ""
        )
        caption = f"Epoch {epoch}. {panels.sampling(run.graph)}{instead}{self._warning(rows)}"
        xy = self.frame.points
        if leader and leader.frame and not more:
            xy = turned_towards(xy, leader.frame.points)
        embedding = panels.points(
            title, self.nodes, xy, help=TSNE_HELP, size="main", caption=caption, zoom=_zoom(rows)
        )
        return embedding | shared | more, panels.fixed(self.nodes, self.fixed, rows, **shared)

    def _warning(self, rows: Matrix) -> str:
        assert self.frame is not None
        if not np.ptp(self.frame.points, axis=0).any():
            if has_collapsed(rows) and abs(rows).max() > 0:
                return "Collapsed to one spot: all rows point the same way, but for rounding."
            return "Collapsed to one spot: every node has the same activations."
        if rows.shape[1] > 2 and spread(rows) < MAGNIFIED:
            return "The nodes are almost alike. t-SNE magnifies what is left."
        return ""


def _zoom(rows: Matrix) -> float:
    """The share of its room that a t-SNE fills: less for each digit that the spread has lost."""
    if rows.shape[1] <= 2:
        return 1.0
    return float(np.interp(np.log(spread(rows) or ROUNDING), np.log([ROUNDING, MAGNIFIED]), [0, 1]))


class Strip:
    """Small fixed-scale pictures of a few layers, from the input to the output."""

    def __init__(self, run: Run, chosen: int | None) -> None:
        self.run, self.layers = run, spaced_layers(run.output, chosen or 0)
        self.ids = drawn_nodes(run.graph, THUMBNAIL_NODES)
        self.nodes = panels.describe(run.graph, self.ids)
        self._pictures: dict[int, np.ndarray] = {}

    def panel(self, activations: dict[int, Matrix], pictures: LayerPictures | None = None) -> Panel:
        """With `pictures`, a click chooses their layer. Otherwise it opens the playground."""
        views, like = [], None
        for layer in self.layers:
            chosen = pictures is not None and layer == pictures.layer
            if pictures and chosen and pictures.fixed is not None:
                like = self._pictures[layer] = pictures.fixed[
                    np.searchsorted(pictures.ids, self.ids)
                ]
            elif layer in activations and (layer or not self._pictures):
                rows = activations[layer][self.ids]
                like = self._pictures[layer] = fixed_scale(rows, self._pictures.get(layer, like))
            picture = self._pictures[layer] if layer in activations else "overflow"
            action = panels.set_knobs(layer=layer) | ({} if pictures else {"page": "playground"})
            views.append(panels.thumbnail(self.run.layer_name(layer), picture, action, chosen))
        return panels.strip("Layer by layer, at one fixed scale", self.nodes, views)


def playground(experiment: Experiment, layer: int | None = None) -> Generator:
    run = shared_run(experiment)
    yield from training_frames(run, layer)
    yield from diagnosis(run)


def training_frames(run: Run, layer: int | None) -> Iterator[Header | Frame | None]:
    pictures = LayerPictures(run, layer)
    names = {str(number): run.layer_name(number) for number in range(run.output + 1)}
    menu = {"knob": "layer", "label": "Show", "value": str(pictures.asked), "options": names}
    yield Header("epoch", run.schedule, story=run.experiment.digest, menu=menu)
    strip = Strip(run, pictures.asked)

    def draw(epoch: int) -> list[Panel]:
        return [
            *pictures.draw(epoch, strip.layers),
            curves_chart(run, epoch),
            panels.key("side"),
            response_chart(run, epoch, pictures.layer, pictures.activations),
            strip.panel(pictures.activations, pictures),
        ]

    yield from epoch_frames(run, draw)


def epoch_frames(run: Run, draw: Callable[[int], list[Panel]]) -> Iterator[Frame | None]:
    """A frame for each key epoch as it is trained, and then a landmark at the scored epoch."""

    def frame(epoch: int, landmark: str = "") -> Frame:
        status = f"{standing(run, epoch)} · {run.network.device.type.upper()}"
        return Frame(draw(epoch), epoch, status, landmark=landmark)

    for epoch in run.key_epochs():
        yield None if epoch is None else frame(epoch)
    if run.history:
        yield frame(run.reported, scored(run))


def standing(run: Run, epoch: int) -> str:
    """The validation score of this very epoch."""
    if not run.history:
        return "overflowed"
    metric = run.settings.metric
    score = show_score(run.history[epoch].validation_score, metric)
    ending = " · then it overflowed" if run.diverged and run.is_last(epoch) else ""
    return f"validation {METRIC_NAMES[metric]} {score}{ending}"


def scored(run: Run) -> str:
    """A finished run's test score, with the epoch that it belongs to."""
    metric = run.settings.metric
    score = show_score(run.score("test"), metric, 1)
    untrained = " (untrained)" if run.network.parameters and not run.reported else ""
    return f"Scored at epoch {run.reported}{untrained}: test {METRIC_NAMES[metric]} {score}"


def spaced_layers(last: int, chosen: int) -> list[int]:
    """The input, the output, the chosen layer, and others at growing distances."""
    layers, wanted = {0, last, chosen}, min(STRIP, last + 1)
    for count in range(2, 4 * STRIP):
        if len(layers | (more := set(np.geomspace(1, last, count).round().astype(int)))) >= wanted:
            return sorted(map(int, layers | more))
    return sorted(layers)


def curves_chart(run: Run, epoch: int, size: str = "chart") -> Panel:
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
        charts.axis("epoch", 0, last, domain=[0, 0.4]),
        loss,
        help=CURVES_HELP,
        size=size,
        xaxis2=charts.axis("epoch", 0, last, domain=[0.6, 1], anchor="y2"),
        yaxis2=charts.score_axis(METRIC_NAMES[metric], metric, anchor="x2"),
    )


def _lead(experiment: Experiment, layer: int | None) -> str:
    if words := in_words(experiment):
        return words
    if experiment["depth"] > 2 and experiment.applies("propagating") and not easing(experiment):
        return (
            "**Made easy to train.** Identity weights keep the signal's size, and no ELU unit can "
            "die. Follow the strip of layers to see what the hops do."
        )
    if experiment["depth"] < 8:
        return (
            "Each layer of this network averages every node with its neighbours. "
            "Watch the classes part, then **move Depth to 16**. Click a node to inspect it."
        )
    return (
        "A deep network can fail by its hops or by its training. "
        "**Follow the strip of layers**, then read the verdict under it."
    )


LAYER = Knob(
    label="Layer",
    help="0 is the input.",
    low=0,
    high=MAX_DEPTH + 1,
    default=None,
    most=lambda experiment: experiment.architecture.stages(experiment.settings),
    hidden=True,
)
PLAYGROUND = View("Playground", _lead, playground, {"layer": LAYER})
