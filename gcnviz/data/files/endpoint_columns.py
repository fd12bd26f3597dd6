"""Which two columns of an edge table are the ends."""

from itertools import combinations

import numpy as np

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account, Offer, Question, Refusal
from gcnviz.data.files.cells import counts_up, distinct, is_whole
from gcnviz.data.files.parts import Parts, Table, find, listed
from gcnviz.errors import UserError

Pair = tuple[str, str]
UNIX_TIME = 1e8
_ENOUGH_ROWS = 20_000


def choose_ends(parts: Parts, account: Account) -> Pair:
    table, asked = parts.edges, account.asked
    assert table is not None
    names = list(table.columns)
    if len(names) < 2:
        raise UserError(f"{table.place(0)} has one column, and an edge needs two.")

    def show(*ends: str | None) -> None:
        for side, end in zip(("source", "target"), () if parts.fixed else ends, strict=False):
            account.menu(side, end or None, names)

    show(None, None)
    given = [find(s, getattr(asked, s) or "", names, table.name) for s in ("source", "target")]
    likely = column_names.named_ends(names) or (names[0], names[1])
    if not any(given) and not column_names.named_ends(names):
        likely = _guess(table.take(np.arange(min(len(table), _ENOUGH_ROWS))), account)
    spare = [name for name in likely if name not in given]
    source = given[0] or spare.pop(0)
    target = given[1] or spare.pop()
    show(source, target)
    if source == target:
        raise UserError(f'{table.name}: "{source}" cannot be both ends of an edge.')
    return source, target


def _guess(table: Table, account: Account) -> Pair:
    """The first two columns, unless two others are more alike, as in (time, i, j)."""
    names = [name for name in list(table.columns)[:6] if not _is_filler(table.columns[name])]
    names = names if len(names) > 1 else list(table.columns)[:2]
    is_called_so = table.headed and column_names.is_row_number(names[0])
    if len(names) > 2 and is_called_so and counts_up(table.values(names[0])):
        names = names[1:]
    first = names[0], names[1]
    pairs = [first] if table.headed and column_names.are_twins(*first) else combinations(names, 2)
    share = {pair: _share(table, pair) for pair in pairs if _could_replace(table, pair, first)}
    best = max(share, key=share.__getitem__)
    is_clear = share[best] > (0 if table.values(best[0]) is None and share[first] == 0 else 0.3)
    ends = best if is_clear and share[first] < 0.05 else first
    _check_is_edge_list(table, ends, share[ends])
    enough = min(share[first], 0.3) if _may_number(table, names) else max(1.5 * share[first], 0.3)
    rivals = [pair for pair in share if pair != first and share[pair] > enough]
    if ends == first and (rivals := [pair for pair in rivals if _is_simple(table, pair)]):
        raise Question(
            f"{table.name}: which columns are the ends of each edge? Several pairs could be. "
            f"The first row is {listed((cells[0] for cells in table.columns.values()), 6)}.",
            *(
                Offer(f'Join "{a}" to "{b}"', {"source": a, "target": b})
                for a, b in [first, *rivals[:3]]
            ),
        )
    doubt = _doubt(table, ends, names, share[ends])
    took = f'Took "{ends[0]}" and "{ends[1]}" as the ends of each edge.{doubt}'
    account.remark(took, matters=doubt)
    return ends


def _may_number(table: Table, names: list[str]) -> bool:
    """A column with no repeats may number the edges. In a path or a ring, the next has none too."""
    first, second = (distinct(table.columns[name]) for name in names[:2])
    return len(names) > 2 and first == len(table) > second


def _could_replace(table: Table, pair: Pair, first: Pair) -> bool:
    """Small whole weights look like nodes too, beside a hub or in place of many more nodes."""
    if pair == first or table.values(pair[1]) is None:
        return True
    hub, passed, taken = (distinct(table.columns[name]) for name in (*first, pair[1]))
    return taken > 1 and (taken > passed if pair[0] == first[0] else hub > 1)


