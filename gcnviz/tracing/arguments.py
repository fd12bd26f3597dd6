"""The tensors among a model's arguments, and which are its features and its edges."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for part in value:
            yield from tensors_in(part)
    elif isinstance(value, dict):
        yield from tensors_in([*value.values()])


def graph_field(value: Any) -> str:
    """Where PyTorch Geometric's Data or Batch, or an object like them, has its edges. Else ""."""
    names = ("edge_index", "adj_t", "adj")
    return next((name for name in names if getattr(value, name, None) is not None), "")


def fields_of(data: Any) -> dict[str, Any]:
    if hasattr(data, "to_dict"):
        return dict(data.to_dict())
    return data._asdict() if hasattr(data, "_asdict") else dict(getattr(data, "__dict__", {}))


def tensors_given(arguments: Any) -> list[Tensor]:
    """With those inside a Data, whose `x` comes first, other than its labels."""

    def opened(data: Any) -> list:
        fields = fields_of(data)
        return [fields.get("x"), *(fields[n] for n in fields if n not in ("y", "edge_label"))]

    return list(tensors_in([opened(each) if graph_field(each) else each for each in arguments]))


def is_edge_list(tensor: Tensor) -> bool:
    is_whole = tensor.dtype in (torch.int32, torch.int64)
    return is_whole and tensor.layout == torch.strided and tensor.shape[:-1] == (2,)


def is_square(tensor: Tensor) -> bool:
    return tensor.ndim == 2 and tensor.shape[0] == tensor.shape[1]


def nodes_in(edges: Tensor) -> int:
    """The fewest that a graph with this list of edges, or this matrix, can have."""
    if is_edge_list(edges):
        return int(edges.max()) + 1 if edges.numel() else 0
    return len(edges) if is_square(edges) else 0


def ends_of(edges: Tensor) -> np.ndarray:
    """(2, edges), from a list of edges or the entries of a matrix."""
    edges = edges.detach().cpu()
    return as_array(edges if is_edge_list(edges) else edges.to_sparse_coo().coalesce().indices())


def roles(tensors: list[Tensor]) -> tuple[Tensor | None, list[Tensor]]:
    """The features, which come first, and all that describes the edges: lists, a matrix, weights.

    A model with a table of embeddings is given no features.
    """
    lists = [tensor for tensor in tensors if is_edge_list(tensor)]
    others = [tensor for tensor in tensors if tensor.ndim and not is_edge_list(tensor)]
    if (
        len(others) == 1
        and not lists
        and is_square(others[0])
        and others[0].layout != torch.strided
    ):
        return None, others
    least = nodes_in(lists[0]) if lists else 0
    lengths = {each.shape[1] for each in lists}
    fitting = [tensor for tensor in others if len(tensor) >= least]
    x = next((each for each in fitting if each.ndim > 1 or len(each) not in lengths), None)
    nodes = least if x is None else len(x)
    matrices = [each for each in others if each.shape == (nodes, nodes)]
    per_edge = [each for each in others if len(each) in lengths - {nodes}]
    return x, [each for each in (*lists, *matrices, *per_edge) if each is not x]


def moved(value: Any, device: torch.device) -> Any:
    """A copy, with a copy of each tensor and array inside it on the device."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        value = torch.tensor(value)
    if isinstance(value, Tensor):
        return value.detach().to(device, copy=True)
    if isinstance(value, dict):
        return {name: moved(part, device) for name, part in value.items()}
    if isinstance(value, list | tuple):
        parts = [moved(part, device) for part in value]
        return type(value)(*parts) if hasattr(value, "_fields") else type(value)(parts)
    if not graph_field(value):
        return value
    data, fields = copy(value), moved(fields_of(value), device)
    (data if hasattr(data, "to_dict") else vars(data)).update(fields)
    return data


def as_array(value: Any) -> np.ndarray:
    """A copy on the CPU, of a tensor in any layout or of anything that NumPy reads."""
    if isinstance(value, Tensor):
        value = value.detach().cpu().to_dense()
        is_half = value.is_floating_point() and value.itemsize < 4
        value = (value.float() if is_half else value).numpy()
    return np.array(value)
