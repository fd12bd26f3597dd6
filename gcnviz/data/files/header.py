"""From a grid of cells to a Table: titles, the header, empty rows and the decimal mark."""

import re
from collections.abc import Sequence

import numpy as np

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import MISSING, counts_up, distinct, is_number, number, numbers
from gcnviz.data.files.feature_lists import with_matrix
from gcnviz.data.files.parts import Table, listed
from gcnviz.errors import UserError
from gcnviz.graph import counted

SAMPLE = 200
_TELLING_COLUMNS = 100


def to_table(
    name: str, grid: np.ndarray, rows: np.ndarray, unit: str, account: Account, separator: str = ""
) -> Table:
    """`grid` holds trimmed text, and `rows` the place of each of its rows."""
    grid, rows = _trimmed(name, grid, rows, unit, account)
    header, doubt = [""] * grid.shape[1], ""
    if headed := _has_header(grid):
        header, top, grid, rows = list(grid[0]), f"{unit} {rows[0]:,}", grid[1:], rows[1:]
        alike = np.flatnonzero(grid[:, 0] == header[0])
        again = [row for row in alike if list(grid[row]) == header]
        if again and not all(map(is_number, filter(None, header))):
            account.note(f"Skipped the header where it is repeated in {name}.")
            grid, rows = np.delete(grid, again, axis=0), np.delete(rows, again)
        if not len(grid):
            raise UserError(f"{name} has a header on {top}, and no rows below it.")
        if not familiar(header):
            took = f"Took {top} of {name} as its header: {listed(header, 4)}."
            account.remark(took, matters=len(header) == len(grid) + 1 and is_number(header[0]))
            if _could_be_an_edge(header, grid):
                doubt = f"{took} If that is an edge, add a header such as source,target above it."
        if header[0] and not header[-1]:
            spilt = grid[:, -1] != ""
            if not spilt.all():
                place = f"{name}, {unit} {rows[spilt.argmax()]:,}"
                raise UserError(f"{place} has more cells than the header has names.")
            if distinct(grid[:, 0]) == len(grid):
                account.note(f"Took the first column of {name} as row names, as R writes them.")
                header = ["", *header[:-1]]
            else:
                account.warn(f"The header of {name} has no name for the last column.")
    else:
        account.note(f"Found no header in {name}, so its columns are numbered.")
    columns: dict[str, np.ndarray] = {}
    for position, (title, cells) in enumerate(zip(header, grid.T, strict=True), 1):
        title = " ".join(title.split()) or f"column {position}"
        columns[f"{title} ({position})" if title in columns else title] = cells
    table = with_matrix(Table(name, columns, rows, unit, headed, doubt=doubt), account)
    table.decimal = _decimal_mark(table, separator == ";", account)
    return table


def _trimmed(
    name: str, grid: np.ndarray, rows: np.ndarray, unit: str, account: Account
) -> tuple[np.ndarray, np.ndarray]:
    """The grid without titles, totals, and empty rows and columns."""
    written = grid.astype(bool)
    used = np.flatnonzero(written.any(axis=1))
    if not len(used):
        raise UserError(f"{name} is empty.")
    if start := _first_row(grid[used[:SAMPLE]]):
        titles = [cell for cell in grid[used[:start]].flat if cell]
        recurs = any(not is_number(c) and c in grid[used[start : start + 9999]] for c in titles[:9])
        skipped = f"Skipped {counted(start, unit)} above the table in {name}: {listed(titles, 3)}."
        account.remark(skipped, matters=recurs or sum(map(is_number, titles[:9])) > 1)
    used, last = used[start:], grid[used[-1]]
    if column_names.word(last[0]) in ("total", "totals", "sum") and "" in last and len(used) > 1:
        account.note(f"Skipped the totals on {unit} {rows[used[-1]]:,} of {name}.")
        used = used[:-1]
    if _gives_sizes(grid[used[0]], grid[used[1:], :2]):
        sizes = f"{unit} {rows[used[0]]:,} of {name} as the numbers of nodes and edges"
        account.warn(f"Took {sizes}, and not as an edge: {listed(filter(None, grid[used[0]]))}.")
        used = used[1:]
    # A large table is slow to copy, and most have nothing to leave out between their rows.
    columns, is_run = written[used].any(axis=0), used[-1] - used[0] + 1 == len(used)
    grid = grid[used[0] : used[-1] + 1] if is_run else grid[used]
    return grid if columns.all() else grid[:, columns], rows[used]


def _gives_sizes(top: np.ndarray, ends: np.ndarray) -> bool:
    """Whether the row is "n m" or "n n m", above m edges between n nodes."""
    sizes = [cell for cell in top if cell]
    if not (1 < len(sizes) < 4 and len({*sizes[:-1]}) == 1 and sizes[-1] == str(len(ends))):
        return False
    nodes = numbers(ends)
    return len(ends) > 3 and number(sizes[0]) - nodes.max() in (0, 1) and nodes.min() in (0, 1)


