"""From delimited text to cells: its separator and its rows."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd

from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import mapped, number
from gcnviz.data.files.header import SAMPLE
from gcnviz.data.files.parts import Table, check_cells, listed
from gcnviz.errors import UserError
from gcnviz.graph import MAX_EDGES, counted

_WIDE = 500
_SPACED_PAIR = re.compile(r"^(\d+) +(\d+)$", re.MULTILINE)
_NUMBERS = re.compile(r"(?:[-+.\deE]++(?:,\d++)?(?:\s++|$)){2,}")


def first_lines(text: str, pattern: str = r"[^\S\n]*+\S.*") -> list[str]:
    """Enough lines to judge a table by: up to SAMPLE, and fewer if they are long."""
    lines = [line[0] for line in islice(re.finditer(f"(?m)^{pattern}", text), SAMPLE)]
    return lines[: max(20, 500_000 // max(map(len, lines), default=1))]


def is_table(text: str) -> bool:
    """Whether nearly all lines have as many cells as each other."""
    lines = first_lines(text, r"[^#%\n].*")
    usual = max(Counter(_widths(lines, separator_of(lines))).values())
    return not re.search("[\x01-\x08]", text) and usual >= max(len(lines) - 3, len(lines) * 0.6, 2)


def read_grid(name: str, text: str, separator: str = "") -> np.ndarray:
    """The trimmed cells, one row a line."""
    lines = text.count("\n") + 1
    if lines > MAX_EDGES + SAMPLE:
        raise UserError(f"{name} has {lines:,} lines. The limit is {MAX_EDGES:,} edges.")
    if not (sample := first_lines(text)):
        raise UserError(f"{name} is empty.")
    separator = separator or separator_of(sample)
    if separator == "\t" and " " in text:
        text = _SPACED_PAIR.sub(r"\1\t\2", text)
    width = max(_widths(sample, separator))
    check_cells(name, lines, width)
    # pandas spends more on a column than on a hundred cells, and is needed only for quotes.
    is_plain = width > _WIDE and '"' not in text
    grid = (_split if is_plain else _parsed)(name, text, separator, width)
    may_be_padded = not text.isascii() or any(mark in text for mark in {*' \t"'} - {separator})
    return np.frompyfunc(str.strip, 1, 1)(grid) if may_be_padded else grid


def _split(name: str, text: str, separator: str, width: int) -> np.ndarray:
    lines = text.removesuffix("\n").split("\n")
    grid = np.full((len(lines), width), "", object)
    for row, line in enumerate(lines):
        cells = line.split(separator.strip(" ") or None)
        if len(cells) > width:
            raise UserError(f"{name}: {_too_long(row + 1, len(cells), width)}.")
        grid[row, : len(cells)] = cells
    return grid


def _too_long(line: int, cells: int, width: int) -> str:
    return f"line {line:,} has {cells:,} cells, and those above it {width:,}"


def _parsed(name: str, text: str, separator: str, width: int) -> np.ndarray:
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        if unclosed := re.search(r"EOF inside string starting at row (\d+)", cause):
            cause = f"the quote opened on line {int(unclosed[1]) + 1:,} is never closed"
        if longer := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", cause):
            cause = _too_long(int(longer[2]), int(longer[3]), width)
        raise UserError(f"{name}: {cause}.") from error
    return frame.to_numpy(object)


def read_rows(name: str, text: str) -> tuple[np.ndarray, np.ndarray]:
    """For a layout with no header: the rows that hold something, and their lines."""
    grid = read_grid(name, text)
    used = grid.astype(bool)
    lines = np.flatnonzero(used.any(axis=1))
    return grid[lines][:, used.any(axis=0)], lines + 1


def doubt_short_rows(table: Table, text: str, separator: str, account: Account) -> None:
    """A gap keeps its separators. A row that lacks some may have lost any of its cells."""
    gaps = table.rows[next(reversed(table.columns.values())) == ""]
    if len(gaps) and len(gaps) < len(table):
        lines, width = text.split("\n"), len(table.columns) + (table.matrix is not None)
        widths = [_widths([lines[line - 1]], separator)[0] for line in gaps[:10_000]]
        if short := [line for line, n in zip(gaps, widths, strict=False) if n < width]:
            rows = f"{counted(len(short), 'row')} with too few cells, first on line {short[0]:,}"
            account.warn(f"{table.name} has {rows}. The last cells were taken to be empty.")


def as_numbers(name: str, grid: np.ndarray, lines: np.ndarray, skipped: int = 0) -> np.ndarray:
    """The values of cells that must all be numbers. `skipped` columns stand to their left."""
    try:
        values = grid.astype(np.float64)
    except ValueError:
        values = mapped(number, grid, np.float64)
    if len(wrong := np.argwhere(~np.isfinite(values))):
        row, column = wrong[0]
        place = f"{name}, line {lines[row]:,}, column {column + skipped + 1}"
        raise UserError(f"{place}: {listed([grid[row, column]])} is not a number.")
    return values


def split_lines(lines: list[str], separator: str) -> list[list[str]]:
    """Each line's cells that are not empty, however many it has."""
    spaced = (" ".join(line.split()) if separator == " " else line for line in lines)
    rows = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if '"' in line
        else line.split(separator)
        for line in spaced
    )
    return [[*filter(None, map(str.strip, row))] for row in rows]


def _widths(lines: list[str], separator: str) -> list[int]:
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    text = "\n".join(lines)
    if '"' in text:
        text = re.sub(rf'(?m)(^|[{separator}]) *"(?:[^"]++|"")*+"', r"\1", text)
    return [line.count(separator) + 1 for line in text.split("\n")]


def separator_of(lines: list[str]) -> str:
    """The mark that splits most lines, and most evenly. Names hold spaces, so those come last."""
    spaced = any(" " in line for line in lines) and len({*_widths(lines, " ")}) == 1
    if spaced and all(_NUMBERS.fullmatch(line.strip()) for line in lines):
        return " "
    evenness = {}
    for mark in "\t;,|":
        split = [width for width in _widths(lines, mark) if width > 1]
        if 2 * len(split) >= len(lines) > 0:
            evenness[mark] = max(Counter(split).values())
    return max(evenness, key=evenness.__getitem__, default=" ")
