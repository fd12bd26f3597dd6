"""What a user gives to `gcnviz.inspect`, checked: their data, and any list of activations."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcnviz.analysis.nodes import Nodes
from gcnviz.data.splits import MAX_CLASSES, make_split
from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, Graph, Split, counted, dense
from gcnviz.inspection.batches import graph_numbers
from gcnviz.nn.network import input_features
from gcnviz.tracing.adjacency import Edges
from gcnviz.tracing.arguments import as_array, ends_of, graph_field, is_square, tensors_given
from gcnviz.tracing.capture import Captured
from gcnviz.tracing.isolation import seeded
from gcnviz.users_code import explained_errors


class Given(NamedTuple):
    """`split` is None without classes. `data` has the tensors that a model is called with."""

    graph: Graph
    split: Split | None
    data: Any
    notes: list[str]
    nodes: Nodes


def read_data(data: Any, rows: int | None = None) -> Given:
    """`rows` is the number of nodes, for data with no features."""
    if isinstance(data, Graph):
        return _of_graph(data)
    notes: list[str] = []
    if not graph_field(data):
        data = _first_batch(data)
        notes.append("Only the first batch was measured.")
    ends, x = _ends(data, notes), getattr(data, "x", None)
    nodes = len(x) if x is not None else rows or getattr(data, "num_nodes", None)
    if not nodes:
        raise UserError("The data has neither x nor num_nodes.")
    labels, weights = _labels(data, nodes, notes), getattr(data, "edge_weight", None)
    if weights is not None:
        weights = as_array(weights)
        if weights.shape != ends.shape[1:] or not ((weights >= 0) & (weights < np.inf)).all():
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
    split = None if labels is None else _split(data, graph, notes)
    graph_of = graph_numbers(nodes, ends, tensors_given([getattr(data, "batch", None)]))
    return Given(graph, split, data, notes, Nodes(nodes, graph.adjacency, graph_of))


def _first_batch(loader: Any) -> Any:
    """A loader that shuffles draws from the global generator, which must be left as it was."""
    first = None
    if isinstance(loader, Iterable) and not hasattr(loader, "edge_types"):
        with seeded(0, torch.device("cpu")), explained_errors("The loader failed"):
            first = next(iter(loader), None)
    if not graph_field(first):
        raise UserError(
            f"This {type(loader).__name__} is not one graph with one kind of edge, nor a batch or "
            "a loader of such graphs. Give a PyTorch Geometric Data, Batch or DataLoader, any "
            "object with x and edge_index, or a gcnviz Graph. For other data, use gcnviz.watch."
        )
    return first


def _ends(data: Any, notes: list[str]) -> np.ndarray:
    edges = getattr(data, name := graph_field(data))
    if name == "edge_index":
        ends = as_array(edges)
        if ends.ndim != 2 or len(ends) != 2 or ends.dtype.kind not in "iu":
            raise UserError(f"{name} must be whole numbers of shape (2, edges), not {ends.shape}.")
        return ends
    if not (isinstance(edges, Tensor) and is_square(edges)):
        raise UserError(f"{name} must be a torch tensor of shape (nodes, nodes), sparse or dense.")
    notes.append(f"The measures count each entry of {name} as an edge of weight 1.")
    return ends_of(edges)


def _of_graph(graph: Graph) -> Given:
    """As `Experiment(graph, model=build)` gives it to a module."""
    x = torch.tensor(dense(input_features(graph, graph.scaling)))
    edges = Edges.of(graph.adjacency, x.device)
    data = SimpleNamespace(x=x, edge_index=edges.ends, edge_weight=edges.weights)
    got = {"rows": "each node's counts scaled to sum to 1", "columns": "the features standardised"}
    is_scaled = graph.scaling and not graph.has_identity_features
    notes = [f"The model got {got[graph.scaling]}."] if is_scaled else []
    split = None
    if graph.classes > 1 and graph.labelled > 2:
        split = make_split(graph, "public" if graph.splits else "random", 0, seed=0)
    return Given(graph, split, data, notes, Nodes(graph.nodes, graph.adjacency))


def _labels(data: Any, nodes: int, notes: list[str]) -> np.ndarray | None:
    y = None if getattr(data, "y", None) is None else as_array(data.y).squeeze()
    if y is not None and y.shape == (nodes,) and y.dtype.kind in "biuf":
        y = np.where(y >= 0, y, UNLABELLED)  # NaN is no class either.
        if (y == np.rint(y)).all() and 0 < y.max() < MAX_CLASSES and (y >= 0).sum() > 2:
            return y.astype(np.int64)
    notes.append("There is no probe, as y does not give a class for each node.")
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
        notes.append("No node is marked to train, so a random split is used.")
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
