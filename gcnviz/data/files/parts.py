"""What every format's reader gives back."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account, Misfit
from gcnviz.data.files.cells import measured
from gcnviz.data.files.choices import Choices
from gcnviz.errors import UserError
from gcnviz.graph import Graph

MAX_CELLS = 100_000_000
MAX_COLUMNS = 50_000
MATRIX = "features"
"""Stands for `Table.matrix` among the feature columns."""


@dataclass(eq=False)
class Table:
    """Named columns of trimmed text ("" where empty) or of numbers.

    rows      each row's place in the file, counted in `unit`s
    headed    whether the names are the file's own
    decimal   the decimal mark
    matrix    ready features, one row for each of the table's
    doubt     a warning that the header may be an edge
    undirected   whether the file says that its edges have no direction, for all rows or for each
    """

    name: str
    columns: dict[str, np.ndarray]
    rows: np.ndarray
    unit: str
    headed: bool = True
    decimal: str = "."
    matrix: Any = None
    doubt: str = ""
    undirected: Any = False
    _values: dict[str, np.ndarray | None] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_typed(self) -> bool:
        """Whether people may have typed it, so that it can hold slips."""
        return self.unit in ("line", "row")

    def place(self, row: int | np.integer) -> str:
        return f"{self.name}, {self.unit} {self.rows[row]:,}"

    def values(self, column: str) -> np.ndarray | None:
        """A column's numbers, or None for a column of text. They are parsed once."""
        if column not in self._values:
            self._values[column] = measured(self.columns[column], self.decimal)
        return self._values[column]

    def take(self, rows: np.ndarray) -> "Table":
        columns = {name: cells[rows] for name, cells in self.columns.items()}
        matrix = None if self.matrix is None else self.matrix[rows]
        said = np.broadcast_to(self.undirected, len(self))[rows]
        return replace(self, columns=columns, rows=self.rows[rows], matrix=matrix, undirected=said)


@dataclass
class Parts:
    """The content of some files, before columns are chosen and ids joined.

    tables     tables that may hold edges, nodes or an adjacency matrix
    masks      sets of arrays under names such as train_mask, which count nodes as `nodes` does
    known      the columns whose meaning the format gives
    fixed      whether that leaves nothing to choose
    """

    edges: Table | None = None
    nodes: Table | None = None
    tables: list[Table] = field(default_factory=list)
    masks: list[Mapping[str, np.ndarray]] = field(default_factory=list)
    known: Choices = field(default_factory=Choices)
    fixed: bool = False


class Format(NamedTuple):
    """A kind of file, or of folder.

    read       takes a name, its content and the Account. If `together`, the content is all such
               files by name.
    binary     its content is bytes, and not text
    opening    a pattern for how its text begins, which counts for more than a suffix
    claims     given all the files' names, those that make up this layout
    """

    name: str
    suffixes: tuple[str, ...]
    read: Callable[[str, Any, Account], Parts | Graph]
    together: bool = False
    binary: bool = False
    opening: str = ""
    claims: Callable[[Collection[str]], list[str]] = lambda _: []


def numbered(name: str, unit: str, columns: Mapping[str, np.ndarray]) -> Table:
    """A table whose rows count from 1."""
    return Table(name, dict(columns), np.arange(len(next(iter(columns.values())))) + 1, unit)


def find(choice: str, wanted: str, names: Collection[str], where: str) -> str:
    """The column that a field of Choices means, whatever its case and spacing, or "" for none."""
    if not wanted or wanted in names:
        return wanted
    if len(alike := column_names.named(names, [column_names.word(wanted)])) == 1:
        return alike[0]
    there = f"Its columns are {listed(names, 30)}." if names else "Add a node table that has it."
    raise Misfit(f'{where} has no column "{wanted}". {there}', choice)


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
