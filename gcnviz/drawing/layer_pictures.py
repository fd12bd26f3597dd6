"""Pictures of a run's layers: the t-SNE of one, and several at a fixed scale."""

from typing import Any

import numpy as np

from gcnviz.analysis.layout import MAX_DRAWN, drawn_nodes
from gcnviz.analysis.projection import ROUNDING, fixed_scale, has_collapsed, spread
from gcnviz.analysis.tsne import turned_towards
from gcnviz.drawing import panels
from gcnviz.drawing.reel import Panel
from gcnviz.graph import Matrix
from gcnviz.runs import run as runs
from gcnviz.runs.run import THUMBNAIL_NODES, LiveRun

STRIP = 8
MAGNIFIED = 0.15
TSNE_HELP = (
    "Each mark is a node. t-SNE places nodes close together when their activations in this layer "
    "are alike. Its axes mean nothing, and it enlarges even tiny differences, so read it beside "
    "the fixed-scale view. It is drawn smaller as the rows align, and as one spot once only "
    "rounding parts them."
)


class LayerPictures:
    """Draws one layer of a run, epoch after epoch, so that its points move smoothly.

    Its first pictures are turned to match the positions `like`, if there are any.
    """

    def __init__(self, run: LiveRun, layer: int | None, like: np.ndarray | None = None) -> None:
        self.run, self.asked, self.like = run, run.check_layer(layer), like
        self.layer = self.asked
        self.ids = drawn_nodes(run.graph, MAX_DRAWN)
        self.nodes = panels.drawn(run.graph, run.split.train, MAX_DRAWN)
        self.activations: dict[int, Matrix] = {}
        self.frame: runs.Frame | None = None
        self.fixed = like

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
        if before is None and self.like is not None and rows.shape[1] != 2:
            self.frame = self.frame._replace(points=turned_towards(self.frame.points, self.like))
        if before is None or self.layer:
            self.fixed = fixed_scale(rows, (leader or self).fixed)
        assert self.fixed is not None
        scores = self.activations.get(run.output)
        shared: dict[str, Any] = {"knob": "node", "epoch": epoch}
        if scores is not None:
            shared["predicted"] = panels.answers(scores[self.ids])
        title, more = f"{name.capitalize()}: alike nodes lie together (t-SNE)", {}
        if rows.shape[1] == 2:
            title, more = f"{name.capitalize()}, drawn directly", {"axes": ["unit 1", "unit 2"]}
        instead = (
            f"Later layers overflowed, so this is {name}. " if self.layer != self.asked else ""
        )
        xy = self.frame.points
        sample = panels.sampling(run.graph, MAX_DRAWN)
        caption = f"Epoch {epoch}. {sample}{instead}{warning(rows, xy)}"
        if leader and leader.frame and not more:
            xy = turned_towards(xy, leader.frame.points)
        about = f"{TSNE_HELP} Click a node to inspect it."
        embedding = panels.points(
            title, self.nodes, xy, help=about, size="main", caption=caption, zoom=zoom(rows)
        )
        return embedding | shared | more, panels.fixed(self.nodes, self.fixed, rows, **shared)


def warning(rows: Matrix, points: np.ndarray) -> str:
    """What a viewer could not tell from the t-SNE `points` of these rows."""
    if not np.ptp(points, axis=0).any():
        if has_collapsed(rows) and abs(rows).max() > 0:
            return "Collapsed to one spot: all rows point the same way, but for rounding."
        return "Collapsed to one spot: every node has the same activations."
    if rows.shape[1] > 2 and spread(rows) < MAGNIFIED:
        return "The nodes are almost alike. t-SNE magnifies what is left."
    return ""


def zoom(rows: Matrix) -> float:
    """The share of its room that a t-SNE fills: less for each digit that the spread has lost."""
    if rows.shape[1] <= 2:
        return 1.0
    return float(np.interp(np.log(spread(rows) or ROUNDING), np.log([ROUNDING, MAGNIFIED]), [0, 1]))


class Strip:
    """Small fixed-scale pictures of a few layers, from the input to the output."""

    def __init__(self, run: LiveRun, chosen: int | None) -> None:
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
        return panels.strip("True classes, layer by layer, at one fixed scale", self.nodes, views)


def spaced_layers(last: int, chosen: int) -> list[int]:
    """The input, the output, the chosen layer, and others at growing distances."""
    layers, wanted = {0, last, chosen}, min(STRIP, last + 1)
    for count in range(2, 4 * STRIP):
        if len(layers | (more := set(np.geomspace(1, last, count).round().astype(int)))) >= wanted:
            return sorted(map(int, layers | more))
    return sorted(layers)
