"""Matching the ends of edges to the rows of node tables."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import distinct, mapped
from gcnviz.data.files.choices import ROW_ORDER
from gcnviz.data.files.ids import choose_ids, ids_in_order
from gcnviz.data.files.node_names import loose
from gcnviz.data.files.parts import Parts, Table, listed
from gcnviz.errors import UserError
from gcnviz.graph import check_size, counted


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


def join(
    parts: Parts, edges: Table, codes: np.ndarray, names: np.ndarray, account: Account
) -> Joined:
    """`codes` are the ends of the edges, as positions in `names`."""
    ids, number_of, id_column = names, np.arange(len(names)), ""
    described: list[tuple[Table, np.ndarray]] = []
    # A table that is only a matrix has no columns to choose from, so it does not come last.
    tables = sorted(parts.tables, key=lambda table: len(table.columns) > 1 or table.matrix is None)
    for table in tables if parts.nodes is None else [parts.nodes, *tables]:
        column = (
            parts.known.node if table is parts.nodes else choose_ids(table, parts, ids, account)
        )
        if column is None:
            continue
        if column == ROW_ORDER and column not in table.columns:
            table.columns[column] = ids_in_order(table, ids, edges)
        table = _without_repeats(table, column, account)
        own, before, id_column = _checked_ids(table, column), len(ids), column
        if described:
            ids, rows = _extended(ids, own, account)
        else:
            (ids, number_of), rows = _extended(own, names, account), np.arange(len(own))
        if table is not parts.nodes:
            _count_strays(table, own, len(ids) - before, len(ids) - len(own), account)
        others = {name: cells for name, cells in table.columns.items() if name != column}
        described.append((replace(table, columns=others), rows))
    check_size(edges.name, len(ids))
    return Joined(ids, number_of[codes], _side_by_side(described, ids, edges, account), id_column)


def _count_strays(table: Table, own: np.ndarray, new: int, bare: int, account: Account) -> None:
    """Nodes with no edge are common. Beside nodes with no row, they are a sign of a wrong join."""
    if new:
        hint = " The files may spell or count their ids differently." if bare else ""
        account.remark(
            f"Kept {counted(new, 'node')} of {table.name} with no edge.{hint}",
            matters=bare or 2 * new > len(own),
        )


def _side_by_side(
    described: list[tuple[Table, np.ndarray]], ids: np.ndarray, edges: Table, account: Account
) -> Table:
    """One table with a row for each node. Each comes with the numbers of the nodes in its rows."""
    columns: dict[str, np.ndarray] = {}
    matrices = []
    for table, rows in described:
        if bare := len(ids) - len(rows):
            nodes = listed(np.delete(ids, rows), 3)
            account.warn(f"Kept {counted(bare, 'node')} with no row in {table.name}: {nodes}.")
        is_in_place = np.array_equal(rows, np.arange(len(ids)))
        for name, cells in table.columns.items():
            if not is_in_place:
                cells = np.full(len(ids), "", object)
                cells[rows] = table.columns[name]
            columns[f"{name} ({table.name})" if name in columns else name] = cells
        if table.matrix is not None:
            placing = sp.eye_array(len(ids), dtype=np.float32, format="csc")[:, rows]
            matrix = sp.csr_array(table.matrix.astype(np.float32))
            matrices.append(matrix if is_in_place else placing @ matrix)
    last = described[-1][0] if described else edges
    decimal = "," if any(table.decimal == "," for table, _ in described) else "."
    matrix = sp.hstack(matrices, format="csr") if matrices else None
    return Table(last.name, columns, ids, "node", last.headed, decimal, matrix)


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


def _extended(
    ids: np.ndarray, names: np.ndarray, account: Account
) -> tuple[np.ndarray, np.ndarray]:
    """`ids` followed by the `names` that it lacks, and the position of each name."""
    positions = pd.Index(ids, object).get_indexer(pd.Index(names, object))
    if len(unmatched := np.flatnonzero(positions < 0)):
        spelt = pd.Series(np.arange(len(ids)), pd.Index(mapped(loose, ids), object))
        spelt = spelt[~spelt.index.duplicated(keep=False)]
        positions[unmatched] = spelt.reindex(mapped(loose, names[unmatched]), fill_value=-1)
        if len(mended := unmatched[positions[unmatched] >= 0]):
            example = f'"{names[mended[0]]}" and "{ids[positions[mended[0]]]}"'
            account.note(f"Matched {counted(len(mended), 'id')} written two ways, as {example}.")
    new = positions < 0
    positions[new] = len(ids) + np.arange(new.sum())
    return np.concatenate([ids, names[new]]), positions
