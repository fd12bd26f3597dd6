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
    "Each mark is a node. t-SNE places nodes close together when their embeddings, the numbers "
    "that this layer gives them, are alike. Its axes mean nothing, and it enlarges even tiny "
    "differences, so read it beside the PCA at true scale. It is drawn smaller as the nodes grow "
    "alike, and as one spot once only rounding parts them."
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
        self._fixed_nodes = _without_edges(self.nodes)
        self.activations: dict[int, Matrix] = {}
        self.frame: runs.Frame | None = None
        self.fixed = like
        self.remarks = "", ""
        """Which nodes and layer the latest t-SNE shows, and its `warning`."""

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
        title, more = f"{tsne_title(name)}: similar nodes lie together", {}
        if rows.shape[1] == 2:
            title, more = f"{name.capitalize()}, drawn directly", {"axes": ["unit 1", "unit 2"]}
        instead = (
            f"Later layers overflowed, so this is {name}. " if self.layer != self.asked else ""
        )
        xy = self.frame.points
        sample = panels.sampling(run.graph, MAX_DRAWN)
        self.remarks = f"{sample}{instead}", warning(rows, xy)
        caption = f"Epoch {epoch}. {''.join(self.remarks)}"
        if leader and leader.frame and not more:
            xy = turned_towards(xy, leader.frame.points)
        about = f"{TSNE_HELP} Click a node to inspect it."
        embedding = panels.points(
            title, self.nodes, xy, help=about, size="main", caption=caption, zoom=zoom(rows)
        )
        fixed = panels.fixed(self._fixed_nodes, self.fixed, rows, **shared)
        return embedding | shared | more, fixed


def _without_edges(nodes: dict[str, Any]) -> dict[str, Any]:
    """A picture at true scale draws none, and they would be a quarter of a trained run's bytes."""
    return nodes | {"edges": nodes["edges"][:0]}


def tsne_title(layer_name: str) -> str:
    return f"t-SNE of {'the ' * layer_name.isalpha()}{layer_name}"


def warning(rows: Matrix, points: np.ndarray) -> str:
    """What a viewer could not tell from the t-SNE `points` of these rows."""
    if not np.ptp(points, axis=0).any():
        if has_collapsed(rows) and abs(rows).max() > 0:
            return "Collapsed to one spot: the nodes differ only in size and by rounding."
        return "Collapsed to one spot: every node has the same activations."
    if rows.shape[1] > 2 and spread(rows) < MAGNIFIED:
        return "The nodes are almost alike. t-SNE magnifies what is left."
    if 2 * (pile := np.unique(points, axis=0, return_counts=True)[1].max()) > len(points):
        return f"{pile:,} nodes look the same to this layer, and hide each other in one spot."
    return ""


def zoom(rows: Matrix) -> float:
    """The share of its room that a t-SNE fills: less for each digit that the spread has lost."""
    if rows.shape[1] <= 2:
        return 1.0
    return float(np.interp(np.log(spread(rows) or ROUNDING), np.log([ROUNDING, MAGNIFIED]), [0, 1]))


class Thumbnails:
    """Small pictures of a few layers at true scale, which turn little between epochs."""

    def __init__(self, run: LiveRun, layers: list[int]) -> None:
        self.layers = layers
        self.ids = drawn_nodes(run.graph, THUMBNAIL_NODES)
        self.nodes = _without_edges(panels.describe(run.graph, self.ids))
        self._among_the_drawn = np.searchsorted(drawn_nodes(run.graph, MAX_DRAWN), self.ids)
        self._pictures: dict[int, np.ndarray] = {}

    def draw(
        self, activations: dict[int, Matrix], drawn: dict[int, np.ndarray] | None = None
    ) -> dict[int, np.ndarray]:
        """Layers that are already `drawn` large keep that picture. Overflowed ones have none."""
        like = None
        for layer in self.layers:
            if drawn and layer in drawn:
                like = self._pictures[layer] = drawn[layer][self._among_the_drawn]
            elif layer in activations and (layer or not self._pictures):
                rows = activations[layer][self.ids]
                like = self._pictures[layer] = fixed_scale(rows, self._pictures.get(layer, like))
        return {layer: self._pictures[layer] for layer in self.layers if layer in activations}


class Strip:
    """A row of thumbnails from the input to the output. Each opens its layer in the playground."""

    def __init__(self, run: LiveRun) -> None:
        self.run, self.thumbnails = run, Thumbnails(run, spaced_layers(run.output, 0))

    def panel(self, epoch: int) -> Panel:
        run, layers = self.run, self.thumbnails.layers
        pictures = self.thumbnails.draw(run.layers(epoch, layers))
        views = [
            panels.thumbnail(
                run.layer_name(layer),
                pictures.get(layer, "overflow"),
                panels.set_knobs(layer=layer, epoch=epoch) | {"page": "playground"},
            )
            for layer in layers
        ]
        title = "The true classes, layer by layer, in a PCA at true scale"
        return panels.strip(title, self.thumbnails.nodes, views)


def spaced_layers(last: int, chosen: int) -> list[int]:
    """The input, the output, the chosen layer, and others at growing distances."""
    layers, wanted = {0, last, chosen}, min(STRIP, last + 1)
    for count in range(2, 4 * STRIP):
        if len(layers | (more := set(np.geomspace(1, last, count).round().astype(int)))) >= wanted:
            return sorted(map(int, layers | more))
    return sorted(layers)
