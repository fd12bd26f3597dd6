"""Adjacency lists under their own suffixes: networkx's, and Cytoscape's SIF."""

from gcnviz.data.files.account import Account
from gcnviz.data.files.adjacency_lists import from_lists
from gcnviz.data.files.parts import Format, Parts, listed
from gcnviz.data.files.text_grid import first_lines, separator_of, split_lines
from gcnviz.errors import UserError


def read(name: str, text: str, account: Account) -> Parts:
    lines = text.split("\n")
    top = next((number for number, line in enumerate(lines) if not line.startswith("#")), 0)
    separator = "\t" if "\t" in text else separator_of(first_lines(text, "[^#\n].*"))
    cells = enumerate(split_lines(lines[top:], separator), top + 1)
    rows = {number: row for number, row in cells if row and row[0] != "#"}
    if name.lower().endswith(".sif"):
        if short := [number for number, row in rows.items() if len(row) == 2]:
            raise UserError(f"{name}, line {short[0]:,}: a row is a node, a relation and targets.")
        relations = dict.fromkeys(row.pop(1) for row in rows.values() if len(row) > 1)
        merged = f"Read every relation of {name} as a plain edge: {listed(relations)}."
        account.remark(merged, matters=len(relations) > 1)
    return from_lists(name, list(rows.values()), list(rows))


FORMAT = Format("adjacency list", (".adjlist", ".adj", ".sif"), read)
