"""Which of a layer's many units a narrow table shows, and under what names."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

MOST_COLUMNS = 4
LONGEST_NAME = 14
HEAD_ROOM = 32  # The letters of all heads together, so that a table fits a phone.


class Columns(NamedTuple):
    """The `units` that are shown, their short `names`, and a `caption` on what is left out."""

    units: np.ndarray
    names: list[str]
    caption: str


def chosen(sizes: np.ndarray, name: Callable[[int], str], things: str) -> Columns:
    """The units with the largest `sizes`, in their own order: fewer if their names are long."""
    order = np.argsort(-sizes, kind="stable")[:MOST_COLUMNS]
    letters = np.cumsum([len(shortened(name(unit))) for unit in order])
    units = np.sort(order[: max(2, int((letters <= HEAD_ROOM).sum()))])
    full = [name(unit) for unit in units]
    names = [shortened(each) for each in full]
    if len(set(names)) < len(names):
        names = [f"{shortened(name(unit), LONGEST_NAME - 4)} #{unit + 1}" for unit in units]
    caption = [f"{len(units)} of {len(sizes):,} {things}."] if len(units) < len(sizes) else []
    if cut := [shortened(each, 60) for each in full if each not in names]:
        caption.append(f"In full: {'; '.join(cut)}.")
    return Columns(units, names, " ".join(caption))


def unit_name(unit: int) -> str:
    return f"unit {unit + 1}"


def shortened(name: str, most: int = LONGEST_NAME) -> str:
    """A long name loses a closing remark in brackets, and then its middle."""
    if len(name) > most:
        name = re.sub(r"(?<=\S) \([^()]*\)$", "", name)
    if len(name) <= most:
        return name
    return f"{name[: most // 2]}…{name[most // 2 + 1 - most :]}"
