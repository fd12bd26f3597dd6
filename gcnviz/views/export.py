"""Taking a run away: as a page that replays it, as tables, and as a script."""

import json
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from itertools import chain
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd

from gcnviz.data.files import Choices
from gcnviz.errors import UserError
from gcnviz.experiment import Experiment
from gcnviz.experiment.plugins import plugins_of
from gcnviz.graph import UNLABELLED, dense
from gcnviz.nn.metrics import METRIC_NAMES
from gcnviz.nn.training import Epoch
from gcnviz.runs.run import Run
from gcnviz.runs.steps import Steps, finish
from gcnviz.spreadsheets import inert
from gcnviz.views.playground import PLAYGROUND, training_frames
from gcnviz.views.reel import Reel
from gcnviz.views.verdict import diagnosis

PLAYER = Path(__file__).with_name("player")
PLOTLY = files("plotly") / "package_data" / "plotly.min.js"
MAX_CSV_CELLS = 20_000_000


def to_html(run: Run, layer: int | None = None) -> str:
    """One file that replays the playground offline, with the app's own player."""
    return finish(writing_html(run, layer))


def writing_html(run: Run, layer: int | None) -> Steps[str]:
    items = []
    for item in chain(training_frames(run, layer), diagnosis(run)):
        items.append(item)
        yield None
    return page(PLAYGROUND.source(run.experiment, {}), run.settings.depth, items)


def page(source: str, depth: int, items: Iterable[object]) -> str:
    """The player with a view's items, as one file. `source` is its heading."""
    reel = Reel(depth, source)
    for item in items:
        reel.add(item)
    # A module in a data URL has no folder, so its imports go by name, through an import map.
    modules = {
        f"gcnviz/{path.name}": "data:text/javascript;base64,"
        + b64encode(path.read_bytes().replace(b'from "./', b'from "gcnviz/')).decode()
        for path in PLAYER.glob("*.js")
    }
    return Template((PLAYER / "page.html").read_text(encoding="utf-8")).substitute(
        title=escape(source.encode(errors="replace").decode()),  # UTF-8 has no lone surrogates.
        style=(PLAYER / "player.css").read_text(encoding="utf-8"),
        plotly=PLOTLY.read_text(encoding="utf-8"),
        imports=json.dumps({"imports": modules}),
        reel=reel.since(0)[0].replace("<", "\\u003c"),
    )


def to_iframe(run: Run) -> str:
    return in_iframe(to_html(run))


def in_iframe(html: str, height: int = 800) -> str:
    """A page, for a notebook."""
    style = f"width: 100%; height: {height}px; border: 0"
    return f'<iframe title="gcnviz" style="{style}" srcdoc="{escape(html)}"></iframe>'


def predictions_csv(run: Run) -> str:
    """Each node's predicted class and class probabilities, at the reported epoch."""
    graph, names = run.graph, np.array([*map(inert, run.graph.class_names), ""])
    part = np.where(graph.labels == UNLABELLED, "unlabelled", "unused").astype(object)
    for name, nodes in run.split._asdict().items():
        part[nodes] = name
    scores = _layer(run, run.output)
    table = pd.DataFrame(run.chances(scores))
    table.columns = [f"p({name})" for name in graph.class_names]
    first = {"part": part, "class": names[graph.original.labels]}
    if run.experiment.edits.relabel:
        first["taught_as"] = np.where(part == "train", names[graph.labels], "")
    first["predicted"] = names[scores.argmax(axis=1)]
    return _by_node(run, pd.concat([pd.DataFrame(first), table], axis=1))


def embedding_csv(run: Run, layer: int | None = None) -> str:
    """A layer's activations for every node, at the reported epoch."""
    table = pd.DataFrame(_layer(run, run.check_layer(layer)))
    return _by_node(run, table.rename(columns=lambda unit: f"unit_{unit + 1}"))


def curves_csv(run: Run) -> str:
    table = pd.DataFrame(run.history, columns=Epoch._fields)
    return table.to_csv(index_label="epoch", float_format="%.6g", lineterminator="\n")


def to_script(
    experiment: Experiment, paths: tuple[str, ...] = (), choices: Choices | None = None
) -> str:
    """Python that repeats the run. A user's graph is read from `paths` with `choices`."""
    settings = {name: repr(value) for name, value in experiment.chosen.items()}
    lines = ["import gcnviz", ""]
    for plugin in plugins_of(experiment):
        lines += ["# Run this in the plugin's folder.", f"gcnviz.load_plugin({plugin.path.name!r})"]
    if experiment.data is not None:
        columns = [f"{name}={value!r}" for name, value in (choices or Choices()).keywords.items()]
        lines.append(f"graph = gcnviz.load({', '.join([*map(repr, paths), *columns])})")
        settings["graph"] = "graph"
    arguments = ", ".join(f"{name}={value}" for name, value in settings.items())
    lines.append(f"run = gcnviz.train(gcnviz.Experiment({arguments}))")
    score = f"test {METRIC_NAMES[experiment['metric']]} {{run.score('test'):.4f}}"
    return "\n".join([*lines, f'print(f"{score}")', ""])


def _layer(run: Run, layer: int) -> np.ndarray:
    h = run.layers(run.reported, [layer]).get(layer)
    if h is None:
        raise UserError(f"The {run.layer_name(layer)} overflowed, so there is nothing to save.")
    if np.prod(h.shape) > MAX_CSV_CELLS:
        raise UserError(f"A table can have up to {MAX_CSV_CELLS:,} cells. Choose a narrower layer.")
    return dense(h)


def _by_node(run: Run, table: pd.DataFrame) -> str:
    """Rows go by the user's ids, so that the table can be joined to their own."""
    ids, names = run.graph.node_ids, run.graph.node_names
    if ids:
        table.insert(0, "name", list(map(inert, names)))
    if names:
        table.index = pd.Index(list(map(inert, ids or names)))
    return table.to_csv(index_label="node", float_format="%.6g", lineterminator="\n")
