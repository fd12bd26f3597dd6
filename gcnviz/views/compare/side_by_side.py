"""Two to four experiments on one clock."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from gcnviz.diagnosis.phrases import epoch_in_words
from gcnviz.drawing import Frame, Header, Note, Notes, Panel, charts, palette, panels
from gcnviz.drawing.curves import CURVES_HELP
from gcnviz.drawing.layer_pictures import LayerPictures, tsne_title
from gcnviz.drawing.reel import Link
from gcnviz.drawing.response import response_chart
from gcnviz.errors import UserError
from gcnviz.experiment import OPTIONS, Experiment, in_titles, spelled
from gcnviz.graph import capitalised
from gcnviz.nn.metrics import METRIC_NAMES
from gcnviz.nn.rules import RULES
from gcnviz.runs.run import LiveRun, shared_run
from gcnviz.views.playground import progress, score
from gcnviz.views.view import GRAPH_SETTINGS, SPLIT_SETTINGS, Knob, View, stamp

MOST = 4
SHARED = (*GRAPH_SETTINGS, *SPLIT_SETTINGS, "seed", "metric", "device")
_SIZES = {1: "low", 2: "low", 3: "low-third", 4: "low-quarter"}


def pinned(pins: str, experiment: Experiment, instead_of: str | None = None) -> str:
    """`pins` with this experiment added or put in one's place: `rule:sum,depth:4;rule:mlp`."""
    own = {"rule": experiment.rule, **experiment.params}
    pin = ",".join(
        f"{key}:{value}" for key, value in own.items() if key not in map(spelled, SHARED)
    )
    others = [pin if other == instead_of else other for other in each_pin(pins)]
    return ";".join(dict.fromkeys([*others, pin]))


def each_pin(pins: str) -> list[str]:
    return list(dict.fromkeys(filter(None, pins.split(";"))))


def unpinned(pins: str, pin: str) -> str:
    return ";".join(other for other in each_pin(pins) if other != pin)


def is_pinned(pins: str, experiment: Experiment) -> bool:
    """Whether a pin gives this very run, however it is spelled."""
    for pin in each_pin(pins):
        with suppress(UserError):
            if _pinned_run(pin, experiment).digest == experiment.digest:
                return True
    return False


def pin_in_words(pin: str, experiment: Experiment) -> str:
    """'Sum, depth 4, dropout 0.2'. A link's faulty pin is given as it is."""
    try:
        run = _pinned_run(pin, experiment)
    except UserError:
        return pin[:60]
    return run_in_words(run, _own_settings(run))


def _own_settings(run: Experiment) -> list[str]:
    named = [name for name in run.chosen if name not in SHARED]
    return list(dict.fromkeys(["rule", "depth", *named]))


def _pinned_run(pin: str, experiment: Experiment) -> Experiment:
    shared = {name: getattr(experiment, name) for name in SHARED}
    own = dict(pair.partition(":")[::2] for pair in pin.split(","))
    return Experiment.from_params(own | shared, experiment.data)


def run_in_words(experiment: Experiment, names: Sequence[str]) -> str:
    """The layer type comes first, since it is what a network is called by."""
    ordered = sorted(names, key=lambda name: name != "rule")
    words = in_titles({name: experiment[name] for name in ordered if experiment.applies(name)})
    return capitalised(words) if words.split(" ")[0].islower() else words


def rivals(experiment: Experiment, rules: Sequence[str], pins: str) -> list[Experiment]:
    """The pinned runs and the sidebar's, or with no pins the sidebar's under each rule.

    A user's module has no rule, so it stands beside the GCN.
    """
    if not pins and not experiment.applies("rule"):
        return [experiment, experiment.change(model="gcn")]
    if not pins:
        if not 2 <= len(rules) <= MOST:
            raise UserError(f"Choose from 2 to {MOST} layer types to compare, not {len(rules)}.")
        return [experiment.change(rule=rule) for rule in rules]
    found = [_pinned_run(pin, experiment) for pin in each_pin(pins)]
    return list({each.digest: each for each in [*found, experiment]}.values())[:MOST]


def differences(experiments: Sequence[Experiment]) -> list[str]:
    """The settings in which the experiments that have them differ."""
    return [
        name
        for name in OPTIONS
        if len({each[name] for each in experiments if each.applies(name)}) > 1
    ]


class Lane:
    """One run's column. After the run's end it holds the last picture."""

    def __init__(self, run: LiveRun, name: str, size: str) -> None:
        self.run, self.name, self.size = run, name, size
        self.pictures, self.epochs = LayerPictures(run, None), run.key_epochs()
        self.epoch, self.coming = -1, -1
        self.ended = False
        self.panels: list[Panel] = []

    def reach(self, stop: int, leader: "Lane") -> Generator:
        epoch = self.epoch
        while not self.ended and self.coming <= stop and epoch < stop:
            if self.coming > epoch:
                epoch = self.coming
                self.ended = self.run.is_last(epoch)
                continue
            coming = next(self.epochs, -1)
            self.ended = coming == -1
            self.coming = self.coming if coming is None else coming
            yield progress(self.run)
        if epoch != self.epoch:
            self.epoch = epoch
            self._draw(None if leader is self else leader.pictures)

    def _draw(self, leader: LayerPictures | None) -> None:
        run, pictures, low, tall = self.run, self.pictures, self.size, self.size + " gv-tall"
        embedding, fixed = pictures.draw(self.epoch, [], leader)
        layer, title = run.layer_name(pictures.layer), self.name
        shown = layer.capitalize() if "axes" in embedding else tsne_title(layer)
        caption = f"{shown} at epoch {self.epoch}. {''.join(pictures.remarks)}".strip()
        if self.ended and run.history:
            title += f" · {score(run).text}"
            metric, when = METRIC_NAMES[run.settings.metric], epoch_in_words(run.experiment)
            caption += f" The score is validation {metric} at the {when} ({run.reported})."
        caption += " Training overflowed." * (self.ended and run.diverged)
        own = panels.named(
            nodes=embedding | {"title": title, "caption": caption, "size": tall, "knob": None},
            fixed=fixed | {"size": low + " gv-short", "knob": None},
            response=response_chart(run, self.epoch, pictures.layer, pictures.activations, low),
        )
        source = f"{stamp(run.experiment)}, epoch {self.epoch}"
        self.panels = [panel | {"source": source} for panel in own]


