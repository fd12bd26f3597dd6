"""From a grid of cells to a Table: titles, the header, empty rows and the decimal mark."""

import re

import numpy as np

from gcnviz.data.files import words
from gcnviz.data.files.cells import MISSING, distinct, is_number, number
from gcnviz.data.files.parts import Table, listed
from gcnviz.errors import UserError
from gcnviz.graph import counted

SAMPLE = 200


def to_table(name: str, grid: np.ndarray, rows: np.ndarray, unit: str, notes: list[str]) -> Table:
    """`grid` holds trimmed text, and `rows` the place of each of its rows."""
    written = grid != ""
    used = np.flatnonzero(written.any(axis=1))
    if not len(used):
        raise UserError(f"{name} is empty.")
    if start := _first_row(grid[used[:SAMPLE]]):
        notes.append(f"Skipped {counted(start, unit)} above the table in {name}.")
    used, last = used[start:], grid[used[-1]]
    if words.word(last[0]) in ("total", "totals", "sum") and "" in last and len(used) > 1:
        notes.append(f"Skipped the totals on {unit} {rows[used[-1]]:,} of {name}.")
        used = used[:-1]
    grid, rows = grid[np.ix_(used, written[used].any(axis=0))], rows[used]
    header = [""] * grid.shape[1]
    if headed := _has_header(grid):
        header, top, grid, rows = list(grid[0]), rows[0], grid[1:], rows[1:]
        if not len(grid):
            raise UserError(f"{name} has a header on {unit} {top:,}, and no rows below it.")
        if not _familiar(header):
            notes.append(f"Took {unit} {top:,} of {name} as its header: {listed(header, 4)}.")
        if header[0] and not header[-1]:
            spilt = grid[:, -1] != ""
            if not spilt.all():
                place = f"{name}, {unit} {rows[spilt.argmax()]:,}"
                raise UserError(f"{place} has more cells than the header has names.")
            if distinct(grid[:, 0]) == len(grid):
                notes.append(f"Took the first column of {name} as row names, as R writes them.")
                header = ["", *header[:-1]]
    else:
        notes.append(f"Found no header in {name}, so its columns are numbered.")
    columns: dict[str, np.ndarray] = {}
    for position, title in enumerate(header):
        title = " ".join(title.split()) or f"column {position + 1}"
        columns[f"{title} ({position + 1})" if title in columns else title] = grid[:, position]
    return Table(name, columns, rows, unit, headed)


def decimal_mark(table: Table, semicolons: bool, notes: list[str]) -> str:
    """1,234 can be read both ways, so the table's other numbers decide, or else its separator."""
    cells = {cell for column in table.columns.values() for cell in column[: 10 * SAMPLE]}
    commas = sorted(c for c in cells if re.fullmatch(r"[+-]?[\d.\s]*\d,\d+([eE][+-]?\d+)?", c))
    clear = [c for c in commas if not re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", c)]
    if commas:
        role = "decimal mark" if clear or semicolons else "thousands separator"
        example = (clear or commas)[0]
        notes.append(f"Read the comma in {table.name} as a {role}, as in {example}.")
    return "," if clear or (commas and semicolons) else "."


def _familiar(row: list[str] | np.ndarray) -> int:
    return sum(words.word(cell) in words.HEADER for cell in row) + 2 * bool(words.named_ends(row))


def _first_row(grid: np.ndarray) -> int:
    """Titles are narrower than the table, or stand above a row of well-known names."""
    widths = (grid != "").sum(axis=1)
    usual = np.sort(widths)[len(widths) // 2]
    full = [
        row
        for row, cells in enumerate(grid[:20])
        if widths[row] + (cells[0] == "" and widths[row] > 1) >= usual
        or sum(map(is_number, cells[:2])) == 2
        or _familiar(cells) > 1
    ] or [0]
    best = max(full, key=lambda row: _familiar(grid[row]))
    return best if _familiar(grid[best]) > 1 and not _familiar(grid[full[0]]) else full[0]


def _heads_a_matrix(top: np.ndarray, body: np.ndarray) -> bool:
    """Whether the row names a matrix's columns, which it may do with numbers."""
    if len(top) < 4 or distinct(top) < len(top):
        return False
    if len(body) == len(top):
        return all(cell.isdecimal() for cell in top) and (len(top) > 4 or {*body.flat} == {*"01"})
    return len(body) == len(top) - 1 and {*body[:, 0]} in ({*top[1:]}, {*top[:-1]})


def _has_header(grid: np.ndarray) -> bool:
    top, body = grid[0], grid[1:]
    if _familiar(top) > 1 or (top[0] == "" and "" not in top[1:] and "" not in body[:SAMPLE, 0]):
        return True
    if _heads_a_matrix(top, body):
        return True
    texts = [i for i, cell in enumerate(top) if cell not in MISSING and not is_number(cell)]
    if not texts or not len(body):
        return bool(_familiar(top))
    numeric = [i for i in texts if all(map(is_number, {*body[:SAMPLE, i]} - MISSING or {""}))]
    body = body[:100_000]
    below = set(body[:, [i for i in texts if i not in numeric]].ravel())
    fresh = [top[i] for i in texts if top[i] not in below]
    if _familiar(fresh) or any(np.isnan(number(top[i])) for i in numeric):
        return True
    # Among rows of names, a header is the row that shares no value with the others.
    return len(fresh) == len(top) and len(below) < body.size
