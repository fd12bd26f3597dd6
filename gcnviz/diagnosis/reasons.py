"""What the data alone say about a low score. Each reason is a sentence, or empty if it has none.

They read the features, the edges, and the labels of the training and validation nodes.
"""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import dijkstra

from gcnviz.diagnosis.baselines import dense_features, probe_score
from gcnviz.diagnosis.trials import Trial
from gcnviz.graph import Graph, Matrix, counted
from gcnviz.nn.metrics import show_score
from gcnviz.runs.run import LiveRun

UNEQUAL_SCALES = 100
SHUFFLES, MOST_NODES = 200, 1000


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
    probe = np.fmax(*(probe_score(run.experiment, h) for h in (scaled, means)))
    if not probe - max(own.score, guess) >= own.least_gap:
        return ""
    return (
        f"Its features are on very different scales: {graph.feature_name(int(large))} varies "
        f"{float(f'{ratio:.2g}'):,g} times as much as {graph.feature_name(int(small))}. With "
        f"each one standardised, a linear probe scores {show_score(probe, run.settings.metric)}."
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
        lack = f"see only blank features within {own.reach}"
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
    known = np.r_[run.split.train, run.split.validation]
    if not _hints_at_classes(run.network.input, run.graph.labels, known):
        hint = "a node's own features give no hint of its class, and this depth is near chance"
        return f"The labels seem to be out of reach: {hint}." if own.is_near(guess) else ""
    alike, by_chance = _agreement(run.graph, known)
    if alike < (1 + by_chance) / 2:
        return ""
    return (
        "More hops average away noise: a node's own features already hint at its class, and "
        "most neighbours share that class."
    )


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


def _hints_at_classes(x: Matrix, labels: np.ndarray, known: np.ndarray) -> bool:
    """A permutation test: the classes' mean features lie further apart than in 99% of shuffles."""
    random = np.random.default_rng(0)
    nodes = random.permutation(known)[:MOST_NODES]
    rows = dense_features(x[nodes])
    rows = (rows - rows.mean(axis=0)) / np.where(rows.std(axis=0), rows.std(axis=0), 1)

    def between_classes(classes: np.ndarray) -> float:
        members = sp.csr_array((np.ones(len(nodes)), (classes, np.arange(len(nodes)))))
        return float(((members @ rows) ** 2).sum(axis=1) @ (1 / members.sum(axis=1).clip(1)))

    shuffled = [between_classes(random.permutation(labels[nodes])) for _ in range(SHUFFLES)]
    return bool(between_classes(labels[nodes]) > np.quantile(shuffled, 0.99))


def _agreement(graph: Graph, known: np.ndarray) -> tuple[float, float]:
    """The share of edges between `known` nodes that stay in a class, and that of random edges."""
    labels = graph.labels[known]
    one, other = (labels[end] for end in graph.adjacency[known][:, known].nonzero())
    by_chance = float(((np.bincount(labels) / len(labels)) ** 2).sum())
    return float((one == other).mean()) if len(one) else 0.0, by_chance
