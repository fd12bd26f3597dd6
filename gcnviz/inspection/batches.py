"""Finding the edges of the nodes that a layer has rows for, and each one's graph in a batch."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from gcnviz.analysis.nodes import Nodes
from gcnviz.tracing.arguments import as_array, ends_of, is_edge_list, tensors_in
from gcnviz.tracing.layer_finder import Layer


class NodeFinder:
    """It keeps its last graph, since most layers, and all steps on a whole graph, share one."""

    def __init__(self) -> None:
        self._edges: tuple = ()
        self._nodes = Nodes(1, None)

    def nodes_of(self, layer: Layer, given: Sequence[Tensor]) -> Nodes:
        """`given` has the tensors that the model was called with, other than its features."""
        count = len(layer.output)
        own = [*tensors_in(layer.call.arguments)] if layer.call else []
        graphs = chain(filter(is_edge_list, own), layer.graphs())
        edges = next((t for t in graphs if is_edge_list(t) or t.shape == (count, count)), None)
        if edges is None or _joins_two_sets(layer):
            return Nodes(count, None, graph_numbers(count, np.zeros((2, 0), int), given))
        ends = ends_of(edges)
        if ends.max(initial=0) >= count:
            return Nodes(count, None)
        weights = next(_weights(own, given, ends.shape[1]), None)
        key: tuple = count, ends, weights
        if not (self._edges and all(map(np.array_equal, key, self._edges))):
            graph_of = graph_numbers(count, ends, given)
            graph_of = _blocks(count, ends) if graph_of is None else graph_of
            self._edges, self._nodes = key, Nodes.from_edges(count, ends, weights, graph_of)
        return self._nodes


def _joins_two_sets(layer: Layer) -> bool:
    """As in conv((sources, targets), edges), on a sampled neighbourhood or two kinds of node."""
    first = next(iter(layer.call.arguments), None) if layer.call else None
    return isinstance(first, tuple) and first[0] is not first[-1]


def _weights(own: Sequence[Tensor], given: Sequence[Tensor], edges: int) -> Iterator[np.ndarray]:
    """Those that the layer has straight from the data. Others are the model's own work."""
    for tensor in own:
        is_weights = tensor.shape == (edges,) and tensor.is_floating_point()
        if is_weights and any(tensor is each for each in given) and bool((tensor >= 0).all()):
            yield as_array(tensor)


def graph_numbers(count: int, ends: np.ndarray, given: Sequence[Tensor]) -> np.ndarray | None:
    """PyTorch Geometric's `batch`: numbers from 0 that never fall, and that no edge crosses."""
    for tensor in reversed(given):
        if tensor.shape == (count,) and tensor.dtype == torch.int64:
            steps = np.diff(numbers := as_array(tensor))
            is_in_order = numbers[0] == 0 and (steps >= 0).all() and (steps <= 1).all()
            if is_in_order and numbers[-1] < count - 1 and np.array_equal(*numbers[ends]):
                return numbers
    return None


def _blocks(count: int, ends: np.ndarray) -> np.ndarray | None:
    """For a model that is not given `batch`: the runs of nodes that no edge leaves."""
    furthest = np.arange(count)
    np.maximum.at(furthest, ends.min(axis=0), ends.max(axis=0))
    is_last = np.maximum.accumulate(furthest) == np.arange(count)
    numbers = np.cumsum(is_last) - is_last
    return numbers if 1 < np.bincount(numbers).max() <= count / 2 else None
