"""Which of several tables holds the edges, and whether it is a list or a matrix."""

import re

import numpy as np

from gcnviz.data.files import adjacency_lists, column_names
from gcnviz.data.files.account import Account, ask
from gcnviz.data.files.arrays import from_matrix
from gcnviz.data.files.cells import MISSING, counts_up, distinct, is_whole, mapped, numbers
from gcnviz.data.files.choices import WORDS, Choices
from gcnviz.data.files.node_names import doubt_names
from gcnviz.data.files.parts import Parts, Table, listed
from gcnviz.errors import UserError

_NUMBER_FOR = dict.fromkeys([*MISSING, "-", "False", "FALSE"], "0") | {"True": "1", "TRUE": "1"}


def find_edges(parts: Parts, account: Account) -> Parts:
    """Parts with `edges`, and with nothing but node tables in `tables`."""
    found, best = parts, parts.edges
    if best is None:
        best = max(parts.tables, key=lambda table: _likeness(table, account.asked))
    others = [table for table in parts.tables if table is not best]
    for other in others if (ends := column_names.named_ends(best.columns)) else ():
        if column_names.named_ends(other.columns) == ends:
            raise UserError(f"{best.name} and {other.name} are both edge lists. Give one.")
    if parts.edges is None:
        if best.matrix is not None:
            raise UserError(f"{best.name} holds the nodes' features: add the file of edges.")
        found = _in_its_layout(best, account)
        found.tables, found.masks = others, parts.masks
        if others:
            account.note(f"Took the edges from {best.name}.")
    return found


def _likeness(table: Table, choices: Choices) -> tuple[int, ...]:
    first = next(iter(table.columns.values()))[:100_000]
    name = table.name.lower().rpartition("sheet")[2].rpartition("/")[2]
    return (
        len(table.columns) > 1 and table.matrix is None,
        choices.source in table.columns and choices.target in table.columns,
        bool(column_names.named_ends(table.columns)),
        bool(_matrix_columns(table)),
        bool(re.search("edge|link", name)) - bool(re.search("node|vert|label|attr|feat", name)),
        distinct(first) < len(first),
        not column_names.named(table.columns, column_names.CLASS),
        len(table),
    )


def _in_its_layout(table: Table, account: Account) -> Parts:
    layout, width = account.asked.layout, len(table.columns)
    is_square = width > 2 and width - len(table) in (0, 1)
    could_be = {
        "edges": True,
        "adjacency-list": width > 2 and not _names_an_edge(table),
        "matrix": is_square,
    }
    options = [name for name in WORDS["layout"] if could_be[name] or name == layout]
    if len(options) > 1:
        account.menu("layout", layout, options)
    if layout is None and account.asked.source not in table.columns:
        if _matrix_columns(table):
            layout = "matrix"
        elif could_be["adjacency-list"] and _is_adjacency_list(table):
            layout = "adjacency-list"
    if len(options) > 1:
        account.menu("layout", layout or "edges", options)
    if layout == "adjacency-list":
        if table.headed and not _numbers_neighbours(table):
            account.warn(f"Left out the first row of {table.name}, as a header.")
        account.note(f"Read {table.name} as an adjacency list: a node, then its neighbours.")
        return adjacency_lists.from_lists(table.name, _rows(table), table.rows)
    return _adjacency(table, account) if layout == "matrix" else Parts(table)


def _names_an_edge(table: Table) -> bool:
    """Whether the header speaks against a node and its neighbours in each row."""
    is_numeric = table.values(list(table.columns)[2]) is not None
    is_named = is_numeric or bool(column_names.named_ends(table.columns))
    return table.headed and is_named and not _numbers_neighbours(table)


def _numbers_neighbours(table: Table) -> bool:
    """As the header name, friend1, friend2 does."""
    stems = [re.sub(r"\d+$", "", column_names.word(name)) for name in table.columns]
    return table.headed and len(stems) > 2 and {*stems[1:]} == {stems[1]} - {"", "v"}


def _rows(table: Table) -> list[list[str]]:
    return [[cell for cell in row if cell] for row in zip(*table.columns.values(), strict=True)]


def _is_adjacency_list(table: Table) -> bool:
    """Rows of even width look like edges with weights. Where both would fit, the user is asked."""
    first, _, third, *rest = table.columns.values()
    is_uneven = bool(rest) and "" in rest[-1][:1000]
    values = table.values(list(table.columns)[2])
    has_fractions = values is not None and not is_whole(values)
    if has_fractions or (distinct(first) < len(first) and not is_uneven):
        return False
    rows = _rows(table)
    has_no_repeats = all(len({*row}) == len(row) for row in rows)
    is_closed = has_no_repeats and adjacency_lists.share_known(rows) == 1
    if is_closed and adjacency_lists.is_mutual(rows):
        return True
    nodes, extra = {cell for row in rows for cell in row[:2]}, {c for row in rows for c in row[2:]}
    is_spread = is_uneven or "" in third or values is None or _numbers_neighbours(table)
    is_spread = is_spread or (has_no_repeats and 2 * len(extra) > len(rows) > 6)
    if is_spread and 2 * len(extra & nodes) > len(extra) and len(rows) > 3:
        cells = f"The cells after the second, such as {listed(sorted(extra)[:3])}, could be either."
        question = f"{table.name}: does each row give one edge, or a node and all its neighbours?"
        answers = {"edges": "One edge per row", "adjacency-list": "A node and its neighbours"}
        ask(f"{question} {cells}", "layout", answers)
    return False


