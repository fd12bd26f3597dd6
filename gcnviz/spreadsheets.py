"""The one writer of CSV. A user's text stays in its cell, and stays text in a spreadsheet."""

import re
from collections.abc import Iterable

# Spreadsheets skip blanks before a formula. Apostrophes count too, so that no two texts merge.
_FORMULA = re.compile(r"'*[\t\r\n]|['\s\x00-\x1f\ufeff]*[-+=@－＋＝＠]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
# Semicolons and tabs part the cells in some countries' spreadsheets.
_NEEDS_QUOTES = re.compile(r'[",;\x00-\x1f\x85\u2028\u2029]|^\s|\s$')


def csv_text(rows: Iterable[Iterable[object]], float_format: str = "") -> str:
    """None and NaN are empty cells. Text that starts like a formula gets an apostrophe first.

    >>> csv_text([["=1+1", "-7", "a\\rb"], [0.5, None, True]])
    '\\'=1+1,-7,"a\\rb"\\n0.5,,True\\n'
    """
    lines = (",".join(_cell(value, float_format) for value in row) or '""' for row in rows)
    # A file's name can hold bytes that are no characters, and UTF-8 cannot write those.
    return "".join(f"{line}\n" for line in lines).encode(errors="replace").decode()


def _cell(value: object, float_format: str) -> str:
    """Python's own writer would leave a carriage return unquoted, which then starts a row."""
    if isinstance(value, float):
        return format(value, float_format) if value == value else ""
    text = "" if value is None else str(value)
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
