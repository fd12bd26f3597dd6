"""Matrix Market adjacency matrices."""

import io
import re

import numpy as np
from scipy.io import mmread

from gcnviz.data.files.account import Account
from gcnviz.data.files.arrays import from_matrix
from gcnviz.data.files.parts import Format, Parts, check_cells
from gcnviz.errors import UserError
from gcnviz.graph import check_size


def read(name: str, text: str, account: Account) -> Parts:
    # Network Repository's files often begin with one % where the format asks for two.
    text = "%%" + text.lstrip("% \n") + "\n"
    size = re.search(r"(?m)^[ \t]*(\d+)[ \t]+(\d+)[ \t]*(\d*)", text)
    if not text.startswith("%%MatrixMarket") or size is None:
        raise UserError(f"{name} does not begin with a %%MatrixMarket line and the matrix's size.")
    rows, columns, entries = (int(number or 0) for number in size.groups())
    check_size(name, max(rows, columns), entries)
    if rows != columns:
        raise UserError(f"{name}: an adjacency matrix is square, not {rows:,} by {columns:,}.")
    if not size[3] or "array" in text.partition("\n")[0].lower():
        check_cells(name, rows, columns)
    return from_matrix(name, mmread(io.BytesIO(text.encode())), account, names=np.arange(rows) + 1)


FORMAT = Format("Matrix Market", (".mtx",), read, opening="%%?matrixmarket")
