"""Which column of an edge table holds the weights, and what they are."""

import re

import numpy as np

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account, Offer, Refusal
from gcnviz.data.files.cells import counts_up, distinct, numbers
from gcnviz.data.files.choices import WORDS
from gcnviz.data.files.endpoint_columns import UNIX_TIME
from gcnviz.data.files.parts import Parts, Table, find, listed
from gcnviz.graph import MAX_WEIGHT, counted

_NO_WEIGHT = re.compile("time|date|year|type|kind|label|class|dist|length|cost|key|^unnamed")


def choose_weight(parts: Parts, ends: tuple[str, str], account: Account) -> str:
    """The column, or "" for none. The table's other columns are listed as left out."""
    table, wanted = parts.edges, account.asked.weight
    assert table is not None
    others = [name for name in table.columns if name not in ends]
    if others:
        account.menu("weight", None, ["", *others])
    weight = wanted and find("weight", wanted, table.columns, table.name)
    possible = [name for name in others if _could_weigh(table, name)]
    if weight is None:
        weight = _guess(table, others, possible, parts.known.source is None, account)
    if others:
        account.menu("weight", weight, ["", *others])
    possible = [] if weight else [name for name in possible if distinct(table.columns[name]) > 1]
    if possible and wanted is None:
        account.warn(f"Gave every edge weight 1, though {listed(possible)} could be the weight.")
        others = [name for name in others if name not in possible]
    if unused := [name for name in others if name != weight]:
        account.note(f"Left out of the edges: {listed(unused)}.")
    is_chosen = account.asked.target or account.asked.layout
    if not is_chosen and (lost := _holding_nodes(table, ends, unused)):
        account.warn(f"Made no edges to the nodes that are named in {listed(lost)}.")
    return weight


def _holding_nodes(table: Table, ends: tuple[str, str], names: list[str]) -> list[str]:
    """The columns that mostly name a third node. Numbers look like nodes by chance."""
    if not (texts := [name for name in names[:20] if table.values(name) is None]):
        return []
    one, other = (table.columns[end][:20_000] for end in ends)
    nodes, columns = {*one, *other}, {name: table.columns[name][:20_000] for name in texts}
    thirds = {name: {*cells[(cells != one) & (cells != other)]} for name, cells in columns.items()}
    return [name for name, third in thirds.items() if 2 * len(third & nodes) > len(third)]


def _could_weigh(table: Table, name: str) -> bool:
    if column_names.is_row_number(name) or _NO_WEIGHT.search(name.lower()):
        return False
    values = table.values(name)
    return values is not None and bool(((values != 0) & (values < UNIX_TIME)).any())


def _guess(
    table: Table, others: list[str], possible: list[str], is_bare: bool, account: Account
) -> str:
    """By its name. Only in a bare table is a third column taken for want of any other."""
    if plain := column_names.named(others, ["weight"]):
        return plain[0]
    numeric = [n for n in others if not column_names.is_id(n) and table.values(n) is not None]
    named = column_names.named(numeric, column_names.WEIGHT)
    named = named or [name for name in numeric if "weight" in name.lower()]
    is_no_data = column_names.is_row_number if table.headed else column_names.is_id
    third = [name for name in others if not is_no_data(name)]
    third = third[:1] if is_bare and (len(third) == 1 or not table.headed) else []
    guesses = named or [n for n in third if n in possible and not counts_up(table.values(n), 20)]
    if guesses:
        are_years = all(re.fullmatch(r"(19|20)\d\d", str(c)) for c in table.columns[guesses[0]])
        is_sure = len(named) == 1 or not (named or table.headed or len(possible) > 1 or are_years)
        took = f'Took "{guesses[0]}" as the weight: a larger one means a stronger edge.'
        account.remark(took, matters=not is_sure)
    return guesses[0] if guesses else ""


def read_weights(table: Table, ends: tuple[str, str], column: str, account: Account) -> np.ndarray:
    """NaN marks an edge that the user has chosen to leave out."""
    cells = table.columns[column]
    if cells.dtype == object and (empty := cells == "").any():
        # In a graph file, 1 is what no weight means. In a table, the cell may have been lost.
        gaps = f"Gave weight 1 to {counted(empty.sum(), 'edge')} with none."
        account.remark(gaps, matters=table.unit != "edge")
        cells = np.where(empty, "1", cells)
    weights = numbers(cells, table.decimal)
    wrong = ~((weights >= 0) & (weights <= MAX_WEIGHT))
    if not wrong.any():
        return weights
    is_huge = np.isfinite(weights) & (weights > MAX_WEIGHT)
    if account.asked.keep == "positive" and not is_huge.any():
        account.menu("keep", "positive", WORDS["keep"])
        account.note(f"Left out {counted(wrong.sum(), 'edge')} with no positive weight, as asked.")
        return np.where(wrong, np.nan, weights)
    row = (is_huge if is_huge.any() else wrong).argmax()
    fault = "negative" if weights[row] < 0 else "not a finite number"
    fault = f"above the limit of {MAX_WEIGHT:g}" if is_huge[row] else fault
    one, other = (listed([table.columns[end][row]]) for end in ends)
    place = table.name if table.unit == "entry" else f'{table.place(row)}, column "{column}"'
    offers = [Offer("Drop the weights", {"weight": ""})]
    if not is_huge.any() and (weights[~wrong] > 0).any():
        offers.insert(0, Offer("Keep the edges of positive weight", {"keep": "positive"}))
    raise Refusal(
        f"{place}: the weight {listed([cells[row]])} between {one} and {other} is {fault}. "
        f"In all, {wrong.sum():,} of {counted(len(wrong), 'weight')} cannot be used.",
        *offers,
    )
