"""MATLAB's .mat files, up to version 7."""

import io
import struct
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

from gcnviz.data.files import unpack
from gcnviz.data.files.account import Account
from gcnviz.data.files.arrays import from_named
from gcnviz.data.files.masks import part_named
from gcnviz.data.files.parts import Format, Parts
from gcnviz.errors import UserError

_HEADER_BYTES = 128
_COMPRESSED = 15


def read(name: str, content: bytes, account: Account) -> Parts:
    from loky import BrokenProcessPool, ProcessPoolExecutor
    from loky.backend.context import LokyContext

    if content.startswith(b"MATLAB 7.3"):
        raise UserError(f"{name} is of version 7.3, which is not read. Save it with save -v7.")
    _check_size(name, content)
    # SciPy's reader can crash on a damaged file, and must not take a class's server with it.
    # The context is given for the same reason as in runs/worker_process.py.
    with ProcessPoolExecutor(1, context=LokyContext(), env={"PYTHONFAULTHANDLER": ""}) as process:
        loading = process.submit(scipy.io.loadmat, io.BytesIO(content), simplify_cells=True)
        try:
            variables = loading.result()
        except BrokenProcessPool as error:
            raise UserError(f"{name} is damaged.") from error
    arrays = _flattened(variables)
    for key, array in arrays.items():
        # MATLAB counts from 1, though a file that Python wrote may not.
        is_numbering = part_named(key) or key.lower() in ("edges", "edge_index", "edge_list")
        if is_numbering and isinstance(array, np.ndarray) and array.min() > 0 < array.max() - 1:
            arrays[key] = array - 1
            account.warn(f'Took the node numbers in "{key}" to count from 1, as MATLAB does.')
    return from_named(name, arrays, account)


def _check_size(name: str, content: bytes) -> None:
    """After the header, each variable is a type, a length and its bytes, perhaps compressed."""
    tag, at, size = "<II" if content[126:128] == b"IM" else ">II", _HEADER_BYTES, 0
    while content.startswith(b"MATLAB") and at + 8 < len(content):
        kind, length = struct.unpack_from(tag, content, at)
        at += 8 + length
        if kind == _COMPRESSED:
            packed = content[at - length : at]
            size += len(zlib.decompressobj().decompress(packed, unpack.MAX_BYTES + 1))
            unpack.check_bytes(f"Unpacked, {name}", size)


def _flattened(variables: Mapping[str, Any]) -> dict[str, Any]:
    """The arrays, with those inside structs, such as SuiteSparse's Problem.A. Others are None."""
    arrays: dict[str, Any] = {}
    for key, value in variables.items():
        if isinstance(value, dict):
            arrays |= {
                k if k not in arrays else f"{key}.{k}": v for k, v in _flattened(value).items()
            }
        elif sp.issparse(value):
            if value.format == "csc":
                value.check_format(full_check=True)
            arrays[key] = value
        elif not key.startswith("__"):
            arrays[key] = value if isinstance(value, np.ndarray) and value.size else None
    return arrays


FORMAT = Format("MATLAB file", (".mat",), read, binary=True)
