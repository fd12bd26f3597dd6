"""CSV in which a user's text stays text when a spreadsheet opens it."""

import csv
import io
from collections.abc import Iterable


def inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    is_number = text.lstrip("+-").replace(".", "", 1).isdigit() and text[1:2] not in ("+", "-")
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@") and not is_number else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    # A file's name can hold bytes that are no characters, and UTF-8 cannot write those.
    return text.getvalue().encode(errors="replace").decode()


def _cell(value: object) -> object:
    """The writer would leave a carriage return unquoted, and it would then start a row."""
    return inert(value.replace("\r", "\n")) if isinstance(value, str) else value
