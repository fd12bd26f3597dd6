"""What a user gives to `gcnviz.inspect`, checked: their data, and their model's activations."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from gcnviz.data.splits import MAX_CLASSES, make_split
from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, Graph, Split, counted, dense
from gcnviz.nn.network import input_features
from gcnviz.tracing import capture
from gcnviz.tracing.arguments import as_array
from gcnviz.tracing.capture import Captured


class Given(NamedTuple):
    """`split` is None without classes. `data` has the tensors that a model is called with."""

    graph: Graph
    split: Split | None
    data: Any
    notes: list[str]


def read_data(data: Any, rows: int | None = None) -> Given:
    """`rows` is the number of nodes, for data with no features."""
    if isinstance(data, Graph):
        return _of_graph(data)
    if not isinstance(getattr(data, "edge_index", None), Tensor | np.ndarray):
        raise UserError(
            f"The data must be one graph, and a {type(data).__name__} is not. Give a PyTorch "
            "Geometric Data, any object with x and edge_index, or a gcnviz Graph."
        )
    ends, x = as_array(data.edge_index), getattr(data, "x", None)
    if ends.ndim != 2 or len(ends) != 2 or ends.dtype.kind not in "iu":
        raise UserError(f"edge_index must be whole numbers of shape (2, edges), not {ends.shape}.")
    nodes = len(x) if x is not None else rows or getattr(data, "num_nodes", None)
    if not nodes:
        raise UserError("The data has neither x nor num_nodes.")
    notes: list[str] = []
    labels, weights = _labels(data, nodes, notes), getattr(data, "edge_weight", None)
    if weights is not None:
        weights = as_array(weights)
        if weights.shape != ends.shape[1:] or (weights < 0).any():
            weights = None
            notes.append(
                "The measures leave out edge_weight, as it is not one weight ≥ 0 per edge."
            )
    graph = Graph.from_edges(
        "the data", nodes, ends[0], ends[1], weights, features=np.ones((nodes, 1)), labels=labels
    )
    given = sp.csr_array((np.ones(ends.shape[1]), ends), (nodes, nodes)) > 0
    if (given != given.T).nnz:
        notes.append("The model got the edges as they are. The measures ignore their direction.")
    return Given(graph, None if labels is None else _split(data, graph, notes), data, notes)


def _of_graph(graph: Graph) -> Given:
    """As `Experiment(graph, model=build)` gives it to a module."""
    x = torch.tensor(dense(input_features(graph, True, False)))
    edges = torch.tensor(np.array(graph.adjacency.nonzero())).long()
    notes = ["The model got each node's counts scaled to sum to 1."] if graph.has_counts else []
    notes = [] if graph.has_identity_features else notes
    split = None
    if graph.classes > 1 and graph.labelled > 2:
        split = make_split(graph, "public" if graph.splits else "random", 0, seed=0)
    return Given(graph, split, SimpleNamespace(x=x, edge_index=edges), notes)


def _labels(data: Any, nodes: int, notes: list[str]) -> np.ndarray | None:
    y = None if getattr(data, "y", None) is None else as_array(data.y).squeeze()
    if y is not None and y.shape == (nodes,) and y.dtype.kind in "biuf":
        y = np.where(y >= 0, y, UNLABELLED)  # NaN is no class either.
        if (y == np.rint(y)).all() and 0 < y.max() < MAX_CLASSES and (y >= 0).sum() > 2:
            return y.astype(np.int64)
    notes.append("There is no probe and no gradient, as y does not give a class for each node.")
    return None


def _split(data: Any, graph: Graph, notes: list[str]) -> Split:
    """The test nodes are never read."""

    def nodes_in(*names: str) -> np.ndarray | None:
        name = next((name for name in names if getattr(data, name, None) is not None), None)
        if name is None:
            return None
        mask = as_array(getattr(data, name))
        if mask.ndim == 2:
            mask = mask[:, 0]
            notes.append(f"Of the columns of {name}, the first is used.")
        if mask.shape == (graph.nodes,) and np.isin(mask, (0, 1)).all():
            mask = np.flatnonzero(mask)
        elif mask.dtype.kind not in "iu" or not np.isin(mask, range(graph.nodes)).all():
            raise UserError(f"{name} must have a truth value for each node, or list nodes.")
        return mask[graph.labels[mask] != UNLABELLED]

    train, validation = nodes_in("train_mask"), nodes_in("val_mask", "valid_mask")
    if train is None or not len(train):
        notes.append("No node is marked to train, so the probe and gradient use a random split.")
        return make_split(replace(graph, splits=()), "random", 0, seed=0)
    test = np.zeros(0, int) if (found := nodes_in("test_mask")) is None else found
    if validation is None:
        validation = np.setdiff1d(np.flatnonzero(graph.labels != UNLABELLED), np.r_[train, test])
        scored = counted(len(validation), "node")
        notes.append(f"With no val_mask, the probe is scored on the {scored} in no other mask.")
    return Split(train, validation, test)


def read_activations(given: Sequence | Mapping) -> Captured:
    names = given if isinstance(given, Mapping) else (f"layer {n + 1}" for n in range(len(given)))
    values = given.values() if isinstance(given, Mapping) else given
    arrays = {str(name): as_array(h) for name, h in zip(names, values, strict=True)}
    if not arrays:
        raise UserError("The list of activations is empty.")
    for name, h in arrays.items():
        if h.ndim < 2 or not h.size or h.dtype.kind not in "biuf":
            raise UserError(f"{name} must be numbers of shape (nodes, units), not {h.shape}.")
    return Captured({name: h.reshape(len(h), -1) for name, h in arrays.items()})


def read_model(
    model: nn.Module, given: Given, names: Sequence[str] | None, inputs: Any
) -> Captured:
    """The model gets copies of the data, on its own device, so that it can change neither."""
    device = next((tensor.device for tensor in model.parameters()), torch.device("cpu"))

    def copied(value: Any) -> Any:
        value = torch.tensor(value) if isinstance(value, np.ndarray) else value
        return value.detach().to(device, copy=True) if isinstance(value, Tensor) else value

    with torch.inference_mode(False):
        data = copy(given.data)
        x, edges = copied(getattr(data, "x", None)), copied(data.edge_index)
        if inputs is not None:
            arguments = tuple(map(copied, inputs if isinstance(inputs, tuple | list) else [inputs]))
            x = capture.first_rows(arguments, given.graph.nodes) if x is None else x
        elif capture.takes_one_argument(model.forward):
            data.x, data.edge_index, arguments = x, edges, (data,)
        else:
            arguments = x, edges
            if getattr(data, "edge_weight", None) is not None:
                given.notes.append(
                    "The model was not given edge_weight. For that, pass "
                    "inputs=(data.x, data.edge_index, data.edge_weight)."
                )
    taught = given.split and (given.split.train, given.graph.labels[given.split.train])
    x = torch.empty(given.graph.nodes, 0, device=device) if x is None else x
    names = [names] if isinstance(names, str) else names
    return capture.capture(model, arguments, x, edges, names, taught)
