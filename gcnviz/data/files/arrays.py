"""Parts from graphs held as arrays, whose nodes are numbered."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import mapped, text
from gcnviz.data.files.choices import Choices
from gcnviz.data.files.masks import part_named
from gcnviz.data.files.parts import Parts, check_cells, listed, numbered
from gcnviz.errors import UserError
from gcnviz.graph import MAX_FEATURES, check_size, dense

NAMES = {
    "edges": (
        *("adj", "adj_matrix", "adjacency", "adjacency_matrix", "A", "edge_index", "edges"),
        *("edge_list", "adj_t", "network", "net"),
    ),
    "weights": ("edge_weight", "edge_weights", "weights", "weight"),
    "features": (
        *("node_features", "features", "attr", "attr_matrix", "feat", "x", "node_feat", "feats"),
        *("feature", "attributes", "fea"),
    ),
    "labels": ("node_labels", "labels", "label", "y", "target", "node_label", "gnd", "group"),
    "names": ("node_names",),
    "class_names": ("class_names",),
}
"""What arrays are called in NumPy archives, MATLAB files and PyTorch Geometric, in any case."""


def from_named(
    name: str, arrays: Mapping[str, Any], account: Account, first: Collection[str] = ()
) -> Parts:
    """Names in `first` win over others of their kind. None stands for what is no array."""
    rest = {key: array for key, array in arrays.items() if array is not None}
    keys = {}
    for role, names in NAMES.items():
        found = column_names.named(rest, [column_names.word(each) for each in names])
        keys[role] = min(found, key=lambda key: key not in first, default="")
    squares = [key for key, array in rest.items() if _is_square(array) and key not in keys.values()]
    if not keys["edges"] and len(squares) == 1:
        keys["edges"] = squares[0]
        account.note(f'Took "{squares[0]}", the only square array, as the adjacency matrix.')
    by_part = {part: key for key in reversed(rest) if (part := part_named(key))}
    masks = [{key: dense(rest.pop(key)) for key in by_part.values()}] if by_part else []
    if masks and not rest:
        return Parts(masks=[*masks])
    if not keys["edges"]:
        held = listed(arrays) or "nothing"
        raise UserError(f'{name} has no array "edge_index", "edges" or "adj". It holds {held}.')
    given = {role: rest.pop(key) for role, key in keys.items() if key}
    edges = given.pop("edges")
    if "edge" in keys["edges"].lower() and not sp.issparse(edges):
        parts = _from_ends(name, keys["edges"], edges, rest.pop("num_nodes", None), given, account)
    else:
        rest |= {keys["weights"]: given.pop("weights")} if "weights" in given else {}
        rest.pop("num_nodes", None)
        parts = from_matrix(name, edges, account, **given)
    parts.masks += masks
    _list_unused(name, rest | {k: a for k, a in arrays.items() if a is None}, parts, account)
    return parts


def _is_square(array: Any) -> bool:
    return array.ndim == 2 and array.shape[0] == array.shape[1] > 2


def _from_ends(
    name: str, key: str, ends: np.ndarray, nodes: Any, given: dict[str, Any], account: Account
) -> Parts:
    if ends.ndim != 2 or 2 not in ends.shape or ends.dtype.kind not in "iuf":
        shapes = f"(2, edges) or (edges, 2), not {ends.shape}"
        raise UserError(f"{name}: {key} must hold pairs of node numbers, in the shape {shapes}.")
    is_upright = column_names.word(key) == "edgeindex"
    if len(ends) != 2 or (ends.shape[1] == 2 and not is_upright):
        ends = ends.T
        if is_upright:
            account.note(f"Read each row of {key} as an edge, since its shape is {ends.T.shape}.")
    sizes = [given[role].shape[:1] for role in ("features", "labels", "names") if role in given]
    nodes = next((size[0] for size in sizes if size > (1,)), nodes)
    if nodes is None:
        nodes = np.nan_to_num(ends.max(initial=-1)) + 1
        if ends.min(initial=1) > 0 and ends.size:
            account.warn(f"Kept node 0, which has no edge. The numbers in {key} may count from 1.")
    return from_pairs(name, int(nodes), ends, account, **given)


def _list_unused(name: str, unused: Mapping[str, Any], parts: Parts, account: Account) -> None:
    """An array matters if it could be the weights, features or classes that the graph lacks."""
    assert parts.nodes is not None and parts.edges is not None
    lacks_nodes = parts.nodes.matrix is None or "class" not in parts.nodes.columns
    known = [column_names.word(each) for role in ("features", "labels") for each in NAMES[role]]

    def matters(key: str, array: Any) -> bool:
        if "mask" in key.lower() or part_named(key) or array is None:
            return bool(
                "mask" in key.lower() or part_named(key) or column_names.named([key], known)
            )
        could_weigh = array.shape in ((len(parts.edges or ()),), (len(parts.edges or ()), 1))
        about_nodes = array.shape[:1] == (len(parts.nodes or ()),)
        return (about_nodes and lacks_nodes) or (could_weigh and not is_weighted)

    is_weighted = "weight" in parts.edges.columns
    if lost := [key for key, array in unused.items() if matters(key, array)]:
        read = "Weights are read from edge_weight, features from x, and classes from y"
        masks = "a split from train_mask, val_mask and test_mask"
        account.warn(f"Left out of {name}: {listed(lost)}. {read}; {masks}.")
    if rest := [key for key in unused if key not in lost]:
        account.note(f"Left out of {name}: {listed(rest)}.")


def from_matrix(name: str, adjacency: Any, account: Account, **about_nodes: Any) -> Parts:
    """Parts from a dense or sparse adjacency matrix. `about_nodes` is as in `from_pairs`."""
    if adjacency.ndim != 2 or adjacency.shape[0] != adjacency.shape[1]:
        raise UserError(f"{name}: an adjacency matrix is square, not of shape {adjacency.shape}.")
    if adjacency.dtype.kind not in "biuf":
        raise UserError(f"{name}: the weights are not real numbers.")
    nodes = adjacency.shape[0]
    edges = adjacency.nnz if sp.issparse(adjacency) else np.count_nonzero(adjacency)
    check_size(name, nodes, int(edges))
    entries = sp.coo_array(adjacency if sp.issparse(adjacency) else adjacency + np.float32(0))
    weights = None if (entries.data == 1).all() else entries.data
    parts = from_pairs(name, nodes, np.stack(entries.coords), account, weights, **about_nodes)
    assert parts.edges is not None
    parts.edges.unit = "entry"
    return parts


def from_pairs(
    name: str,
    nodes: int,
    ends: np.ndarray,
    account: Account,
    weights: np.ndarray | None = None,
    *,
    names: np.ndarray | None = None,
    features: Any = None,
    labels: Any = None,
    class_names: np.ndarray | None = None,
) -> Parts:
    """`ends` is (2, edges)."""
    check_size(name, nodes, ends.shape[1])
    if (outside := ((ends < 0) | (ends >= nodes) | (ends != np.rint(ends))).any(axis=0)).any():
        fault = f"{name}, edge {outside.argmax() + 1:,}: the nodes are 0 to {nodes - 1:,}."
        if ends.min() == 1 and ends.max() == nodes:
            fault += " Its edges seem to count them from 1."
        elif features is not None:
            fault += f" Each has a row of the features, whose shape is {features.shape}."
        raise UserError(fault)
    for what, values in {"weights": weights, "features": features}.items():
        if values is not None and values.dtype.kind not in "biuf":
            raise UserError(f"{name}: the {what} are not real numbers.")
    if labels is not None and np.prod(labels.shape) == 1 < nodes:
        account.warn(f"Left out the label of {name}, which is for the whole graph and not a node.")
        labels = None
    for what, array in {"names": names, "features": features, "labels": labels}.items():
        if array is not None and array.shape[:1] != (nodes,):
            raise UserError(f"{name} has {nodes:,} nodes, but {what} of shape {array.shape}.")
    ids = mapped(text, np.arange(nodes) if names is None else names.ravel())
    edges = {"source": ids[ends[0].astype(int)], "target": ids[ends[1].astype(int)]}
    if weights is not None:
        if weights.size != ends.shape[1]:
            size = f"weights of shape {weights.shape}"
            raise UserError(f"{name} has {ends.shape[1]:,} edges, but {size}.")
        edges["weight"] = weights.ravel()
    table = numbered(name, "node", {"id": ids})
    if labels is not None and (cells := _classes(name, labels, class_names, account)) is not None:
        table.columns["class"] = cells
    if features is not None:
        table.matrix = features if features.ndim == 2 else features.reshape(nodes, -1)
        if (width := table.matrix.shape[1]) > MAX_FEATURES:
            raise UserError(f"{name} has {width:,} features. The limit is {MAX_FEATURES:,}.")
    label = "class" if "class" in table.columns else None
    known = Choices("source", "target", None, "id", label)
    return Parts(numbered(name, "edge", edges), table, known=known, fixed=True)


def _classes(name: str, labels: Any, names: Any, account: Account) -> np.ndarray | None:
    check_cells(f"The array of labels in {name}", labels.shape[0], int(np.prod(labels.shape[1:])))
    labels = dense(labels).reshape(labels.shape[0], -1)
    if labels.shape[1] > 1:
        if ((labels != 0).sum(axis=1) > 1).any():
            several = "since a node has several values there, and can have only one class"
            account.warn(f"Left out the labels of {name}, {several}.")
            return None
        labels = np.where(labels.any(axis=1), labels.argmax(axis=1), -1)
    labels = labels.ravel()
    cells = mapped(text, labels)
    # Classes that count from 0 mark unlabelled nodes with -1. Otherwise -1 is a class.
    is_counted = labels.dtype.kind in "iuf" and not (labels % 1 > 0).any()
    if is_counted and ((labels == 0).any() or (labels != 1).all()):
        cells[labels < 0] = ""
    if names is not None and labels.dtype.kind in "iu":
        cells[labels >= 0] = mapped(text, names)[labels[labels >= 0]]
    return cells