def _could_be_an_edge(header: Sequence[str], body: np.ndarray) -> bool:
    """Whether nothing but its unknown names marks the row as a header."""
    if len(header) < 2 or "" in header:
        return False
    is_above_numbers = any(
        is_number(b) != is_number(h) for h, b in zip(header, body[0], strict=True)
    )
    stem = re.sub(r"\d+$", "", header[0])
    are_twins = column_names.are_twins(*header[:2]) and not any(
        c.startswith(stem) for c in body[0, :2]
    )
    return not is_above_numbers and not are_twins


def _decimal_mark(table: Table, semicolons: bool, account: Account) -> str:
    """1,234 can be read both ways, so the table's other numbers decide, or else its separator."""
    rows = max(200_000 // len(table.columns), 20)
    cells = {
        c.strip("$€£% ") for column in table.columns.values() for c in column[:rows] if "," in c
    }
    commas = sorted(c for c in cells if re.fullmatch(r"[+-]?[\d.\s]*\d,\d+([eE][+-]?\d+)?", c))
    clear = [c for c in commas if not re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", c)]
    if commas:
        role = "decimal mark" if clear or semicolons else "thousands separator"
        read = f"Read the comma in {table.name} as a {role}, as in {(clear or commas)[0]}."
        account.remark(read, matters=semicolons and not clear)
    return "," if clear or (commas and semicolons) else "."


def familiar(row: Sequence[str] | np.ndarray) -> int:
    """How many well-known names a row has."""
    row = [*row[:_TELLING_COLUMNS], *row[_TELLING_COLUMNS:][-3:]]
    return sum(column_names.word(cell) in column_names.HEADER for cell in row) + 2 * bool(
        column_names.named_ends(row)
    )


def _first_row(grid: np.ndarray) -> int:
    """Titles are narrower than the table, or stand above a row of well-known names."""
    widths = grid.astype(bool).sum(axis=1)
    usual = np.sort(widths)[len(widths) // 2]
    full = [
        row
        for row, cells in enumerate(grid[:20])
        if widths[row] + (cells[0] == "" and widths[row] > 1) >= usual
        or sum(map(is_number, cells[:2])) == 2
        or familiar(cells) > 1
        or (widths[row] == usual - 1 > 1 and _is_above_row_names(cells, grid[row + 1 :, 0]))
    ] or [0]
    best = max(full, key=lambda row: familiar(grid[row]))
    return best if familiar(grid[best]) > 1 and not familiar(grid[full[0]]) else full[0]


def _is_above_row_names(header: np.ndarray, first: np.ndarray) -> bool:
    """R's write.table has no header for its row names: 1, 2, 3, or a matrix's own nodes."""
    is_counted = header[0] == "V1" and distinct(first) == len(first)
    return len(first) > 1 and (is_counted or all(map(str.__eq__, header[:-1], first)))


def _heads_a_matrix(top: np.ndarray, body: np.ndarray) -> bool:
    """Whether the row names a matrix's columns, which it may do with numbers."""
    if len(top) < 4 or distinct(top) < len(top):
        return False
    if len(body) == len(top):
        return all(cell.isdecimal() for cell in top) and (len(top) > 4 or {*body.flat} == {*"01"})
    if len(body) != len(top) - 1 or {*body[:, 0]} not in ({*top[1:]}, {*top[:-1]}):
        return False
    # The first row of any symmetric matrix equals its first column, so that proves nothing.
    if not is_number(top[0]) or top[-1] == "":
        return True
    return counts_up(numbers(top[1:])) and {*body[:, 1:].flat} <= {*"01"}


def _numbers_columns(top: np.ndarray, body: np.ndarray) -> bool:
    """Whether the row is pandas' 0, 1, 2, above cells that it does not fit in with."""
    if not len(body) or any(cell != str(place) for place, cell in enumerate(top)):
        return False
    is_binary = len(top) > 2 and {*body[:SAMPLE].flat} <= {"0", "1", "0.0", "1.0"}
    return is_binary or not any(cell in body[:, :2] for cell in "012")


def _has_header(grid: np.ndarray) -> bool:
    top, body = grid[0], grid[1:]
    if familiar(top) > 1 or (top[0] == "" and "" not in top[1:] and "" not in body[:SAMPLE, 0]):
        return True
    if _heads_a_matrix(top, body) or _numbers_columns(top, body):
        return True
    texts = [i for i, cell in enumerate(top) if cell not in MISSING and not is_number(cell)]
    if not texts or not len(body):
        return bool(familiar(top))
    telling = texts[:_TELLING_COLUMNS]
    numeric = [i for i in telling if all(map(is_number, {*body[:SAMPLE, i]} - MISSING or {""}))]
    body = body[:100_000]
    below = set(body[:, [i for i in telling if i not in numeric]].ravel())
    fresh = [top[i] for i in texts if top[i] not in below]
    if familiar(fresh) or any(np.isnan(number(top[i])) for i in numeric):
        return True
    # Among rows of names, a header is the row that shares no value with the others.
    return len(fresh) == len(top) and len(below) < body.size