def _is_simple(table: Table, pair: Pair) -> bool:
    """Whether the pair gives hardly any loops and repeated edges, of which weights give many."""
    edges = {(a, b) for a, b in zip(*(table.columns[name] for name in pair), strict=True) if a != b}
    return len(edges) > 0.9 * len(table)


def _is_filler(cells: np.ndarray) -> bool:
    """Whether the column is only a sign between the ends, such as -> or |."""
    return not column_names.word(cells[0]) and distinct(cells) == 1


def _share(table: Table, pair: Pair) -> float:
    """How many nodes two columns share, from 0 to 1. Ends are seldom equal within a row."""
    one, other = (table.columns[name] for name in pair)
    if (one == other).mean() > 0.5 or any(_is_fractional(table, name) for name in pair):
        return 0
    left, right = {*one} - {""}, {*other} - {""}
    return len(left & right) / max(len(left | right), 1)


def _is_fractional(table: Table, column: str) -> bool:
    return (values := table.values(column)) is not None and not is_whole(values)


def _check_is_edge_list(table: Table, ends: Pair, share: float) -> None:
    names = list(table.columns)

    def refuse(fault: str) -> None:
        offer = Offer("Read it as edges anyway", {"source": names[0], "target": names[1]})
        raise Refusal(f"{table.name} {fault}.", offer)

    lone = column_names.named(names, ("source", "target"))
    if lone and column_names.named(ends, column_names.WEIGHT):
        refuse(f'has the column "{lone[0]}", but no other end')
    ids = [name for name in names[:6] if distinct(table.columns[name]) == len(table)]
    has_class = column_names.named(ends, column_names.CLASS) or (
        share == 0 and column_names.named(names, column_names.CLASS)
    )
    has_lists = any("," in cell or ";" in cell for cell in table.columns[ends[1]][:20])
    has_key = ids[:1] == names[:1] and [*filter(column_names.is_id, names)] == names[:1]
    is_named = column_names.named(ids, (*column_names.ID, *column_names.NAME))
    is_about_nodes = share == 0 and (is_named or (has_key and "edge" not in names[0].lower()))
    if ids and (has_class or is_about_nodes) and not has_lists:
        refuse("looks like a node table: add the file of edges")
    if len(names) > 3 and all(table.values(name) is not None for name in names[1:9]):
        has_row_names = table.headed and ids[:1] == ["column 1"] and table.values(ids[0]) is None
        is_binary = len(names) > 4 and len(table) > 2 and distinct(table.columns[ends[1]]) <= 2
        is_long = len(table) > 2 * len(names) and share > 0.3
        if is_binary or ((has_row_names or len(names) > 6) and not is_long):
            size = f"{len(table):,} rows and {len(names):,} columns"
            refuse(f"looks like a matrix, but has {size}. An adjacency matrix is square")


def _doubt(table: Table, ends: Pair, names: list[str], share: float) -> str:
    """Why the guess may be wrong, if there is a reason."""
    one, other = (table.columns[name] for name in ends)
    if any(_is_fractional(table, name) for name in ends):
        return " But they hold fractions, as measurements do and ids do not."
    are_numbers = table.values(ends[0]) is not None
    if ends[0] != names[0] and are_numbers and (skipped := table.values(names[0])) is not None:
        is_time = np.nanmin(skipped) > UNIX_TIME
        return "" if is_time else f' They share more nodes than "{names[0]}" does with either.'
    if table.headed and column_names.are_twins(*ends):
        return ""
    if share == 0 and any(table.values(name) is None for name in names if name not in ends):
        return " But they share no node, so check them."
    is_apart = share < 0.05 and _may_number(table, names) and not _is_fractional(table, names[2])
    if is_apart and ends[0] == names[0] and _is_simple(table, (names[1], names[2])):
        return f' But "{names[0]}" never repeats, so it may only number the edges.'
    if len(table) >= 8 and distinct(one) == len(one) >= 4 * distinct(other):
        return " But it may be a table of nodes and their classes, with no file of edges."
    return ""
