"""A model together with what it reads: a graph's operator and features, on one device."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcnviz.cache import memoize
from gcnviz.graph import Graph, Matrix, Split, compact
from gcnviz.nn.device import choose_device
from gcnviz.nn.models import MODELS, LabelPropagation, Shape
from gcnviz.nn.rules import RULES
from gcnviz.nn.settings import Settings
from gcnviz.nn.sparse import Dropout, Sparse, place
from gcnviz.spectral.laplacians import Laplacian, reciprocal


class Network:
    def __init__(self, graph: Graph, split: Split, settings: Settings) -> None:
        self.graph, self.settings = graph, settings
        self.device = choose_device(settings.device)
        self.rule = RULES[settings.rule]
        self.laplacian = self.rule.laplacian(graph, settings.self_loop)
        self.operator = _operator(self.laplacian, self.laplacian.kind, settings.rule, self.device)
        if MODELS[settings.model] is LabelPropagation:
            known = np.ones(len(split.train)), (split.train, graph.labels[split.train])
            self.input: Matrix = compact(sp.coo_array(known, (graph.nodes, graph.classes)))
            self.x = place(self.input, self.device)
        else:
            self.input = input_features(graph, settings.normalize)
            self.x = _features(graph, settings.normalize, self.device)
        shape = Shape(graph.nodes, self.input.shape[1], graph.classes)
        self.model = MODELS[settings.model](shape, settings)
        self.parameters: list[Tensor] = list(self.model.parameters())
        self._edges = _Edges(self) if "edge_dropout" in self.model.options else None

    def stages(self, drop: Dropout | None = None, x: Any = None) -> Iterator[Tensor]:
        """Every stage's output in turn. With `drop`, as in training."""
        operator = self._edges.sample(drop) if self._edges and drop else self.operator
        return self.model(operator, self.x if x is None else x, drop or Dropout())

    def scores(self, drop: Dropout | None = None) -> Tensor:
        return deque(self.stages(drop), maxlen=1)[0]

    @torch.no_grad()
    def weights(self) -> Tensor:
        """A copy of all parameters as one vector."""
        return torch.cat([parameter.ravel() for parameter in self.parameters] or [torch.empty(0)])

    @torch.no_grad()
    def load(self, weights: Tensor) -> None:
        parts = weights.split([parameter.numel() for parameter in self.parameters])
        for parameter, part in zip(self.parameters, parts, strict=True):
            parameter.copy_(part.view_as(parameter))


@memoize
def input_features(graph: Graph, normalize: bool) -> Matrix:
    """The features as the network gets them. Only counts are scaled to rows that sum to 1."""
    if not (normalize and graph.has_counts):
        return graph.features
    scale = sp.diags_array(reciprocal(graph.features.sum(axis=1, dtype=np.float64)))
    return (scale @ graph.features).astype(np.float32)


@memoize
def _features(graph: Graph, normalize: bool, device: torch.device) -> Sparse | Tensor:
    return place(input_features(graph, normalize), device)


@memoize
def _operator(laplacian: Laplacian, kind: str, rule: str, device: torch.device) -> Sparse | Tensor:
    return place(RULES[rule].operator(laplacian), device)


class _Edges:
    """DropEdge on the device: drop undirected edges, then renormalise what is left."""

    def __init__(self, network: Network) -> None:
        self.laplacian, self.rate = network.laplacian, network.settings.edge_dropout
        self.offset, self.slope = network.rule.line(self.laplacian)
        adjacency = network.graph.adjacency
        pattern = compact(adjacency + sp.eye_array(adjacency.shape[0]))
        self.pattern = Sparse(pattern, network.device)
        row, column = pattern.nonzero()
        self.row, self.column, self.loop, self.upper = (
            torch.from_numpy(array).to(network.device)
            for array in (row, column, row == column, row < column)
        )
        self.ones = torch.ones(adjacency.shape[0], 1, device=network.device)

    def sample(self, drop: Dropout) -> Sparse:
        kept = drop(self.pattern.rows.values * self.upper, self.rate) * (1 - self.rate)
        looped = kept + kept.index_select(0, self.pattern.places)
        matrix = looped + self.laplacian.self_loop * self.loop
        if self.laplacian.is_normalized:
            degrees = (self.pattern.with_values(matrix, matrix) @ self.ones)[:, 0]
            inverse = torch.where(degrees > 0, 1 / degrees, 0)
            other = self.row if self.laplacian.kind == "random-walk" else self.column
            scale = (inverse.index_select(0, self.row) * inverse.index_select(0, other)).sqrt()
            matrix = self.loop.float() - scale * matrix
        return self.pattern.with_values(self.offset * self.loop + self.slope * matrix)
