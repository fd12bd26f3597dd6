"""`gcnviz.inspect`, and its Report of a network's layers and their symptoms."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from torch import nn

from gcnviz.analysis.measures import MEASURES, measure
from gcnviz.analysis.probe import NO_READING, probe_scores
from gcnviz.diagnosis import headline
from gcnviz.errors import UserError
from gcnviz.exports import html
from gcnviz.graph import Graph, Split
from gcnviz.inspection import pictures
from gcnviz.inspection.inputs import read_activations, read_data, read_model
from gcnviz.inspection.symptoms import symptoms
from gcnviz.tracing.capture import Captured

_NO_READING = f"Where the probe has no reading, {NO_READING}."


class Report:
    """With no control runs it names symptoms, and no cause. A notebook shows it as the player.

    layers        a DataFrame with a row for each layer: its name, and its measures
    findings      the symptoms, each with a `kind` and its `evidence`
    activations   each layer's output, (nodes, units), by its name
    notes         what was assumed or left out
    """

    def __init__(
        self,
        captured: Captured,
        graph: Graph,
        split: Split | None,
        notes: Sequence[str] = (),
        distance: Callable[[np.ndarray], float] | None = None,
    ) -> None:
        """`distance` replaces the measured distance from collapse, where a limit is known."""
        self.activations, self.graph, self.split = captured.activations, graph, split
        self.notes = list(notes)
        self._distance = distance
        for name, h in self.activations.items():
            if len(h) != graph.nodes:
                raise UserError(f"{name} has {len(h):,} rows, for {graph.nodes:,} nodes.")
        with threadpool_limits(1):  # The probe's many small products only wait for more threads.
            rows = [{"name": name, **self._measured(h)} for name, h in self.activations.items()]
        self.layers = pd.DataFrame(rows, columns=["name", *MEASURES])
        self.layers["gradient"] = list(captured.gradients) or np.nan
        hidden = max(len(rows) - captured.ends_in_scores, 1)
        self.findings = symptoms(self.layers, hidden, self.activations, graph)

    def _measured(self, h: np.ndarray) -> dict[str, float]:
        if np.isfinite((found := measure(h, self.graph))["size"]):
            found["probe"] = self._probe(h)
            found |= {"distance": self._distance(h.astype(np.float64))} if self._distance else {}
        return found

    def _probe(self, h: np.ndarray) -> float:
        if self.split is None or not len(nodes := self.split.validation[:5000]):
            return np.nan
        if (scores := probe_scores(h, self.graph, self.split, nodes)) is None:
            if _NO_READING not in self.notes:
                self.notes.append(_NO_READING)
            return np.nan
        return float((scores.argmax(axis=1) == self.graph.labels[nodes]).mean())

    def to_html(self) -> str:
        """One page that works offline: each layer's t-SNE and spectrum, the strip and the table."""
        return html.page("A network, layer by layer", len(self.layers), pictures.frames(self))

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.to_html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        return html.in_iframe(self.to_html(), height=1000)

    def __repr__(self) -> str:
        table = self.layers.to_string(index=False, float_format="{:.3g}".format)
        found = [f"{headline.title(kind)}: {evidence}" for kind, evidence in self.findings]
        return "\n".join([table, "", *(found or ["No symptom found."]), *self.notes])


def inspect(
    model: Any, data: Any, *, layers: Sequence[str] | None = None, inputs: Any = None
) -> Report:
    """Measure each graph layer of a model that you trained, and leave the model as it was.

    model    a torch module, or a list or dict of activations, each (nodes, units)
    data     a PyTorch Geometric Data, any object with its `x` and `edge_index`, or a Graph
    layers   the names of the modules to measure, in place of those that are found
    inputs   the model's arguments, if they are not (x, edge_index)
    """
    if isinstance(model, nn.Module):
        read = read_data(data)
        captured = read_model(model, read, layers, inputs)
    elif isinstance(model, list | tuple | Mapping):
        captured = read_activations(model)
        read = read_data(data, len(next(iter(captured.activations.values()))))
    else:
        raise UserError(
            f"A {type(model).__name__} cannot be inspected. Pass a torch module that is called as "
            "model(x, edge_index), or a list of its activations, each of shape (nodes, units)."
        )
    return Report(captured, read.graph, read.split, read.notes)
