"""Finding the user's split: in arrays, in columns, or in files that list nodes."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from gcnviz.data.files import column_names
from gcnviz.data.files.account import Account
from gcnviz.data.files.cells import distinct, filled, mapped
from gcnviz.data.files.join import Joined, positions
from gcnviz.data.files.parts import Parts, Table, listed
from gcnviz.errors import UserError
from gcnviz.graph import Split

Masks = Mapping[str, np.ndarray]

_AFFIX = "(?:masks?|idx|index|indices|ids|nodes|set)?"
_MASK = re.compile(rf"(?:is|{_AFFIX})(?:(train)|(val(?:id(?:ation)?)?|dev)|(test))(?:ing)?{_AFFIX}")
_NO_LIST = re.compile(r"(?i)label|class|target|feat|edge|(^|[\W_])[xy][\W_]")
_TRUTH = {"1": True, "true": True, "0": False, "false": False, "": False}


def part_named(name: str) -> str | None:
    """The part of a split that a name such as valid_mask or idx_train means."""
    found = _MASK.fullmatch(column_names.word(name))
    return Split._fields[found.lastindex - 1] if found and found.lastindex else None


def take_columns(table: Table, account: Account) -> Masks:
    """Remove the columns that give a split, unless the user wants them as a class or features."""
    wanted = {*map(column_names.word, (account.asked.label or "", *(account.asked.features or ())))}
    names = [name for name in table.columns if column_names.word(name) not in wanted]
    masks: dict[str, np.ndarray] = {}
    columns = []
    for name in column_names.named(names, ("split", "set", "subset", "part", "partition", "mask")):
        parts = mapped(part_named, table.columns[name])
        if not masks and 2 * parts.astype(bool).sum() > filled(table.columns[name]).sum():
            masks, columns = {part: parts == part for part in Split._fields}, [name]
    # Among a bag of words, "train" and "test" are only words.
    marks = [n for n in names if part_named(n) and (len(names) < 20 or "mask" in n.lower())]
    if not masks and "train" in map(part_named, marks):
        truths = {n: mapped(lambda cell: _TRUTH.get(cell.lower()), table.columns[n]) for n in marks}
        masks = {name: truth.astype(bool) for name, truth in truths.items() if None not in truth}
        columns = list(masks)
    coded = column_names.named(names, ("split", "fold")) if not masks and len(names) < 20 else []
    for name in columns + coded:
        del table.columns[name]
    if coded:
        account.warn(f"Left out {listed(coded)}. A split is read only from train, val and test.")
    if columns:
        account.note(f"Took the split from {listed(columns)}.")
    return masks


def part_of(table: Table) -> str | None:
    """The part of a split that a table's name gives, as cora_train.txt does."""
    words = re.split(r"[\W_]+", table.name.rpartition("sheet ")[2].rpartition("/")[2])
    header = list(table.columns) if len(table.columns) == 1 else []
    return next(filter(None, map(part_named, words + header)), None)


def take_lists(parts: Parts) -> list[Table]:
    """Remove the tables that only list the nodes of one part, in a column or in a row."""
    narrow = [t for t in parts.tables if 1 in (len(t), len(t.columns)) and t.matrix is None]
    lists = [t for t in narrow if part_of(t) and not _NO_LIST.search(t.name.rpartition("/")[2])]
    parts.tables = [table for table in parts.tables if table not in lists]
    return lists


def given_splits(
    parts: Parts, lists: list[Table], in_columns: Masks, joined: Joined, account: Account
) -> list[Masks]:
    """Each split's nodes by part, as the files give them."""
    ids = joined.ids
    order = np.arange(len(ids if parts.nodes is None else parts.nodes))
    if parts.nodes is None and (parts.masks or lists):
        if {*ids} == {*map(str, order)}:
            order = np.argsort(ids.astype(int))
        elif parts.masks:
            raise UserError("Masks in a file of their own need nodes that are numbered from 0.")
    given = [each for masks in parts.masks for each in _node_sets(masks, order)]
    given += _node_sets(in_columns, np.arange(len(ids)))
    named = [(table, rows) for table, rows in joined.tables if part_of(table)]
    named = named if len({part_of(table) for table, _ in named}) > 1 and not given else []
    named += [(table, _listed_nodes(table, ids, order)) for table in lists]
    sets = {part_of(table) or "": np.unique(nodes) for table, nodes in named}
    if len(sets) < len(named):
        raise UserError(f"{listed(t.name for t, _ in named)} hold several splits. Give one split.")
    if named:
        account.note(f"Took the split from {listed(table.name for table, _ in named)}.")
    return [*given, sets] if sets else list(given)


def _listed_nodes(table: Table, ids: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The nodes that a list names, or that it marks with a truth value for each."""
    cells = np.concatenate(list(table.columns.values()))
    if len(cells) == len(order) > 2 and {cell.lower() for cell in cells} <= {*_TRUTH}:
        return order[mapped(lambda cell: _TRUTH[cell.lower()], cells, bool)]
    if 2 * distinct(cells) < len(cells):
        raise UserError(f"{table.name} is named like a split, but it repeats a few values.")
    nodes = positions(ids, cells)
    if (nodes < 0).any():
        raise UserError(f"{table.name} lists {listed(cells[nodes < 0], 3)}, which the graph lacks.")
    return nodes


def _node_sets(masks: Masks, order: np.ndarray) -> Iterator[dict[str, np.ndarray]]:
    """Each split's nodes by part. A mask of two dimensions holds several splits."""
    rows = {part_named(name) or "": _rows(name, mask, len(order)) for name, mask in masks.items()}
    most = max(map(len, rows.values()), default=0)
    if any(len(each) not in (1, most) for each in rows.values()):
        raise UserError(f"{listed(masks)} hold different numbers of splits.")
    for number in range(most):
        yield {part: np.sort(order[each[number % len(each)]]) for part, each in rows.items()}


def _rows(name: str, mask: np.ndarray, nodes: int) -> list[np.ndarray]:
    """A mask has a truth value for each node, or lists the nodes' numbers."""
    mask = np.atleast_1d(mask)
    if mask.dtype.kind in "biuf" and mask.ndim <= 2:
        if nodes in mask.shape and ((mask == 0) | (mask == 1)).all():
            upright = mask if len(mask) == nodes else mask.T
            return [np.flatnonzero(column) for column in upright.reshape(nodes, -1).T]
        if mask.dtype != bool and ((mask >= 0) & (mask < nodes) & (mask == np.rint(mask))).all():
            lists = np.atleast_2d(mask.T if mask.shape[1:] == (1,) else mask)
            return [np.unique(row).astype(np.int64) for row in lists]
    raise UserError(
        f'"{name}", of shape {mask.shape}, is no mask. It must have a truth value for each of the '
        f"{nodes:,} nodes, or list some of the numbers 0 to {nodes - 1:,}."
    )
