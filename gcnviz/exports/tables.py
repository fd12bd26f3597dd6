"""A run's predictions, activations and learning curves as CSV."""

import numpy as np
import pandas as pd

from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, dense
from gcnviz.nn.training import Epoch
from gcnviz.runs.run import LiveRun
from gcnviz.spreadsheets import inert

MAX_CSV_CELLS = 20_000_000


def predictions_csv(run: LiveRun) -> str:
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


def embedding_csv(run: LiveRun, layer: int | None = None) -> str:
    """A layer's activations for every node, at the reported epoch."""
    table = pd.DataFrame(_layer(run, run.check_layer(layer)))
    return _by_node(run, table.rename(columns=lambda unit: f"unit_{unit + 1}"))


def curves_csv(run: LiveRun) -> str:
    table = pd.DataFrame(run.history, columns=Epoch._fields)
    return table.to_csv(index_label="epoch", float_format="%.6g", lineterminator="\n")


def _layer(run: LiveRun, layer: int) -> np.ndarray:
    h = run.layers(run.reported, [layer]).get(layer)
    if h is None:
        raise UserError(f"The {run.layer_name(layer)} overflowed, so there is nothing to save.")
    if np.prod(h.shape) > MAX_CSV_CELLS:
        raise UserError(f"A table can have up to {MAX_CSV_CELLS:,} cells. Choose a narrower layer.")
    return dense(h)


def _by_node(run: LiveRun, table: pd.DataFrame) -> str:
    """Rows go by the user's ids, so that the table can be joined to their own."""
    ids, names = run.graph.node_ids, run.graph.node_names
    if ids:
        table.insert(0, "name", list(map(inert, names)))
    if names:
        table.index = pd.Index(list(map(inert, ids or names)))
    return table.to_csv(index_label="node", float_format="%.6g", lineterminator="\n")
