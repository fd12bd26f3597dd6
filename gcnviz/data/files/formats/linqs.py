"""LINQS: a .cites file of pairs, and a .content file of id, features and class."""

from collections.abc import Mapping

import numpy as np

from gcnviz.data.files.cells import mapped, number
from gcnviz.data.files.choices import Choices
from gcnviz.data.files.formats.delimited import read_grid
from gcnviz.data.files.parts import Format, Parts, Table
from gcnviz.data.files.unpack import as_text
from gcnviz.errors import UserError


def _rows(name: str, content: bytes) -> tuple[np.ndarray, np.ndarray]:
    grid, _ = read_grid(name, as_text(name, content))
    used = grid != ""
    lines = np.flatnonzero(used.any(axis=1))
    grid = grid[lines][:, used.any(axis=0)]
    if grid.shape[1] < 2:
        raise UserError(f"{name} has only one column.")
    return grid, lines + 1


def read(name: str, files: Mapping[str, bytes]) -> Parts:
    cites, content = ([f for f in files if f.lower().endswith(end)] for end in FORMAT.suffixes)
    if len(cites) != 1 or len(content) > 1:
        raise UserError(f"{name}: a LINQS graph is one .cites file and one .content file.")
    pairs, lines = _rows(cites[0], files[cites[0]])
    edges = Table(cites[0], {"source": pairs[:, 0], "target": pairs[:, 1]}, lines, "line")
    if not content:
        return Parts(edges, fixed=True)
    grid, lines = _rows(content[0], files[content[0]])
    nodes = Table(content[0], {"id": grid[:, 0], "class": grid[:, -1]}, lines, "line")
    features = mapped(number, grid[:, 1:-1], np.float64)
    if len(wrong := np.argwhere(~np.isfinite(features))):
        row, column = wrong[0]
        cell = grid[row, column + 1][:40]
        raise UserError(f'{nodes.place(row)}, column {column + 2}: "{cell}" is not a number.')
    known = Choices(node="id", label="class")
    return Parts(
        edges, nodes, features=features if features.size else None, known=known, fixed=True
    )


FORMAT = Format("LINQS", (".cites", ".content"), read, together=True)
