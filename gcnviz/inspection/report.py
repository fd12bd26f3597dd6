"""`gcnviz.inspect`, and its Report of a network's layers and their symptoms."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from gcnviz.analysis.measures import JUDGED_BY, MEASURES, measure
from gcnviz.analysis.nodes import Nodes
from gcnviz.analysis.probe import NO_READING, probe_scores
from gcnviz.diagnosis.outcome import CLEAR_GAP
from gcnviz.errors import UserError
from gcnviz.exports import html
from gcnviz.inspection import pictures
from gcnviz.inspection.inputs import Given, read_activations, read_data
from gcnviz.inspection.non_finite import non_finite_input
from gcnviz.inspection.notes import is_batch, of_table
from gcnviz.inspection.one_pass import Loss, owner_of, read_model
from gcnviz.inspection.page import Page
from gcnviz.inspection.symptoms import Known, symptoms
from gcnviz.tracing.capture import Captured

HIGH_ACCURACY = 0.8
_NO_READING = f"Where the probe has no reading, {NO_READING}."


class Report(Page):
    """With no control runs it names symptoms, and no cause. A notebook shows it as the player.

    layers        a DataFrame with a row for each layer: its name, and its measures
    findings      the symptoms, each with a `kind` and its `evidence`
    activations   each layer's output, (nodes, units), by its name
    notes         what was assumed or left out
    """

    def __init__(self, captured: Captured, given: Given, nodes: Mapping[str, Nodes]) -> None:
        """`nodes` has those of each layer, by its name."""
        self.activations, self.graph, self.split = captured.activations, given.graph, given.split
        self.notes = list(given.notes)
        self._held_out = np.zeros(0, int) if self.split is None else self.split.validation[:5000]
        with threadpool_limits(1):  # The probe's many small products only wait for more threads.
            rows = [{"name": n, **self._measured(h, nodes[n])} for n, h in self.activations.items()]
        table = pd.DataFrame(rows, columns=["name", *MEASURES, *JUDGED_BY])
        table["gradient"] = list(captured.gradients) or np.nan
        self.layers = table.drop(columns=[*JUDGED_BY])
        does_well, does_poorly = self._standing(captured)
        known = Known(
            ends_in_scores=captured.ends_in_scores,
            is_batch=is_batch(nodes.values()),
            pools=captured.pools,
            side_by_side=captured.side_by_side,
            does_well=does_well,
            does_poorly=does_poorly,
            bad_input=captured.bad_input,
        )
        found = symptoms(table, known)
        self.findings, self.notes = found.findings, [*found.notes, *of_table(table), *self.notes]

    def _measured(self, h: np.ndarray, nodes: Nodes) -> dict[str, float]:
        if np.isfinite((found := measure(h, nodes))["size"]):
            found["probe"] = self._probe(h)
        return found

    def _probe(self, h: np.ndarray) -> float:
        if self.split is None or not len(self._held_out) or len(h) != self.graph.nodes:
            return np.nan
        if (scores := probe_scores(h, self.graph, self.split, self._held_out)) is None:
            if _NO_READING not in self.notes:
                self.notes.append(_NO_READING)
            return np.nan
        return self._accuracy(scores)

    def _accuracy(self, scores: np.ndarray) -> float:
        return float((scores.argmax(axis=1) == self.graph.labels[self._held_out]).mean())

    def _standing(self, captured: Captured) -> tuple[bool, bool]:
        """Whether the model is known to do well, and whether it is known to do poorly.

        A good score is clearly above a guess, and either high or near the best layer's probe.
        A poor score may be the fault of a head, so the last layer's probe must be poor too.
        """
        if not (len(self._held_out) and captured.may_classify):
            return False, False
        probes = self.layers["probe"].fillna(0)
        guess = np.bincount(self.graph.labels[self._held_out]).max() / len(self._held_out)
        above_guess = min(guess + CLEAR_GAP, (guess + 1) / 2)
        least = max(above_guess, min(probes.max() - CLEAR_GAP, HIGH_ACCURACY))
        scores = captured.scores
        if scores is not None and self._accuracy(scores[self._held_out]) >= least:
            return True, False
        return False, captured.ends_in_scores or probes.iloc[-1] < least

    def to_html(self) -> str:
        """One page that works offline: each layer's t-SNE and spectrum, the strip and the table."""
        return html.page("A network, layer by layer", len(self.layers), pictures.frames(self))

    def __repr__(self) -> str:
        return self._as_text(self.layers, self.findings, self.notes)


def inspect(
    model: Any,
    data: Any,
    *,
    layers: Sequence[str] | None = None,
    inputs: Any = None,
    loss: Loss | None = None,
) -> Report:
    """Measure each graph layer of a model that you trained, and leave the model as it was.

    model    a torch module, a method of one, or a list or dict of activations, each (nodes, units)
    data     a PyTorch Geometric Data, Batch or loader, any object with their fields, or a Graph
    layers   the names of the modules to measure, in place of those that are found
    inputs   the model's arguments, or a function that makes them from the batch
    loss     a function of the model's output and the batch, whose gradients are measured
    """
    own: dict[str, Nodes] = {}
    if owner_of(model) is not None:
        read = read_data(data)
        captured, own = read_model(model, read, layers, inputs, loss)
    elif isinstance(model, list | tuple | Mapping):
        if loss is not None:
            raise UserError("A loss needs the model itself, and not a list of its activations.")
        captured = read_activations(model)
        read = read_data(data, len(next(iter(captured.activations.values()))))
        captured = captured._replace(bad_input=non_finite_input([read.data], {}))
        for name, h in captured.activations.items():
            if len(h) != read.graph.nodes:
                raise UserError(f"{name} has {len(h):,} rows, for {read.graph.nodes:,} nodes.")
    else:
        raise UserError(
            f"A {type(model).__name__} cannot be inspected. Pass a torch module, a method of one "
            "such as model.encode, or a list of its activations, each of shape (nodes, units)."
        )
    nodes = dict.fromkeys(captured.activations, read.nodes) | own
    return Report(captured, read, nodes)
