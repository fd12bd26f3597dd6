"""From a class column to numbered classes."""

import re
from collections import Counter

import numpy as np

from gcnviz.data.files.cells import MISSING, filled, folded, mapped, natural
from gcnviz.data.files.parts import Table, listed
from gcnviz.errors import UserError
from gcnviz.graph import UNLABELLED, counted

MAX_CLASSES = 1_000


def read_classes(table: Table, column: str, notes: list[str]) -> tuple[np.ndarray, list[str]]:
    """Each node's class, and the classes' names in natural order."""
    cells = table.columns[column]
    known = filled(cells)
    if not known.all():
        marks = sorted(MISSING.intersection(cells) - {""})
        marked = f" ({listed(marks)} counts as none)" if marks else ""
        notes.append(f"Left {counted((~known).sum(), 'node')} with no class unlabelled{marked}.")
    counts = Counter(cells[known])
    if len(counts) > MAX_CLASSES:
        found = f'"{column}" has {len(counts):,} different values'
        raise UserError(f"{table.name}: {found}. The limit is {MAX_CLASSES:,} classes.")
    spelling = _spellings(counts, notes)
    names = sorted({*spelling.values()}, key=natural)
    number = {cell: names.index(name) for cell, name in spelling.items()}
    return mapped(lambda cell: number.get(cell, UNLABELLED), cells, np.int64), names


def _spellings(counts: Counter[str], notes: list[str]) -> dict[str, str]:
    """The class that each value means: 3.0 is 3, and a rare "Coast." is a slip for "coast"."""
    usual: dict[str, str] = {}
    spelling = {}
    for cell, count in counts.most_common():
        common = usual.setdefault(folded(cell), cell)
        spelling[cell] = cell
        if 5 * count <= counts[common]:
            spelling[cell] = common
            notes.append(f'Merged the class "{cell}" into "{common}".')
    return {cell: re.sub(r"^(-?\d+)\.0$", r"\1", name) for cell, name in spelling.items()}
