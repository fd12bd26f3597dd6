"""Graphs that are already in memory."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from gcnviz.data.files.arrays import from_matrix, from_pairs
from gcnviz.data.files.parts import Parts
from gcnviz.data.files.records import from_records
from gcnviz.errors import UserError
from gcnviz.graph import check_size


def from_object(value: Any) -> Parts:
    """Libraries are told apart by what their objects have, so that none need be imported."""
    if sp.issparse(value) or isinstance(value, np.ndarray):
        return from_matrix("matrix", value)
    if hasattr(value, "is_multigraph"):
        name = str(value.name or "networkx graph")
        check_size(name, len(value), value.number_of_edges())
        return from_records(name, list(value.nodes(data=True)), list(value.edges(data=True)))
    if getattr(value, "edge_index", None) is not None:
        return _from_geometric(value)
    raise UserError(
        f"A {type(value).__name__} cannot be loaded. Give paths, or one networkx graph, "
        "SciPy matrix or PyTorch Geometric Data."
    )


def _from_geometric(data: Any) -> Parts:
    def array(field: str) -> Any:
        tensor = getattr(data, field, None)
        if tensor is None:
            return None
        tensor = tensor.detach().cpu()
        if str(tensor.layout) == "torch.strided":
            return tensor.numpy()
        entries = tensor.to_sparse_coo().coalesce()
        return sp.csr_array((entries.values().numpy(), entries.indices().numpy()), tensor.shape)

    parts = from_pairs(
        "Data",
        data.num_nodes,
        array("edge_index"),
        array("edge_weight"),
        features=array("x"),
        labels=array("y"),
        masks=[array(f"{part}_mask") for part in ("train", "val", "test")],
    )
    if getattr(data, "edge_attr", None) is not None:
        parts.notes.append("Left out edge_attr: weights are read from edge_weight.")
    return parts
