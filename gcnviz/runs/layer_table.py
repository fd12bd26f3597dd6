"""A run's table of layers at one epoch, with the columns that `gcnviz.inspect` reports."""

from typing import Any, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from gcnviz.analysis.measures import MEASURES, measure
from gcnviz.analysis.nodes import Nodes
from gcnviz.analysis.probe import probe_scores
from gcnviz.cache import DERIVED
from gcnviz.graph import dense
from gcnviz.runs.run import LiveRun
from gcnviz.serving.steps import Steps
from gcnviz.tracing.capture import gradient_sizes

Rows: TypeAlias = list[dict[str, Any]]
"""One for each layer after the input: its name, and each measure or else NaN."""


def measuring_layers(run: LiveRun, epoch: int, with_probe: bool = True) -> Steps[Rows]:
    """A layer that overflowed has an infinite size. The probe takes most of the time."""
    key = "layer table", run.experiment.digest, epoch, with_probe
    if (rows := DERIVED.get(key)) is not None:
        return rows
    numbers, rows = range(1, run.output + 1), []
    gradients = dict(enumerate(gradient_norms(run, epoch)))
    layers, nodes = run.layers(epoch, numbers), Nodes(run.graph.nodes, run.graph.adjacency)
    for number in numbers:
        yield None
        found = {"size": np.inf}
        if number in layers:
            h = dense(layers.pop(number))
            found = measure(h, nodes)
            found["gradient"] = gradients.get(number, np.nan)
            found["probe"] = _probe_accuracy(run, h) if with_probe else np.nan
        values = {name: float(found.get(name, np.nan)) for name in MEASURES}
        rows.append({"name": run.layer_name(number), **values})
    DERIVED.put(key, rows)
    return rows


def gradient_norms(run: LiveRun, epoch: int) -> np.ndarray:
    """‖∂loss/∂H‖ of the training loss, without dropout. Index 0 is the input, which has none."""
    with run.rewound(epoch) as network:
        if not network.parameters:
            return np.array([np.nan])
        stages = list(network.stages())
        taught = run.split.train, run.graph.labels[run.split.train]
        return np.array([np.nan, *gradient_sizes(stages[-1], stages, *taught)])


def _probe_accuracy(run: LiveRun, h: np.ndarray) -> float:
    if not len(nodes := run.split.validation[:5000]):
        return np.nan
    with threadpool_limits(1):  # Its many small products only wait for more threads.
        scores = probe_scores(h, run.graph, run.split, nodes)
    return np.nan if scores is None else (scores.argmax(axis=1) == run.graph.labels[nodes]).mean()
