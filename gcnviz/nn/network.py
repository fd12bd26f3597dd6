"""A model together with what it reads: a graph's operator and features, on one device."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcnviz.cache import DERIVED, memoize
from gcnviz.graph import Graph, Matrix, Split, compact, dense
from gcnviz.nn.description import is_as_described
from gcnviz.nn.device import choose_device
from gcnviz.nn.edge_sampling import EdgeSampler
from gcnviz.nn.fast import paths
from gcnviz.nn.fast.dropout import Dropout
from gcnviz.nn.fast.products import Sparse, place
from gcnviz.nn.model import Shape
from gcnviz.nn.rules import BUILT_IN_RULES
from gcnviz.nn.settings import Settings
from gcnviz.scaling import standardised
from gcnviz.spectral.laplacians import reciprocal

COMPARED_NODES = 5000


class Network:
    def __init__(self, graph: Graph, split: Split, settings: Settings) -> None:
        self.graph, self.settings = graph, settings
        self.device = choose_device(settings.device)
        self.rule = settings.propagation
        self.laplacian = self.rule.laplacian(graph, settings)
        self.operator = _operator(graph, settings, self.device)
        if settings.architecture.trains:
            preparation = settings.scaling(graph), settings.center
            self.input = input_features(graph, *preparation)
            # A user's layers take a plain tensor, and may write to it.
            if settings.architecture.is_opaque:
                self.x = place(dense(self.input), self.device)
            else:
                self.x = _features(graph, self.device, *preparation)
        else:
            known = np.ones(len(split.train)), (split.train, graph.labels[split.train])
            self.input = compact(sp.coo_array(known, (graph.nodes, graph.classes)))
            self.x = place(self.input, self.device)
        shape = Shape(graph.nodes, self.input.shape[1], graph.classes)
        self.model = settings.architecture(shape, settings)
        self.model.prepare(self.operator, self.x)
        paths.speed_up_layers(self.model, self._sample)
        self._fastest_scores: Callable[[Any, Any, Dropout], Tensor] | None = None
        self.parameters: list[Tensor] = [W for W in self.model.parameters() if W.requires_grad]
        self._edges = None
        if self.model.samples_edges and self.rule.line:
            line = self.rule.line(self.laplacian)
            self._edges = EdgeSampler(self.laplacian, line, settings.edge_dropout, self.device)

    def stages(self, drop: Dropout | None = None, x: Any = None) -> Iterator[Tensor]:
        """Every stage's output in turn. With `drop`, as in training."""
        return self.model(self._operator(drop), self.x if x is None else x, drop or Dropout())

    @torch.no_grad()
    def layers(self, wanted: Collection[int]) -> dict[int, Matrix]:
        """The `wanted` stages, numbered from 1. Overflowed ones are left out."""
        numbered = zip(range(1, max(wanted) + 1), self.stages(), strict=False)
        arrays = {number: h.numpy(force=True) for number, h in numbered if number in wanted}
        return {number: h for number, h in arrays.items() if np.isfinite(h).all()}

    def scores(self, drop: Dropout | None = None) -> Tensor:
        """The last stage alone, which is all that training needs."""
        # The comparison waits for the first training step, so that it delays no first picture.
        if self._fastest_scores is None and torch.is_grad_enabled():
            self._fastest_scores = paths.fastest_scores(self.model, self._sample)
        scores = self._fastest_scores or self.model.scores
        return scores(self._operator(drop), self.x, drop or Dropout())

    @cached_property
    def is_as_described(self) -> bool:
        return is_as_described(self.settings)

    def reach(self) -> int | None:
        """How far it reaches along the edges, if that is known."""
        return self.model.hops() if self.is_as_described and not self.model.is_opaque else None

    def _sample(self) -> tuple[Any, Any]:
        """The operator and the features on which a fast path is compared with the plain code."""
        if self.graph.nodes <= COMPARED_NODES:
            return self.operator, self.x
        first = slice(COMPARED_NODES)
        P = self.rule.operator(self.graph, self.settings)[first, first]
        P = self.rule.layer.placed(P, self.settings, self.device)
        return P, place(self.input[first], self.device)

    def _operator(self, drop: Dropout | None) -> Any:
        return self._edges.sample(drop) if self._edges and drop else self.operator


@memoize
def input_features(graph: Graph, scaling: str, center: bool = False) -> Matrix:
    """The features as the network gets them. `scaling` is from `Settings.scaling`."""
    if center:
        x = dense(input_features(graph, scaling))
        return x - x.mean(axis=0, dtype=np.float64).astype(np.float32)
    if scaling == "rows":
        scale = sp.diags_array(reciprocal(graph.features.sum(axis=1, dtype=np.float64)))
        return (scale @ graph.features).astype(np.float32)
    return standardised(graph.features) if scaling == "columns" else graph.features


@memoize
def _features(graph: Graph, device: torch.device, *preparation: Any) -> Sparse | Tensor:
    return place(input_features(graph, *preparation), device)


def _operator(graph: Graph, settings: Settings, device: torch.device) -> Any:
    rule = settings.propagation

    def make() -> Any:
        return rule.layer.placed(rule.operator(graph, settings), settings, device)

    # Nobody can list all that a user's own rule depends on, so its operator is never kept.
    if rule not in BUILT_IN_RULES.values():
        return make()
    values = [getattr(settings, name) for name in rule.options]
    return DERIVED.obtain(("operator", graph.digest, rule, *values, device), make)
