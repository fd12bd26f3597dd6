"""Scores that need no network: smoothing alone, a linear probe, and a guess."""

from collections.abc import Iterator

import numpy as np
import torch

from gcnviz.analysis import smoothness
from gcnviz.analysis.probe import probe_scores
from gcnviz.experiment import Experiment
from gcnviz.graph import Matrix, dense
from gcnviz.nn.metrics import METRICS
from gcnviz.nn.network import input_features

DENSE_ENTRIES = 4_000_000


def smoothed_features(experiment: Experiment) -> Iterator[tuple[np.ndarray, float]]:
    """P^k X for k = 0, 1, 2 ..., as `smoothed` gives it: the run's hops with no weights."""
    graph, settings = experiment.load_graph(), experiment.settings
    # Centring comes after the mixing, so that wide sparse features are never made dense.
    x = dense_features(input_features(graph, settings.scaling(graph)))
    operator = settings.propagation.operator(graph, settings)
    return smoothness.smoothed(operator, x - x.mean(axis=0) if settings.center else x)


def dense_features(x: Matrix) -> np.ndarray:
    """Dense, in float64. Features too many for that become random mixtures that keep lengths."""
    if np.prod(x.shape) <= DENSE_ENTRIES or x.shape[1] <= 64:
        return dense(x).astype(np.float64)
    columns = min(max(DENSE_ENTRIES // x.shape[0], 32), x.shape[1])
    mixing = np.random.default_rng(0).standard_normal((x.shape[1], columns), np.float32)
    return (x @ mixing).astype(np.float64) / np.sqrt(columns)


def probe_score(experiment: Experiment, h: Matrix, part: str = "validation") -> float:
    """How well a linear probe reads the classes from `h`, in the dtype in which it was computed.

    It is NaN where the rows differ by no more than that dtype's rounding.
    """
    graph, split = experiment.load_graph(), experiment.load_split()
    nodes = getattr(split, part)[:5000]
    scores = probe_scores(h, graph, split, nodes)
    return np.nan if scores is None else _score(experiment, scores, graph.labels[nodes])


def guessing_score(experiment: Experiment, part: str) -> float:
    """The score of always answering the commonest class of the training and validation nodes."""
    graph, split = experiment.load_graph(), experiment.load_split()
    known = graph.labels[np.r_[split.train, split.validation]]
    labels = graph.labels[getattr(split, part)]
    scores = np.tile(np.bincount(known, minlength=graph.classes), (len(labels), 1))
    return _score(experiment, scores.astype(np.float64), labels)


def _score(experiment: Experiment, scores: np.ndarray, labels: np.ndarray) -> float:
    return float(METRICS[experiment["metric"]](torch.tensor(scores), torch.tensor(labels)))
