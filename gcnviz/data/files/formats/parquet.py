"""Parquet files, each of which is one table."""

import io
from typing import Any

import numpy as np
import pandas as pd

from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import mapped, text
from gcnviz.data.files.feature_lists import with_matrix
from gcnviz.data.files.parts import Format, Parts, check_cells, numbered
from gcnviz.data.files.unpack import check_bytes
from gcnviz.errors import UserError
from gcnviz.graph import check_size


def read(name: str, content: bytes, account: Account) -> Parts:
    from pyarrow.parquet import read_metadata

    facts = read_metadata(io.BytesIO(content))
    groups = [facts.row_group(number) for number in range(facts.num_row_groups)]
    check_size(name, 1, facts.num_rows)
    check_cells(name, facts.num_rows, facts.num_columns)
    check_bytes(f"Unpacked, {name}", sum(group.total_byte_size for group in groups))
    frame = pd.read_parquet(io.BytesIO(content), dtype_backend="numpy_nullable")
    if frame.empty:
        raise UserError(f"{name} is empty.")
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        frame = frame.reset_index()
    table = numbered(name, "record", {text(title): _cells(frame[title]) for title in frame})
    return Parts(tables=[with_matrix(table, account)])


def _cells(column: pd.Series) -> np.ndarray:
    def as_cell(value: Any) -> str:
        return f"[{' '.join(map(text, value))}]" if isinstance(value, np.ndarray) else text(value)

    values = column.to_numpy(object, na_value="")
    if column.dtype == object:
        return np.array([as_cell(value) for value in values], object)
    return mapped(text, values)


FORMAT = Format("Parquet", (".parquet", ".pq"), read, binary=True)
