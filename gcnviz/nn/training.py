"""The training loop. It takes one epoch at a time and knows no screen."""

from functools import partial
from math import isfinite, nan
from statistics import fmean
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.optim.adam import adam

from gcnviz.graph import Split
from gcnviz.nn.fast import paths
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.metrics import METRICS
from gcnviz.nn.network import Network


class Epoch(NamedTuple):
    """Measured without dropout. The losses are cross-entropy, without the L2 term."""

    train_loss: float
    validation_loss: float
    train_score: float
    validation_score: float


class Trainer:
    """`history[e]` describes the network after e steps, so `history[0]` is untrained.

    `reported` is the epoch whose class scores, `result`, count as the run's answer:

    stopping    stops when                                              reports
    off         never                                                   the best validation score
    paper       validation loss + L2 exceeds its last `patience` mean   the last epoch
    patience    validation loss has not fallen for `patience` epochs    the lowest validation loss
    """

    def __init__(self, network: Network, split: Split) -> None:
        self.network, self.settings = network, network.settings
        self.history: list[Epoch] = []
        self.reported = 0
        self.result: Tensor | None = None
        self.done = self.diverged = False
        labels = torch.tensor(network.graph.labels, device=network.device)
        nodes = [torch.as_tensor(part, device=network.device).long() for part in split]
        self.train, self.validation, self.test = ((part, labels[part]) for part in nodes)
        self._drop = Dropout(self.settings.dropout, self.settings.seed)
        self._decay = [group for group in network.model.decay() if group[0]]
        self._adam = _Adam(network.parameters, self._decay, self.settings.learning_rate)
        self._penalised: list[float] = []
        plain = partial(measures, metric=self.settings.metric)
        self._measures = paths.fastest_measures(plain, network.model, [self.train, self.validation])

    def step(self) -> None:
        """One gradient step, except on the first call, and then an evaluation."""
        scores, measured = self.compute()
        *values, penalty, largest = measured.tolist()  # The epoch's only wait for the device.
        if not all(map(isfinite, (*values, largest))):
            self.done = self.diverged = True
            return
        self.history.append(Epoch(*values))
        self._penalised.append(self.history[-1].validation_loss + penalty)
        if self._is_best():
            self.reported, self.result = len(self.history) - 1, scores
        self.done = self._should_stop()

    def compute(self) -> tuple[Tensor, Tensor]:
        """The part of `step` that runs on the device."""
        if self.history:
            self._descend()
        with torch.no_grad():
            scores = self.network.scores()
            parts = [self.train, self.validation]
            return scores, self._measures(scores, parts, self._penalty(scores))

    def score(self, part: tuple[Tensor, Tensor], metric: str) -> float:
        """The reported epoch's score on `train`, `validation` or `test`, or NaN if it has none."""
        nodes, labels = part
        return nan if self.result is None else float(METRICS[metric](self.result[nodes], labels))

    def _descend(self) -> None:
        nodes, labels = self.train
        loss = _loss(self.network.scores(self._drop).index_select(0, nodes), labels)
        with self.network.model.explaining_errors():
            # A user's module may have parameters that it never uses.
            gradients = torch.autograd.grad(loss, self.network.parameters, materialize_grads=True)
            self._adam.step(gradients)

    def _penalty(self, like: Tensor) -> Tensor:
        groups = self._decay if self.settings.stopping == "paper" else []
        terms = (rate * W.square().sum() / 2 for group, rate in groups for W in group)
        return sum(terms, like.new_zeros(()))

    def _is_best(self) -> bool:
        now, best = self.history[-1], self.history[self.reported]
        if self.settings.stopping == "paper" or len(self.history) == 1:
            return True
        if self.settings.stopping == "patience" or now.validation_score == best.validation_score:
            return now.validation_loss < best.validation_loss
        return now.validation_score > best.validation_score

    def _should_stop(self) -> bool:
        epoch, patience = len(self.history) - 1, self.settings.patience
        if epoch >= self.settings.epochs or not self.network.parameters:
            return True
        if self.settings.stopping == "paper" and epoch > patience + 1:
            return self._penalised[-1] > fmean(self._penalised[-patience - 1 : -1])
        return self.settings.stopping == "patience" and epoch - self.reported >= patience


def measures(
    scores: Tensor, parts: list[tuple[Tensor, Tensor]], penalty: Tensor, metric: str
) -> Tensor:
    """Each part's loss, each part's score, the penalty and the largest score, in one tensor."""
    chosen = [(scores.index_select(0, nodes), labels) for nodes, labels in parts]
    values = [function(*part) for function in (_loss, METRICS[metric]) for part in chosen]
    return torch.stack([*values, penalty, scores.abs().max()])


def _loss(scores: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy. torch vectorises along the last axis, so the many nodes go there."""
    return cross_entropy(scores.T[None], labels[None])


_USUAL: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8}
_USUAL |= {"fused": True, "amsgrad": False, "maximize": False}


class _Adam:
    """torch's fused Adam without `torch.optim.Adam`, whose first use imports for seconds."""

    def __init__(
        self, parameters: list[Tensor], decay: list[tuple[list[Tensor], float]], rate: float
    ) -> None:
        rates = {id(W): group_rate for group, group_rate in decay for W in group}
        self.rate = rate
        self.groups = []
        for group_rate in {rates.get(id(W), 0.0) for W in parameters}:
            chosen = [i for i, W in enumerate(parameters) if rates.get(id(W), 0.0) == group_rate]
            own = [parameters[i] for i in chosen]
            moments = [[torch.zeros_like(W) for W in own] for _ in range(2)]
            self.groups.append((chosen, own, moments, [W.new_zeros(()) for W in own], group_rate))

    @torch.no_grad()
    def step(self, gradients: tuple[Tensor, ...]) -> None:
        for chosen, own, (first, second), steps, decay in self.groups:
            slopes = [gradients[i].contiguous() for i in chosen]
            adam(own, slopes, first, second, [], steps, lr=self.rate, weight_decay=decay, **_USUAL)
