"""From a node table's columns to a feature matrix."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account, Misfit
from gcnviz.data.files.cells import counts_up, distinct, filled, is_whole
from gcnviz.data.files.parts import MATRIX, Table, find, listed
from gcnviz.graph import UNLABELLED, counted, dense
from gcnviz.scaling import standard_scores

MAX_CATEGORIES = 50
_MISTYPED = "not plain numbers"


class Block(NamedTuple):
    """Some columns of the feature matrix, with a name for each."""

    matrix: Any
    names: list[str]


def read_features(
    table: Table, withheld: Collection[str | None], labels: np.ndarray, account: Account
) -> tuple[list[str], list[Block]]:
    """The columns used and their features. `withheld` are those that are, or may be, the class."""
    wanted = account.asked.features
    names = every = dict.fromkeys([*table.columns, *([] if table.matrix is None else [MATRIX])])
    if wanted is not None:
        words = {*map(column_names.word, every)}
        if lacking := [name for name in wanted if column_names.word(name) not in words]:
            fault = f"{table.name} has no column {listed(lacking)}. It has {listed(every, 30)}."
            raise Misfit(fault, "features", *lacking)
        names = dict.fromkeys(find("features", name, every, table.name) for name in wanted)
        if leaked := [name for name in names if name in withheld]:
            account.note(f"Left out of the features, as the class: {listed(leaked)}.")
        if unchosen := [name for name in every if name not in names and name not in withheld]:
            account.note(f"Left out of the features, as not chosen: {listed(unchosen)}.")
    own = [name for name in names if name in table.columns and name not in withheld]
    used, blocks = _encode(table, own, wanted is not None, labels, account)
    if table.matrix is not None and MATRIX in names:
        if counts_up(dense(table.matrix[:, [0]]).ravel(), at_least=8):
            account.warn("The first feature counts the rows, so it may be the nodes' ids.")
        # A ready matrix has no names, and needs numbers only to stand beside named columns.
        numbers = [f"feature {n + 1}" for n in range(table.matrix.shape[1])] if blocks else []
        used, blocks = [*used, MATRIX], [*blocks, Block(table.matrix, numbers)]
    return used, blocks


def _encode(
    table: Table, names: Sequence[str], chosen: bool, labels: np.ndarray, account: Account
) -> tuple[list[str], list[Block]]:
    """A column that gives the class away is left out even when the user has `chosen` it."""
    quantities, categories = {}, {}
    left_out = defaultdict(list)
    classmate = _classmates(labels)
    for name in names:
        cells, values = table.columns[name], table.values(name)
        # Most columns of a wide table are settled here: numbers that vary within a class.
        if values is not None and _is_plain(values, classmate) and not _is_name(name):
            quantities[name] = values
            continue
        known = filled(cells) if values is None else ~np.isnan(values)
        codes = np.full(len(table), -1)
        codes[known], kinds = pd.factorize((cells if values is None else values)[known])
        if len(kinds) < (2 if known.all() or values is not None else 1):
            left_out["constant or empty"].append(name)
        elif _follows_class(codes, labels):
            left_out["recodings of the class"].append(name)
        elif not chosen and _identifies(name, kinds, known.sum()):
            is_mistyped = values is None and not _is_name(name) and _are_mostly_numbers(kinds)
            left_out[_MISTYPED if is_mistyped else "ids, names or free text"].append(name)
        elif values is None:
            categories[name] = codes, kinds
        else:
            quantities[name] = values
            if not known.all() and len(strays := cells[~known & filled(cells)]):
                account.warn(f'Read {listed(pd.unique(strays), 3)} in "{name}" as missing.')
    for reason, columns in left_out.items():
        line = f"Left out of the features, as {reason}: {listed(columns)}."
        account.remark(line, matters=reason == _MISTYPED)
    blocks = [_scaled(quantities, account)] if quantities else []
    if categories:
        account.note(f"Made one feature for each value of {listed(categories)}.")
        blocks += [_one_hot(name, *coding) for name, coding in categories.items()]
    return [name for name in names if name in quantities or name in categories], blocks


def _classmates(labels: np.ndarray) -> np.ndarray:
    """For each node, the first of its class. A node with none stands alone, unless all do."""
    _, first, position = np.unique(labels, return_index=True, return_inverse=True)
    is_alone = (labels == UNLABELLED) & (len(first) > 1)
    return np.where(is_alone, np.arange(len(labels)), first[position])


def _is_plain(values: np.ndarray, classmate: np.ndarray) -> bool:
    varies = (values != values[classmate]).any() and not np.isnan(values).any()
    return bool(varies and values[-1] - values[0] != len(values) - 1)


def _is_name(name: str) -> bool:
    return column_names.is_id(name) or column_names.word(name).endswith(column_names.NAME)


def _are_mostly_numbers(kinds: np.ndarray) -> bool:
    """Whether text holds quantities, such as "12 kg" or a date."""
    return 2 * sum(kind.lstrip("-+<>~([ ")[:1].isdigit() for kind in kinds) > len(kinds)


def _follows_class(codes: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the class alone fixes the column, as it does a code, a colour or an indicator."""
    both = (codes >= 0) & (labels != UNLABELLED)
    codes, labels = codes[both], labels[both]
    of_class = np.zeros(labels.max(initial=0) + 1, int)
    of_class[labels] = codes
    is_fixed = (of_class[labels] == codes).all()
    return bool(is_fixed and distinct(codes) > 1 and distinct(labels) < len(labels))


def _identifies(name: str, kinds: np.ndarray, cells: int) -> bool:
    if kinds.dtype == object:
        most = min(MAX_CATEGORIES, max(cells / 2, 2), cells - 1)
        return column_names.is_id(name) or len(kinds) > most
    counts_rows = len(kinds) == cells > 2 and kinds[0] in (0, 1) and counts_up(kinds)
    return _is_name(name) or counts_rows


def _scaled(columns: dict[str, np.ndarray], account: Account) -> Block:
    matrix = np.stack(list(columns.values()), axis=1)
    gaps = np.isnan(matrix)
    values = matrix[~gaps]
    whole = (values >= 0).all() and is_whole(values)
    counts = whole and (values.max() == 1 or (len(columns) > 1 and (values == 0).mean() >= 0.5))
    if not counts:
        matrix = standard_scores(matrix)
        account.note(f"Standardised {listed(columns)} to mean 0 and variance 1.")
    if gaps.any():
        filling = "0" if counts else "the column's mean"
        account.warn(f"Filled {counted(gaps.sum(), 'missing feature value')} with {filling}.")
    names = [name if counts else f"{name} (standardised)" for name in columns]
    return Block(np.nan_to_num(matrix), names)


def _one_hot(name: str, codes: np.ndarray, kinds: np.ndarray) -> Block:
    rows = np.flatnonzero(codes >= 0)
    matrix = sp.coo_array((np.ones(len(rows)), (rows, codes[rows])), (len(codes), len(kinds)))
    return Block(matrix, [f"{name} = {kind}" for kind in kinds])
