"""Parts from graphs held as records: nodes and edges that each carry their attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import is_number, text
from gcnviz.data.files.choices import Choices
from gcnviz.data.files.parts import Parts, Table, check_cells, listed, numbered
from gcnviz.graph import check_size

Node = tuple[Any, Mapping[Any, Any]]
Edge = tuple[Any, Any, Mapping[Any, Any]]


def from_records(
    name: str, nodes: Sequence[Node], edges: Sequence[Edge], account: Account, undirected: Any
) -> Parts:
    """`undirected` is what the file says of all its edges, or of each."""
    check_size(name, len(nodes) or min(len(edges), 1), len(edges))
    return Parts(
        replace(_table(name, "edge", ("source", "target"), edges, account), undirected=undirected),
        _table(name, "node", ("id",), nodes, account) if nodes else None,
        known=Choices("source", "target", node="id"),
    )


def _is_numeric(value: Any) -> bool:
    return is_number(value) if isinstance(value, str) else isinstance(value, int | float)


def _table(
    name: str, unit: str, keys: tuple[str, ...], records: Sequence[Node | Edge], account: Account
) -> Table:
    columns = {key: np.array([text(r[i]) for r in records], object) for i, key in enumerate(keys)}
    nested = {}

    def put(title: str, row: int, value: Any) -> None:
        if title not in columns:
            check_cells(name, len(records), len(columns) + 1)
            columns[title] = np.full(len(records), "", object)
        columns[title][row] = text(value)

    for row, record in enumerate(records):
        for key, value in record[-1].items():
            title = f"{key} attribute" if text(key) in keys else text(key)
            value = value.tolist() if hasattr(value, "tolist") else value
            if isinstance(value, list | tuple) and all(map(_is_numeric, value)):
                for position, entry in enumerate(value, 1):
                    put(f"{title} {position}", row, entry)
            elif isinstance(value, list | tuple | dict):
                nested[title] = True
            else:
                put(title, row, value)
    if nested:
        account.note(f"Left out nested {unit} attributes: {listed(nested)}.")
    return numbered(name, unit, columns)
