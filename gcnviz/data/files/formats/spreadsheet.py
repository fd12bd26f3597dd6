"""Excel workbooks, in which each sheet is a table."""

import io
from contextlib import closing
from itertools import islice
from typing import Any

import numpy as np

from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import text
from gcnviz.data.files.header import to_table
from gcnviz.data.files.parts import Format, Parts, check_cells
from gcnviz.data.files.safe_xml import refuse_declarations
from gcnviz.data.files.unpack import archive
from gcnviz.errors import UserError

_SHEET_ROWS = 2**20


def read(name: str, content: bytes, account: Account) -> Parts:
    from openpyxl import load_workbook

    members = archive(name, content)
    for member in members.infolist():
        refuse_declarations(name, members.open(member).read(member.file_size))
    parts = Parts()
    with closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as workbook:
        for sheet in workbook.worksheets:
            place = f'{name}, sheet "{sheet.title}"'
            grid, rows = _grid(place, sheet)
            if len(rows) < 2:
                account.note(f"Skipped {place}, which holds no table.")
                continue
            parts.tables.append(to_table(place, grid, rows, "row", account))
    if not parts.tables:
        raise UserError(f"{name} has no sheet with a table.")
    return parts


def _grid(place: str, sheet: Any) -> tuple[np.ndarray, np.ndarray]:
    """Row by row, since one stray cell far away would make pandas fill all those before it."""
    sheet.reset_dimensions()
    rows, width = {}, 0
    for number, cells in enumerate(islice(sheet.values, _SHEET_ROWS), 1):
        if cells:
            rows[number], width = [text(cell) for cell in cells], max(width, len(cells))
            check_cells(place, len(rows), width)
    rows = {number: cells for number, cells in rows.items() if any(cells)}
    grid = [cells + [""] * (width - len(cells)) for cells in rows.values()]
    return np.array(grid, object), np.array(list(rows))


FORMAT = Format("Excel workbook", (".xlsx",), read, binary=True)
