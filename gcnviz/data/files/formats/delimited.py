"""Tables as text: CSV, TSV and the space-separated lists of SNAP, KONECT and networkx."""

import re

import numpy as np

from gcnviz.data.files import adjacency_lists
from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import is_number
from gcnviz.data.files.comments import without_comments
from gcnviz.data.files.header import familiar, to_table
from gcnviz.data.files.parts import Format, Parts, listed
from gcnviz.data.files.text_grid import (
    doubt_short_rows,
    first_lines,
    read_grid,
    separator_of,
    split_lines,
)

_NETWORKX_DATA = re.compile(
    r"[ \t,;]\{(?:[^{}\n]*?'weight': ([^,{}\n]+))?[^{}\n]*+\}$", re.MULTILINE
)


def read(name: str, text: str, account: Account) -> Parts:
    bipartite, undirected = text.startswith("% bip"), text.startswith("% sym")
    text = without_comments(name, text, account)
    if re.search(r"[\s,;]\{('|\})", text[:10_000]):
        text = _NETWORKX_DATA.sub(lambda data: f"{data[0][0]}{data[1] or ''}", text)
        account.note(f"Kept only the weights from the edge attributes in {name}.")
    if all(re.match(r"\d+::", line) for line in first_lines(text)):  # As MovieLens has it.
        text = text.replace("::", "\t")
    separator = separator_of(first_lines(text))
    if not bipartite and (parts := _adjacency_list(name, text, separator, account)):
        return parts
    grid = read_grid(name, text, separator)
    table = to_table(name, grid, np.arange(len(grid)) + 1, "line", account, separator)
    doubt_short_rows(table, text, separator, account)
    table.undirected = undirected
    if bipartite:
        for side, column in zip(("left ", "right "), table.columns, strict=False):
            table.columns[column] = side + table.columns[column]
        account.note(f"{name} numbers its two sides apart, so nodes are named left and right.")
    return Parts(tables=[table])


def _adjacency_list(name: str, text: str, separator: str, account: Account) -> Parts | None:
    """Ragged rows of nodes. One hub would make a grid of them huge, so they never become one."""
    if has_colons := all(re.match(r"[^\s:,;]+ ?:(\s|$)", line) for line in first_lines(text)):
        text = re.sub(r"(?m)^([^\s:]+) ?:", rf"\1{separator}", text)
    sample = [row for row in split_lines(first_lines(text), separator) if row]
    is_plain = has_colons or adjacency_lists.is_ragged(sample)
    if (
        not is_plain
        or any(familiar(row) > 1 for row in sample[:5])
        or account.asked.layout == "edges"
    ):
        return None
    rows = {n: row for n, row in enumerate(split_lines(text.split("\n"), separator), 1) if row}
    found = list(rows.values())
    if not found or (not has_colons and adjacency_lists.share_known(found) < 0.5):
        return None
    if len(found) > 1 and {*found[0]}.isdisjoint(cell for row in found[1:] for cell in row):
        is_title = is_number(found[1][0]) and not is_number(found[0][0])
        if is_title or familiar(found[0]):
            account.note(f"Skipped the first row of {name}: {listed(rows.pop(min(rows)), 4)}.")
    account.note(f"Read {name} as an adjacency list: a node, then its neighbours.")
    account.menu("layout", "adjacency-list", ["edges", "adjacency-list"])
    return adjacency_lists.from_lists(name, list(rows.values()), list(rows))


_SUFFIXES = ".csv .tsv .tab .txt .dat .edges .edgelist .ncol .nodes .labels .node_labels .net"
FORMAT = Format("delimited text", tuple(_SUFFIXES.split()), read)
