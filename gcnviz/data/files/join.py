"""Matching the ends of edges to the rows of node tables."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gcnviz.data.files import words
from gcnviz.data.files.account import Account, Offer, Refusal
from gcnviz.data.files.cells import distinct, mapped
from gcnviz.data.files.choices import ROW_ORDER
from gcnviz.data.files.names import loose
from gcnviz.data.files.parts import Parts, Table, find, listed
from gcnviz.errors import UserError
from gcnviz.graph import check_size, counted

_MOST_TRIED = 30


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
        column = parts.known.node if table is parts.nodes else _choose(table, parts, ids, account)
        if column is None:
            continue
        if column == ROW_ORDER and column not in table.columns:
            table.columns[column] = _in_order(table, ids, edges)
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


def _choose(table: Table, parts: Parts, ids: np.ndarray, account: Account) -> str | None:
    """The table's column of ids. Without one it is joined by row order, left out or refused."""
    wanted, is_only = account.asked.node, len(parts.tables) == 1
    options = [*table.columns, *([ROW_ORDER] if len(table) == len(ids) else [])]
    has_ids = any(words.is_id(n) and distinct(c) == len(c) for n, c in table.columns.items())
    fault = f"has no column that holds the graph's nodes, such as {listed(ids[:3])}"
    before = account.menus.copy()
    account.menu("node", None, options)
    if wanted and (is_only or wanted in table.columns):
        column = wanted if wanted == ROW_ORDER else find(wanted, table.columns, table.name)
    elif found := _id_column(table, ids):
        column = found
        is_usual = words.is_id(found) or found == options[0] or table.values(found) is None
        took = f'Took "{found}" as the ids in {table.name}'
        if rivals := _rivals(table, found, ids):
            _ask_unless_named(table, found, rivals)
        if rivals := [name for name in rivals if not words.is_row_number(name)]:
            took, is_usual = f"{took}, though {listed(rivals)} could be them too", False
        account.remark(f"{took}.", matters=not is_usual)
    elif wanted == ROW_ORDER and ROW_ORDER in options:
        column = ROW_ORDER
    elif not has_ids and _count_rows(ids, len(table)):
        column = ROW_ORDER
        # The rows of an unnamed matrix have no other order. An edge list's numbers may be ids.
        is_guess = not (parts.fixed and parts.nodes) or len(table.columns) > 1
        joined = f"{table.name} has no ids, so its rows were taken as the nodes in order."
        account.remark(joined, matters=is_guess)
    elif is_only and table.unit != "row":
        offers = [Offer("Join by row order", {"node": ROW_ORDER})] * (ROW_ORDER in options)
        own = f" Its ids, such as {listed(_first_ids(table))}, match no edge." if has_ids else ""
        raise Refusal(f"{table.name} {fault}.{own}", *offers)
    else:
        account.warn(f"Left out {table.name}, which {fault}.")
        account.unjoined.append(table.name)
        account.menus = before
        return None
    if column == ROW_ORDER and has_ids:
        account.warn(f"Joined {table.name} by row order, as asked, though it has ids of its own.")
    account.menu("node", column, [*options, column])
    return column


def _first_ids(table: Table) -> np.ndarray:
    return next(cells[:3] for name, cells in table.columns.items() if words.is_id(name))


def _id_column(table: Table, nodes: np.ndarray) -> str | None:
    """The column that holds most of the graph's nodes."""
    known = {*map(loose, nodes)}
    found: dict[str, int] = {}
    names = sorted(table.columns, key=lambda name: not words.is_id(name))
    for name in names[:_MOST_TRIED] + names[_MOST_TRIED:][-1:]:
        cells = pd.unique(table.columns[name])
        first = not found and len(table.columns) > 1
        if len(cells) >= len(table) * (0.6 if first else 0.9):
            found[name] = len(known.intersection(map(loose, cells)))
            if found[name] == min(len(known), len(cells)):
                break
    best = max(found, key=found.__getitem__, default="")
    enough = 1 if words.is_id(best) else max(min(len(known), len(table)) / 2, 1)
    return best if found.get(best, 0) >= enough else None


def _rivals(table: Table, column: str, nodes: np.ndarray) -> list[str]:
    """Columns that hold the nodes as well as `column` does, but in other rows."""
    own = table.columns[column]
    known = {*own}
    alike = {
        name: mapped(loose, cells)
        for name, cells in islice(table.columns.items(), _MOST_TRIED)
        if name != column and 2 * len(known.intersection(cells[:50])) > len(cells[:50])
    }
    if not alike:
        return []
    own, known = mapped(loose, own), {*map(loose, nodes)}
    held = len(known.intersection(own))
    return [
        name
        for name, cells in alike.items()
        if distinct(cells) == len(cells) and len(known & {*cells}) >= held and (cells != own).any()
    ]


def _ask_unless_named(table: Table, column: str, rivals: list[str]) -> None:
    """pandas and R number a table's rows, and those numbers can pass for the nodes' own."""
    columns = [column, *rivals[:3]]
    if [name for name in columns if words.is_id(name) and words.word(name) != "index"] != [column]:
        starts = (f'"{name}" begins {listed(table.columns[name][:3])}' for name in columns)
        raise Refusal(
            f"{table.name}: which column holds the nodes' ids? {'; '.join(starts)}.",
            *(Offer(f'The ids are in "{name}"', {"node": name}) for name in columns),
        )


def _count_rows(ids: np.ndarray, rows: int) -> bool:
    """Whether the ids can be row numbers, that plainly count from 0 or from 1."""
    known = {*ids}
    return any(
        str(sign) in known <= {*map(str, range(s, rows + s))} for s, sign in ((0, 0), (1, rows))
    )


def _in_order(table: Table, ids: np.ndarray, edges: Table) -> np.ndarray:
    if _count_rows(ids, len(table)):
        return mapped(str, np.arange(len(table)) + ("0" not in ids))
    if len(table) != len(ids):
        counts = f"{counted(len(table), 'row')}, and {edges.name} has {counted(len(ids), 'node')}"
        raise UserError(f"{table.name} cannot be joined by row order: it has {counts}.")
    return ids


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
