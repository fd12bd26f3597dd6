"""Pajek's .net files.

networkx's parser is not used: it merges vertices that share a label, and takes the second
neighbour in an *Edgeslist for a weight.
"""

import re
from collections.abc import Collection, Iterator
from itertools import dropwhile

from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import is_number
from gcnviz.data.files.parts import Format, Parts
from gcnviz.data.files.records import Edge, from_records
from gcnviz.data.files.text_grid import split_lines
from gcnviz.errors import UserError
from gcnviz.graph import check_size

Rows = list[tuple[int, list[str]]]

_OF_EDGES = ("*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix")
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")
_STYLE = re.compile(r"[ibl]c|bw|[xy]_fact|s_size|l?phi|l?r|q|la|fos|font|shape|url")


def read(name: str, text: str, account: Account) -> Parts:
    check_size(name, 1, text.count("\n") // 2)
    nodes: dict[str, dict[str, str]] = {}
    edges, undirected = list[Edge](), list[bool]()
    for (line, heading), *rows in _sections(text):
        section = heading[0].lower()
        if section == "*vertices" and not nodes:
            check_size(name, int(heading[1]))
            nodes = {str(number + 1): {} for number in range(int(heading[1]))}
            _check_vertices(name, rows, slice(1), nodes)
            nodes |= {row[0]: _attributes(row[1:]) for _, row in rows if len(row) > 1}
            if any(len(row) > 2 for _, row in rows):
                account.note(f"Left out the places, shapes and colours of the vertices in {name}.")
        elif section in _OF_EDGES:
            edges += _edges(name, section, rows, nodes)
            undirected += [section == "*edges"] * (len(edges) - len(undirected))
        elif section != "*network":
            advice = "Save one network alone, as a .net file that begins with *Vertices."
            raise UserError(f"{name}, line {line:,}: {heading[0][:40]} is not read here. {advice}")
    return from_records(name, list(nodes.items()), edges, account, undirected)


def _sections(text: str) -> list[Rows]:
    """Each is a heading and its rows, with their line numbers."""
    sections: list[Rows] = []
    for line, row in enumerate(split_lines(text.split("\n"), " "), 1):
        if row and not row[0].startswith("%"):
            if row[0].startswith("*") or not sections:
                sections.append([])
            sections[-1].append((line, row))
    return sections


def _attributes(cells: list[str]) -> dict[str, str]:
    """A label, a place and a shape come first. Pairs of a name and a value may follow."""
    rest = list(dropwhile(lambda cell: is_number(cell) or cell in _SHAPES, cells[1:]))
    pairs = zip(rest[::2], rest[1::2], strict=False)
    return {key: value for key, value in pairs if not _STYLE.fullmatch(key)} | {"label": cells[0]}


def _check_vertices(name: str, rows: Rows, ends: slice, nodes: Collection[str]) -> None:
    for line, row in rows:
        if len(row) < (ends.stop or 1) or not all(end in nodes for end in row[ends]):
            raise UserError(f"{name}, line {line:,}: expected vertices from 1 to {len(nodes):,}.")


def _edges(name: str, section: str, rows: Rows, nodes: Collection[str]) -> Iterator[Edge]:
    if section == "*matrix":
        if {len(rows), *(len(row) for _, row in rows)} != {len(nodes)}:
            raise UserError(f"{name}: the matrix must have {len(nodes):,} rows and columns.")
        for node, (_, row) in zip(nodes, rows, strict=True):
            entries = zip(nodes, row, strict=True)
            yield from ((node, other, {"weight": cell}) for other, cell in entries if float(cell))
    elif section.endswith("list"):
        _check_vertices(name, rows, slice(None), nodes)
        yield from ((row[0], other, {}) for _, row in rows for other in row[1:])
    else:
        _check_vertices(name, rows, slice(2), nodes)
        for _, (source, target, *rest) in rows:
            is_weighted = rest and re.match(r"[-+.\d]", rest[0])
            yield source, target, {"weight": rest[0]} if is_weighted else {}


FORMAT = Format("Pajek", (".paj", ".pajek"), read, opening=r"\*(network|vertices|edges|arcs)")
