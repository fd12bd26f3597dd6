"""Which column of a node table holds the ids that the edges use."""

from itertools import islice

import numpy as np
import pandas as pd

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account, Offer, Question, Refusal
from gcnviz.data.files.cells import distinct, mapped
from gcnviz.data.files.choices import ROW_ORDER
from gcnviz.data.files.node_names import loose
from gcnviz.data.files.parts import Parts, Table, find, listed
from gcnviz.errors import UserError
from gcnviz.graph import counted

_MOST_TRIED = 30


def choose_ids(table: Table, parts: Parts, ids: np.ndarray, account: Account) -> str | None:
    """The table's column of ids. Without one it is joined by row order, left out or refused."""
    wanted, is_only = account.asked.node, len(parts.tables) == 1
    options = [*table.columns, *([ROW_ORDER] if len(table) == len(ids) else [])]
    has_ids = any(column_names.is_id(n) and distinct(c) == len(c) for n, c in table.columns.items())
    fault = f"has no column that holds the graph's nodes, such as {listed(ids[:3])}"
    before = account.menus.copy()
    account.menu("node", None, options)
    if wanted and (is_only or wanted in table.columns):
        column = wanted if wanted == ROW_ORDER else find("node", [wanted], options, table.name)[0]
    elif found := _id_column(table, ids):
        column = found
        is_usual = column_names.is_id(found) or found == options[0] or table.values(found) is None
        took = f'Took "{found}" as the ids in {table.name}'
        if rivals := _rivals(table, found, ids):
            _ask_unless_named(table, found, rivals)
        if rivals := [name for name in rivals if not column_names.is_row_number(name)]:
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
    return next(cells[:3] for name, cells in table.columns.items() if column_names.is_id(name))


def _id_column(table: Table, nodes: np.ndarray) -> str | None:
    """The column that holds most of the graph's nodes."""
    known = {*map(loose, nodes)}
    found: dict[str, int] = {}
    names = sorted(table.columns, key=lambda name: not column_names.is_id(name))
    for name in names[:_MOST_TRIED] + names[_MOST_TRIED:][-1:]:
        cells = pd.unique(table.columns[name])
        first = not found and len(table.columns) > 1
        if len(cells) >= len(table) * (0.6 if first else 0.9):
            found[name] = len(known.intersection(map(loose, cells)))
            if found[name] == min(len(known), len(cells)):
                break
    best = max(found, key=found.__getitem__, default="")
    enough = 1 if column_names.is_id(best) else max(min(len(known), len(table)) / 2, 1)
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
    named = [n for n in columns if column_names.is_id(n) and column_names.word(n) != "index"]
    if named != [column]:
        starts = (f'"{name}" begins {listed(table.columns[name][:3])}' for name in columns)
        raise Question(
            f"{table.name}: which column holds the nodes' ids? {'; '.join(starts)}.",
            *(Offer(f'The ids are in "{name}"', {"node": name}) for name in columns),
        )


def _count_rows(ids: np.ndarray, rows: int) -> bool:
    """Whether the ids can be row numbers, that plainly count from 0 or from 1."""
    known = {*ids}
    return any(
        str(sign) in known <= {*map(str, range(s, rows + s))} for s, sign in ((0, 0), (1, rows))
    )


def ids_in_order(table: Table, ids: np.ndarray, edges: Table) -> np.ndarray:
    if _count_rows(ids, len(table)):
        return mapped(str, np.arange(len(table)) + ("0" not in ids))
    if len(table) != len(ids):
        counts = f"{counted(len(table), 'row')}, and {edges.name} has {counted(len(ids), 'node')}"
        raise UserError(f"{table.name} cannot be joined by row order: it has {counts}.")
    return ids
