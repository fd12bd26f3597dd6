"""Parts from graphs held as arrays, whose nodes are numbered."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account, ask
from gcnviz.data.files.cells import mapped, text
from gcnviz.data.files.choices import Choices
from gcnviz.data.files.masks import part_named
from gcnviz.data.files.parts import Parts, Table, check_cells, listed, numbered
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


def _list_unused(name: str, unused: dict[str, Any], parts: Parts, account: Account) -> None:
    """An array matters if it could be the weights, features or classes that the graph lacks."""
    nodes, edges = parts.nodes, parts.edges
    assert nodes is not None and edges is not None
    _offer_as_class(name, unused, nodes, account)
    known = [column_names.word(each) for role in ("features", "labels") for each in NAMES[role]]

    def matters(key: str, array: Any) -> bool:
        if array is None:
            return bool(column_names.named([key], known))
        could_weigh = array.shape in ((len(edges),), (len(edges), 1))
        lacks_nodes = nodes.matrix is None or len(nodes.columns) < 2
        about_nodes = lacks_nodes and array.shape[:1] == (len(nodes),)
        return about_nodes or (could_weigh and "weight" not in edges.columns)

    lost = [k for k, a in unused.items() if "mask" in k.lower() or part_named(k) or matters(k, a)]
    if lost:
        read = "Weights are read from edge_weight, features from x, and classes from y"
        masks = "a split from train_mask, val_mask and test_mask"
        account.warn(f"Left out of {name}: {listed(lost)}. {read}; {masks}.")
    if rest := [key for key in unused if key not in lost]:
        account.note(f"Left out of {name}: {listed(rest)}.")


def _offer_as_class(name: str, unused: dict[str, Any], nodes: Table, account: Account) -> None:
    """Any other array about the nodes, or one column of it, is the class if it is chosen."""
    label, offered = column_names.word(account.asked.label or ""), list[str]()
    for key, array in list(unused.items()):
        if np.shape(array)[:1] == (len(nodes),) and np.prod(array.shape) <= 20 * len(nodes):
            cells = dense(array).reshape(len(nodes), -1).T
            own = {key + f" {n + 1}" * (len(cells) > 1): each for n, each in enumerate(cells)}
            account.menu("label", None, offered := [*offered, *own])
            if label == column_names.word(key) and len(own) > 1:
                ask(f'{name}: which column of "{key}" is the class?', "label", {n: n for n in own})
            for column in column_names.named(own, [label]):
                nodes.columns = {"id": nodes.columns["id"], column: mapped(text, own[column])}
                del unused[key]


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


def add_edge_attributes(parts: Parts, file: str, values: np.ndarray, account: Account) -> None:
    """One column of positive numbers is the weight, as a table's third column is."""
    assert parts.edges is not None
    if len(values) != len(parts.edges):
        raise UserError(f"{file} has {len(values):,} rows, for {len(parts.edges):,} edges.")
    names = [f"attribute {n + 1}" for n in range(values.shape[1])]
    if len(names) == 1 and ((values > 0).all() or "weight" in file):
        names = ["weight"]
        account.note(f"Read the weights from {file}: a larger one means a stronger edge.")
    parts.edges.columns |= dict(zip(names, values.T, strict=True))


def _classes(name: str, labels: Any, names: Any, account: Account) -> np.ndarray | None:
    check_cells(f"The array of labels in {name}", labels.shape[0], int(np.prod(labels.shape[1:])))
    labels = dense(labels).reshape(labels.shape[0], -1)
    if labels.shape[1] > 1:
        if ((labels != 0).sum(axis=1) > 1).any():
            several = "since a node has several values there, and can have only one class"
            account.warn(f"Left out the labels of {name}, {several}.")
            return None
        names = np.arange(labels.shape[1]) if names is None else names
        labels = np.where(labels.any(axis=1), labels.argmax(axis=1), -1)
    labels = labels.ravel()
    if names is not None and labels.dtype.kind in "iu":
        return np.where(labels < 0, "", mapped(text, names)[labels.clip(0)])
    return mapped(text, labels)
