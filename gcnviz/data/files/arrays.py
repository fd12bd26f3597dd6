"""Parts from graphs held as arrays, whose nodes are numbered."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcnviz.data.files.cells import mapped, text
from gcnviz.data.files.choices import Choices
from gcnviz.data.files.parts import Parts, numbered
from gcnviz.errors import UserError
from gcnviz.graph import Split, check_size


def from_matrix(name: str, adjacency: Any, **about_nodes: Any) -> Parts:
    """Parts from a dense or sparse adjacency matrix. `about_nodes` is as in `from_pairs`."""
    if adjacency.ndim != 2 or adjacency.shape[0] != adjacency.shape[1]:
        raise UserError(f"{name}: an adjacency matrix is square, not of shape {adjacency.shape}.")
    nodes = adjacency.shape[0]
    edges = adjacency.nnz if sp.issparse(adjacency) else np.count_nonzero(adjacency)
    check_size(name, nodes, int(edges))
    entries = sp.coo_array(adjacency)
    weights = None if (entries.data == 1).all() else entries.data
    return from_pairs(name, nodes, np.stack(entries.coords), weights, **about_nodes)


def from_pairs(
    name: str,
    nodes: int,
    ends: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    names: np.ndarray | None = None,
    features: Any = None,
    labels: np.ndarray | None = None,
    class_names: np.ndarray | None = None,
    masks: Sequence[np.ndarray | None] = (None,),
) -> Parts:
    """`ends` is (2, edges). `masks` mark the training, validation and test nodes."""
    check_size(name, nodes, ends.shape[1])
    if (outside := ((ends < 0) | (ends >= nodes) | (ends % 1 != 0)).any(axis=0)).any():
        raise UserError(f"{name}, edge {outside.argmax() + 1:,}: the nodes are 0 to {nodes - 1:,}.")
    for what, values in {"weights": weights, "features": features}.items():
        if values is not None and values.dtype.kind not in "biuf":
            raise UserError(f"{name}: the {what} are not real numbers.")
    _check_lengths(name, nodes, {"names": names, "features": features, "labels": labels})
    ids = mapped(text, np.arange(nodes) if names is None else names.ravel())
    edges = {"source": ids[ends[0].astype(int)], "target": ids[ends[1].astype(int)]}
    if weights is not None:
        edges["weight"] = weights.reshape(ends.shape[1])
    columns = {"id": ids}
    if labels is not None:
        columns["class"] = _classes(name, labels, class_names)
    if features is not None and features.ndim != 2:
        features = features.reshape(nodes, -1)
    return Parts(
        numbered(name, "edge", edges),
        numbered(name, "node", columns),
        features=features,
        splits=_splits(name, nodes, masks),
        known=Choices("source", "target", None, "id", None if labels is None else "class"),
        fixed=True,
    )


def _check_lengths(name: str, nodes: int, arrays: Mapping[str, Any]) -> None:
    for what, array in arrays.items():
        if array is not None and array.shape[:1] != (nodes,):
            raise UserError(f"{name} has {nodes:,} nodes, but {what} of shape {array.shape}.")


def _classes(name: str, labels: np.ndarray, class_names: np.ndarray | None) -> np.ndarray:
    if labels.ndim == 2 and labels.shape[1] > 1:
        if ((labels != 0).sum(axis=1) > 1).any():
            raise UserError(f"{name} gives some nodes several classes. One each is the most.")
        labels = np.where(labels.any(axis=1), labels.argmax(axis=1), -1)
    labels = labels.reshape(len(labels))
    cells = mapped(text, labels)
    # Classes that count from 0 mark unlabelled nodes with -1. Otherwise -1 is a class.
    if labels.dtype.kind in "iuf" and ((labels == 0).any() or (labels != 1).all()):
        cells[labels < 0] = ""
    if class_names is not None and labels.dtype.kind in "iu":
        cells[labels >= 0] = mapped(text, class_names)[labels[labels >= 0]]
    return cells


def _splits(name: str, nodes: int, masks: Sequence[Any]) -> tuple[Split, ...]:
    if any(mask is None for mask in masks):
        return ()
    upright = [mask if mask.shape[0] == nodes else mask.T for mask in masks]
    _check_lengths(name, nodes, dict(zip(Split._fields, upright, strict=True)))
    parts = np.broadcast_arrays(*(mask.reshape(nodes, -1).T for mask in upright))
    return tuple(Split(*map(np.flatnonzero, split)) for split in zip(*parts, strict=True))
