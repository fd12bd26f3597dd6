"""Graphs that are already in memory. Libraries are told apart by what their objects have."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from gcnviz.data.files.account import Account
from gcnviz.data.files.arrays import from_matrix, from_named
from gcnviz.data.files.masks import part_named
from gcnviz.data.files.parts import Parts
from gcnviz.data.files.records import from_records
from gcnviz.errors import UserError
from gcnviz.graph import check_size, is_graph_object

_GEOMETRIC = ("edge_index", "adj_t", "edge_weight", "x", "y", "train_mask", "val_mask", "test_mask")


def from_object(value: Any, account: Account) -> Parts:
    if not is_graph_object(value):
        raise UserError(
            f"A {type(value).__name__} cannot be loaded. Give paths, or one networkx graph, "
            "SciPy matrix or PyTorch Geometric Data."
        )
    if sp.issparse(value) or isinstance(value, np.ndarray):
        return from_matrix("matrix", value, account)
    if hasattr(value, "is_multigraph"):
        name = str(value.name or "networkx graph")
        check_size(name, len(value), value.number_of_edges())
        nodes, edges = list(value.nodes(data=True)), list(value.edges(data=True))
        return from_records(name, nodes, edges, account, not value.is_directed())
    if hasattr(value, "node_types"):
        raise UserError("A HeteroData has several kinds of node. Pass its to_homogeneous().")
    fields = value.to_dict() if hasattr(value, "to_dict") else getattr(value, "__dict__", {})
    fields = {key: getattr(value, key, None) for key in _GEOMETRIC} | fields
    arrays = {k: _array(k, v) for k, v in fields.items() if v is not None and k[0] != "_"}
    return from_named("Data", arrays, account, first=_GEOMETRIC)


def _array(key: str, value: Any) -> Any:
    """A tensor as NumPy or SciPy holds it, and None for what is no array."""
    if hasattr(value, "to_scipy"):  # A SparseTensor, from torch_sparse.
        return value.to_scipy(layout="coo")
    if not hasattr(value, "detach"):
        is_listed = key in (*_GEOMETRIC, "num_nodes") or part_named(key)
        return np.asarray(value) if is_listed or isinstance(value, np.ndarray) else None
    tensor = value.detach().cpu()
    tensor = tensor.float() if str(tensor.dtype).endswith("float16") else tensor
    if str(tensor.layout) == "torch.strided":
        return tensor.numpy()
    entries = tensor.to_sparse_coo().coalesce()
    return sp.coo_array((entries.values().numpy(), entries.indices().numpy()), tuple(tensor.shape))
