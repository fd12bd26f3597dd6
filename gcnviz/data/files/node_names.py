"""From the cells of an edge table's two ends to nodes, with a warning for each suspect name."""

import re

import numpy as np
import pandas as pd

from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import MISSING, folded, is_number, mapped, text
from gcnviz.data.files.parts import Table, listed
from gcnviz.errors import UserError
from gcnviz.graph import check_size, counted

_WHOLE = re.compile(r"\d+([.,]0*)?|\d(\.\d+)?e\+\d\d")


def read_ends(
    edges: Table, ends: tuple[str, str], account: Account
) -> tuple[Table, np.ndarray, np.ndarray]:
    """The table with one edge a row, codes for its ends, and the names that they stand for.

    The names are in order if they are numbers.
    """
    check_size(edges.name, 1, len(edges))
    pairs = np.stack([edges.columns[end] for end in ends], axis=1)
    codes, names = pd.factorize(pairs.ravel())
    if "" in names:
        row, side = np.argwhere(pairs == "")[0]
        raise UserError(f'{edges.place(row)}: the edge has no node in the column "{ends[side]}".')
    check_size(edges.name, max(len(names), 1))
    are_decimal = all(map(str.isdecimal, names))
    if (
        edges.is_typed
        and not are_decimal
        and (spread := _one_target_a_row(edges, ends, names, account))
    ):
        return read_ends(spread, ends, account)
    if not are_decimal and all(map(_WHOLE.fullmatch, names)):
        merged, plain = pd.factorize(mapped(loose, names))
        if len(plain) < len(names) or "e" in names[0]:
            account.note("Read ids such as 1.0 and 1e+00 as whole numbers.")
            codes, names, are_decimal = merged[codes], plain, all(map(str.isdecimal, plain))
    if are_decimal and all(len(name) < 19 for name in names):
        order = np.argsort(names.astype(np.int64), kind="stable")
        codes, names = np.argsort(order)[codes], names[order]
    return edges, codes.reshape(-1, 2), names


def loose(name: str) -> str:
    """The same for 0012, 12, 12.0 and 1.2e+01, and for Oslo and oslo."""
    if not _WHOLE.fullmatch(name):
        return folded(name)
    return text(float(name)) if "e" in name else re.split("[.,]", name)[0].lstrip("0") or "0"


def _one_target_a_row(
    edges: Table, ends: tuple[str, str], names: np.ndarray, account: Account
) -> Table | None:
    """A target such as "bo;cy" lists several nodes, if those are nodes and no source is like it."""
    every, (sources, targets) = "".join(names), (edges.columns[end] for end in ends)
    for mark in [mark for mark in ";|," if mark in every or "[" in every]:
        known = {*names}
        lists = {name: [p.strip(" '\"") for p in name.strip("[]").split(mark)] for name in known}
        pieces = {piece for each in lists.values() if len(each) > 1 for piece in each} - {""}
        if not pieces or any(len(lists[name]) > 1 for name in pd.unique(sources)):
            continue
        example = listed([next(cell for cell in targets if len(lists[cell]) > 1)])
        if 2 * len(pieces & known) < len(pieces) and mark != ";":
            if not any(" " in name.replace(f"{mark} ", "") for name in known):
                account.warn(f"Read {example} in {edges.name} as the name of one node.")
            continue
        each = [[piece for piece in lists[cell] if piece] for cell in targets]
        spread = edges.take(np.repeat(np.arange(len(edges)), list(map(len, each))))
        spread.columns[ends[1]] = np.array([piece for cell in each for piece in cell], object)
        account.warn(f"Read cells such as {example} in {edges.name} as lists of several nodes.")
        return spread
    return None


def doubt_names(names: np.ndarray, account: Account) -> None:
    """Warn of nodes that may be slips in a table, and no nodes at all."""

    def warn(found: list[str], what: str) -> None:
        if found:
            account.warn(f"Kept {counted(len(found), 'node')} {what}: {listed(found, 4)}.")

    words = [name for name in names if not name.isdecimal()]
    warn(sorted(MISSING.intersection(words)), "whose name may mean that there is none")
    warn([name for name in words if "\n" in name], "with a line break, as a stray quote gives")
    halves = [name for name in words if ("(" in name) != (")" in name)]
    warn(halves, "with half a bracket, as a name that was cut at a space has")
    if 3 * sum(map(is_number, sample := names[:: len(names) // 100 + 1])) >= 2 * len(sample):
        strays = [name for name in words if not is_number(name) or "E+" in name]
        warn([name for name in strays if name not in MISSING], "unlike the numbered rest")
    plain = pd.Index([name.lstrip("0").casefold() for name in names], object)
    if plain.has_duplicates:
        twins = sorted(names[plain.duplicated(keep=False)], key=loose)
        warn(twins, "apart, though only capitals or leading zeros differ")