def _matrix_columns(table: Table) -> list[str]:
    """The columns that are nodes, if the table is an adjacency matrix."""
    names = list(table.columns)
    if len(table) > len(names) or len(names) < 3:
        return []
    if table.headed and {*_row_names(table)} <= {*names[1:]}:
        return names[1:]
    # Row names may be there with other column names, such as R's V1 and V2, or with none.
    square = names[-len(table) :]
    if len(table) < max(len(names) - 1, 3) or column_names.named_ends(names):
        return []
    if np.isnan(_entries(table, square[:1])).any():
        return []
    if len(names) == len(table) > 4 and not column_names.named(names, column_names.HEADER):
        return square
    # A short edge list or a node table can be square too, but has neither of these patterns.
    values = _entries(table, square)
    return square if not values.diagonal().any() or np.array_equal(values, values.T) else []


def _row_names(table: Table) -> list[str]:
    return [" ".join(cell.split()) for cell in next(iter(table.columns.values()))]


def _entries(table: Table, columns: list[str]) -> np.ndarray:
    """A matrix's values. Gaps are 0, and what is no number is NaN."""
    cells = np.stack([table.columns[name] for name in columns], axis=1)
    return numbers(mapped(lambda cell: _NUMBER_FOR.get(cell, cell), cells), table.decimal)


def _adjacency(table: Table, account: Account) -> Parts:
    columns = _matrix_columns(table) or list(table.columns)[-len(table) :]
    if len(table) > len(table.columns) or len(table.columns) > len(columns) + 1:
        size = f"{len(table):,} rows and {len(table.columns):,} columns"
        raise UserError(f"{table.name} has {size}, and an adjacency matrix is square.")
    names, is_matched = columns if table.headed else None, False
    if len(columns) < len(table.columns):
        names = _row_names(table)
        if is_matched := {*names} <= {*columns}:
            if absent := sorted({*columns} - {*names}):
                raise UserError(f"{table.name}: the matrix has no row for {listed(absent)}.")
            columns = names
    if len(table) != len({*(names or columns)}):
        raise UserError(f"{table.name}: the matrix names a node in more than one row.")
    values = _entries(table, columns)
    if len(wrong := np.argwhere(~np.isfinite(values))):
        row, column = wrong[0][0], columns[wrong[0][1]]
        cell = listed([table.columns[column][row]])
        raise UserError(f'{table.place(row)}, column "{column}": {cell} is not a number.')
    account.note(f"Read {table.name} as an adjacency matrix, with no edge for 0 or a gap.")
    doubt_names(np.array(names or [], object), account)
    _doubt_matrix(table, values, columns, is_matched, account)
    if _are_distances(values):
        account.warn(f"{table.name} may hold distances, but larger numbers count as closer here.")
    return from_matrix(
        table.name, values, account, names=np.array(names, object) if names else None
    )


def _are_distances(values: np.ndarray) -> bool:
    """Whether every pair is apart, and no way through one of the first nodes is shorter."""
    nodes = len(values)
    if nodes < 5 or values.diagonal().any() or np.count_nonzero(values) < nodes * (nodes - 1):
        return False
    apart = values[~np.eye(nodes, dtype=bool)]
    if not 0 < apart.min() < apart.max():
        return False
    return all((values <= 1.05 * (row + row[:, None])).all() for row in values[:5])


def _doubt_matrix(
    table: Table, values: np.ndarray, columns: list[str], is_matched: bool, account: Account
) -> None:
    """Unless names match rows to columns, only a symmetric or triangular shape vouches for them."""
    is_half = not np.tril(values, -1).any() or not np.triu(values, 1).any()
    if not (is_matched or is_half or np.allclose(values, values.T)):
        account.warn(
            f"{table.name} is not symmetric. Its rows and its columns were taken to be the same "
            "nodes in the same order, with edges that have a direction."
        )
    elif not table.headed and counts_up(values[0, 1:], 3) and not counts_up(values[1, 2:]):
        account.warn(
            f"Took the first row of {table.name} for weights, though it counts up as names do."
        )
    elif not is_matched and table.headed and len(columns) < len(table.columns):
        own = [name for name in _row_names(table) if name not in table.columns]
        named = (
            f"Named the nodes of {table.name} by its rows, as no column is called {listed(own, 3)}."
        )
        account.remark(named, matters=len(own) < len(table))
