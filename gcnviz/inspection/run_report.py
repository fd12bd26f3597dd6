"""The Report of a run that gcnviz trained."""

import numpy as np

from gcnviz.diagnosis import layer_measures
from gcnviz.inspection.report import Report
from gcnviz.runs.run import LiveRun
from gcnviz.tracing.capture import Captured


def report_of(run: LiveRun) -> Report:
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
