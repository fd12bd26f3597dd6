"""What the data alone say about a low score. Each reason is a sentence, or empty if it has none.

They read the features, the edges, and the labels of the training and validation nodes.
"""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

from gcnviz.diagnosis.baselines import dense_features, probe_score
from gcnviz.diagnosis.trials import Trial
from gcnviz.graph import Graph, Matrix, counted, two_digits
from gcnviz.nn.metrics import show_score
from gcnviz.runs.run import LiveRun

UNEQUAL_SCALES = 100
OUTSTANDING = 3
"""A node stands out if it is this many times as far from the mean as the median node is."""


def flaw_of_features(run: LiveRun, own: Trial, guess: float) -> str:
    """Features that are all the same, or on scales so unequal that the largest drown the rest."""
    x, graph = run.network.input, run.graph
    if not run.network.parameters:
        return ""
    if _is_blank(x).all():
        return "Every node has the same features, so only the graph's shape can tell them apart."
    spreads = _spreads(x)
    varying = np.flatnonzero(spreads)
    small, large = varying[spreads[varying].argmin()], spreads.argmax()
    if (ratio := spreads[large] / spreads[small]) < UNEQUAL_SCALES:
        return ""
    scaled = dense_features(x @ sp.diags_array(1 / np.where(spreads, spreads, 1)))
    scaled -= scaled.mean(axis=0)
    sums = scaled + graph.adjacency @ scaled
    means = sums / (1 + graph.adjacency.sum(axis=1))[:, None]
    probe = np.fmax(probe_score(run.experiment, scaled), probe_score(run.experiment, means))
    if not probe - max(own.score, guess) >= own.least_gap:
        return ""
    return (
        f"Its features are on very different scales: {graph.feature_name(int(large))} varies "
        f"{two_digits(ratio)} times as much as {graph.feature_name(int(small))}. With "
        f"each one standardised, a linear classifier scores "
        f"{show_score(probe, run.settings.metric)}."
    )


def out_of_reach(run: LiveRun, own: Trial) -> str:
    """Many validation nodes lie too far from anything that could tell their class."""
    if not own.counts_hops or not (hops := own.hops):
        return ""
    if not run.network.parameters:
        sources, lack = run.split.train, f"have no training node within {own.reach}"
    elif run.graph.has_identity_features:
        # A node's own weights are trained only if a training node reaches it.
        sources, hops = run.split.train, 2 * hops
        lack = f"have no training node within {counted(hops, 'hop')}, twice its reach"
    else:
        sources = np.flatnonzero(~_is_blank(run.network.input))
        lack = f"see only blank features within {own.reach}, so their class is a guess"
    if not len(sources):
        return ""
    away = dijkstra(run.graph.adjacency, indices=sources, unweighted=True, min_only=True)
    if (share := float((away[run.split.validation] > hops).mean())) < own.least_gap:
        return ""
    return f"The labels are out of reach: {share:.0%} of the validation nodes {lack}."


def gain_of_hops(run: LiveRun, own: Trial, guess: float) -> str:
    """Why more hops help: they reach the labels, or they only average away noise."""
    if sentence := out_of_reach(run, own):
        return sentence
    alike, by_chance = _agreement(run.graph, np.r_[run.split.train, run.split.validation])
    if alike >= (1 + by_chance) / 2:
        if run.graph.has_identity_features or _some_stand_out(run.network.input):
            return ""
        return (
            "More hops seem to help by averaging away noise: no node's features stand out from the "
            f"rest, and {alike:.0%} of the edges between training and validation nodes stay in "
            "one class."
        )
    is_blind = own.is_near(guess)
    return "The labels seem to be out of reach, since this depth is near chance." * is_blind


def _is_blank(x: Matrix) -> np.ndarray:
    """Whether each node has the features that over half of all nodes have."""
    fingerprints = x @ np.random.default_rng(0).standard_normal(x.shape[1])
    # Equal rows may be added up in different orders. A value that most nodes have is the median.
    margin = 1e-12 * abs(fingerprints).max()
    is_usual = abs(fingerprints - np.median(fingerprints)) <= margin
    return is_usual & (is_usual.mean() > 0.5)


def _spreads(x: Matrix) -> np.ndarray:
    """Each feature's standard deviation."""
    if isinstance(x, np.ndarray):
        return x.std(axis=0, dtype=np.float64)
    x = x.astype(np.float64)
    return np.sqrt((x.power(2).mean(axis=0) - x.mean(axis=0) ** 2).clip(0))


def _some_stand_out(x: Matrix) -> bool:
    """Whether a few nodes lie far from the mean, so that they could be what the others must see."""
    mean = np.asarray(x.mean(axis=0), np.float64)
    squared_distances = (x * x).sum(axis=1) - 2 * (x @ mean) + mean @ mean
    return bool(squared_distances.max() > OUTSTANDING**2 * np.median(squared_distances))


def _agreement(graph: Graph, known: np.ndarray) -> tuple[float, float]:
    """The share of edges between `known` nodes that stay in a class, and that of random edges."""
    labels = graph.labels[known]
    one, other = (labels[end] for end in graph.adjacency[known][:, known].nonzero())
    by_chance = float(((np.bincount(labels) / len(labels)) ** 2).sum())
    return float((one == other).mean()) if len(one) else 0.0, by_chance
