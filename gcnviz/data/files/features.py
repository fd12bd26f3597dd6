"""From a node table's columns to a feature matrix."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gcnviz.data.files import words
from gcnviz.data.files.cells import distinct, filled, measured
from gcnviz.data.files.parts import Table, listed
from gcnviz.graph import UNLABELLED, counted

MAX_CATEGORIES = 50


class Block(NamedTuple):
    """Some columns of the feature matrix, with a name for each."""

    matrix: Any
    names: list[str]


def encode(
    table: Table, names: Sequence[str], chosen: bool, labels: np.ndarray, notes: list[str]
) -> tuple[list[str], list[Block]]:
    """The columns that were used, and their blocks of features.

    A column that gives the class away is left out even when the user has `chosen` it.
    """
    quantities, categories = {}, {}
    left_out = defaultdict(list)
    for name in names:
        cells = table.columns[name]
        known, values = filled(cells), measured(cells, table.decimal)
        if values is not None:
            known = ~np.isnan(values)
        codes = np.full(len(table), -1)
        codes[known], kinds = pd.factorize((cells if values is None else values)[known])
        if len(kinds) < (2 if known.all() or values is not None else 1):
            left_out["constant or empty"].append(name)
        elif _follows_class(codes, labels):
            left_out["recodings of the class"].append(name)
        elif not chosen and _identifies(name, kinds, known.sum()):
            left_out["ids, names or free text"].append(name)
        elif values is None:
            categories[name] = codes, kinds
        else:
            quantities[name] = values
            if len(strays := cells[~known & filled(cells)]):
                notes.append(f'Read {listed(pd.unique(strays), 3)} in "{name}" as missing.')
    for reason, columns in left_out.items():
        notes.append(f"Left out of the features, as {reason}: {listed(columns)}.")
    blocks = [_scaled(quantities, notes)] if quantities else []
    if categories:
        notes.append(f"Made one feature for each value of {listed(categories)}.")
        blocks += [_one_hot(name, *coding) for name, coding in categories.items()]
    return [name for name in names if name in quantities or name in categories], blocks


def _follows_class(codes: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the class alone fixes the column, as it does a code, a colour or an indicator."""
    both = (codes >= 0) & (labels != UNLABELLED)
    codes, labels = codes[both], labels[both]
    pairs = distinct(codes * (labels.max(initial=0) + 1) + labels)
    return distinct(codes) > 1 and pairs == distinct(labels) < len(labels)


def _identifies(name: str, kinds: np.ndarray, cells: int) -> bool:
    if kinds.dtype == object:
        return words.is_id(name) or len(kinds) > min(MAX_CATEGORIES, max(cells / 2, 2), cells - 1)
    counts_rows = len(kinds) == cells > 2 and kinds[0] in (0, 1) and (np.diff(kinds) == 1).all()
    return words.is_id(name) or words.word(name).endswith(words.NAME) or bool(counts_rows)


def _scaled(columns: dict[str, np.ndarray], notes: list[str]) -> Block:
    matrix = np.stack(list(columns.values()), axis=1)
    gaps = np.isnan(matrix)
    values = matrix[~gaps]
    whole = (values >= 0).all() and (values % 1 == 0).all()
    counts = whole and (values.max() == 1 or (len(columns) > 1 and (values == 0).mean() >= 0.5))
    if not counts:
        # Shrunk first, so that the squares of huge values stay finite.
        matrix /= np.nanmax(np.abs(matrix), axis=0)
        matrix -= np.nanmean(matrix, axis=0)
        matrix /= np.maximum(np.nanstd(matrix, axis=0), 1e-300)
        notes.append(f"Standardised {listed(columns)} to mean 0 and deviation 1.")
    if gaps.any():
        filling = "0" if counts else "the column's mean"
        notes.append(f"Filled {counted(gaps.sum(), 'missing feature value')} with {filling}.")
    names = [name if counts else f"{name} (standardised)" for name in columns]
    return Block(np.nan_to_num(matrix), names)


def _one_hot(name: str, codes: np.ndarray, kinds: np.ndarray) -> Block:
    rows = np.flatnonzero(codes >= 0)
    matrix = sp.coo_array((np.ones(len(rows)), (rows, codes[rows])), (len(codes), len(kinds)))
    return Block(matrix, [f"{name} = {kind}" for kind in kinds])
