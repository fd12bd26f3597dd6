"""Scores of class scores (nodes, classes) against labels (nodes,), computed on their device."""

from math import isnan

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from gcnviz.choice import TitledFunction
from gcnviz.nn.device import widest_float


def accuracy(scores: Tensor, labels: Tensor) -> Tensor:
    return (scores.max(dim=1).indices == labels).mean(dtype=widest_float(scores.device))


def balanced_accuracy(scores: Tensor, labels: Tensor) -> Tensor:
    """The mean of the recalls of the classes that are present."""
    truth = one_hot(labels, scores.shape[1]).to(widest_float(scores.device))
    right = (scores.max(dim=1).indices == labels).to(truth.dtype)
    return (right @ truth / truth.sum(dim=0)).nanmean()


def roc_auc(scores: Tensor, labels: Tensor) -> Tensor:
    """The chance that a class's member outranks a non-member, averaged over the classes."""
    truth = one_hot(labels, scores.shape[1]).T.to(widest_float(scores.device))
    chances = scores.to(truth.dtype).log_softmax(dim=1).T.contiguous()
    ordered = chances.sort(dim=1).values
    below, up_to = (torch.searchsorted(ordered, chances, side=side) for side in ("left", "right"))
    ranks = (below + up_to + 1) / 2  # Ties share their ranks.
    members = truth.sum(dim=1)
    wins = (ranks * truth).sum(dim=1) - members * (members + 1) / 2
    return (wins / (members * (len(labels) - members))).nanmean().nan_to_num(0.5)


METRICS: dict[str, TitledFunction[Tensor]] = {
    "accuracy": TitledFunction("Accuracy", "The share of nodes classified correctly.", accuracy),
    "balanced-accuracy": TitledFunction(
        "Balanced accuracy", "Every class counts equally, however rare.", balanced_accuracy
    ),
    "roc-auc": TitledFunction(
        "ROC AUC", "How often a member of a class scores above a non-member.", roc_auc
    ),
}
METRIC_NAMES = {
    name: metric.title if metric.title.isupper() else metric.title.lower()
    for name, metric in METRICS.items()
}
"""The titles, as they stand inside a sentence."""


def show_score(score: float, metric: str, decimals: int = 0) -> str:
    if isnan(score):
        return "none"
    return f"{score:z.{decimals + 2}f}" if metric == "roc-auc" else f"{score:z.{decimals}%}"
