"""The network's diagram: its layers with their parts, pictures, signals and dead units."""

import numpy as np

from gcnviz.analysis import smoothness
from gcnviz.diagnosis.layer_measures import Signal, signals
from gcnviz.drawing.layer_pictures import Thumbnails
from gcnviz.drawing.panels import packed
from gcnviz.drawing.reel import Panel
from gcnviz.graph import Matrix, counted, two_digits
from gcnviz.runs.run import LiveRun

MOST_PICTURES = 8
NOTABLE = 10
"""The factor by which a signal must shrink or grow for the caption to say so."""
HELP = (
    "The nodes' features pass through the layers from left to right. To mix is to combine each "
    "node with its neighbours, and the weights are the numbers that training changes. A unit is "
    "one of the numbers that a layer gives each node, and it is dead if it is zero for every node. "
    "An arc is a skip connection, which carries an earlier output around a layer. Each circle "
    "is a PCA at true scale, in the true classes: nodes that have become alike make one spot. The "
    "band is the signal's size, as a root mean square, and its thickness halves whenever that "
    "shrinks 16-fold. Click a layer to see it in the t-SNE and the spectrum."
)


class Diagram:
    """One run's diagram, epoch after epoch. The player folds the layers that it has no room for."""

    def __init__(self, run: LiveRun, chosen: int) -> None:
        self.run, self.outline = run, run.network.model.outline()
        wanted = [0, run.output, chosen, 1, run.last_hidden, *range(2, run.output)]
        self.order = list(dict.fromkeys(wanted))[:MOST_PICTURES]
        self.thumbnails = Thumbnails(run, sorted(self.order))
        features = run.network.input
        self.input = Signal(features.shape[1], smoothness.root_mean_square(features), 0)

    def panel(
        self, epoch: int, activations: dict[int, Matrix], chosen: int, its_picture: np.ndarray
    ) -> Panel:
        """`its_picture` is the `chosen` layer's, with all the nodes that its t-SNE has."""
        run, outline = self.run, self.outline
        measured = [self.input, *signals(run, epoch)]
        pictures = self.thumbnails.draw(activations, {chosen: its_picture})
        layers = [self._described(number, each.width) for number, each in enumerate(measured)]
        views = [
            {"layer": layer, "xy": packed(pictures[layer], 256) if layer in pictures else None}
            for layer in self.order
        ]
        entry = {"steps": outline.entry, "holds": self._holds(1, outline.entry_width)}
        return {
            "kind": "network",
            "size": "network" + " gv-crowded" * any(len(each.steps) > 3 for each in outline.stages),
            "testid": "network",
            "title": f"The network has {counted(run.settings.depth, run.layer_noun)}",
            "help": HELP,
            "caption": self._caption(measured),
            "nodes": self.thumbnails.nodes,
            "entry": entry if outline.entry else None,
            "layers": layers,
            "noun": run.layer_noun,
            "signal": [float(f"{each.size:.3g}") for each in measured],
            "dead": [each.dead for each in measured],
            "views": views,
            "chosen": chosen,
        }

    def _described(self, number: int, width: int) -> dict:
        run = self.run
        if not number:
            name = "Features" if run.network.model.trains else "Labels"
            return {"name": name, "width": width, "holds": f"{width:,} per node", "skips": ()}
        is_head = number == run.output > run.settings.depth
        return {
            "name": "Output" if is_head else f"{run.layer_noun.capitalize()} {number}",
            "width": width,
            "holds": self._holds(number, width),
            **self.outline.stages[number - 1]._asdict(),
        }

    def _holds(self, number: int, width: int) -> str:
        has_scores = self.run.counts_steps or number == self.run.output
        return counted(width, "score" if has_scores else "unit")

    def _caption(self, measured: list[Signal]) -> str:
        last, noun = self.run.last_hidden, self.run.layer_noun
        hidden = measured[1 : last + 1]
        first, final = hidden[0].size, hidden[-1].size
        place = f"{noun} {last}"
        if not np.isfinite(final):
            change = f"has overflowed by {place}"
        elif not final:
            change = f"is zero by {place}"
        elif first and max(first / final, final / first) >= NOTABLE:
            way, factor = ("shrinks", first / final) if final < first else ("grows", final / first)
            change = f"{way} {two_digits(factor)}-fold from {noun} 1 to {place}"
        else:
            change = ""
        dead, units = sum(each.dead for each in hidden), sum(each.width for each in hidden)
        are = "is" if dead == 1 else "are"
        deaths = f"{dead:,} of {units:,} units {are} dead (red): zero for every node."
        if change:
            return f"The signal (the band) {change}" + (f", and {deaths}" if dead else ".")
        arcs = "Arcs are skip connections." * any(stage.skips for stage in self.outline.stages)
        key = "Circles show the nodes. The band shows the signal's size."
        return f"{key} {deaths if dead else arcs}".strip()
