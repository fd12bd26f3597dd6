"""Which column of a node table holds the ids that the edges use."""

from itertools import islice

import numpy as np
import pandas as pd

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account, Offer, Refusal, SeveralGraphs, ask
from gcnviz.data.files.cells import distinct, mapped
from gcnviz.data.files.choices import ROW_ORDER, ROW_ORDERS
from gcnviz.data.files.node_names import loose
from gcnviz.data.files.parts import Parts, Table, find, listed
from gcnviz.errors import UserError
from gcnviz.graph import counted

_MOST_TRIED = 30


def choose_ids(table: Table, parts: Parts, ids: np.ndarray, account: Account) -> str | None:
    """The table's column of ids. Without one it is joined by row order, left out or refused."""
    wanted, is_only = account.asked.node, len(parts.tables) == 1
    starts = _first_numbers(ids, len(table))
    orders = list(ROW_ORDERS)[: len(starts) or len(table) == len(ids)]
    options = [*table.columns, *orders]
    own = [c for n, c in table.columns.items() if column_names.is_id(n) and distinct(c) == len(c)]
    fault = f"has no column that holds the graph's nodes, such as {listed(ids[:3])}"
    before = account.menus.copy()
    account.menu("node", None, options)
    if wanted and (is_only or wanted in table.columns):
        column = wanted if wanted == ROW_ORDER else find("node", wanted, options, table.name)
    elif found := _id_column(table, ids):
        column = found
        is_usual = column_names.is_id(found) or found == options[0] or table.values(found) is None
        took = f'Took "{found}" as the ids in {table.name}'
        rivals = _rivals(table, found, ids)
        if rivals and [n for n in (found, *rivals) if _is_called_id(n)] != [found]:
            begins = {
                n: f'"{n}", which begins {listed(table.columns[n][:3])}' for n in (found, *rivals)
            }
            ask(f"{table.name}: which column holds the nodes' ids?", "node", begins)
        if rivals := [name for name in rivals if not column_names.is_row_number(name)]:
            took, is_usual = f"{took}, though {listed(rivals)} could be them too", False
        account.remark(f"{took}.", matters=not is_usual)
    elif wanted in orders:
        column = wanted
    elif not own and len(starts) > 1 and 2 * len(ids) > len(table):
        answers = {name: f"The first row is node {n}" for name, n in ROW_ORDERS.items()}
        ask(f"{table.name} has no ids. Is its first row node 0 or node 1?", "node", answers)
    elif not own and len(starts) == 1:
        column = ROW_ORDER
        # The rows of an unnamed matrix have no other order. An edge list's numbers may be ids.
        is_guess = not (parts.fixed and parts.nodes) or len(table.columns) > 1
        joined = f"{table.name} has no ids, so its rows were taken as the nodes in order."
        account.remark(joined, matters=is_guess)
    elif is_only and table.unit != "row":
        if sum(2 * len({*c} & {*ids}) > distinct(c) for c in islice(table.columns.values(), 2)) > 1:
            raise SeveralGraphs(f"{table.name} looks like a second list of edges. Give only one.")
        offers = [Offer("Join by row order", {"node": ROW_ORDER})] * (ROW_ORDER in options)
        why = f" Its ids, such as {listed(own[0][:3])}, match no edge." if own else ""
        raise Refusal(f"{table.name} {fault}.{why}", *offers)
    else:
        account.warn(f"Left out {table.name}, which {fault}.")
        account.menus = before
        return None
    if column in ROW_ORDERS and own:
        account.warn(f"Joined {table.name} by row order, as asked, though it has ids of its own.")
    account.menu("node", column, [*options, column])
    return column


def _id_column(table: Table, nodes: np.ndarray) -> str | None:
    """The column that holds most of the graph's nodes."""
    known = {*map(loose, nodes)}
    found: dict[str, int] = {}
    names = sorted(table.columns, key=lambda name: not column_names.is_id(name))
    for name in names[:_MOST_TRIED] + names[_MOST_TRIED:][-1:]:
        cells = pd.unique(table.columns[name])
        first = not found and len(table.columns) > 1
        is_varied = len(cells) >= len(table) * (0.6 if first else 0.9)
        if is_varied or (first and _is_written_twice(table, cells, known)):
            found[name] = len(known.intersection(map(loose, cells)))
            if found[name] == min(len(known), len(cells)):
                break
    best = max(found, key=found.__getitem__, default="")
    enough = 1 if column_names.is_id(best) else max(min(len(known), len(table)) / 2, 1)
    return best if found.get(best, 0) >= enough else None


def _is_written_twice(table: Table, cells: np.ndarray, known: set[str]) -> bool:
    """Whether a column's distinct `cells` are the nodes, and repeat only as whole rows do."""
    if len(known.intersection(cells)) <= 0.9 * len(known):
        return False
    rows = len({*zip(*islice(table.columns.values(), 3), strict=True)})
    return len(cells) >= 0.6 * (rows * 4 // 5)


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


def _is_called_id(name: str) -> bool:
    """pandas and R number a table's rows, and that index can pass for the nodes' own numbers."""
    return column_names.is_id(name) and column_names.word(name) != "index"


def _first_numbers(ids: np.ndarray, rows: int) -> list[int]:
    """Which of 0 and 1 the rows could count from, if the ids are their numbers."""
    if not all(name.isdecimal() and len(name) < 9 and name == str(int(name)) for name in ids):
        return []
    numbers = ids.astype(int)
    return [first for first in (0, 1) if first <= numbers.min() and numbers.max() < first + rows]


def ids_in_order(table: Table, ids: np.ndarray, edges: Table, order: str) -> np.ndarray:
    if starts := _first_numbers(ids, len(table)):
        return mapped(str, np.arange(len(table)) + max(starts[0], ROW_ORDERS[order]))
    if len(table) != len(ids):
        counts = f"{counted(len(table), 'row')}, and {edges.name} has {counted(len(ids), 'node')}"
        raise UserError(f"{table.name} cannot be joined by row order: it has {counts}.")
    return ids
