"""LINQS: a .cites file of pairs, and a .content file of id, features and class."""

from collections.abc import Mapping

import numpy as np

from gcnviz.data.files.account import Account
from gcnviz.data.files.choices import Choices
from gcnviz.data.files.parts import Format, Parts, Table
from gcnviz.data.files.text_grid import as_numbers, read_rows
from gcnviz.errors import UserError


def _rows(name: str, text: str) -> tuple[np.ndarray, np.ndarray]:
    grid, lines = read_rows(name, text)
    if grid.shape[1] < 2:
        raise UserError(f"{name} has only one column.")
    return grid, lines


def read(name: str, files: Mapping[str, str], account: Account) -> Parts:
    cites, content = ([f for f in files if f.lower().endswith(end)] for end in FORMAT.suffixes)
    if len(cites) != 1 or len(content) > 1:
        raise UserError(f"{name}: a LINQS graph is one .cites file and one .content file.")
    pairs, lines = _rows(cites[0], files[cites[0]])
    if pairs.shape[1] > 2:
        account.warn(f"Left out all but the first two of the columns of {cites[0]}.")
    edges = Table(cites[0], {"source": pairs[:, 0], "target": pairs[:, 1]}, lines, "line")
    if not content:
        return Parts(edges, fixed=True)
    grid, lines = _rows(content[0], files[content[0]])
    nodes = Table(content[0], {"id": grid[:, 0], "class": grid[:, -1]}, lines, "line")
    if (short := grid[:, -1] == "").any():
        account.warn(f"{nodes.place(short.argmax())} has no class, or has lost a feature.")
    nodes.matrix = as_numbers(content[0], grid[:, 1:-1], lines, 1) if grid.shape[1] > 2 else None
    return Parts(edges, nodes, known=Choices(node="id", label="class"), fixed=True)


FORMAT = Format("LINQS", (".cites", ".content"), read, together=True)
