"""Measures of every layer of a run at one epoch. Index 0 is the input, and NaN means none."""

from math import sqrt
from typing import NamedTuple

import numpy as np
import torch

from gcnviz.analysis import smoothness
from gcnviz.cache import DERIVED
from gcnviz.diagnosis.baselines import dense_features, probe_score
from gcnviz.graph import Matrix
from gcnviz.runs.run import LiveRun
from gcnviz.spectral.laplacians import Laplacian


class Layers(NamedTuple):
    layer: np.ndarray
    variety: np.ndarray
    distance: np.ndarray
    probe: np.ndarray
    energy: np.ndarray
    rayleigh: np.ndarray
    rank: np.ndarray
    norm: np.ndarray


def has_known_limit(run: LiveRun) -> bool:
    """Whether a collapsed layer would lie at its rule's limit. A norm moves it elsewhere."""
    return run.network.rule.smooths and "norm" not in run.network.model.parts_in_force(run.settings)


def distance_from_collapse(run: LiveRun, h: Matrix) -> tuple[float, float]:
    """‖H − ΠH‖, and that as a share of ‖H‖. Where no limit is known, a measured one is used."""
    if has_known_limit(run):
        variety = smoothness.variety(run.network.laplacian, h)
        return variety * smoothness.norm(run.network.laplacian.forward(h)), variety
    distance = smoothness.distance_from_alignment(run.graph, h)
    return distance, distance / (smoothness.norm(h) or 1)


class Signal(NamedTuple):
    """A layer's `size` is its root mean square. Its `dead` units are zero for every node."""

    width: int
    size: float
    dead: int


def signals(run: LiveRun, epoch: int) -> list[Signal]:
    """One for each layer after the input. Class scores are no units, so they cannot be dead."""
    hidden, found = 0 if run.counts_steps else run.output - 1, []
    with run.rewound(epoch) as network, torch.no_grad():
        for number, h in enumerate(network.stages()):
            units = torch.linalg.vector_norm(h.cpu(), dim=0, dtype=torch.float64)
            dead = int((units == 0).sum()) if number < hidden else 0
            found.append(Signal(h.shape[1], float(units.norm()) / sqrt(h.numel()), dead))
    return found


def dead_units(run: LiveRun, epoch: int) -> list[tuple[int, int]]:
    """For each hidden layer, the units that are zero for every node, and the width."""
    hidden = [] if run.counts_steps else signals(run, epoch)[:-1]
    return [(layer.dead, layer.width) for layer in hidden]


def measure_layers(run: LiveRun, epoch: int) -> Layers:
    """Up to the last layer that is finite."""

    def measured(h: Matrix, with_rank: bool = True) -> list[float]:
        probe, h = probe_score(run.experiment, h), h.astype(np.float64)
        size = smoothness.norm(h)
        energy = smoothness.dirichlet_energy(Laplacian(run.graph, self_loop=1.0), h)
        distance, variety = distance_from_collapse(run, h)
        rank = smoothness.effective_rank(h[:: 1 + h.shape[0] // 5000]) if with_rank else np.nan
        return [variety, distance, probe, energy, energy / (size**2 or 1), rank, size]

    def of_input() -> list[float]:
        return measured(dense_features(run.network.input), with_rank=False)

    def of_all() -> Layers:
        rows = [DERIVED.obtain(("input measures", run.experiment.digest), of_input)]
        with run.rewound(epoch) as network, torch.no_grad():
            for h in network.stages():
                if not h.isfinite().all():
                    break
                rows.append(measured(h.numpy(force=True)))
        return Layers(np.arange(len(rows)), *np.array(rows).T)

    return DERIVED.obtain(("layer measures", run.experiment.digest, epoch), of_all)


def singular_values(run: LiveRun, epoch: int) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Each layer's largest and smallest, and its factor sμ where Oono and Suzuki's bound holds."""
    with run.rewound(epoch) as network, torch.no_grad():
        layers = network.model.layers[-run.output :]
        values = [
            torch.linalg.svdvals(torch.cat(layer.matrices).cpu().double()) for layer in layers
        ]
    largest, smallest = (np.array([np.nan, *(float(v[end]) for v in values)]) for end in (0, -1))
    settings, model = run.settings, network.model
    is_plain = model.is_plain(settings) and not (
        settings.bias or settings.root or settings.dense_ends
    )
    if not (is_plain and network.rule.smooths and settings.activation in ("relu", "linear")):
        return largest, smallest, None
    mu = smoothness.contraction(network.laplacian, network.rule.response(network.laplacian))
    gains = [mu if layer.hops(settings) else 1.0 for layer in layers]
    return largest, smallest, np.append(1.0, largest[1:] * gains)
