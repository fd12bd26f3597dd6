"""NumPy archives: edge lists, CSR parts or a saved SciPy matrix. Pickled arrays are never read."""

import io
import math
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.lib import format as npy

from gcnviz.data.files.account import Account
from gcnviz.data.files.arrays import from_named
from gcnviz.data.files.parts import Format, Parts, listed
from gcnviz.data.files.unpack import archive
from gcnviz.errors import UserError
from gcnviz.graph import MAX_FEATURES, check_size


def read(name: str, content: bytes, account: Account) -> Parts:
    members = archive(name, content)
    arrays: dict[str, Any] = {}
    for member in members.infolist():
        key = member.filename.removesuffix(".npy").replace(".", "_")
        arrays[key] = _array(name, key, members.open(member).read(member.file_size))
    if unread := [key for key, array in arrays.items() if array is None]:
        account.note(f"These arrays are pickled or damaged, and so not read: {listed(unread)}.")
    arrays.pop("_is_array", None)
    by_column = arrays.pop("format", None) in (b"csc", "csc")
    if "row" in arrays and "shape" in arrays:
        entries = arrays.pop("data"), (arrays.pop("row"), arrays.pop("col"))
        arrays["adj"] = sp.coo_array(entries, _shape(name, arrays.pop("shape")))
    for prefix in [key.removesuffix("indptr") for key in arrays if key.endswith("indptr")]:
        *fields, shape = (
            arrays.pop(prefix + key) for key in ("data", "indices", "indptr", "shape")
        )
        kind = sp.csc_array if by_column and not prefix else sp.csr_array
        matrix = arrays[prefix[:-1] or "adj"] = kind(tuple(fields), shape=_shape(name, shape))
        matrix.check_format(full_check=True)  # SciPy's kernels trust the indices.
    return from_named(name, arrays, account)


def _array(name: str, key: str, content: bytes) -> np.ndarray | None:
    """None for what is pickled or damaged. NumPy would set aside whatever size is declared."""
    try:
        is_first = npy.read_magic(stored := io.BytesIO(content)) == (1, 0)
        shape, _, kind = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(
            stored
        )
        is_short = not kind.hasobject and math.prod(shape) * max(kind.itemsize, 1) > len(content)
        if not is_short:
            return npy.read_array(io.BytesIO(content), allow_pickle=False)
    except ValueError:
        return None
    size = f"the shape {shape}, and holds only {len(content):,} bytes"
    raise UserError(f'{name}: "{key}" declares {size}. It is damaged, or past the size limit.')


def _shape(name: str, shape: np.ndarray) -> tuple[int, int]:
    rows, columns = map(int, shape)
    check_size(name, rows)
    if columns > MAX_FEATURES:
        raise UserError(
            f"{name} has a matrix of {columns:,} columns. The limit is {MAX_FEATURES:,}."
        )
    return rows, columns


FORMAT = Format("NumPy archive", (".npz",), read, binary=True)
