"""Tables of sums that add up exactly as they are printed.

Every cell is its true value, correctly rounded, and all cells of a table end at the same digit.
What the rounded terms then lack of the rounded total stands in a line of its own.

A `digit` is the power of ten of the last printed digit: −3 prints 0.125.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

import numpy as np

from gcnviz.drawing import Panel, panels

SHADE = 0.3
ROUNDING = "rounding"
MOST_DIGITS = 6  # The network's own numbers have about seven.
_PLAIN_DIGITS = range(-5, 1)
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_HELP = (
    "The lines above = add up to it exactly. Each number is rounded from the network's own, so a "
    "product can differ from yours in its last digits, and a line named rounding makes up the sum."
)


class Line(NamedTuple):
    """A row of cells. With a `factor` it is named "factor × name", and the cells are products.

    A factor that is a cell of the sheet `source` is printed as it is there.
    """

    name: str
    values: np.ndarray
    factor: float | None = None
    source: "Sheet | None" = None


@dataclass(eq=False)
class Sheet:
    """A table whose `terms` add up to its `total`. Lines that are no terms come `after` that.

    given          rows for the caption, by name, from which a term can be checked
    corner         the head of the lines' names
    factor_digit   for the factors that have no source
    name           what a lesson calls its picture
    """

    title: str
    columns: Sequence[str]
    terms: Sequence[Line] = ()
    total: Line | None = None
    after: Sequence[Line] = ()
    given: Mapping[str, np.ndarray] = field(default_factory=dict)
    corner: str = ""
    factor_digit: int = -3
    caption: str = ""
    help: str = ""
    name: str = "sums"

    @property
    def largest(self) -> float:
        lines = [*self.terms, *([self.total] if self.total else []), *self.after]
        return float(np.abs([line.values for line in lines]).max(initial=0))


def last_digit(largest: float) -> int:
    """Three decimals for everyday sizes, and otherwise enough for three or four figures."""
    if not 0 < largest < np.inf:
        return -3
    first = Decimal(float(largest)).adjusted()
    return min(first - 2, -3) if -3 <= first <= 1 else first - 3


def written(value: float, digit: int) -> str:
    """A number that stands outside a table's cells, so carries its own power of ten."""
    if not np.isfinite(value):
        return "overflow"
    return _text(_count(value, digit), digit) + (f"×{power}" if (power := _power(digit)) else "")


def printed(sheets: Sequence[Sheet], final_digit: int | None = None) -> list[Panel]:
    """Neighbouring sheets end at the same digit, so a number that two hold reads the same in both.

    They part only where their sizes are too far apart for that. `final_digit` is for the last.
    """
    digits: dict[Sheet, int] = {}
    waiting = list(sheets)
    while final_digit is not None and waiting and fits(waiting[-1].largest, final_digit):
        if digits and 0 < waiting[-1].largest < 10.0 ** (final_digit + 1):
            break
        digits[waiting.pop()] = final_digit
    while waiting:
        group = [waiting.pop(0)]
        while waiting and _shared_digit([*group, waiting[0]]) is not None:
            group.append(waiting.pop(0))
        digit = _shared_digit(group)
        digits |= dict.fromkeys(group, last_digit(np.inf) if digit is None else digit)
    return [_panel(sheet, digits) | {"name": sheet.name} for sheet in sheets]


def printed_alone(sheet: Sheet, digit: int) -> Panel:
    """With this last digit, however many figures that takes."""
    return _panel(sheet, {sheet: digit})


def _shared_digit(sheets: Sequence[Sheet]) -> int | None:
    """The digit that the smallest of them needs, or None if the largest has no room for it."""
    sizes = [sheet.largest for sheet in sheets]
    digit = last_digit(min(filter(None, sizes), default=0))
    return digit if all(fits(size, digit) for size in sizes) else None


def fits(largest: float, digit: int) -> bool:
    return largest < 10.0 ** (digit + MOST_DIGITS)


def _panel(sheet: Sheet, digits: Mapping[Sheet, int]) -> Panel:
    if not np.isfinite(sheet.largest):
        caption = "These numbers overflowed."
        return panels.table(sheet.title, [], [], help=sheet.help, size="sheet", caption=caption)
    digit = digits[sheet]

    def counts(line: Line) -> list[int]:
        return [_count(value, digit) for value in line.values]

    def row(name: str, cells: list[int], shade: float = 0.0) -> list[dict]:
        return [panels.cell(text, shade) for text in (name, *(_text(n, digit) for n in cells))]

    def name(line: Line) -> str:
        if line.factor is None:
            return line.name
        digit = digits[line.source] if line.source else sheet.factor_digit
        return f"{written(line.factor, digit)} × {line.name}"

    terms = [counts(line) for line in sheet.terms]
    rows = [row(name(line), cells) for line, cells in zip(sheet.terms, terms, strict=True)]
    if sheet.total:
        total = counts(sheet.total)
        lacking = [whole - sum(parts) for whole, *parts in zip(total, *terms, strict=True)]
        rows += [row(ROUNDING, lacking)] if any(lacking) else []
        rows.append(row(f"= {sheet.total.name}", total, SHADE))
    rows += [row(line.name, counts(line)) for line in sheet.after]
    power = _power(digit)
    given = [
        f"Here {name} is {', '.join(written(value, digit) for value in values)}."
        for name, values in sheet.given.items()
    ]
    remarks = [f"Multiply every cell by {power}." if power else "", sheet.caption, *given]
    return panels.table(
        sheet.title,
        [f"cells × {power}" if power else sheet.corner, *sheet.columns],
        rows,
        help=f"{sheet.help} {_HELP}".strip() if sheet.total else sheet.help,
        size="sheet",
        caption=" ".join(filter(None, remarks)),
    )


def _count(value: float, digit: int) -> int:
    """The value in units of its last digit. Halves round away from zero, as at school."""
    return int(Decimal(float(value)).scaleb(-digit).to_integral_value(ROUND_HALF_UP))


def _text(count: int, digit: int) -> str:
    return f"{Decimal(count).scaleb(digit if digit in _PLAIN_DIGITS else -3):f}".replace("-", "−")


def _power(digit: int) -> str:
    """'10⁻⁷', or nothing for numbers that are printed in full."""
    return "" if digit in _PLAIN_DIGITS else "10" + str(digit + 3).translate(_SUPERSCRIPTS)
