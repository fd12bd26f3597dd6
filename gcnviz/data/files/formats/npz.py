"""NumPy archives: edge lists, CSR parts or a saved SciPy matrix. Pickled arrays are never read."""

import io
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcnviz.data.files.arrays import from_matrix, from_pairs
from gcnviz.data.files.parts import Format, Parts, listed
from gcnviz.data.files.unpack import archive
from gcnviz.errors import UserError
from gcnviz.graph import check_size, dense


def read(name: str, content: bytes) -> Parts:
    members = archive(name, content)
    arrays, unread = {}, []
    for member in members.infolist():
        key = member.filename.removesuffix(".npy").replace(".", "_")
        stored = io.BytesIO(members.open(member).read(member.file_size))
        try:
            arrays[key] = np.lib.format.read_array(stored, allow_pickle=False)
        except ValueError:
            unread.append(key)
    held = listed(arrays) or "nothing readable"

    def take(*keys: str) -> Any:
        for key in keys:
            if key in arrays:
                return arrays.pop(key)
            if f"{key}_indptr".lstrip("_") in arrays:
                return _sparse(name, arrays, f"{key}_".lstrip("_"))
        return None

    labels = take("node_labels", "labels", "label", "y", "target")
    about_nodes = {
        "features": take("node_features", "features", "attr", "attr_matrix", "feat", "x"),
        "labels": None if labels is None else dense(labels),
        "names": take("node_names"),
        "class_names": take("class_names"),
        "masks": [take(f"{part}_masks", f"{part}_mask") for part in ("train", "val", "test")],
    }
    if "row" in arrays and "shape" in arrays:
        entries = take("data"), (take("row"), take("col"))
        arrays["adj"] = sp.coo_array(entries, tuple(take("shape")))
    if (adjacency := take("adj", "adj_matrix", "adjacency", "A", "")) is not None:
        parts = from_matrix(name, adjacency, **about_nodes)
    elif (upright := "edge_index" in arrays) or "edges" in arrays:
        ends = take("edge_index", "edges")
        ends = ends if ends.shape[0] == 2 and (upright or ends.shape[1] != 2) else ends.T
        if ends.ndim != 2 or len(ends) != 2:
            raise UserError(f"{name}: the edges must be pairs, not of shape {ends.T.shape}.")
        rows = [about_nodes[key] for key in ("features", "labels", "names")]
        nodes = next((r.shape[0] for r in rows if r is not None), int(ends.max(initial=-1)) + 1)
        weights = take("edge_weight", "edge_weights", "weights")
        parts = from_pairs(name, nodes, ends, weights, **about_nodes)
    else:
        pickled = f" Pickled or damaged, and so not read: {listed(unread)}." if unread else ""
        raise UserError(f'{name} has no "edges", "edge_index" or "adj". It holds {held}.{pickled}')
    if unread:
        parts.notes.append(f"Left out pickled or damaged arrays: {listed(unread)}.")
    if unused := [key for key in arrays if key not in ("format", "_is_array")]:
        parts.notes.append(f"Left out arrays with unknown names: {listed(unused)}.")
    return parts


def _sparse(name: str, arrays: dict[str, Any], prefix: str) -> Any:
    """The indices are checked in full, because SciPy's kernels trust them."""
    *fields, shape = (arrays.pop(prefix + key) for key in ("data", "indices", "indptr", "shape"))
    check_size(name, int(shape[0]))
    by_column = not prefix and arrays.get("format") in (b"csc", "csc")
    matrix = (sp.csc_array if by_column else sp.csr_array)(tuple(fields), shape=tuple(shape))
    matrix.check_format(full_check=True)
    return matrix


FORMAT = Format("NumPy archive", (".npz",), read)
