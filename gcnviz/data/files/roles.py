"""Which of several tables holds the edges, and whether it is a list or a matrix."""

import re

import numpy as np

from gcnviz.data.files import words
from gcnviz.data.files.arrays import from_matrix
from gcnviz.data.files.cells import MISSING, distinct, mapped, numbers
from gcnviz.data.files.choices import Choices
from gcnviz.data.files.parts import Parts, Table, listed
from gcnviz.errors import UserError

_GAPS = MISSING | {"-"}


def find_edges(parts: Parts, choices: Choices) -> Parts:
    """Parts with `edges`, and with nothing but node tables in `tables`."""
    if parts.edges is not None:
        return parts
    best = max(parts.tables, key=lambda table: _likeness(table, choices))
    others = [table for table in parts.tables if table is not best]
    for other in others:
        if words.named_ends(other.columns) in {words.named_ends(best.columns)} - {None}:
            raise UserError(f"{best.name} and {other.name} are both edge lists. Give one of them.")
    is_matrix = _matrix_columns(best) and choices.source not in best.columns
    found = _adjacency(best, choices.weight != "") if is_matrix else Parts(best)
    found.tables, found.notes = others, parts.notes + found.notes
    if others:
        found.notes.append(f"Took the edges from {best.name}.")
    return found


def _likeness(table: Table, choices: Choices) -> tuple[int, ...]:
    first = next(iter(table.columns.values()))[:100_000]
    name = table.name.lower().rpartition("sheet")[2]
    return (
        len(table.columns) > 1,
        {choices.source, choices.target} <= {*table.columns},
        bool(words.named_ends(table.columns)),
        bool(_matrix_columns(table)),
        bool(re.search("edge|link", name)) - bool(re.search("node|vert|label|attr|feat", name)),
        distinct(first) < len(first),
        len(table),
    )


def _matrix_columns(table: Table) -> list[str]:
    """The columns that are nodes, if the table is an adjacency matrix."""
    names = list(table.columns)
    if len(table) > len(names) or len(names) < 3:
        return []
    if table.headed and {*_row_names(table)} <= {*names[1:]}:
        return names[1:]
    # Row names may be there with other column names, such as R's V1 and V2, or with none.
    square = names[-len(table) :]
    if len(table) < max(len(names) - 1, 3) or words.named_ends(names):
        return []
    if np.isnan(_entries(table, square[:1])).any():
        return []
    if len(names) == len(table) > 4 and not words.named(names, words.HEADER):
        return square
    # A short edge list or a node table can be square too, but has neither of these patterns.
    values = _entries(table, square)
    return square if not values.diagonal().any() or np.array_equal(values, values.T) else []


def _row_names(table: Table) -> list[str]:
    return [" ".join(cell.split()) for cell in next(iter(table.columns.values()))]


def _entries(table: Table, columns: list[str]) -> np.ndarray:
    """A matrix's values. Gaps are 0, and what is no number is NaN."""
    cells = np.stack([table.columns[name] for name in columns], axis=1)
    return numbers(mapped(lambda cell: "0" if cell in _GAPS else cell, cells), table.decimal)


def _adjacency(table: Table, weighted: bool) -> Parts:
    columns = _matrix_columns(table)
    names = columns if table.headed else None
    if len(columns) < len(table.columns):
        names = _row_names(table)
        if {*names} <= {*columns}:
            if absent := sorted({*columns} - {*names}):
                raise UserError(f"{table.name}: the matrix has no row for {listed(absent)}.")
            columns = names
    if len(table) != len({*columns}):
        raise UserError(f"{table.name}: the matrix names a node in more than one row.")
    values = _entries(table, columns)
    if len(wrong := np.argwhere(~np.isfinite(values) | (weighted & (values < 0)))):
        row, column = wrong[0][0], columns[wrong[0][1]]
        cell = listed([table.columns[column][row]])
        raise UserError(f'{table.place(row)}, column "{column}": {cell} is no weight of 0 or more.')
    parts = from_matrix(table.name, values, names=np.array(names, object) if names else None)
    parts.notes.append(f"Read {table.name} as an adjacency matrix, with no edge for 0 or a gap.")
    return parts
