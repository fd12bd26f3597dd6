"""A run's predictions, activations and learning curves as CSV."""

from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np

from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, dense
from gcnviz.nn.training import Epoch
from gcnviz.runs.run import LiveRun
from gcnviz.spreadsheets import csv_text

MAX_CSV_CELLS = 20_000_000
_DIGITS = ".6g"


def predictions_csv(run: LiveRun) -> str:
    """Each node's predicted class and class probabilities, at the reported epoch."""
    graph, names = run.graph, np.array([*run.graph.class_names, ""], object)
    part = np.where(graph.labels == UNLABELLED, "unlabelled", "unused").astype(object)
    for name, nodes in run.split._asdict().items():
        part[nodes] = name
    scores = _layer(run, run.output)
    first = {"part": part, "class": names[graph.original.labels]}
    if run.experiment.edits.relabel:
        first["taught_as"] = np.where(part == "train", names[graph.labels], "")
    first["predicted"] = names[scores.argmax(axis=1)]
    return _by_node(run, first, (f"p({name})" for name in graph.class_names), run.chances(scores))


def embedding_csv(run: LiveRun, layer: int | None = None) -> str:
    """A layer's activations for every node, at the reported epoch."""
    h = _layer(run, run.check_layer(layer))
    return _by_node(run, {}, (f"unit_{unit + 1}" for unit in range(h.shape[1])), h)


def curves_csv(run: LiveRun) -> str:
    rows = ((epoch, *values) for epoch, values in enumerate(run.history))
    return csv_text([("epoch", *Epoch._fields), *rows], _DIGITS)


def _layer(run: LiveRun, layer: int) -> np.ndarray:
    h = run.layers(run.reported, [layer]).get(layer)
    if h is None:
        raise UserError(f"The {run.layer_name(layer)} overflowed, so there is nothing to save.")
    if np.prod(h.shape) > MAX_CSV_CELLS:
        raise UserError(f"A table can have up to {MAX_CSV_CELLS:,} cells. Choose a narrower layer.")
    return dense(h)


def _by_node(
    run: LiveRun, words: Mapping[str, Iterable], heads: Iterable[str], numbers: np.ndarray
) -> str:
    """Rows go by the user's ids, so that the table can be joined to their own."""
    ids, names = run.graph.node_ids, run.graph.node_names
    first = {"node": ids or names or range(len(numbers)), **({"name": names} if ids else {})}
    columns: dict[str, Iterable] = {**first, **words}
    rows = ((*own, *row.tolist()) for *own, row in zip(*columns.values(), numbers, strict=True))
    return csv_text(chain([(*columns, *heads)], rows), _DIGITS)
