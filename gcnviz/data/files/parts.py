"""What every format's reader gives back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from gcnviz.data.files.choices import Choices
from gcnviz.errors import UserError
from gcnviz.graph import Graph, Split

MAX_CELLS = 100_000_000
MAX_COLUMNS = 50_000
MATRIX = "features"
"""Stands for `Parts.features` among the feature columns."""


@dataclass
class Table:
    """Named columns of trimmed text ("" where empty) or of numbers.

    rows      each row's place in the file, counted in `unit`s
    headed    whether the names are the file's own
    decimal   the decimal mark
    """

    name: str
    columns: dict[str, np.ndarray]
    rows: np.ndarray
    unit: str
    headed: bool = True
    decimal: str = "."

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, row: int | np.integer) -> str:
        return f"{self.name}, {self.unit} {self.rows[row]:,}"


@dataclass
class Parts:
    """The content of some files, before columns are chosen and ids joined.

    tables     tables that may hold edges, nodes or an adjacency matrix
    features   a ready matrix; like `splits`, it follows the rows of `nodes`
    known      the columns whose meaning the format gives
    fixed      whether that leaves nothing to choose
    """

    edges: Table | None = None
    nodes: Table | None = None
    tables: list[Table] = field(default_factory=list)
    features: Any = None
    splits: tuple[Split, ...] = ()
    known: Choices = field(default_factory=Choices)
    fixed: bool = False
    notes: list[str] = field(default_factory=list)


class Format(NamedTuple):
    """A kind of file. `read` takes a name and its bytes or, if `together`, all such files."""

    name: str
    suffixes: tuple[str, ...]
    read: Callable[[str, Any], Parts | Graph]
    together: bool = False
    prefixes: tuple[str, ...] = ()


def numbered(name: str, unit: str, columns: Mapping[str, np.ndarray]) -> Table:
    """A table whose rows count from 1."""
    return Table(name, dict(columns), np.arange(len(next(iter(columns.values())))) + 1, unit)


def check_cells(name: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS or columns > MAX_COLUMNS:
        size = f"{rows:,} rows of {columns:,} columns"
        limits = f"{MAX_CELLS:,} cells and {MAX_COLUMNS:,} columns"
        raise UserError(f"{name} has {size}. The limits are {limits}.")


def listed(names: Iterable[object], most: int = 12) -> str:
    """'"a", "b" and 3 more'."""
    rest = iter(names)
    shown = ", ".join(f'"{str(name)[:60]}"' for name in islice(rest, most))
    more = sum(1 for _ in rest)
    return f"{shown} and {more:,} more" if more else shown
