"""Features that come as lists, as MUSAE and Geom-GCN publish them, made into a table's matrix."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import distinct, filled, is_whole, numbers
from gcnviz.data.files.parts import Table, check_cells, listed
from gcnviz.errors import UserError
from gcnviz.graph import MAX_FEATURES

_NUMBER = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_LIST = re.compile(rf"\[?\s*(?:{_NUMBER}(?:[\s,;]+{_NUMBER})*+)?\s*\]?")


def with_matrix(table: Table, account: Account) -> Table:
    """The table, with any (node, feature, value) rows or lists in cells turned into its matrix."""
    names = list(table.columns)
    if column_names.named_ends(names):
        return table
    if _is_triples(table):
        return _from_triples(table, account)
    for name in names if len(names) < 100 else ():
        if table.matrix is None and _holds_lists(table, name):
            lists = [re.findall(r"[^\s,;\[\]]+", cell) for cell in table.columns[name]]
            others = {other: cells for other, cells in table.columns.items() if other != name}
            matrix = from_feature_lists(f'"{name}" in {table.name}', lists, account)
            table = replace(table, columns=others, matrix=matrix) if others else table
    return table


def _is_triples(table: Table) -> bool:
    if len(table.columns) not in (2, 3):
        return False
    node, feature, *value = table.columns
    is_named = column_names.is_id(node) and column_names.word(feature) in (
        "featureid",
        "feature",
        "featid",
    )
    repeats = is_named and distinct(table.columns[node]) < len(table)
    return (
        repeats
        and column_names.named(value, column_names.WEIGHT) == value
        and not _holds_lists(table, feature)
    )


def _holds_lists(table: Table, name: str) -> bool:
    """The cell "0,1" is also a decimal number, so some cell must be longer, or have brackets."""
    cells = table.columns[name][:200]
    if not all(map(_LIST.fullmatch, cells)):
        return False
    if not re.match(r"(?i)feat|embed|vec|attr|x$", name):
        return all(cell.startswith("[") and "." in cell for cell in cells)
    is_geom_gcn = list(table.columns)[::2] == ["node_id", "label"]
    marks = max(len(re.findall(r"[\s,;]+|\[", cell)) for cell in cells)
    return marks > (0 if is_geom_gcn else 1)


def from_feature_lists(
    where: str, lists: Sequence[Sequence[str]], account: Account
) -> sp.csr_array:
    """Each node's values if the lists are alike, and otherwise the features that each node has."""
    lengths = np.array([len(each) for each in lists])
    cells = np.array([cell for each in lists for cell in each], object)
    values = numbers(cells)
    if not len(cells):
        raise UserError(f"{where} holds only empty lists.")
    is_even = np.isfinite(values).all() and (lengths == lengths[0]).all()
    could_count = np.isnan(values).any() or (is_whole(values) and values.min() >= 0)
    has_repeats = is_even and 2 * sum(len({*each}) < len(each) for each in lists) >= len(lists)
    if is_even and (has_repeats or not could_count or values.max() <= 1):
        check_cells(where, len(lists), lengths[0])
        account.note(f"Read each list of {where} as the values of a node's features.")
        return sp.csr_array(values.reshape(len(lists), -1))
    if not could_count:
        raise UserError(f"{where} holds lists of {lengths.min():,} to {lengths.max():,} values.")
    is_doubtful = is_even or (np.isfinite(values).all() and values.max() <= 1 < lengths.max() - 1)
    read = f"Read each list of {where} as naming the features that a node has, not their values."
    account.remark(read, matters=is_doubtful)
    matrix = _sparse(np.repeat(np.arange(len(lists)), lengths), cells, None, len(lists))
    matrix.data[:] = 1
    return matrix


def _from_triples(table: Table, account: Account) -> Table:
    (name, nodes), (_, features), *rest = table.columns.items()
    values = numbers(rest[0][1], table.decimal) if rest else np.ones(len(table))
    if (wrong := ~np.isfinite(values) | (nodes == "") | ~filled(features)).any():
        row = listed(cells[wrong.argmax()] for cells in table.columns.values())
        raise UserError(f"{table.place(wrong.argmax())}: {row} is no node, feature and value.")
    rows, ids = pd.factorize(nodes)
    matrix = _sparse(rows, features, values, len(ids))
    if repeats := len(table) - matrix.nnz:
        account.warn(f"Added up the values in {table.name} where a feature repeats: {repeats:,}.")
    account.note(f"Read {table.name} as one row for each feature that a node has.")
    first = table.rows[np.unique(rows, return_index=True)[1]]
    return replace(table, columns={name: ids}, rows=first, matrix=matrix)


def _sparse(
    rows: np.ndarray, features: np.ndarray, values: np.ndarray | None, nodes: int
) -> sp.csr_array:
    """A feature's number is its column. Names, and huge numbers, get a column each in order."""
    columns = numbers(features)
    if not ((columns >= 0) & (columns < MAX_FEATURES) & (columns == np.rint(columns))).all():
        columns = pd.factorize(features, sort=True)[0]
    entries = np.ones(len(rows)) if values is None else values, (rows, columns.astype(int))
    return sp.csr_array(entries, shape=(nodes, int(columns.max()) + 1))
