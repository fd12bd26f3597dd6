"""Cells as text and as numbers."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"})
_CURRENCY = re.compile(r" ?[$€£¥₹₽₩] ?")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([,\s']\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([.\s']\d{3})+(,\d*)?"),
}


def mapped(function: Callable[[Any], Any], cells: np.ndarray, dtype: type = object) -> np.ndarray:
    """`function` of every cell, called once for each distinct one."""
    codes, distinct = pd.factorize(cells.ravel(), use_na_sentinel=False)
    return np.fromiter(map(function, distinct), dtype, len(distinct))[codes].reshape(cells.shape)


def text(value: Any) -> str:
    """A value from a typed format, as a table would hold it."""
    if isinstance(value, float | np.floating):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    # JSON can spell half a surrogate pair, which no page or file could show.
    cell = "" if value is None else str(value).strip().encode(errors="backslashreplace").decode()
    return unicodedata.normalize("NFC", cell)


def number(cell: str, decimal: str = ".") -> float:
    """The cell's value, or NaN. A spreadsheet's 23%, $45,000 and ($5) are numbers too."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if cell.endswith("%"):
        return number(cell.rstrip("% "), decimal) / 100
    if _CURRENCY.search(cell):
        cell = re.sub(r"^\((.*)\)$", r"-\1", _CURRENCY.sub("", cell))
    if _GROUPED[decimal].fullmatch(cell):
        cell = re.sub(rf"[^\d+\-{decimal}]", "", cell)
    try:
        return np.nan if "_" in cell else float(cell.replace(decimal, "."))
    except ValueError:
        return np.nan


def is_number(cell: str) -> bool:
    return bool(np.isfinite(number(cell)) or np.isfinite(number(cell, ",")))


def numbers(cells: np.ndarray, decimal: str = ".") -> np.ndarray:
    """The cells' values, with NaN for those that are no numbers."""
    if decimal == "." or cells.dtype != object:
        with suppress(ValueError):
            return cells.astype(np.float64)
    return mapped(lambda cell: number(cell, decimal), cells, np.float64)


def folded(name: str) -> str:
    """The same for Oslo, OSLO and "oslo."."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def filled(cells: np.ndarray) -> np.ndarray:
    return ~mapped(MISSING.__contains__, cells, bool)


def distinct(cells: np.ndarray) -> int:
    return len(pd.unique(cells))


def measured(cells: np.ndarray, decimal: str) -> np.ndarray | None:
    """The values of a column of numbers, with NaN for gaps and strays. None for one of text."""
    values = numbers(cells, decimal)
    finite = np.isfinite(values)
    if finite.all() or finite.sum() > 0.8 * filled(cells).sum():
        return np.where(finite, values, np.nan)
    return None


def is_whole(values: np.ndarray) -> bool:
    """Whether no value is a fraction. NaN is none."""
    return not (values > np.floor(values)).any()


def counts_up(values: np.ndarray | None, at_least: int = 1) -> bool:
    """Whether a column's values go up by one, as the numbers of its rows do."""
    return values is not None and len(values) >= at_least and bool((np.diff(values) == 1).all())


def natural(name: str) -> tuple[float, list[str], str]:
    """A sort key that puts 2 before 10, and 7 before 7bis."""
    value = number(name.partition(" ")[0])
    pieces = [p.zfill(30) if p.isdigit() else p for p in re.split(r"(\d+)", name.casefold())]
    return min(value, 0) if np.isfinite(value) else 0, pieces, name
