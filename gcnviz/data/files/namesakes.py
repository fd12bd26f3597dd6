"""Nodes that only share a number: a user and a film, or the nodes of two graphs in one table."""

import re

import numpy as np

from gcnviz.data.files.account import Account, Misfit, ask
from gcnviz.data.files.cells import distinct, is_number, mapped
from gcnviz.data.files.choices import WORDS
from gcnviz.data.files.column_names import ID, ID_SPACE, are_twins, is_id, named, named_ends, word
from gcnviz.data.files.endpoint_columns import Pair, choose_ends
from gcnviz.data.files.node_names import loose
from gcnviz.data.files.parts import Parts, Table, find
from gcnviz.errors import UserError
from gcnviz.graph import counted

_GRAPH = re.compile("(graph|subgraph|network|molecule|mol)(id|idx|index|no|number|name)?")


def distinct_ends(parts: Parts, account: Account) -> Pair:
    """The columns of the ends. Namesakes are renamed in them, and in the node tables."""
    edges, asked = parts.edges, account.asked
    if parts.nodes is not None or edges is None:
        if choice := "graphs" if asked.graphs else "sides" * (asked.sides == "apart"):
            raise Misfit("This format lists its nodes, so none can be told apart.", choice)
        return choose_ends(parts, account)
    free = [n for n in edges.columns if n not in (asked.source, asked.target, asked.weight)]
    likely = [name for name in free if _GRAPH.fullmatch(word(name)) and len(edges.columns) > 2]
    column = find("graphs", asked.graphs or next(iter(likely), ""), free, edges.name)
    graphs = edges.columns.pop(column, None)
    ends = choose_ends(parts, account)
    if sides := asked.sides or _sides(edges, ends, parts.tables):
        account.menu("sides", sides, WORDS["sides"])
    if sides == "apart":
        _rename_sides(edges, ends, parts.tables, account)
    if graphs is not None:
        _rename_by_graph(edges, ends, parts.tables, column, graphs, account)
    return ends


def _sides(edges: Table, ends: Pair, tables: list[Table]) -> str | None:
    """None where the two ends cannot number different things, since they share no or all ids."""
    one, other = map(edges.take(np.arange(0, len(edges), len(edges) // 100_000 + 1)).values, ends)
    if one is None or other is None or np.array_equal(np.sort(one), np.sort(other)):
        return None
    has_words = all(len(end) > 2 and "column" not in end for end in ends)
    kinds = {_kind(name) for table in tables for name in list(table.columns)[:1] if is_id(name)}
    is_named = len(kinds - {*ID}) > 1 or (has_words and not (named_ends(ends) or are_twins(*ends)))
    if len(shared := np.intersect1d(one, other)) and _count_apart(one, other, is_named):
        first, second = (f'{shared[0]:.0f} in "{end}"' for end in ends)
        why = "It is not if they number different things, such as users and films."
        answers = {"same": "Yes, it is one node", "apart": "No, keep the two sides apart"}
        ask(f"{edges.name}: is {first} the same node as {second}? {why}", "sides", answers)
    return "same" if len(shared) else None


def _count_apart(one: np.ndarray, other: np.ndarray, is_named_so: bool) -> bool:
    """Whether two columns are named as two kinds, or one's numbers stop well short of the other's.

    That holds for one kind of node too, but then an edge's lower end always comes first, or no
    node is joined to itself where chance would join several.
    """
    few, many = sorted((one, other), key=np.nanmax)
    ordered, has_loops = np.sort(many), (few == many).any()
    by_chance = (ordered.searchsorted(few, "right") - ordered.searchsorted(few)).mean()
    is_short = (many > np.nanmax(few)).sum() >= max(3, len(many) / 10)
    if is_named_so:
        return bool(is_short or has_loops or by_chance < 7)
    is_unrelated = has_loops or (by_chance < 5 and len(few) >= 20)
    return bool(is_short and is_unrelated and (few < many).any() and (few > many).any())


def _kind(column: str) -> str:
    space = ID_SPACE.search(column)
    return re.sub(r"(?<=\w\w)id$", "", word(space[1] if space else column))


def _rename_sides(edges: Table, ends: Pair, tables: list[Table], account: Account) -> None:
    kinds = [*map(_kind, ends)]
    kinds = kinds if edges.headed and kinds[0] != kinds[1] else ["left", "right"]
    nodes = {k: {*_renamed("", edges.columns[end])} for k, end in zip(kinds, ends, strict=True)}
    for table in tables:
        column, name = _id_column(table, ends, account), table.name.lower()
        own = {*_renamed("", table.columns[column])}
        fit = {k: (k in word(column), k in name, -len(own ^ nodes[k])) for k in kinds}
        if len({*fit.values()}) == 1:
            advice = f'Call its column of ids "{ends[0]}" or "{ends[1]}".'
            raise UserError(f"{table.name} could describe the nodes of either side. {advice}")
        kind = max(kinds, key=fit.__getitem__)
        table.columns[column] = _renamed(f"{kind} ", table.columns[column])
        account.note(f'Took {table.name} to describe the side "{kind}".')
    for kind, end in zip(kinds, ends, strict=True):
        edges.columns[end] = _renamed(f"{kind} ", edges.columns[end])
    account.note(f'Kept the sides apart: "{kinds[0]}" or "{kinds[1]}" stands before each id.')


def _rename_by_graph(
    edges: Table, ends: Pair, tables: list[Table], column: str, graphs: np.ndarray, account: Account
) -> None:
    before, answer = np.stack([edges.columns[end] for end in ends]), account.asked.graphs
    after = _renamed(_renamed("graph ", graphs) + ": ", before)
    own = [(t, n) for t in tables if len(t.columns) > 1 for n in named(t.columns, [word(column)])]
    if answer is None and distinct(after.ravel()) > distinct(before.ravel()):
        if word(column) != "graphid" or (tables and not own):
            question = f'{edges.name}: is each value of "{column}" a graph with nodes of its own?'
            answers = {column: "Yes, set the graphs side by side", "": "No, they share their nodes"}
            ask(f"{question} The same ids appear under several values.", "graphs", answers)
        answer = column
    account.menu("graphs", column if answer else "", ["", column])
    if not answer:
        account.note(f'Left out of the edges: "{column}".')
        return
    edges.columns |= dict(zip(ends, after, strict=True))
    for table, name in own:
        if distinct(table.columns[name]) == len(table):
            account.note(f"Left out {table.name}, which describes whole graphs.")
            tables.remove(table)
            continue
        prefixes = _renamed("graph ", table.columns.pop(name)) + ": "
        ids = _id_column(table, ends, account)
        table.columns[ids] = _renamed(prefixes, table.columns[ids])
    account.note(f'Set {counted(distinct(graphs), "graph")} side by side, by "{column}".')


def _id_column(table: Table, ends: Pair, account: Account) -> str:
    names = named(table.columns, [*map(word, (account.asked.node or ends[0], *ends))])
    return [*names, *filter(is_id, table.columns), *table.columns][0]


def _renamed(prefix: str | np.ndarray, cells: np.ndarray) -> np.ndarray:
    plain = mapped(lambda cell: loose(cell) if is_number(cell) else cell, cells)
    return np.where(cells == "", "", prefix + plain)
