"""Matching the ends of edges to the rows of node tables."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import distinct, mapped
from gcnviz.data.files.ids import choose_ids, ids_in_order
from gcnviz.data.files.node_names import loose
from gcnviz.data.files.parts import Parts, Table, listed
from gcnviz.errors import UserError
from gcnviz.graph import check_size, counted

Described = tuple[Table, np.ndarray]
"""A node table, and the numbers of the nodes in its rows."""


@dataclass
class Joined:
    """Numbered nodes. Those of the first node table come first, in its order.

    ends         (edges, 2) node numbers
    attributes   the node tables' other columns, one row a node
    id_column    the id column of the last table, which is the one the user may choose
    """

    ids: np.ndarray
    ends: np.ndarray
    attributes: Table
    id_column: str
    tables: list[Described]


def join(
    parts: Parts, edges: Table, codes: np.ndarray, names: np.ndarray, account: Account
) -> Joined:
    """`codes` are the ends of the edges, as positions in `names`."""
    ids, number_of, id_column = names, np.arange(len(names)), ""
    described: list[Described] = []
    # A table that is only a matrix has no columns to choose from, so it does not come last.
    tables = sorted(parts.tables, key=lambda table: len(table.columns) > 1 or table.matrix is None)
    for table in tables if parts.nodes is None else [parts.nodes, *tables]:
        column = (
            parts.known.node if table is parts.nodes else choose_ids(table, parts, ids, account)
        )
        if column is None:
            continue
        if column not in table.columns:
            table.columns[column] = ids_in_order(table, ids, edges, column)
        table = _without_repeats(table, column, account)
        own, id_column = _checked_ids(table, column), column
        if described:
            ids, rows = _extended(ids, own, account)
        else:
            (ids, number_of), rows = _extended(own, names, account), np.arange(len(own))
        others = {name: cells for name, cells in table.columns.items() if name != column}
        described.append((replace(table, columns=others), rows))
    check_size(edges.name, len(ids))
    linked = number_of if parts.nodes is None else np.append(number_of, described[0][1])
    for table, rows in described:
        # Tables about other nodes, such as one for each kind, stand below this one.
        below = [r for t, r in described if _are_alike(t, table) or not np.isin(r, rows).any()]
        bare = np.delete(ids, np.concatenate([rows, *below]))
        _count_strays(table, len(np.setdiff1d(rows, linked)), bare, account)
    return Joined(ids, number_of[codes], _as_one(described, ids, edges), id_column, described)


def _are_alike(one: Table, other: Table) -> bool:
    names, others = ({*map(str.casefold, table.columns)} for table in (one, other))
    return one.headed and other.headed and names == others and len(names) > 1


def _count_strays(table: Table, new: int, bare: np.ndarray, account: Account) -> None:
    """Nodes with no edge are common. Beside nodes with no row, they are a sign of a wrong join."""
    if new:
        hint = " The files may spell or count their ids differently." if len(bare) else ""
        kept = f"Kept {counted(new, 'node')} of {table.name} with no edge.{hint}"
        account.remark(kept, matters=len(bare) or 2 * new > len(table))
    if len(bare):
        nodes = counted(len(bare), "node")
        account.warn(f"Kept {nodes} with no row in {table.name}: {listed(bare, 3)}.")


def _as_one(described: list[Described], ids: np.ndarray, edges: Table) -> Table:
    """One table with a row for each node. Columns of one name are one, if they never disagree."""
    columns: dict[str, np.ndarray] = {}
    origins: dict[str, tuple[str, list[Described]]] = {}
    matrices: list[sp.csr_array] = []
    for table, rows in described:
        is_in_place = np.array_equal(rows, np.arange(len(ids)))
        for name, cells in table.columns.items():
            first, givers = origins.setdefault(name.casefold(), (name, []))
            if givers and givers[0][0] is not table:
                is_one = not _disagrees(name, rows[columns[first][rows] != cells], table, givers)
                name = first if is_one else f"{name} ({table.name})"
            if name == first:
                givers.append((table, rows))
            if is_in_place:
                columns[name] = cells
            else:
                columns.setdefault(name, np.full(len(ids), "", object))[rows] = cells
        if table.matrix is not None:
            placing = sp.eye_array(len(ids), dtype=np.float32, format="csr")[:, rows]
            precision = np.float64 if table.matrix.shape[1] <= 100 else np.float32
            matrix = placing @ sp.csr_array(table.matrix.astype(precision))
            if matrices and matrices[-1].shape == matrix.shape and not matrices[-1][rows].nnz:
                matrix += matrices.pop()
            matrices.append(matrix)
    last = described[-1][0] if described else edges
    decimal = "," if any(table.decimal == "," for table, _ in described) else "."
    matrix = sp.hstack(matrices, format="csr") if matrices else None
    return Table(last.name, columns, ids, "node", last.headed, decimal, matrix)


def _disagrees(column: str, changed: np.ndarray, table: Table, earlier: list[Described]) -> bool:
    """Whether an earlier table has a row for a node whose value this one would change."""
    rivals = [other for other, rows in earlier if np.isin(changed, rows).any()]
    if rivals and _are_alike(rivals[0], table) and not column.isdecimal():
        fault = f'give the same ids different values of "{column}"'
        advice = "Remove one table, or give different nodes ids of their own."
        raise UserError(f"{rivals[0].name} and {table.name} {fault}. {advice}")
    return bool(rivals)


def _without_repeats(table: Table, column: str, account: Account) -> Table:
    if distinct(table.columns[column]) == len(table) or table.matrix is not None:
        return table
    keep = ~pd.DataFrame(table.columns, dtype=object).duplicated().to_numpy()
    if not keep.all():
        account.note(f"Merged {counted((~keep).sum(), 'repeated row')} of {table.name}.")
    return table.take(keep)


def _checked_ids(table: Table, column: str) -> np.ndarray:
    check_size(table.name, len(table))
    ids = table.columns[column]
    if "" in ids:
        raise UserError(f'{table.place((ids == "").argmax())}: the node has no "{column}".')
    if (repeated := pd.Index(ids, object).duplicated()).any():
        row = repeated.argmax()
        first = f"{table.unit} {table.rows[(ids == ids[row]).argmax()]:,}"
        raise UserError(f"{table.place(row)}: the id {listed([ids[row]])} is on {first} too.")
    return ids


def positions(ids: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Where each name is among the ids, even if it is spelt in another way, or else -1."""
    found = pd.Index(ids, object).get_indexer(pd.Index(names, object))
    if len(unmatched := np.flatnonzero(found < 0)):
        spelt = pd.Series(np.arange(len(ids)), pd.Index(mapped(loose, ids), object))
        spelt = spelt[~spelt.index.duplicated(keep=False)]
        found[unmatched] = spelt.reindex(mapped(loose, names[unmatched]), fill_value=-1)
    return found


def _extended(
    ids: np.ndarray, names: np.ndarray, account: Account
) -> tuple[np.ndarray, np.ndarray]:
    """`ids` followed by the `names` that it lacks, and the position of each name."""
    new = (found := positions(ids, names)) < 0
    if len(mended := np.flatnonzero(~new & (ids[found] != names))):
        example = f'"{names[mended[0]]}" and "{ids[found[mended[0]]]}"'
        account.note(f"Matched {counted(len(mended), 'id')} written two ways, as {example}.")
    found[new] = len(ids) + np.arange(new.sum())
    return np.concatenate([ids, names[new]]), found
