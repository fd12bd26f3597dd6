"""A Report: the measures of a network's layers, and the symptoms that they show."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from gcnviz.analysis import smoothness
from gcnviz.diagnosis import layer_measures
from gcnviz.errors import UserError
from gcnviz.graph import Graph, Split
from gcnviz.inspection.symptoms import symptoms
from gcnviz.runs.run import Run
from gcnviz.spectral.laplacians import Laplacian
from gcnviz.tracing.capture import Captured

MEASURES = {
    "size": "The root mean square of the layer's entries.",
    "distance": "‖H − ΠH‖ / ‖H‖, where ΠH is the nearest layer whose rows are parallel within "
    "each component. 0 is collapsed.",
    "dirichlet_energy": "tr(Hᵀ(I − Â)H). It also falls when H merely shrinks.",
    "mean_average_distance": "The cosine distance from a node to its neighbours, averaged over "
    "them and then over the nodes.",
    "effective_rank": "The exponential of the entropy of the singular values.",
    "dead_units": "The share of units that are zero for every node.",
    "gradient": "‖∂loss/∂H‖, for the cross-entropy of the training nodes.",
    "probe": "The validation accuracy of a logistic regression on the layer's unit rows.",
}


class Report:
    """With no control runs it names symptoms, and no cause.

    layers        a DataFrame with a row for each layer: its name, and the MEASURES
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
        self._laplacian = Laplacian(graph, self_loop=1.0)
        self._distance = distance or partial(smoothness.measured_variety, graph)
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
        """A layer that overflowed has an infinite size, and no other measure."""
        if not np.isfinite(h).all():
            return {"size": np.inf}
        h = h.astype(np.float64)
        return {
            "size": smoothness.norm(h) / np.sqrt(h.size),
            "distance": self._distance(h),
            "dirichlet_energy": smoothness.dirichlet_energy(self._laplacian, h),
            "mean_average_distance": smoothness.mean_average_distance(self.graph, h),
            "effective_rank": smoothness.effective_rank(h[:: 1 + len(h) // 5000]),
            "dead_units": float((h == 0).all(axis=0).mean()),
            "probe": self._probe(h),
        }

    def _probe(self, h: np.ndarray) -> float:
        if self.split is None or not len(nodes := self.split.validation[:5000]):
            return np.nan
        scores = smoothness.probe_scores(h, self.graph, self.split, nodes)
        return float((scores.argmax(axis=1) == self.graph.labels[nodes]).mean())

    def __repr__(self) -> str:
        table = self.layers.to_string(index=False, float_format="{:.3g}".format)
        found = [f"{kind}: {evidence}" for kind, evidence in self.findings]
        return "\n".join([table, "", *(found or ["No symptom found."]), *self.notes])


def report_of(run: Run) -> Report:
    """A run's layers at its reported epoch."""
    layers = run.layers(run.reported, range(1, run.output + 1))
    gradients = layer_measures.gradient_norms(run, run.reported)
    captured = Captured(
        {run.layer_name(n): np.asarray(h) for n, h in layers.items()},
        [gradients[n] for n in layers] if run.network.parameters else (),
        ends_in_scores=not run.counts_steps,
    )

    def distance(h: np.ndarray) -> float:
        return layer_measures.distance_from_collapse(run, h)[1]

    return Report(captured, run.graph, run.split, distance=distance)
