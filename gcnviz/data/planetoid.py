"""The Planetoid layout of Yang, Cohen and Salakhutdinov (2016): eight files for one graph."""

import io
import pickle
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, Graph, Split, check_size, counted

PARTS = ("x", "y", "tx", "ty", "allx", "ally", "graph", "test.index")
VALIDATION_NODES = 500


class _Stored:
    """Keeps what a pickle would hand to NumPy or SciPy, so that neither reads it unchecked."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def restored(self) -> np.ndarray | sp.csr_array:
        if isinstance(self.state, dict):
            parts = tuple(self.state[key].restored() for key in ("data", "indices", "indptr"))
            matrix = sp.csr_array(parts, shape=self.state["_shape"])
            matrix.check_format(full_check=True)
            return matrix
        _, shape, kind, by_column, data = self.state
        dtype = np.dtype(kind.arguments[0]).newbyteorder(kind.state[1])
        if dtype.kind not in "biuf":
            raise pickle.UnpicklingError("it holds an array that is not of numbers")
        values = np.frombuffer(data.encode("latin-1") if isinstance(data, str) else data, dtype)
        return values.reshape(shape, order="F" if by_column else "C").copy()


_ADMITTED: dict[tuple[str, str], Any] = {
    **{("numpy", name): _Stored for name in ("ndarray", "dtype", "_reconstruct")},
    **{("scipy", name): _Stored for name in ("csr_matrix", "csr_array")},
    **{(module, "list"): list for module in ("__builtin__", "builtins")},
    ("collections", "defaultdict"): lambda *_: {},
    ("_codecs", "encode"): lambda text, _: text,
}


# Python's own unpickler: the one in C sizes its memo by a number in the file.
class _ArraysOnly(pickle._Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        admitted = _ADMITTED.get((module.partition(".")[0], name))
        if admitted is None:
            raise pickle.UnpicklingError(f"it holds {module}.{name}, which is not an array")
        # A pickle can set attributes on what it is given, so a class is never shared.
        return type(name, (_Stored,), {}) if admitted is _Stored else lambda *a: admitted(*a)


def _read_part(name: str, part: str, content: bytes) -> Any:
    try:
        if part == "test.index":
            return np.array(content.split(), np.int64)
        value = _ArraysOnly(io.BytesIO(content), encoding="latin-1").load()
        return value.restored() if isinstance(value, _Stored) else value
    except Exception as error:
        cause = str(error)[:200] or "it is cut short"
        raise UserError(f"{name}: the .{part} file cannot be read: {cause}.") from error


def read_planetoid(
    name: str, files: Mapping[str, bytes], class_names: Sequence[str] = (), one_hot: bool = False
) -> Graph:
    """Join the files, given by their PARTS.

    A node without a feature row gets zeros or, with `one_hot`, a feature of its own, as in NELL.
    """
    if missing := [f".{part}" for part in PARTS if part not in files and part != "x"]:
        raise UserError(f"{name}: a Planetoid graph also needs the files {', '.join(missing)}.")
    y, tx, ty, allx, ally, neighbours, test = (_read_part(name, p, files[p]) for p in PARTS[1:])
    try:
        check_size(name, allx.shape[0], sum(map(len, neighbours.values())))
        sources = [node for node, others in neighbours.items() for _ in others]
        targets = [other for others in neighbours.values() for other in others]
        described = np.concatenate([np.arange(allx.shape[0]), test])
        nodes = int(max(described.max(), *neighbours, *targets)) + 1
        check_size(name, nodes)
        rows = sp.vstack([sp.csr_array(allx), sp.csr_array(tx)]).tocoo()
        features = sp.coo_array((rows.data, (described[rows.row], rows.col)), (nodes, tx.shape[1]))
        indicators = np.vstack([ally, ty])
        labels = np.full(nodes, UNLABELLED)
        labels[described] = np.where(indicators.any(axis=1), indicators.argmax(axis=1), UNLABELLED)
        validation = np.arange(len(y), min(len(y) + VALIDATION_NODES, allx.shape[0]))
        parts = np.arange(len(y)), validation, np.sort(test)
        split = Split(*(part[labels[part] != UNLABELLED] for part in parts))
    except UserError:
        raise
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise UserError(f"{name}: the Planetoid files do not fit together: {error}.") from error
    notes = []
    if len(bare := np.setdiff1d(np.arange(nodes), described)):
        given = "a one-hot feature each" if one_hot else "zero features"
        notes.append(f"Kept {counted(len(bare), 'node')} with no feature row, with {given}.")
        if one_hot:
            features = sp.hstack([features, sp.eye_array(nodes, format="csc")[:, bare]])
    return Graph.from_edges(
        name,
        nodes,
        sources,
        targets,
        features=features,
        labels=labels,
        class_names=class_names or [str(number) for number in range(indicators.shape[1])],
        splits=[split],
        notes=notes,
    )