def side_by_side(
    experiment: Experiment, rules: tuple[str, ...], pins: str, only: float | None = None
) -> Generator:
    experiments = rivals(experiment, rules, pins)
    differing = differences(experiments) or _own_settings(experiments[0])
    size = _SIZES[len(experiments)]
    lanes = [Lane(shared_run(each), run_in_words(each, differing), size) for each in experiments]
    stops = sorted({epoch for lane in lanes for epoch in lane.run.schedule})
    yield Header("epoch", stops, story="".join(each.digest for each in experiments))
    status = f"They differ in {', '.join(OPTIONS[name].noun for name in differing[:3])}"
    status += "…" if len(differing) > 3 else ""
    status = status if len(lanes) > 1 else "One run so far: change a setting in the sidebar"
    for stop in stops if only is None else [next((s for s in stops if s >= only), stops[-1])]:
        for lane in lanes:
            yield from lane.reach(stop, lanes[0])
        embeddings, fixed, responses = zip(*(lane.panels for lane in lanes), strict=True)
        row = [*embeddings, *fixed, panels.key(), *responses, *_curves(lanes, stops[-1])]
        yield Frame(row, max(lane.epoch for lane in lanes), status)
        if all(lane.ended for lane in lanes):
            break
    text: list[str | Link] = [
        f"With this seed, validation {METRIC_NAMES[experiment['metric']]} is "
    ]
    for lane in lanes:
        words = f"{score(lane.run).text} for {lane.name}"
        text += [Link(words, panels.open_run(lane.run.experiment)), "; "]
    text[-1] = ". One seed is too little to rank settings."
    yield Notes([Note(text, button="Run a sweep", action=panels.set_knobs(view="sweep"))])


def _curves(lanes: Sequence[Lane], last: int) -> list[Panel]:
    metric = lanes[0].run.settings.metric
    losses, scores = [], []
    for number, lane in enumerate(lanes):
        history = np.array(lane.run.history[: lane.epoch + 1]).reshape(-1, 4)
        style = lane.name, palette.series(number), ("solid", "dash", "dot", "dashdot")[number]
        losses.append(charts.line(range(len(history)), history[:, 1], *style))
        scores.append(charts.line(range(len(history)), history[:, 3], *style))
        if lane.ended and len(history):
            best = [lane.run.reported], [score(lane.run).share]
            scores.append(charts.dots(*best, *style[:2], 10, showlegend=False))
    epochs, name = charts.axis("epoch", 0, max(last, 1)), METRIC_NAMES[metric]
    chart = partial(charts.chart, help=CURVES_HELP, size="low")
    shown = panels.named(
        curves=chart(
            f"Validation {name}: a dot marks each run's score",
            scores,
            epochs,
            charts.score_axis(name, metric),
        ),
        loss=chart("Validation loss", losses, epochs, charts.axis("loss", log=True)),
    )
    source = "; ".join(stamp(lane.run.experiment) for lane in lanes)
    return [panel | {"source": source} for panel in shown]


def _lead(experiment: Experiment, rules: tuple[str, ...], pins: str) -> str:
    if pins:
        return (
            "The pinned runs and the sidebar's, up to four, all on the same graph, split and "
            "seed. **Change a setting** to see it beside the pins."
        )
    if not experiment.applies("rule"):
        return (
            "Your model beside the built-in GCN, on the same graph, split and seed. "
            "**Move Depth.** To compare anything else, pin runs in the playground."
        )
    return (
        "The same graph, split and seed, with different layer types. **Move Depth to 8** and see "
        "which fails first. To compare anything else, pin runs in the playground."
    )


SIDE_BY_SIDE = View(
    "Side by side",
    _lead,
    side_by_side,
    {
        "rules": Knob(
            "Layer types",
            "Choose two to four ways to mix a node with its neighbours. Every other setting is the "
            "sidebar's.",
            RULES,
            several=True,
            default=("renormalized", "random-walk", "sum"),
            when=lambda values: not values["pins"],
            needs=lambda experiment: experiment.applies("rule"),
        ),
        "pins": Knob("Pins", "Runs pinned in the playground.", text=True, default="", hidden=True),
    },
    more="""
Each column is one run. Its **score** is measured on the validation nodes, which it did not train
on, at its **best epoch**: the training step at which they scored highest.

A node's **embedding** is the numbers that a layer gives it. **t-SNE** draws nodes with similar
embeddings close together, but it enlarges even tiny differences. The **PCA at true scale** never
zooms, so it shows how different the nodes really are.
""",
    uses=lambda values: [name for name in OPTIONS if name != "rule" or values["pins"]],
    place="epoch",
    trains=rivals,
)
